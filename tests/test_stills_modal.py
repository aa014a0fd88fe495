"""Render Stills as its button runs it: the question, progress, Escape and Resume."""

from types import SimpleNamespace

import bpy
import pytest

from support.stills import add_camera, settings
from tools.in_blender.session import addon

TIMER, ESC = SimpleNamespace(type="TIMER"), SimpleNamespace(type="ESC")


@pytest.fixture
def button(monkeypatch, tmp_path):
    """Makes operators of the real one's methods. Without a display Blender invokes nothing and sends no events."""
    module, real, shown = addon("ui.stills"), bpy.context, []
    app = SimpleNamespace(background=False, handlers=bpy.app.handlers, is_job_running=bpy.app.is_job_running)
    monkeypatch.setattr(module, "bpy", SimpleNamespace(app=app, path=bpy.path, data=bpy.data))
    monkeypatch.setattr(module, "status_bar", lambda *progress: progress)
    manager = SimpleNamespace(
        event_timer_add=real.window_manager.event_timer_add,
        event_timer_remove=real.window_manager.event_timer_remove,
        modal_handler_add=lambda _: None,
        invoke_props_dialog=lambda operator, **_: shown.append(operator._question) or {"RUNNING_MODAL"},
    )
    context = SimpleNamespace(
        **{name: getattr(real, name) for name in ("scene", "view_layer", "preferences", "window")},
        window_manager=manager,
        workspace=SimpleNamespace(status_text_set=shown.append),
    )
    choices = real.scene.trackside_stills
    choices.directory, choices.resolution, choices.samples = str(tmp_path), (8, 8), 1
    add_camera("A"), add_camera("B")
    methods = {name: value for name, value in vars(module.TRACKSIDE_OT_render_stills).items() if callable(value)}

    def new():
        operator = type("Running", (), methods)()
        operator.existing, operator.options = "STOP", SimpleNamespace(is_invoke=True)
        operator.properties = SimpleNamespace(is_property_set=lambda *_, **__: False)
        operator.report = lambda _, message: shown.append(message)
        return operator

    return new, context, shown


def state():
    return settings(), bpy.context.preferences.view.render_display_type, list(bpy.app.handlers.render_cancel)


def test_escape_restores_everything_and_resume_finishes(button, tmp_path):
    (new, context, shown), before = button, state()
    operator = new()
    assert operator.invoke(context, None) == operator.modal(context, TIMER) == {"RUNNING_MODAL"}
    assert all(now != then for now, then in zip(state(), before, strict=True))
    assert operator.modal(context, SimpleNamespace(type="MIDDLEMOUSE")) == {"PASS_THROUGH"}
    assert (operator.modal(context, ESC), operator.modal(context, TIMER)) == ({"RUNNING_MODAL"}, {"CANCELLED"})
    assert state() == before and [path.name for path in tmp_path.glob("*.png")] == ["a_afternoon.png"]
    assert shown == [("1 of 2: a_afternoon.png", 0), "Cancelled after 1 of 2 stills. Render again to resume", None]

    shown.clear()
    operator = new()
    assert operator.invoke(context, None) == {"RUNNING_MODAL"} and operator.existing == "RESUME"
    assert operator.execute(context) == operator.modal(context, TIMER) == {"RUNNING_MODAL"}
    assert operator.modal(context, TIMER) == {"FINISHED"} and state() == before
    question, progress, report, cleared = shown
    assert "has 1 of the 2 stills" in question and progress == ("2 of 2: b_afternoon.png", 0.5) and cleared is None
    assert report.startswith("Rendered 1 and kept 1 of 2") and report.endswith("the afternoon preset was used")
    assert (tmp_path / "b_afternoon.png").exists() and (tmp_path / "contact_sheet.png").exists()


def test_a_picture_that_blender_cancelled_is_not_kept(button, tmp_path):
    (new, context, _), before = button, state()
    operator = new()
    operator.invoke(context, None), operator.modal(context, TIMER)
    bpy.app.handlers.render_cancel[-1](context.scene)
    assert operator.modal(context, TIMER) == {"CANCELLED"}
    assert state() == before and not list(tmp_path.glob("*.png"))
