"""Types for Blender's enums. The stubs keep theirs in a module that does not exist at run time."""

from typing import TYPE_CHECKING, Literal, TypeAlias

if TYPE_CHECKING:
    from bpy.stub_internal.rna_enums import IconItems

Icon: TypeAlias = "IconItems"
OperatorResult = set[Literal["RUNNING_MODAL", "CANCELLED", "FINISHED", "PASS_THROUGH", "INTERFACE"]]
