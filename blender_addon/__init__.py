"""Trackside: game tracks as Blender scenes that an artist can edit and render."""

from . import installation


def register() -> None:
    installation.check()
    from . import ui

    ui.register()


def unregister() -> None:
    from . import ui

    ui.unregister()
