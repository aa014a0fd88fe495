"""The junction rules of a style."""

import math
from typing import Any

import bpy
from bpy.props import CollectionProperty, FloatProperty, IntProperty, PointerProperty, StringProperty

from . import props

PASSAGES = [
    ("ANY", "Any", "Whatever it does there"),
    ("PASSES", "Passes", "It goes through the junction"),
    ("STARTS", "Starts", "It starts in the junction"),
    ("ENDS", "Ends", "It ends in the junction"),
]
CURVES = [
    ("THIS", "This", "The curve that has the rule"),
    ("OTHER", "Other", "The curve that it meets"),
    ("BOTH", "Both", "Each of the two in turn"),
]
SIDES = [("BOTH", "Both", "Each copy"), ("LEFT", "Left", "The left copy"), ("RIGHT", "Right", "The right copy")]
LANDMARKS = [
    ("CUT_START", "Cut Start", "Where the curve enters the junction"),
    ("CUT_END", "Cut End", "Where it leaves"),
    ("CROSSING", "Crossing", "Where the line crosses one of the opposite curve"),
]
COURSES = [
    ("ALONG", "Along", "Follow its own curve"),
    ("STRAIGHT", "Straight Link", "Go straight to an anchor on the opposite curve"),
    ("SMOOTH", "Smooth Link", "Curve round to an anchor on the opposite curve"),
]
FACES = [
    ("UNCHANGED", "Unchanged", "Square to its own line"),
    ("FACE_OTHER", "Face Other", "Parallel to the opposite curve"),
    ("HALFWAY", "Halfway", "Mitred with the connection that meets it there"),
]


def _layer_names(settings: Any, context: Any, text: str) -> list[str]:
    return [layer.name for layer in settings.id_data.trackside_style.layers]


def _layer(name: str, description: str) -> Any:
    """By name, since it may be a layer of whichever curve this one meets."""
    return props.setting(StringProperty, name, description, search=_layer_names)


def _angle(name: str, description: str, default: float) -> Any:
    return props.setting(FloatProperty, name, description, subtype="ANGLE", default=default, min=0, max=math.pi)


def _side() -> Any:
    return props.choice("Side", "Which copy of a layer that is mirrored to both sides", SIDES)


class TRACKSIDE_PG_anchor(bpy.types.PropertyGroup):
    at: props.choice("At", "What the anchor is measured from", LANDMARKS)
    layer: _layer("With", "The layer of the opposite curve that is crossed; empty for that curve's own line")
    number: props.setting(IntProperty, "Number", "Which crossing, from 0 for the nearest to the cut's start", min=0)
    offset: props.length("Offset", "Distance from there: inward at the ends of the cut, forward at a crossing", step=1)


def _anchor(name: str, description: str) -> Any:
    return PointerProperty(type=TRACKSIDE_PG_anchor, name=name, description=description)


class TRACKSIDE_PG_connection(bpy.types.PropertyGroup):
    curve: props.choice("Curve", "The curve whose layer it is, and on which it starts", CURVES)
    layer: _layer("Layer", "The layer to build; empty for all but those that are only in junctions")
    side: _side()
    start: _anchor("Start", "Where it starts")
    end: _anchor("End", "Where it ends")
    course: props.choice("Course", "The way from one anchor to the other", COURSES)
    start_face: props.choice("Face", "How the first ring of an extrusion is turned", FACES)
    end_face: props.choice("Face", "How the last ring of an extrusion is turned", FACES)


class TRACKSIDE_PG_placement(bpy.types.PropertyGroup):
    source: props.source("Model", "The object that stands in the junction, with its children")
    curve: props.choice("Curve", "The curve that it stands on", CURVES)
    layer: _layer("Layer", "The layer on whose line it stands; empty for the curve's own")
    side: _side()
    anchor: _anchor("Anchor", "Where it stands")
    reversed: props.flag("Reversed", "Reflect it to face back along the curve")
    bearer_spacing: props.length(
        "Bearer Spacing", "Above 0, repeat it through the junction, stretched to lie under both curves", 0, step=1
    )


class TRACKSIDE_PG_rule(bpy.types.PropertyGroup):
    name: props.setting(StringProperty, "Name", "The name of the rule", default="Rule")
    min_angle: _angle("Min Angle", "The least angle between the directions of the curves", 0)
    max_angle: _angle("Max Angle", "The greatest angle between the directions of the curves", math.pi)
    count_crossings: props.flag("Count Crossings", "Apply only where the curves cross a given number of times")
    crossings: props.setting(IntProperty, "Crossings", "How often the curves cross in the junction", default=1, min=0)
    this_curve: props.choice("This Curve", "What this curve must do at the junction", PASSAGES)
    other_curve: props.choice("Other Curve", "What the other curve must do at the junction", PASSAGES)
    other_layer: _layer("Other Has", "A layer that the other curve must have; empty for any curve")
    margin: props.length("Margin", "Length added to both ends of both cuts", 0, step=10)
    connections: CollectionProperty(type=TRACKSIDE_PG_connection, name="Connections", description="What is built")
    placements: CollectionProperty(type=TRACKSIDE_PG_placement, name="Placements", description="Models in the junction")
    active_connections: props.active("Connection")
    active_placements: props.active("Placement")


class TRACKSIDE_PG_junctions(bpy.types.PropertyGroup):
    priority: props.setting(
        IntProperty, "Priority", "The higher has its rules tried first, and continues if no rule matches"
    )
    rules: CollectionProperty(type=TRACKSIDE_PG_rule, name="Rules", description="The first that matches is used")
    active_rules: props.active("Rule")


classes = (
    TRACKSIDE_PG_anchor,
    TRACKSIDE_PG_connection,
    TRACKSIDE_PG_placement,
    TRACKSIDE_PG_rule,
    TRACKSIDE_PG_junctions,
)
