"""The import options that belong to one game, as properties built from the readers' declarations."""

from collections.abc import Collection

from bpy.props import BoolProperty, EnumProperty
from bpy.types import UILayout

from trackside import _core, _records

SPECS = [spec for game in _core.games() for spec in game["options"]]
INCLUDES = [spec["name"] for spec in SPECS if spec["kind"] == "include"]


def _property(spec: _records.OptionSpec) -> object:
    name, description = spec["label"], spec["help"]
    if spec["kind"] == "one_of":
        items = [(variant["name"].upper(), variant["label"], variant["help"]) for variant in spec["values"]]
        return EnumProperty(name=name, description=description, items=items)
    return BoolProperty(name=name, description=description)


class GameOptions:
    __annotations__ = {spec["name"]: _property(spec) for spec in SPECS}

    def game_options(self) -> dict[str, object]:
        return {spec["name"]: getattr(self, spec["name"]) for spec in SPECS}

    def draw_game_options(self, layout: UILayout, applying: Collection[str], advanced: bool) -> None:
        shown = [spec["name"] for spec in SPECS if spec["name"] in applying and spec["advanced"] == advanced]
        for name in (name for name in shown if name not in INCLUDES):
            layout.prop(self, name)
        column = layout.column(heading="Include", align=True)
        for name in (name for name in shown if name in INCLUDES):
            column.prop(self, name)
