"""Running panels and dialogs without a display."""

import inspect
from types import SimpleNamespace

import bpy


class Layout:
    """Checks each call against Blender's own description of UILayout, and notes the operators, settings and text."""

    def __init__(self, shown):
        object.__setattr__(self, "shown", shown)

    def __setattr__(self, name, value):
        assert name in bpy.types.UILayout.bl_rna.properties, name

    def draw_list(self, kind, owner, name, active_owner, active):
        assert active in active_owner.bl_rna.properties
        draw_item = getattr(bpy.types, kind).draw_item
        for item in getattr(owner, name):
            self.shown.append(kind)
            row = SimpleNamespace(layout_type="DEFAULT")
            draw_item(row, bpy.context, Layout([]), owner, item, 0, active_owner, active)

    def __getattr__(self, name):
        parameters = bpy.types.UILayout.bl_rna.functions[name].parameters

        def call(*arguments, **options):
            assert options.keys() <= set(parameters.keys())
            assert "icon" not in options or options["icon"] in parameters["icon"].enum_items
            if name.startswith("operator"):
                module, _, operator = arguments[0].partition(".")
                self.shown.append(arguments[0])
                return Settings(getattr(getattr(bpy.ops, module), operator).get_rna_type())
            if name == "prop" and arguments[1].startswith("["):
                arguments[0].path_resolve(arguments[1])
                self.shown.append(arguments[1])
            elif name.startswith("prop"):
                self.shown.append(arguments[0].bl_rna.properties[arguments[1]].identifier)
            elif name == "template_list":
                self.draw_list(arguments[0], *arguments[2:6])
            elif name == "menu":
                self.shown.append(arguments[0])
                assert draw(getattr(bpy.types, arguments[0]))
            elif name == "label":
                self.shown.append(options.get("text", ""))
            return (Layout(self.shown),) * 2 if name == "panel" else Layout(self.shown)

        return call


class Settings:
    def __init__(self, operator):
        object.__setattr__(self, "operator", operator)

    def __setattr__(self, name, value):
        assert name in self.operator.properties, name


def draw(panel):
    """What a panel shows; nothing if it is hidden."""
    shown = []
    if not hasattr(panel, "poll") or panel.poll(bpy.context):
        panel.draw(SimpleNamespace(layout=Layout(shown)), bpy.context)
    return shown


class Invoked:
    """An operator's own methods over its real properties, as after `invoke`, which needs a display."""

    def __init__(self, cls, **values):
        properties = bpy.context.window_manager.operator_properties_last(cls.bl_idname)
        for name in list(properties.keys()):
            properties.property_unset(name)
        shown, options = [], SimpleNamespace(is_invoke=True)
        own = {"cls": cls, "properties": properties, "options": options, "reports": [], "shown": shown}
        vars(self).update(own, layout=Layout(shown))
        for name, value in values.items():
            setattr(properties, name, value)

    @property
    def __class__(self):
        return self.cls

    def __getattr__(self, name):
        if name == "bl_rna" or name in self.properties.bl_rna.properties:
            return getattr(self.properties, name)
        found = getattr(self.cls, name)
        return found.__get__(self) if inspect.isfunction(found) else found

    def report(self, *arguments):
        self.reports.append(arguments)

    def dialog(self):
        self.shown.clear()
        self.draw(bpy.context)
        return list(self.shown)
