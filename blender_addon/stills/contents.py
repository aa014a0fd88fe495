"""Digests of what data-blocks hold, the same after saving and opening and on any machine.

Every property counts unless it is known not to reach a render, so a new one costs a render, never a wrong still.
"""

import glob
import hashlib
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import ID, Image, Mesh, NodeTree, Object, Scene
from numpy.typing import NDArray

from .. import names
from ..scene import meshes, weights

UNSEEN = re.compile(
    # The state of the interface, and bookkeeping.
    r"(select|active|show|display|lock|preview|empty|bl)(_.*)?|.*_(select|selected|preview|display)|hide(_viewport)?"
    r"|rna_type|name|tag|use_(fake|extra)_user|is_(active|runtime_data)|use_pin_to_last|open_.*|.*_expanded|panels"
    r"|original|library.*|override_library|asset_data|annotation|grease_pencil|paint_.*|texture_paint_.*|user|id_data"
    # What Blender works out when it evaluates.
    r"|matrix(_world|_local|_basis)?|dimensions|(child_)?particles|point_cache|node_warnings|motion_path|is_valid"
    r"|texspace_.*|(position|curve_offset)_data|curves|normals|color_attributes|grids|trail_count|material_slot"
    # Reading it can end Blender 4.5.
    r"|paired_output"
    # What differs between the machines of a farm.
    r"|threads(_mode)?|device|denoising_use_gpu|(use_auto_)?tile(_size)?|debug_.*"
)
SEEN = {"show_render", "show_instancer_for_render", "show_transparent_back", "show_only_shape_key", "lock_x", "lock_y"}
READ_ONLY = {"type", "head_local", "tail_local"}
"""Other read-only values follow from the rest."""
EDITING_ATTRIBUTES = re.compile(r"\.(select|hide|uv_select|vs\.|es\.|pn\.|sculpt|corner_edge)")
NODE_PROPERTIES = {"mute"}
"""Of those that all nodes have."""
POINT_LISTS = {"points", "bezier_points", "keyframe_points"}
DTYPES = {"FLOAT": np.float32, "INT": np.int32, "BOOLEAN": np.bool_, "ENUM": np.int32}

Masks = dict[tuple[int, str], dict[str, set[int]]]
"""By struct, the properties to leave out, each with the places in it if it is an array."""


class Content(NamedTuple):
    digest: bytes
    """Other blocks count only by their place in `uses`, so renaming one changes nothing."""
    uses: list[ID]


class _Plan(NamedTuple):
    """The properties that count, of one type of struct."""

    kind: str
    scalars: list[str]
    read_scalars: Callable[[Any], object]
    others: list[tuple[str, str]]


def address(struct: Any) -> tuple[int, str]:
    """A struct can begin where its owner does."""
    return struct.as_pointer(), type(struct).__name__


class Contents:
    """Reads each block once, so it must not outlive an edit."""

    def __init__(self) -> None:
        self._plans: dict[type, _Plan] = {}
        self._blocks: dict[ID, Content] = {}

    def of_block(self, block: ID) -> Content:
        if block not in self._blocks:
            reading = _Reading(self._plans, animated(block))
            reading.block(block)
            self._blocks[block] = reading.result()
        return self._blocks[block]

    def of_values(self, values: Iterable[object], masks: Masks) -> Content:
        """Of plain values, structs and references to blocks."""
        reading = _Reading(self._plans, masks)
        for value in values:
            reading.value(value)
        return reading.result()

    def of_nodes(self, tree: NodeTree) -> Content:
        reading = _Reading(self._plans, animated(tree))
        reading.nodes(tree)
        return reading.result()

    def with_all_used(self, content: Content) -> str:
        """A digest that takes in the blocks that are used, and those that they use."""
        digest, queue = hashlib.sha256(content.digest), list(content.uses)
        places = {block: place for place, block in enumerate(queue)}
        for block in queue:
            own = self.of_block(block)
            for used in own.uses:
                if used not in places:
                    places[used] = len(queue)
                    queue.append(used)
            digest.update(own.digest + repr([places[used] for used in own.uses]).encode())
        return digest.hexdigest()[:32]


def animated(block: ID) -> Masks:
    """What keys and drivers write. It is stale outside the view layer on show, so they are read in its place."""
    masks: Masks = defaultdict(lambda: defaultdict(set))
    for curve in _curves(getattr(block, "animation_data", None)):
        if parts := re.fullmatch(r'(.*?)\.?(\w+|\["[^"]*"\])', curve.data_path):
            try:
                owner = block.path_resolve(parts[1]) if parts[1] else block
            except ValueError:
                continue
            if isinstance(owner, bpy.types.bpy_struct):
                masks[address(owner)][parts[2].strip('["]')].add(curve.array_index)
    return masks


def numbers(owner: Any, masks: Masks) -> list[str]:
    """The custom properties that a shader or a driver can read: numbers, and short arrays of them."""
    masked = masks.get(address(owner), {}) if masks else {}
    return sorted(
        f"{key} {_plain(value)}"
        for key, value in owner.items()
        if isinstance(value, int | float) or (hasattr(value, "typecode") and len(value) <= 4)
        if key not in masked and key != names.HIDDEN_AS and key not in owner.bl_rna.properties
    )


def _curves(animation: Any) -> Iterator[Any]:
    if animation:
        yield from (curve for curve in animation.drivers if not curve.mute)
        if animation.action and animation.action_slot:
            strips = (strip for layer in animation.action.layers for strip in layer.strips)
            bags = filter(None, (strip.channelbag(animation.action_slot) for strip in strips))
            yield from (curve for bag in bags for curve in bag.fcurves if not curve.mute)


def _counts(struct: Any, item: Any) -> bool:
    name = item.identifier
    if getattr(item, "is_deprecated", False) or (UNSEEN.fullmatch(name) and name not in SEEN):
        return False
    if item.is_runtime and isinstance(struct, ID | bpy.types.ViewLayer):
        # An add-on's settings reach a render only through what it builds.
        return bool(name.startswith("cycles"))
    if isinstance(struct, bpy.types.Node) and name in bpy.types.Node.bl_rna.properties:
        return name in NODE_PROPERTIES
    return not item.is_readonly or item.type in {"POINTER", "COLLECTION"} or name in READ_ONLY


def _plan(struct: Any) -> _Plan:
    scalars, others = [], []
    for item in (item for item in struct.bl_rna.properties if _counts(struct, item)):
        if item.type == "STRING" and item.subtype == "FILE_PATH":
            others.append((item.identifier, "FILE"))
        elif item.type in {"POINTER", "COLLECTION"} or getattr(item, "is_array", False) or item.is_enum_flag:
            others.append((item.identifier, item.type))
        else:
            scalars.append(item.identifier)
    kind = struct.bl_idname if isinstance(struct, bpy.types.Node) else ""
    return _Plan(kind, scalars, attrgetter(*scalars) if scalars else lambda _: (), others)


def _plain(value: Any) -> object:
    """Blender's arrays print as their paths, and sets in any order."""
    if isinstance(value, set):
        return sorted(value)
    if isinstance(value, str) or not hasattr(value, "__len__"):
        return value
    items = value[:]
    return [row[:] for row in items] if items and hasattr(items[0], "__len__") else items


def _column(items: Any, item: Any) -> int | None:
    """A checksum of one property of every item; None if it is all zeros, which Blender may or may not store."""
    values: NDArray[Any] = np.empty(len(items) * max(getattr(item, "array_length", 0), 1), DTYPES[item.type])
    items.foreach_get(item.identifier, meshes.signed_like(item, values))
    return zlib.crc32(values.data) if values.view(np.uint8).max() else None


def _values(attribute: Any) -> Any:
    """Reading free normals as an attribute moves them, and leaves Blender's cache of them pointing at freed memory."""
    if (
        attribute.name == "custom_normal"
        and attribute.data_type == "FLOAT_VECTOR"
        and isinstance(attribute.id_data, Mesh)
    ):
        return getattr(
            attribute.id_data,
            {"POINT": "vertex_normals", "FACE": "polygon_normals"}.get(attribute.domain, "corner_normals"),
        )
    return attribute.data


def _files(path: str, owner: ID) -> list[str]:
    """By content, since paths and dates change when a project is copied. The tiles of an image are many files."""
    pattern = re.sub(r"<UDIM>|<UVTILE>", "*", glob.escape(bpy.path.abspath(path, library=owner.library)))
    digests = []
    for found in filter(Path.is_file, map(Path, sorted(glob.glob(pattern)))):  # noqa: PTH207
        try:
            with found.open("rb") as file:
                digests.append(hashlib.file_digest(file, "sha256").hexdigest())
        except OSError:
            digests.append("unreadable")
    return digests


class _Reading:
    def __init__(self, plans: dict[type, _Plan], masks: Masks) -> None:
        self._plans, self._masks = plans, masks
        self._found: list[object] = []
        self._uses: dict[ID, int] = {}
        self._visited: set[tuple[int, str]] = set()

    def result(self) -> Content:
        return Content(hashlib.sha256(repr(self._found).encode()).digest(), list(self._uses))

    def block(self, block: Any) -> None:
        if isinstance(block, Scene):
            return  # A driver's target. It would bring in every season and camera.
        self._found += numbers(block, self._masks)
        if isinstance(block, Mesh):
            self._mesh(block)
        elif isinstance(block, Image):
            self._image(block)
        elif isinstance(block, NodeTree):
            self.nodes(block)
            self.value(block.animation_data)
            self._found.append([getattr(item, "identifier", "") for item in block.interface.items_tree])
        else:
            self._struct(block)
        if isinstance(block, Object):
            # Shaders take their random numbers from the name.
            self._found.append((block.name, [group.name for group in block.vertex_groups]))
            if block.type == "MESH" and block.vertex_groups and block.modifiers:
                self._found.append(weights.checksum(block.data))

    def value(self, value: Any) -> None:
        if isinstance(value, ID):
            self._found.append(f"block {self._uses.setdefault(value, len(self._uses))}")
        elif isinstance(value, bpy.types.Node):
            self._found.append(value.name)
        elif isinstance(value, bpy.types.PackedFile):
            self._found.append(zlib.crc32(value.data))
        elif not isinstance(value, bpy.types.bpy_struct):
            self._found.append(_plain(value))
        elif address(value) not in self._visited:
            self._visited.add(address(value))
            self._struct(value)

    def nodes(self, tree: NodeTree) -> None:
        found = self._found
        for name, node in sorted(tree.nodes.items(), key=lambda pair: pair[0]):
            if node.type == "FRAME":
                continue
            found.append(name)
            self._struct(node)
            # A node without inputs keeps its value in its output.
            for socket in node.inputs or node.outputs:
                value = getattr(socket, "default_value", None)
                if self._masks and self._masked(socket):
                    found.append("animated")
                elif value is None or isinstance(value, float):
                    found.append(value)
                else:
                    self.value(value)
        ends = attrgetter("to_node.name", "to_socket.identifier", "multi_input_sort_id", "is_muted")
        starts = attrgetter("from_node.name", "from_socket.identifier")
        found.append(sorted((ends(link), starts(link)) for link in tree.links))

    def _masked(self, struct: Any) -> dict[str, set[int]]:
        return self._masks.get(address(struct), {}) if self._masks else {}

    def _struct(self, struct: Any) -> None:
        plan = self._plans.get(type(struct)) or self._plans.setdefault(type(struct), _plan(struct))
        masked, found = self._masked(struct), self._found
        scalars = [getattr(struct, name) for name in plan.scalars if name not in masked] if masked else None
        found.append((plan.kind, plan.read_scalars(struct) if scalars is None else scalars))
        for name, kind in plan.others:
            value = getattr(struct, name)
            if name in masked:
                places = enumerate(value) if kind in DTYPES else ()
                found.append([part for place, part in places if place not in masked[name]])
            elif value is None:
                found.append(None)
            elif kind == "POINTER":
                self.value(value)
            elif kind == "COLLECTION":
                self._collection(struct, name, value)
            else:
                found.append(_files(value, struct.id_data) if kind == "FILE" else _plain(value))
        if isinstance(struct, bpy.types.ViewLayer):
            found += numbers(struct, self._masks)
        elif isinstance(struct, bpy.types.NodesModifier) and not hasattr(struct, "properties"):
            for key in sorted(set(struct.keys()).difference(masked)):
                # Opening a file changes some from one type of number to another.
                self.value(float(struct[key]) if isinstance(struct[key], int) else struct[key])

    def _collection(self, owner: Any, name: str, items: Any) -> None:
        if name == "attributes":
            self._attributes(owner)
        elif not items or (name == "data" and getattr(owner, "points", None)):
            self._found.append(0)  # A mesh's shape key has its points under both names.
        elif name in POINT_LISTS:
            columns = (item for item in items[0].bl_rna.properties if item.type in DTYPES and _counts(items[0], item))
            self._found.append([len(items), *(_column(items, item) for item in columns)])
        else:
            self._found.append(len(items))
            for item in items:
                self.value(item)

    def _attributes(self, geometry: Any) -> None:
        for name, attribute in sorted(geometry.attributes.items(), key=lambda pair: pair[0]):
            if attribute.data_type != "STRING" and not EDITING_ATTRIBUTES.match(name) and (items := _values(attribute)):
                known = items[0].bl_rna.properties
                if checksum := _column(items, known.get("vector") or known.get("color") or known["value"]):
                    self._found.append((name, attribute.domain, checksum))
        if offsets := getattr(geometry, "curve_offset_data", None):
            self._found.append(_column(offsets, offsets[0].bl_rna.properties["value"]))

    def _mesh(self, mesh: Mesh) -> None:
        # In Edit Mode its attributes are empty, but those of a copy are not.
        plain = mesh.copy() if mesh.is_editmode else mesh
        try:
            self._attributes(plain)
            faces = plain.polygons
            self._found.append(_column(faces, faces[0].bl_rna.properties["loop_start"]) if faces else None)
            rendered_uvs = [layer.name for layer in plain.uv_layers if layer.active_render]
            self._found.append((len(plain.vertices), rendered_uvs, plain.attributes.default_color_name))
        finally:
            if plain != mesh:
                bpy.data.meshes.remove(plain)
        texture_space = () if mesh.use_auto_texspace else (mesh.texspace_location, mesh.texspace_size)
        for value in (mesh.shape_keys, mesh.animation_data, *texture_space, *mesh.materials):
            self.value(value)

    def _image(self, image: Image) -> None:
        """Most properties of an image would decode it."""
        self._found.append((image.source, image.alpha_mode, image.colorspace_settings.name))
        if image.is_dirty:
            pixels = np.empty(len(image.pixels), np.float32)
            image.pixels.foreach_get(pixels)
            self._found.append(zlib.crc32(pixels.data))
        elif image.packed_files:
            for file in image.packed_files:
                self.value(file.packed_file)
        elif image.source == "GENERATED":
            self._found.append((image.generated_type, image.generated_color[:], image.size[:]))
        else:
            self._found.append(_files(image.filepath, image))
