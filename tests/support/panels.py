"""Drawing panels without a window."""

from types import SimpleNamespace

import bpy


class Recorder:
    """A layout that checks each call against Blender's own, and notes the settings and the text shown."""

    def __init__(self, shown):
        self.shown = shown

    def __getattr__(self, name):
        parameters = bpy.types.UILayout.bl_rna.functions[name].parameters

        def call(*arguments, **options):
            assert options.keys() <= set(parameters.keys())
            assert "icon" not in options or options["icon"] in parameters["icon"].enum_items
            if name == "prop":
                self.shown.append(arguments[0].bl_rna.properties[arguments[1]].identifier)
            elif name.startswith("operator"):
                self.shown.append(getattr(bpy.ops.trackside, arguments[0].partition(".")[2]).get_rna_type().name)
            elif name == "label":
                self.shown.append(options["text"])
            return Recorder(self.shown)

        return call


def draw(panel):
    shown = []
    if not hasattr(panel, "poll") or panel.poll(bpy.context):
        panel.draw(SimpleNamespace(layout=Recorder(shown)), bpy.context)
    return shown
