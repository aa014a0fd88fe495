"""The render settings of a batch."""

from dataclasses import dataclass

import bpy
from bpy.types import Scene

from .light import TRANSPARENT_BOUNCES
from .overrides import Setter


@dataclass(frozen=True)
class Quality:
    scale: float
    """Of the scene's output size."""
    samples: int
    noise_threshold: float
    bounces: int
    denoising: tuple[str, str]
    """The denoiser's prefilter and quality."""


QUALITIES = {
    "DRAFT": Quality(scale=0.5, samples=16, noise_threshold=0.1, bounces=3, denoising=("FAST", "BALANCED")),
    "FINAL": Quality(scale=1.0, samples=256, noise_threshold=0.015, bounces=8, denoising=("ACCURATE", "HIGH")),
}
EEVEE_SAMPLES = 64
"""More change nothing that can be seen."""


def apply(change: Setter, scene: Scene, engine: str, quality: Quality, samples: int) -> None:
    """Set up for one plain PNG of one camera and one view layer. The device and the colour management stay."""
    render = scene.render
    eevee = "BLENDER_EEVEE" if bpy.app.version >= (5, 0, 0) else "BLENDER_EEVEE_NEXT"
    change.set(
        render,
        engine=eevee if engine == "EEVEE" else "CYCLES",
        resolution_percentage=100,
        pixel_aspect_x=1.0,
        pixel_aspect_y=1.0,
        use_border=False,
        use_multiview=False,
        use_single_layer=False,
        use_compositing=False,
        use_sequencer=False,
        use_persistent_data=True,
        use_file_extension=True,
    )
    media = {"media_type": "IMAGE"} if hasattr(render.image_settings, "media_type") else {}
    channels = "RGBA" if render.film_transparent else "RGB"
    change.set(render.image_settings, **media, file_format="PNG", color_mode=channels, color_depth="8")
    # A marker would put its own camera in place of ours.
    for marker in scene.timeline_markers:
        change.set(marker, camera=None)

    if engine == "EEVEE":
        change.set(scene.eevee, taa_render_samples=samples or min(quality.samples, EEVEE_SAMPLES))
        return
    change.set(
        scene.cycles,
        samples=samples or quality.samples,
        use_layer_samples="IGNORE",
        time_limit=0.0,
        use_adaptive_sampling=True,
        adaptive_threshold=quality.noise_threshold,
        max_bounces=quality.bounces,
        transparent_max_bounces=max(scene.cycles.transparent_max_bounces, TRANSPARENT_BOUNCES),
        caustics_reflective=False,
        caustics_refractive=False,
        use_denoising=True,
        denoising_prefilter=quality.denoising[0],
        denoising_quality=quality.denoising[1],
    )
