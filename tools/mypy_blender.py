"""A mypy plugin that corrects Blender's stubs, so that code can use their types in place of `Any`."""

from collections.abc import Callable

from mypy.nodes import ARG_POS, Argument, Var
from mypy.plugin import AttributeContext, ClassDefContext, Plugin
from mypy.plugins.common import add_method_to_class
from mypy.typeops import make_simplified_union
from mypy.types import AnyType, NoneType, Type, TypeOfAny, flatten_nested_unions, get_proper_type

NEVER_NONE = {
    f"bpy.types.{owner}.{name}"
    for owner, names in {
        "Context": "collection preferences scene view_layer window_manager",
        "Depsgraph": "scene",
        "DepsgraphUpdate": "id",
        "Menu": "layout",
        "NodeTree": "interface",
        "Operator": "layout",
        "Panel": "layout",
    }.items()
    for name in names.split()
}
"""The stubs mark every pointer as optional."""

DYNAMIC = {"bpy.types.Object.data", "bpy.types.bpy_struct.id_data", "bpy.types.Scene.cycles"}
"""Their type depends on the object or on an add-on, which mypy cannot follow."""


def _without_none(context: AttributeContext) -> Type:
    members = flatten_nested_unions([context.default_attr_type])
    return make_simplified_union([each for each in members if not isinstance(get_proper_type(each), NoneType)])


def _add_contains(context: ClassDefContext) -> None:
    """`key in block` asks for a custom property."""
    text, flag = (context.api.named_type(f"builtins.{name}") for name in ("str", "bool"))
    add_method_to_class(context.api, context.cls, "__contains__", [Argument(Var("key"), text, None, ARG_POS)], flag)


class BlenderPlugin(Plugin):
    def get_attribute_hook(self, fullname: str) -> Callable[[AttributeContext], Type] | None:
        if fullname in DYNAMIC:
            return lambda _: AnyType(TypeOfAny.special_form)
        return _without_none if fullname in NEVER_NONE else None

    def get_customize_class_mro_hook(self, fullname: str) -> Callable[[ClassDefContext], None] | None:
        return _add_contains if fullname == "bpy.types.ID" else None


def plugin(version: str) -> type[Plugin]:
    return BlenderPlugin
