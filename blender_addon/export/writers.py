"""Blender's exporters, and putting what they write in its place."""

import errno
import os
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Mesh, Scene

from trackside import TracksideError

from ..stills.overrides import overriding
from . import own_pictures, usd_edits
from .repeats import Repeats, fbx, glb, usd

OPERATORS: Any = bpy.ops
USD_BYTES_PER_CORNER, USD_BYTES_PER_OBJECT = 64, 1024


def _gltf(path: Path) -> Any:
    return OPERATORS.export_scene.gltf(
        filepath=str(path),
        export_format="GLB",
        use_active_scene=True,
        export_extras=True,
        export_cameras=True,
        export_lights=True,
        export_animations=False,
        export_skins=False,
        export_morph=False,
        export_all_vertex_colors=False,
    )


def _fbx(path: Path) -> Any:
    options = {"path_mode": "COPY", "embed_textures": True, "use_custom_props": True, "mesh_smooth_type": "FACE"}
    return OPERATORS.export_scene.fbx(filepath=str(path), bake_anim=False, use_mesh_modifiers=False, **options)


def _require_room(scene: Scene, copies: int, path: Path) -> None:
    """Blender's USD exporter crashes on a full disk. The estimate is generous, as the file is written twice."""
    meshes, count = _meshes_of(scene), len(scene.objects) + copies
    size = USD_BYTES_PER_OBJECT * count + USD_BYTES_PER_CORNER * sum(len(mesh.loops) for mesh in meshes)
    size = 2 * size + sum(map(own_pictures.size_of, own_pictures.used_by(meshes)))
    if shutil.disk_usage(path.parent).free < size:
        raise OSError(errno.ENOSPC, f"it may need {size / 1e6:,.1f} MB, and the disk has less room")


def _meshes_of(scene: Scene) -> set[Mesh]:
    held = (obj for holder in {obj.instance_collection for obj in scene.objects} if holder for obj in holder.objects)
    return {obj.data for obj in (*scene.objects, *held) if isinstance(obj.data, Mesh)}


def _usd(path: Path) -> Any:
    result = OPERATORS.wm.usd_export(filepath=str(path), use_instancing=True, convert_world_material=False)
    if path.exists():
        usd_edits.tidy(path)
    return result


@dataclass(frozen=True)
class Format:
    write: Callable[[Path], Any]
    add_repeats: Callable[[Path, Repeats], None]
    add_on: str | None
    is_flat: bool = False
    """Whether an input is either a value or a picture, and vertex colours tint nothing."""
    states_cut_outs: bool = True
    keeps_ior: bool = False
    names_pictures: bool = True
    """Whether a picture is known by the name of its file."""
    needs_instances: bool = False
    """Whether copies only share a mesh as instances of a collection."""
    most_copies: int = 100_000


FORMATS = {
    ".glb": Format(_gltf, glb.add, "io_scene_gltf2", names_pictures=False, most_copies=2_000_000),
    ".fbx": Format(_fbx, fbx.add, "io_scene_fbx", is_flat=True, states_cut_outs=False),
    ".usdc": Format(_usd, usd.add, None, is_flat=True, keeps_ior=True, needs_instances=True),
}


def format_of(path: Path) -> Format:
    form = FORMATS.get(path.suffix.lower())
    if form is None:
        raise TracksideError(f"{path.name}: the name must end in .glb, .fbx or .usdc")
    if form.add_on and form.add_on not in bpy.context.preferences.addons:
        raise TracksideError(f"{path.name}: turn on Blender's add-on {form.add_on} under Preferences > Add-ons")
    if form.write is _usd and not bpy.app.build_options.usd:
        raise TracksideError(f"{path.name}: this build of Blender cannot write USD; choose .glb or .fbx")
    return form


def scratch_beside(path: Path) -> tempfile.TemporaryDirectory[str]:
    """On the same disk, so that the finished file can be moved in one step."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return tempfile.TemporaryDirectory(".part", ".export.", path.parent)


def write(scene: Scene, more: Repeats, form: Format, path: Path, scratch: Path) -> None:
    partial = scratch / path.with_suffix(path.suffix.lower()).name
    if form.write is _usd:
        _require_room(scene, sum(map(len, more.values())), partial)
    window = bpy.context.window
    with overriding() as change:
        # The glTF exporter shows the scene that it writes.
        if window:
            change.set(window, scene=window.scene, view_layer=window.view_layer)
        with bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
            try:
                if form.names_pictures:
                    own_pictures.give_files(own_pictures.used_by(_meshes_of(scene)), scratch, change)
                result = form.write(partial)
            except RuntimeError as error:
                cause = str(error).strip().partition("\nLocation")[0].strip().splitlines()[-1]
                raise TracksideError(f"{path.name}: Blender could not write it: {cause}") from error
    if result != {"FINISHED"} or not partial.exists():
        raise TracksideError(f"{path.name}: Blender did not write it")
    if more:
        form.add_repeats(partial, more)
    with partial.open("rb+") as file:
        os.fsync(file.fileno())
    for picture in scratch.glob("*/*"):
        (folder := path.with_name(picture.parent.name)).mkdir(exist_ok=True)
        picture.replace(folder / picture.name)
    partial.replace(path)
