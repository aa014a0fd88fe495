"""The switches of a level: custom properties of the scene, which drive its trees and what shows in each state.

The drivers are simple expressions, so they need neither the add-on nor permission to run scripts. They read whichever
scene is active and fall back to the defaults, so appending part of a level brings no scene along.
"""

from dataclasses import dataclass, field
from typing import cast

from bpy.types import FCurve, Object, Scene

from .. import names
from ..nodes import modifiers, tree


@dataclass(frozen=True)
class Switch:
    key: str
    label: str
    default: bool | int | float
    description: str
    limits: dict[str, float | str] = field(default_factory=dict)


GREY = Switch(names.GREY, "Grey World", False, "Show the grey world, without trees, in place of the restored one")
GROWTH = Switch(
    names.GROWTH,
    tree.GROWTH,
    1.0,
    "From 0 to 1, the branches of the level's trees grow and then their leaves",
    {"min": 0.0, "max": 1.0, "subtype": "FACTOR"},
)
SIDES = Switch(
    names.SIDES,
    tree.SIDES,
    tree.DEFAULT_SIDES,
    "The number of sides of trunks and branches",
    {"min": tree.FEWEST_SIDES, "max": tree.MOST_SIDES},
)
REALIZE = Switch(
    names.REALIZE_CROWN,
    tree.REALIZE,
    False,
    "Make the leaves of each kind of tree one mesh, which renders a large forest in far less memory",
)
TREE_SWITCHES = (GROWTH, SIDES, REALIZE)
SWITCHES = (GREY, *TREE_SWITCHES)


def add_switches(scene: Scene, realize_crowns: bool) -> None:
    """Switches that an earlier import added keep their values, but a large forest always turns Realize Crown on."""
    for switch in SWITCHES:
        if switch.key not in scene:
            scene[switch.key] = switch.default
            settings = scene.id_properties_ui(switch.key)
            settings.update(description=switch.description, default=switch.default, **switch.limits)
    if realize_crowns:
        scene[REALIZE.key] = True
    scene.update_tag()


def _drive(obj: Object, path: str, switch: Switch, expression: str = "value") -> None:
    driver = cast(FCurve, obj.driver_add(path)).driver
    variable = driver.variables.new()
    variable.name, variable.type = "value", "CONTEXT_PROP"
    target = variable.targets[0]
    target.context_property, target.data_path = "ACTIVE_SCENE", f'["{switch.key}"]'
    target.use_fallback_value, target.fallback_value = True, float(switch.default)
    driver.expression = expression


def follow_switches(obj: Object) -> None:
    """Drive the inputs of a tree's modifier from the scene's switches."""
    modifier = modifiers.find(obj, tree.NAME)
    for switch in TREE_SWITCHES:
        _drive(obj, modifiers.input_path(modifier, switch.label), switch)


def show_only_in(obj: Object, state: str | None) -> None:
    """Hide an object unless the world is in this state, GREY or RESTORED. None leaves it as it is."""
    if state:
        obj[names.ONLY_IN] = state
        for path in ("hide_viewport", "hide_render"):
            setattr(obj, path, state == "GREY")
            _drive(obj, path, GREY, "not value" if state == "GREY" else "value")
