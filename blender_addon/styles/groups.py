"""Reaching the property groups that hold a curve's style."""

from typing import TYPE_CHECKING, Any, ClassVar

from bpy.types import ID, Object, PropertyGroup

from . import marks
from .curves import is_curve


class SettingGroup(PropertyGroup):
    """A style, a layer or any other group of settings. `settings` makes a subclass for each that the core declares."""

    core_name: ClassVar[str] = ""
    declared: ClassVar[list[dict[str, Any]]] = []
    """The group's settings, as `spline.schema` describes them."""

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...
        def __setattr__(self, name: str, value: object) -> None: ...


def style_of(curve: ID) -> SettingGroup:
    style: SettingGroup = curve.trackside_style  # type: ignore[attr-defined]
    return style


def has_style(obj: Object | None) -> bool:
    """Reading `trackside_style` would create it, so `is_property_set` is asked first."""
    return obj is not None and is_curve(obj) and obj.is_property_set("trackside_style") and style_of(obj).version > 0


def styled_curve(obj: Object | None) -> Object | None:
    """The curve with a style that an object is, or was built by."""
    curve = obj.parent if obj is not None and marks.OUTPUT in obj else obj
    return curve if has_style(curve) else None


def active(owner: SettingGroup, name: str) -> SettingGroup | None:
    """The row being edited in one of a group's lists."""
    rows = getattr(owner, name)
    return rows[min(getattr(owner, f"active_{name}"), len(rows) - 1)] if rows else None
