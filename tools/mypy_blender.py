"""A mypy plugin that corrects Blender's stubs, so that code can use their types in place of `Any`."""

from collections.abc import Callable

from mypy.nodes import ARG_POS, Argument, Var
from mypy.plugin import AttributeContext, ClassDefContext, FunctionContext, MethodContext, Plugin
from mypy.plugins.common import add_attribute_to_class, add_method_to_class
from mypy.typeops import make_simplified_union
from mypy.types import AnyType, NoneType, Type, TypeOfAny, flatten_nested_unions, get_proper_type


def _full_names(**members: str) -> set[str]:
    return {f"bpy.types.{owner}.{name}" for owner, names in members.items() for name in names.split()}


NEVER_NONE = _full_names(
    Context="collection preferences scene view_layer window_manager workspace",
    Depsgraph="scene",
    DepsgraphUpdate="id",
    FCurve="driver",
    Header="layout",
    Image="colorspace_settings",
    Menu="layout",
    NodeTree="interface",
    Operator="layout",
    Panel="layout",
    Scene="view_settings",
    SpaceView3D="region_3d",
)
"""The stubs mark every pointer as optional."""

DYNAMIC = _full_names(
    Image="pixels", Material="cycles", Object="data", Scene="cycles", World="cycles", bpy_struct="id_data"
)
"""Their type depends on the object or on an add-on, which mypy cannot follow, or the stubs have it wrong."""

UNDECLARED = _full_names(
    Attribute="data",
    Node="capture_items image node_tree",
    NodeSocket="default_value",
    NodeTree="is_modifier",
    Scene="trackside_stills",
)
"""Members of a subclass that Blender chooses from a string, and properties that the add-on registers."""

UNTYPED_RESULTS = {"blf.bind_imbuf", "evaluated_geometry", "id_properties_ui"}
"""The stubs say that these return nothing."""

WITH_CUSTOM_PROPERTIES = {"bpy.types.ID", "bpy.types.ViewLayer"}


def _any(_: object = None) -> Type:
    return AnyType(TypeOfAny.special_form)


def _without_none(context: AttributeContext) -> Type:
    members = flatten_nested_unions([context.default_attr_type])
    return make_simplified_union([each for each in members if not isinstance(get_proper_type(each), NoneType)])


def _add_members(context: ClassDefContext) -> None:
    api, cls = context.api, context.cls
    for owner, _, name in (member.rpartition(".") for member in sorted(UNDECLARED)):
        if owner == cls.fullname:
            add_attribute_to_class(api, cls, name, _any(), overwrite_existing=True)
    if cls.fullname in WITH_CUSTOM_PROPERTIES:
        text, flag = (api.named_type(f"builtins.{name}") for name in ("str", "bool"))
        add_method_to_class(api, cls, "__contains__", [Argument(Var("key"), text, None, ARG_POS)], flag)


class BlenderPlugin(Plugin):
    def get_attribute_hook(self, fullname: str) -> Callable[[AttributeContext], Type] | None:
        if fullname in DYNAMIC:
            return _any
        return _without_none if fullname in NEVER_NONE else None

    def get_function_hook(self, fullname: str) -> Callable[[FunctionContext], Type] | None:
        return _any if fullname in UNTYPED_RESULTS else None

    def get_method_hook(self, fullname: str) -> Callable[[MethodContext], Type] | None:
        # A method is named after the class that it is called on, not the one that defines it.
        return _any if fullname.startswith("bpy.types.") and fullname.rpartition(".")[2] in UNTYPED_RESULTS else None

    def get_customize_class_mro_hook(self, fullname: str) -> Callable[[ClassDefContext], None] | None:
        return _add_members if fullname.startswith("bpy.types.") else None


def plugin(version: str) -> type[Plugin]:
    return BlenderPlugin
