"""A style as properties of its curve. They mirror the style file name for name, which `document` relies on."""

import math
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    IntVectorProperty,
    PointerProperty,
    StringProperty,
)

from . import marks

FAR = 1e6
SMALL = 1e-3


def _changed(settings: Any, context: Any) -> None:
    settings.id_data.update_tag(refresh={"OBJECT"})


def _setting(kind: Any, name: str, description: str, **options: Any) -> Any:
    """A property that refreshes its style. None can be animated, since nothing is rebuilt during a render."""
    return kind(name=name, description=description, update=_changed, options=set(), **options)


def _length(name: str, description: str, low: float = -FAR, **options: Any) -> Any:
    return _setting(FloatProperty, name, description, unit="LENGTH", min=low, max=FAR, precision=3, **options)


def _flag(name: str, description: str, default: bool = False) -> Any:
    return _setting(BoolProperty, name, description, default=default)


def _choice(name: str, description: str, items: list[tuple[str, str, str]]) -> Any:
    """Files store an item's place in the list, so new ones go at the end. The first is the default."""
    return _setting(EnumProperty, name, description, items=items)


def can_be_source(settings: Any, obj: Any) -> bool:
    return obj != settings.id_data and marks.OUTPUT not in obj and obj.type not in {"CAMERA", "ARMATURE", "LATTICE"}


def _source(name: str, description: str) -> Any:
    return _setting(PointerProperty, name, description, type=bpy.types.Object, poll=can_be_source)


def _material(description: str) -> Any:
    return _setting(PointerProperty, "Material", description, type=bpy.types.Material)


def _active(name: str) -> Any:
    return IntProperty(name=name, description="The row being edited", min=0, options=set())


AXES = [(axis, axis, f"The model runs along its {axis} axis") for axis in "XYZ"]
AXES += [(f"NEGATIVE_{axis}", f"-{axis}", f"The model runs against its {axis} axis") for axis in "XYZ"]
SHAPES = [
    ("BEND", "Bend", "Each piece bends with the curve"),
    ("RIGID", "Rigid", "Each piece is a straight instance with both ends on the curve"),
    ("POINT", "Point", "Instances stand along the curve at a regular spacing"),
]
FITS = [
    ("STRETCH", "Stretch", "Stretch the pieces as little as possible to reach the end"),
    ("WHOLE", "Whole", "Keep their length, and stop short of the end"),
    ("TRIM", "Trim", "Keep their length, and slice the last one"),
    ("COUNT", "Count", "Stretch a given number of pieces to reach the end"),
]
ROLES = [
    ("PIECE", "Piece", "It repeats along the curve"),
    ("START_CAP", "Start Cap", "It stands once, unstretched, where the layer starts"),
    ("END_CAP", "End Cap", "It stands once, unstretched, where the layer ends"),
    ("CORNER", "Corner", "It stands on each corner"),
]
KINDS = [("MODULES", "Modules", "Repeat meshes"), ("EXTRUSION", "Extrusion", "Sweep a profile")]
MIRRORS = [
    ("OFF", "Off", "As modelled"),
    ("FLIP", "Flip", "Face the other side"),
    ("BOTH", "Both", "Add a mirrored copy at the opposite side offset"),
]
FRAMES = [
    ("LEVEL", "Level", "Stay level from side to side"),
    ("MINIMAL_TWIST", "Minimal Twist", "Twist as little as possible, for loops and pipes"),
    ("SURFACE", "Surface", "Lean with the ground"),
]
ORDERS = [("CYCLE", "Cycle", "Take the variants in turn"), ("RANDOM", "Random", "Draw the variants by weight")]
TURNS = [("EITHER", "Either", "Any bend"), ("LEFT", "Left", "Left-hand bends"), ("RIGHT", "Right", "Right-hand bends")]
UV_MODES = [("TILE", "Tile", "Repeat at a fixed distance"), ("FIT", "Fit", "Repeat a fixed number of times")]


class TRACKSIDE_PG_module(bpy.types.PropertyGroup):
    source: _source("Module", "The object to lay, with its children")
    role: _choice("Role", "Where the module is used", ROLES)
    weight: _setting(FloatProperty, "Weight", "Its share among the variants; 0 for never", default=1, min=0, max=FAR)
    forward: _choice("Forward", "The axis of the module that follows the curve", AXES)
    pre_rotation: _setting(
        IntVectorProperty, "Quarter Turns", "Turns of 90° about the along, across and up axes", soft_min=-3, soft_max=3
    )
    length: _length("Length", "The length that one piece takes up; 0 for the module's own", 0)
    start: _length("Start", "How far into the module that length begins")


class TRACKSIDE_PG_override(bpy.types.PropertyGroup):
    spline: _setting(IntProperty, "Spline", "Which spline of the curve, from 0", min=0)
    piece: _setting(IntProperty, "Piece", "Which piece of the spline, from 0", min=0)
    source: _source("Module", "What stands there instead; nothing leaves a hole")


class TRACKSIDE_PG_wire(bpy.types.PropertyGroup):
    anchor: _setting(StringProperty, "Anchor", "The name of the module's child Empty that the wire leaves from")
    end_anchor: _setting(StringProperty, "To", "The Empty that it arrives at on the next piece, if not the same one")
    source: _source("Module", "A model along X to stretch between the anchors, instead of a round wire")
    radius: _length("Radius", "The radius of the wire", SMALL / 2, default=0.005, step=0.1)
    sag: _setting(
        FloatProperty, "Sag", "How far it hangs, as a share of its span", default=0.02, min=0, max=1, step=0.2
    )
    material: _material("The material of the wire")


class TRACKSIDE_PG_modules(bpy.types.PropertyGroup):
    sources: CollectionProperty(type=TRACKSIDE_PG_module, name="Modules", description="Variants, caps and corner")
    shape: _choice("Shape", "What a piece does on the curve", SHAPES)
    fit: _choice("Fit", "How the pieces fill the curve", FITS)
    count: _setting(IntProperty, "Count", "Pieces between two corners or ends", default=10, min=1, max=100_000)
    gap: _length("Gap", "Space between pieces; negative overlaps them", step=1)
    spacing: _length("Spacing", "Distance from one piece to the next", SMALL, default=1, soft_min=0.1)
    even: _flag("Even", "Adjust the spacing to reach both ends")
    upright: _flag("Upright", "Keep posts vertical on slopes", True)
    stepped: _flag("Stepped", "Keep each piece horizontal, at the height of its lower end")
    order: _choice("Variants", "How the variants follow each other", ORDERS)
    seed: _setting(IntProperty, "Seed", "Decides random variants and jitter", min=0)
    jitter: _setting(
        FloatVectorProperty, "Jitter", "The largest random roll, pitch and yaw", subtype="EULER", min=0, max=math.pi
    )
    overrides: CollectionProperty(type=TRACKSIDE_PG_override, name="Overrides", description="Changes to single pieces")
    wires: CollectionProperty(type=TRACKSIDE_PG_wire, name="Wires", description="Wires from piece to piece")
    variation: _setting(StringProperty, "Tints", "The tint values of re-laid pieces, as JSON", default="[]")
    active_sources: _active("Module")
    active_overrides: _active("Override")
    active_wires: _active("Wire")


class TRACKSIDE_PG_extrusion(bpy.types.PropertyGroup):
    source: _source("Profile", "A 2D curve, a flat mesh, or a mesh whose back end is the profile")
    forward: _choice("Forward", "The axis of the mesh that follows the curve", AXES)
    outline: _flag("Use Outline", "Sweep the outline of a flat mesh that lies along the curve, and not its back edge")
    caps: _flag("Caps", "Close the ends", True)
    upright: _flag("Upright", "Keep heights vertical on slopes")
    uv_mode: _choice("UVs", "How the texture runs along the curve", UV_MODES)
    tile: _length("Tile", "The length of one repeat of the texture", SMALL, default=1)
    uv_scale: _setting(FloatProperty, "Repeats", "Repeats over the whole length", default=1, min=-FAR, max=FAR)


class TRACKSIDE_PG_bends(bpy.types.PropertyGroup):
    enabled: _flag("Only on Bends", "Build the layer only where the turning radius is in a range")
    min_radius: _length("Min Radius", "The tightest bend", 0)
    max_radius: _length("Max Radius", "The widest bend; 0 takes in the straights", 0, default=50, step=100)
    turn: _choice("Turn", "Which bends count", TURNS)


class TRACKSIDE_PG_layer(bpy.types.PropertyGroup):
    name: _setting(StringProperty, "Name", "The name of the layer", default="Layer")
    enabled: _flag("Enabled", "Build this layer", True)
    kind: _choice("Kind", "What the layer builds", KINDS)
    material: _material("A material that replaces those of the modules or the profile")
    side_offset: _length("Side", "Distance to the left of the curve", step=1)
    height_offset: _length("Height", "Distance above the curve", step=1)
    scale: _setting(
        FloatVectorProperty, "Scale", "Scale along, across and up", subtype="XYZ", default=(1, 1, 1), min=SMALL, max=FAR
    )
    trim_start: _length("Trim Start", "Length left bare at the start", 0, step=10)
    trim_end: _length("Trim End", "Length left bare at the end", 0, step=10)
    mirror: _choice("Mirror", "Reflection across the curve", MIRRORS)
    corner_angle: _setting(
        FloatProperty,
        "Corner Angle",
        "A sharper break in the curve is a corner, where pieces end and are mitred",
        subtype="ANGLE",
        default=math.radians(15),
        min=0,
        max=math.pi,
    )
    cuts: _flag("Cuts", "Take part in junctions with other curves")
    bends: PointerProperty(type=TRACKSIDE_PG_bends, name="Bends", description="Limits the layer to bends")
    modules: PointerProperty(type=TRACKSIDE_PG_modules, name="Modules", description="How meshes repeat")
    extrusion: PointerProperty(type=TRACKSIDE_PG_extrusion, name="Extrusion", description="How a profile is swept")


class TRACKSIDE_PG_link(bpy.types.PropertyGroup):
    object: PointerProperty(type=bpy.types.Object, name="Object", description="An object that goes with the curve")


class TRACKSIDE_PG_style(bpy.types.PropertyGroup):
    version: IntProperty(name="Version", description="The version of the style format; 0 for no style", options=set())
    frame: _choice("Up", "Which way is up along the curve, before its tilt", FRAMES)
    conform: _flag("Conform", "Drop the curve onto the ground, from 2 m above it")
    ground: _setting(PointerProperty, "Ground", "The meshes to conform to or lean with", type=bpy.types.Collection)
    use_radius: _flag("Use Radius", "Scale heights by the radius of the curve's points")
    layers: CollectionProperty(type=TRACKSIDE_PG_layer, name="Layers", description="What is built along the curve")
    active_layers: _active("Layer")
    # Pointers, so that appending a curve brings along what it built and the children of its modules.
    outputs: CollectionProperty(type=TRACKSIDE_PG_link, name="Outputs", description="The objects built from the style")
    members: CollectionProperty(type=TRACKSIDE_PG_link, name="Members", description="The children of its modules")
    replaces: StringProperty(name="Replaces", description="Marks the objects that Re-lay hid for this curve")


BOOKKEEPING = {"outputs", "members", "replaces"}
"""Properties that belong to one curve, and so to no style file."""

classes = (
    TRACKSIDE_PG_module,
    TRACKSIDE_PG_override,
    TRACKSIDE_PG_wire,
    TRACKSIDE_PG_modules,
    TRACKSIDE_PG_extrusion,
    TRACKSIDE_PG_bends,
    TRACKSIDE_PG_layer,
    TRACKSIDE_PG_link,
    TRACKSIDE_PG_style,
)


def is_curve(obj: Any) -> bool:
    return obj is not None and obj.type in {"CURVE", "CURVES"}


def has_style(obj: Any) -> bool:
    """Reading `trackside_style` would create it, so that is asked first."""
    return is_curve(obj) and obj.is_property_set("trackside_style") and obj.trackside_style.version > 0


def styled_curve(obj: Any) -> Any:
    """The curve with a style that an object is, or was built by; or None."""
    curve = obj.parent if obj is not None and marks.OUTPUT in obj else obj
    return curve if has_style(curve) else None


def active(owner: Any, name: str) -> Any:
    """The row being edited in one of the lists, or None."""
    rows = getattr(owner, name)
    return rows[min(getattr(owner, f"active_{name}"), len(rows) - 1)] if rows else None


def register() -> None:
    objects: Any = bpy.types.Object
    objects.trackside_style = PointerProperty(
        type=TRACKSIDE_PG_style, name="Style", description="What Trackside builds along this curve"
    )


def unregister() -> None:
    objects: Any = bpy.types.Object
    del objects.trackside_style
