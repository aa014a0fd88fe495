"""Running a `draw` method without a display."""

from types import SimpleNamespace

import bpy


class Layout:
    """Checks each call against Blender's own description of UILayout, and records what would be shown."""

    def __init__(self, shown):
        object.__setattr__(self, "shown", shown)

    def __setattr__(self, name, value):
        assert name in bpy.types.UILayout.bl_rna.properties, name

    def __getattr__(self, name):
        parameters = bpy.types.UILayout.bl_rna.functions[name].parameters

        def call(*arguments, **keywords):
            for key, value in keywords.items():
                choices = parameters[key].enum_items if key == "icon" else None
                assert not choices or value in choices, value
            if name == "operator":
                module, _, operator = arguments[0].partition(".")
                self.shown.append(arguments[0])
                return Settings(getattr(getattr(bpy.ops, module), operator).get_rna_type())
            if name.startswith("prop"):
                assert arguments[1] in arguments[0].bl_rna.properties, arguments[1]
                self.shown.append(arguments[1])
            return (Layout(self.shown),) * 2 if name == "panel" else Layout(self.shown)

        return call


class Settings:
    def __init__(self, operator):
        object.__setattr__(self, "operator", operator)

    def __setattr__(self, name, value):
        assert name in self.operator.properties, name


def draw(panel):
    """The operators and properties that a panel shows; None if it is hidden."""
    if hasattr(panel, "poll") and not panel.poll(bpy.context):
        return None
    shown = []
    panel.draw(SimpleNamespace(layout=Layout(shown)), bpy.context)
    return shown
