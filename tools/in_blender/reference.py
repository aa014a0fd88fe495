"""The manual's list of operators, written from what Blender knows of them."""

from collections.abc import Iterator
from typing import Any

import bpy

HEAD = """# Operators

<!-- `build.py test tests/test_manual.py` writes this page from the add-on. -->

Every button of Trackside is an operator that a script can call, as in
`bpy.ops.trackside.lay(curve="Verge", module="Fence")`. Objects are given by name.
Where a name is left out, the selection is used. Angles are in radians.
"""
COLUMNS = "| Argument | In Blender | Values | Default | Meaning |\n|---|---|---|---|---|"
DIALOG_STATE = {"kept", "question"}
KINDS = {"BOOLEAN": "True, False", "INT": "a whole number", "FLOAT": "a number", "STRING": "text"}


def page() -> str:
    operators: Any = bpy.ops
    paths = ["import_scene.trackside", "export_scene.trackside"]
    paths += [f"trackside.{name}" for name in sorted(dir(operators.trackside))]
    parts = [HEAD]
    for path in paths:
        group, name = path.split(".")
        operator = getattr(getattr(operators, group), name)
        if "INTERNAL" not in operator.bl_options:
            parts += _section(path, operator.get_rna_type())
    return "\n".join(parts)


def _section(path: str, operator: Any) -> Iterator[str]:
    yield f"## {path}\n\n**{operator.name}.** {operator.description}.\n"
    arguments = [each for each in operator.properties if not each.is_hidden or each.description]
    if rows := [
        _row(each) for each in arguments if each.type in {*KINDS, "ENUM"} and each.identifier not in DIALOG_STATE
    ]:
        yield "\n".join([COLUMNS, *rows, ""])


def _row(argument: Any) -> str:
    cells = f"`{argument.identifier}`", argument.name, _values(argument), _default(argument), argument.description
    return f"| {' | '.join(cell.replace('|', '/').replace(chr(10), ' ') for cell in cells)} |"


def _values(argument: Any) -> str:
    if argument.type == "ENUM":
        choices = ", ".join(f"`{item.identifier}`" for item in argument.enum_items)
        return f"a set of {choices}" if choices and argument.is_enum_flag else choices or "one of those listed"
    count = getattr(argument, "array_length", 0)
    return f"{count} numbers" if count else KINDS[argument.type]


def _default(argument: Any) -> str:
    if argument.type == "ENUM" and not argument.enum_items:
        return ""
    if argument.type == "ENUM" and argument.is_enum_flag:
        return ", ".join(
            f"`{each.identifier}`" for each in argument.enum_items if each.identifier in argument.default_flag
        )
    values = argument.default_array[:] if getattr(argument, "array_length", 0) else [argument.default]
    text = ", ".join(f"{value:g}" if isinstance(value, float) else str(value) for value in values)
    return f"`{text}`" if text else ""
