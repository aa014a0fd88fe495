"""Square patches of material side by side, imported together and read back from one render from above."""

import zlib
from dataclasses import dataclass
from types import SimpleNamespace

import bpy
import numpy as np

from . import exr
from .forza import OPAQUE, Curve, Material, Model, Record, Texture, Track, quad
from .scene import addon, import_track, origin

CORNER = np.array([-1500.0, 120.0, 2600.0])
"""Far from the origin, so that a map laid out from scene positions would be wrong."""
COLUMNS, PIXELS = 8, 12
READ = slice(2, PIXELS - 1, 2)
SPOTS = np.stack(np.meshgrid(*[(np.arange(PIXELS)[READ] + 0.5) / PIXELS] * 2), -1).reshape(-1, 2)
"""The centres of the pixels that are read, east and north of a patch's corner."""
CORNERS = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])
EEVEE = "BLENDER_EEVEE_NEXT" if bpy.app.version < (5, 0) else "BLENDER_EEVEE"
INPUTS = {"colour": "Base Color", "roughness": "Roughness", "metal": "Metallic", "ior": "IOR", "normal": "Normal"}
CHANNELS = (*INPUTS, "alpha", "emission", "translucency")


def sat(value):
    return np.clip(value, 0, 1)


def mix(a, b, share):
    return a + np.subtract(b, a) * share


def overlay(a, b):
    return np.where(a <= 0.5, 2 * a * b, 1 - 2 * (1 - a) * (1 - b))


def luma(colour):
    return np.sum(np.multiply(colour, (0.299, 0.587, 0.114)), -1, keepdims=True)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def from_srgb(value):
    value = np.asarray(value, float)
    return np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)


def channels(values):
    """Rows of RGBA as columns that broadcast: .r, .rgb and so on."""
    picks = {name: values[:, ["rgba".index(c) for c in name]] for name in ("r", "g", "b", "a", "rg", "rgb")}
    return SimpleNamespace(**picks, rgba=values)


class Map:
    """A linear texture of noise, which can be called with game coordinates to sample it."""

    def __init__(self, name, low=0.0, high=1.0, size=4, clamp=False):
        noise = np.random.default_rng(zlib.crc32(name.encode())).random((size, size, 4))
        self.name, self.clamp, self.pixels = name, clamp, np.round(mix(np.array(low), high, noise) * 255) / 255

    def __call__(self, uv, clamp=False, closest=False):
        size = len(self.pixels)
        place = np.floor(uv * size) if closest else uv * size - 0.5
        first, share = np.floor(place).astype(int), place % 1

        def texel(step):
            x, y = (np.clip(first + step, 0, size - 1) if clamp or self.clamp else (first + step) % size).T
            return self.pixels[y, x]

        top, bottom = (mix(texel((0, row)), texel((1, row)), share[:, :1]) for row in (0, 1))
        return channels(mix(top, bottom, share[:, 1:]))

    def __bytes__(self):
        return bytes(Texture.of(self.pixels, clamp=self.clamp))


class Encoded(Map):
    """Any texture file, with the linear pixels that it should show."""

    def __init__(self, name, file, pixels, clamp=False):
        self.name, self.file, self.pixels, self.clamp = name, file, np.array(pixels, float), clamp

    def __bytes__(self):
        return bytes(self.file)


def maps(*names, **options):
    return {name: Map(name, **options) for name in names}


def normal_maps(*names):
    return maps(*names, low=(0.25, 0.25, 0, 0), high=(0.75, 0.75, 1, 1))


def uv_axes(number):
    """The directions, east and north, of +u and of the image's top. Each set is turned differently."""
    cos, sin = np.cos(0.7 * number), np.sin(0.7 * number)
    return np.array([(cos, sin), (-sin, cos)])


class Surface:
    """What a shader is given at some spots of a patch."""

    def __init__(self, patch, spots):
        self.uv = [0.5 + 0.02 * n + (spots - 0.5) @ uv_axes(n).T * (0.6, -0.6) for n in range(5)]
        self.vc = channels(((20, 30, 220, 60) + spots @ [(150, 40, -90, 20), (30, 170, -100, 160)]) / 255)
        self.xz = patch.corner[::2] + spots
        self.variation = np.divide(patch.variation, 255)
        self.normal = np.array(patch.normal)[[0, 2, 1]]
        self.patch = patch

    def mapped(self, sample, uv_set=0, strength=1):
        """The normal, in Blender's axes, that a normal map gives a level patch."""
        xy = 2 * sample.rg - 1
        z = np.sqrt(sat(1 - (xy**2).sum(1, keepdims=True)))
        return unit(np.hstack([strength * xy @ uv_axes(uv_set), mix(1, z, min(strength, 1))]))


class Parameters(dict):
    """As attributes, of which those that are absent are off."""

    def __getattr__(self, name):
        value = self.get(name, False)
        return np.array(value) if isinstance(value, tuple) else value


@dataclass(eq=False)
class Patch:
    name: str
    family: str
    parameters: dict
    recipe: object = None
    """From Parameters and a Surface to the values of channels. None leaves a channel unchecked."""
    placed: str = "single"
    """Or "terrain", "scatter" or "run"."""
    flags: int = OPAQUE
    cut_out: bool = False
    has_colours: bool = True
    uv_sets: tuple = range(5)
    normal: tuple = (0, 1, 0)
    variation: tuple = (150, 100)
    scale: float = 1
    """Of a single placement. Its mesh is smaller by as much."""
    corner: np.ndarray = None

    def expected(self, spots):
        surface = Surface(self, spots)
        plain = {"alpha": 1, "metal": 0, "emission": 0, "translucency": 0, "normal": surface.normal}
        values = plain | self.recipe(Parameters(self.parameters), surface)
        return {name: np.broadcast_to(value, (len(spots), 3)) for name, value in values.items() if value is not None}

    def check(self, rendered, only=CHANNELS, tolerance=0.006):
        """A sample lands a hair off its pixel's centre, so the bounds are those of the recipe around it."""
        around = [self.expected(SPOTS + np.subtract(step, 1) * 0.01 / PIXELS) for step in np.ndindex(3, 3)]
        faults = []
        for name in (name for name in only if name in around[0]):
            values, seen = np.array([each[name] for each in around]), rendered[self][name]
            error = np.maximum(values.min(0) - seen, seen - values.max(0)).max(1)
            if not error.max() <= tolerance:
                worst = error.argmax()
                faults.append(f"{name} is {seen[worst].round(3)}, not {values[0, worst].round(3)}")
        assert not faults, f"{self.name}: {'; '.join(faults)}"

    def add_to(self, track, name, textures):
        for value in self.parameters.values():
            if isinstance(value, Map) and value not in textures:
                textures[value] = track.texture(value, name=value.name.lower())
        parameters = {key: textures[v] if isinstance(v, Map) else v for key, v in self.parameters.items()}
        parameters |= {"SplineDeform": True} if self.placed == "run" else {}
        material = Material(self.family, name=name, cut_out=self.cut_out, **parameters)
        at = Surface(self, CORNERS)
        mesh = quad(
            material,
            self.corner if self.placed == "terrain" else (0, 0, 0),
            size=1 / self.scale,
            uvs={number: at.uv[number] for number in self.uv_sets},
            colours=at.vc.rgba if self.has_colours else None,
            normals=self.normal,
            flags=self.flags,
        )
        variation = (*self.variation, 0, 0)
        if self.placed == "terrain":
            track.terrain(Model([mesh]))
        elif self.placed == "single":
            axes = np.eye(3) * self.scale
            track.instance(name, Model([mesh]), position=self.corner, axes=axes, tint=np.divide(variation, 255))
        else:
            # Pieces of other variations lead up to it from under its neighbours.
            x, slope = np.array([(1, 0, 0), (1, 0.1, 0)])
            curves = [Curve([self.corner - n * slope, slope if n else x, 0 * x, 0 * x]) for n in range(9)]
            records = [
                Record.along(curve, variation=(n, n, 0, 0) if n else variation) for n, curve in enumerate(curves)
            ]
            for record in records if self.placed == "scatter" else ():
                record.curve = None
            track.place(track.template(name, Model([mesh])), records[::-1])


def variants(family, recipe, parameters, *switches, note="", **options):
    """A patch for each string of switches to turn on. Every map is always there, as placeholders are in the game."""
    return [
        Patch(
            " ".join(filter(None, (family, names, note))),
            family,
            parameters | dict.fromkeys(names.split(), True),
            recipe,
            **options,
        )
        for names in switches or [""]
    ]


class Board:
    def __init__(self, patches, track=None):
        self.patches, self.track, textures = patches, track or Track(), {}
        self.rows = -(-len(patches) // COLUMNS)
        for index, patch in enumerate(patches):
            patch.corner = np.add(CORNER, (index % COLUMNS, 0, index // COLUMNS))
            patch.add_to(self.track, f"patch_{index:03}", textures)

    def load(self, folder, emission=1.0, ground_detail=0.0, **options):
        """Import into the open file, and look down on the patches. A setting of None is left alone."""
        self.folder, (x, _, z) = folder, CORNER
        options = {"region": (x - 50, z - 50, x + 50, z + 50), "seasons": {"SUMMER"}} | options
        import_track(self.track.write(folder), **options)
        settings = addon("nodes.settings")
        for name, value in ((settings.EMISSION, emission), (settings.GROUND_DETAIL, ground_detail)):
            if value is not None:
                settings.set_value(name, value)
        look_down(CORNER, COLUMNS, self.rows)
        return self

    def render(self, engine="CYCLES", samples=1):
        """For each patch, each channel's value at the SPOTS; "picture" is the render itself."""
        layers = render(self.folder, engine, samples)

        def spots(pixels, index):
            row, column = (PIXELS * place for place in divmod(index, COLUMNS))
            return pixels[row : row + PIXELS, column : column + PIXELS][READ, READ].reshape(len(SPOTS), -1)

        return {
            patch: {name: spots(pixels, index) for name, pixels in layers.items()}
            for index, patch in enumerate(self.patches)
        }


def look_down(corner, width, height):
    scene = bpy.context.scene
    scene.camera = camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(camera)
    camera.data.type, camera.data.ortho_scale = "ORTHO", max(width, height)
    camera.location = np.array(corner)[[0, 2, 1]] + (width / 2, height / 2, 10) - origin()
    scene.render.resolution_x, scene.render.resolution_y = width * PIXELS, height * PIXELS
    scene.render.film_transparent = True


def tap(tree):
    """Wire what feeds the shaders to AOVs."""
    surface = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")

    def feed(source, target):
        if source.is_output or source.is_linked:
            tree.links.new(source if source.is_output else source.links[0].from_socket, target)
        else:
            value = np.ravel(source.default_value)[:3]
            target.default_value = value[0] if target.type == "VALUE" else np.broadcast_to(value, 3)

    sources = {name: surface.inputs[key] for name, key in INPUTS.items()}
    sources |= {"alpha": surface.inputs["Alpha"], "emission": surface.inputs["Emission Color"]}
    if not sources["normal"].is_linked:
        sources["normal"] = tree.nodes.new("ShaderNodeNewGeometry").outputs["Normal"]
    for node in (node for node in tree.nodes if node.type == "MIX_SHADER"):
        first, second = (socket.links[0].from_node.type for socket in node.inputs[1:])
        if first == "BSDF_TRANSPARENT" or second == "BSDF_TRANSLUCENT":
            sources["alpha" if first == "BSDF_TRANSPARENT" else "translucency"] = node.inputs[0]
    for name, source in sources.items():
        scale, output = tree.nodes.new("ShaderNodeVectorMath"), tree.nodes.new("ShaderNodeOutputAOV")
        scale.operation, output.aov_name = "SCALE", name
        feed(source, scale.inputs[0])
        if name == "emission":
            feed(surface.inputs["Emission Strength"], scale.inputs["Scale"])
        tree.links.new(scale.outputs[0], output.inputs["Color"])


def render(folder, engine="CYCLES", samples=1):
    """The picture and the channels of the view layer in use, with the south row first."""
    scene = bpy.context.scene
    for tree in (material.node_tree for material in bpy.data.materials):
        if not any(node.type == "OUTPUT_AOV" for node in tree.nodes):
            tap(tree)
    (layer,) = (layer for layer in scene.view_layers if layer.use)
    layer.pass_alpha_threshold = 0
    for name in (name for name in CHANNELS if name not in layer.aovs):
        layer.aovs.add().name = name
    scene.render.engine = engine
    scene.cycles.samples = scene.eevee.taa_render_samples = samples
    scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
    scene.cycles.filter_width = scene.render.filter_size = 0.01
    settings = scene.render.image_settings
    if hasattr(settings, "media_type"):
        settings.media_type = "MULTI_LAYER_IMAGE"
    settings.file_format, settings.color_depth, settings.exr_codec = "OPEN_EXR_MULTILAYER", "32", "NONE"
    scene.render.filepath = str(folder / "render.exr")
    bpy.ops.render.render(write_still=True)

    planes = {tuple(name.split(".")[-2:]): plane for name, plane in exr.read(folder / "render.exr").items()}
    layers = {name: np.dstack([planes[name, c] for c in "RGB"]) for name in CHANNELS}
    return layers | {"picture": np.dstack([planes["Combined", c] for c in "RGBA"])}
