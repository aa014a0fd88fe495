"""A style as properties of its curve. They mirror the style file name for name, which `document` relies on."""

import math
from typing import Any

import bpy
from bpy.props import (
    CollectionProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    IntVectorProperty,
    PointerProperty,
    StringProperty,
)

from . import marks, props
from .curves import is_curve as is_curve
from .decal_settings import TRACKSIDE_PG_decals
from .junction_settings import TRACKSIDE_PG_junctions
from .props import FAR, ORDERS, SMALL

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
KINDS = [
    ("MODULES", "Modules", "Repeat meshes"),
    ("EXTRUSION", "Extrusion", "Sweep a profile"),
    ("DECALS", "Decals", "Lay pictures on the ground"),
]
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
TURNS = [("EITHER", "Either", "Any bend"), ("LEFT", "Left", "Left-hand bends"), ("RIGHT", "Right", "Right-hand bends")]
UV_MODES = [("TILE", "Tile", "Repeat at a fixed distance"), ("FIT", "Fit", "Repeat a fixed number of times")]


class TRACKSIDE_PG_module(bpy.types.PropertyGroup):
    source: props.source("Module", "The object to lay, with its children")
    role: props.choice("Role", "Where the module is used", ROLES)
    weight: props.setting(
        FloatProperty, "Weight", "Its share among the variants; 0 for never", default=1, min=0, max=FAR
    )
    forward: props.choice("Forward", "The axis of the module that follows the curve", AXES)
    pre_rotation: props.setting(
        IntVectorProperty, "Quarter Turns", "Turns of 90° about the along, across and up axes", soft_min=-3, soft_max=3
    )
    length: props.length("Length", "The length that one piece takes up; 0 for the module's own", 0)
    start: props.length("Start", "How far into the module that length begins")


class TRACKSIDE_PG_override(bpy.types.PropertyGroup):
    spline: props.setting(IntProperty, "Spline", "Which spline of the curve, from 0", min=0)
    piece: props.setting(IntProperty, "Piece", "Which piece of the spline, from 0", min=0)
    source: props.source("Module", "What stands there instead; nothing leaves a hole")


class TRACKSIDE_PG_wire(bpy.types.PropertyGroup):
    anchor: props.setting(StringProperty, "Anchor", "The name of the module's child Empty that the wire leaves from")
    end_anchor: props.setting(
        StringProperty, "To", "The Empty that it arrives at on the next piece, if not the same one"
    )
    source: props.source("Module", "A model along X to stretch between the anchors, instead of a round wire")
    radius: props.length("Radius", "The radius of the wire", SMALL / 2, default=0.005, step=0.1)
    sag: props.setting(
        FloatProperty, "Sag", "How far it hangs, as a share of its span", default=0.02, min=0, max=1, step=0.2
    )
    material: props.material("The material of the wire")


class TRACKSIDE_PG_modules(bpy.types.PropertyGroup):
    sources: CollectionProperty(type=TRACKSIDE_PG_module, name="Modules", description="Variants, caps and corner")
    shape: props.choice("Shape", "What a piece does on the curve", SHAPES)
    fit: props.choice("Fit", "How the pieces fill the curve", FITS)
    count: props.setting(IntProperty, "Count", "Pieces between two corners or ends", default=10, min=1, max=100_000)
    gap: props.length("Gap", "Space between pieces; negative overlaps them", step=1)
    spacing: props.length("Spacing", "Distance from one piece to the next", SMALL, default=1, soft_min=0.1)
    even: props.flag("Even", "Adjust the spacing to reach both ends")
    upright: props.flag("Upright", "Keep posts vertical on slopes", True)
    stepped: props.flag("Stepped", "Keep each piece horizontal, at the height of its lower end")
    order: props.choice("Variants", "How the variants follow each other", ORDERS)
    seed: props.setting(IntProperty, "Seed", "Decides random variants and jitter", min=0)
    jitter: props.setting(
        FloatVectorProperty, "Jitter", "The largest random roll, pitch and yaw", subtype="EULER", min=0, max=math.pi
    )
    overrides: CollectionProperty(type=TRACKSIDE_PG_override, name="Overrides", description="Changes to single pieces")
    wires: CollectionProperty(type=TRACKSIDE_PG_wire, name="Wires", description="Wires from piece to piece")
    variation: props.setting(StringProperty, "Tints", "The tint values of re-laid pieces, as JSON", default="[]")
    active_sources: props.active("Module")
    active_overrides: props.active("Override")
    active_wires: props.active("Wire")


class TRACKSIDE_PG_extrusion(bpy.types.PropertyGroup):
    source: props.source("Profile", "A 2D curve, a flat mesh, or a mesh whose back end is the profile")
    forward: props.choice("Forward", "The axis of the mesh that follows the curve", AXES)
    outline: props.flag(
        "Use Outline", "Sweep the outline of a flat mesh that lies along the curve, and not its back edge"
    )
    caps: props.flag("Caps", "Close the ends", True)
    upright: props.flag("Upright", "Keep heights vertical on slopes")
    uv_mode: props.choice("UVs", "How the texture runs along the curve", UV_MODES)
    tile: props.length("Tile", "The length of one repeat of the texture", SMALL, default=1)
    uv_scale: props.setting(FloatProperty, "Repeats", "Repeats over the whole length", default=1, min=-FAR, max=FAR)


class TRACKSIDE_PG_bends(bpy.types.PropertyGroup):
    enabled: props.flag("Only on Bends", "Build the layer only where the turning radius is in a range")
    min_radius: props.length("Min Radius", "The tightest bend", 0)
    max_radius: props.length("Max Radius", "The widest bend; 0 takes in the straights", 0, default=50, step=100)
    turn: props.choice("Turn", "Which bends count", TURNS)


class TRACKSIDE_PG_layer(bpy.types.PropertyGroup):
    name: props.setting(StringProperty, "Name", "The name of the layer", default="Layer")
    enabled: props.flag("Enabled", "Build this layer", True)
    kind: props.choice("Kind", "What the layer builds", KINDS)
    material: props.material("A material that replaces those of the modules or the profile")
    side_offset: props.length("Side", "Distance to the left of the curve", step=1)
    height_offset: props.length("Height", "Distance above the curve", step=1)
    scale: props.setting(
        FloatVectorProperty, "Scale", "Scale along, across and up", subtype="XYZ", default=(1, 1, 1), min=SMALL, max=FAR
    )
    trim_start: props.length("Trim Start", "Length left bare at the start", 0, step=10)
    trim_end: props.length("Trim End", "Length left bare at the end", 0, step=10)
    mirror: props.choice("Mirror", "Reflection across the curve", MIRRORS)
    corner_angle: props.setting(
        FloatProperty,
        "Corner Angle",
        "A sharper break in the curve is a corner, where pieces end and are mitred",
        subtype="ANGLE",
        default=math.radians(15),
        min=0,
        max=math.pi,
    )
    cuts: props.flag("Cuts", "Take part in junctions with other curves")
    junctions_only: props.flag("Only in Junctions", "Build this layer only where a junction's rule connects it")
    bends: PointerProperty(type=TRACKSIDE_PG_bends, name="Bends", description="Limits the layer to bends")
    identity: StringProperty(name="Identity", description="Ties the layer to what it built", options={"HIDDEN"})
    modules: PointerProperty(type=TRACKSIDE_PG_modules, name="Modules", description="How meshes repeat")
    extrusion: PointerProperty(type=TRACKSIDE_PG_extrusion, name="Extrusion", description="How a profile is swept")
    decals: PointerProperty(type=TRACKSIDE_PG_decals, name="Decals", description="How decals repeat")


class TRACKSIDE_PG_link(bpy.types.PropertyGroup):
    object: PointerProperty(type=bpy.types.Object, name="Object", description="An object that goes with the curve")


class TRACKSIDE_PG_style(bpy.types.PropertyGroup):
    version: IntProperty(name="Version", description="The version of the style format; 0 for no style", options=set())
    frame: props.choice("Up", "Which way is up along the curve, before its tilt", FRAMES)
    conform: props.flag("Conform", "Drop the curve onto the ground, from 2 m above it")
    ground: props.setting(
        PointerProperty, "Ground", "The meshes to conform to, lean with or lay decals on", type=bpy.types.Collection
    )
    use_radius: props.flag("Use Radius", "Scale heights by the radius of the curve's points")
    layers: CollectionProperty(type=TRACKSIDE_PG_layer, name="Layers", description="What is built along the curve")
    active_layers: props.active("Layer")
    junctions: PointerProperty(type=TRACKSIDE_PG_junctions, name="Junctions", description="Where it meets other curves")
    # Pointers, so that appending a curve brings along what it built and the children of its modules.
    outputs: CollectionProperty(type=TRACKSIDE_PG_link, name="Outputs", description="The objects built from the style")
    members: CollectionProperty(type=TRACKSIDE_PG_link, name="Members", description="The children of its modules")
    replaces: StringProperty(name="Replaces", description="Marks the objects that Re-lay hid for this curve")


BOOKKEEPING = {"outputs", "members", "replaces", "identity"}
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
