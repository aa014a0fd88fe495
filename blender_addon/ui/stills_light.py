"""The light of the stills."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, StringProperty
from bpy.types import Context

from trackside import TracksideError

from ..scene import lamps, seasons
from ..stills import daylight, light, presets
from .enums import OperatorResult
from .seasons import ITEMS as SEASON_ITEMS
from .sidebar import SidebarPanel

LAMPS = "trackside_lamps"
TIMES = [
    ("SUNRISE", "Sunrise", "A low golden sun in the east"),
    ("MORNING", "Morning", "The sun halfway up the eastern sky"),
    ("NOON", "Noon", "A high sun in the south, with short shadows"),
    ("AFTERNOON", "Afternoon", "The sun halfway down the western sky"),
    ("SUNSET", "Sunset", "A low golden sun in the west"),
    ("NIGHT", "Night", "Moonlight, with windows and signs lit"),
    (light.GAME, "Game", "The sun and the sky that came with the track"),
]


@contextmanager
def _naming_copies(operator: bpy.types.Operator) -> Iterator[None]:
    before = {world.session_uid for world in bpy.data.worlds}
    yield
    for world in bpy.data.worlds:
        if world.session_uid not in before and world.use_fake_user:
            operator.report({"INFO"}, f'The sky as you edited it is kept as the world "{world.name}"')


def _skies(operator: bpy.types.Operator, context: Context, text: str) -> list[str]:
    return daylight.sky_names(context.scene)


class TRACKSIDE_OT_set_light(bpy.types.Operator):
    """Light the scene with a sun and a sky that follow the season. Your own world is kept for Remove Light"""

    bl_idname = "trackside.set_light"
    bl_label = "Set Light"
    bl_options = {"REGISTER", "UNDO"}

    time_of_day: EnumProperty(
        name="Time of Day", description="Where the sun stands", items=TIMES, default=presets.DEFAULT_TIME
    )
    season: EnumProperty(
        name="Season",
        description="The season of a scene that has none of its own",
        items=SEASON_ITEMS,
        default="SUMMER",
    )
    haze: BoolProperty(name="Haze", description="Let the air tint what is far away", default=True)
    hour: FloatProperty(
        name="Hour",
        description="The time on the game's clock, in a game that has one. 17.5 is half past five",
        default=daylight.Clock.hour,
        min=0,
        max=24,
        step=25,
    )
    north: FloatProperty(name="North", description="Turns the path of the game's sun anticlockwise", subtype="ANGLE")
    sky: StringProperty(
        name="Sky", description="One of the game's skies for all seasons. If empty, each has its own", search=_skies
    )

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.use_property_split = True
        layout.prop(self, "time_of_day")
        if self.time_of_day == light.GAME and daylight.is_in(context.scene):
            for name in ("hour", "north", "sky"):
                layout.prop(self, name)
        layout.prop(self, "haze")
        if not seasons.available(context.scene):
            layout.prop(self, "season")

    def execute(self, context: Context) -> OperatorResult:
        season, clock = seasons.NAMES.index(self.season.title()), daylight.Clock(self.hour, self.north, self.sky)
        try:
            with _naming_copies(self):
                light.set_up(context.scene, light.Choice(self.time_of_day, season, self.haze, clock))
        except TracksideError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        if others := light.other_suns(context.scene):
            self.report({"WARNING"}, f'Your sun "{others[0].name}" shines too. Disable it in renders to have one sun')
        return {"FINISHED"}


class TRACKSIDE_OT_remove_light(bpy.types.Operator):
    """Remove the sun and the sky, and bring back the scene's own world and exposure"""

    bl_idname = "trackside.remove_light"
    bl_label = "Remove Light"
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return light.is_removable(context.scene)

    def execute(self, context: Context) -> OperatorResult:
        with _naming_copies(self):
            light.remove(context.scene)
        return {"FINISHED"}


class TRACKSIDE_PT_light(SidebarPanel):
    bl_label = "Light"
    bl_parent_id = "TRACKSIDE_PT_stills"

    def draw(self, context: Context) -> None:
        layout = self.layout
        current = light.time_of_day(context.scene)
        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        for time, text, _ in (own for own in TIMES if own[0] != light.GAME or light.has_game_light(context.scene)):
            grid.operator(TRACKSIDE_OT_set_light.bl_idname, text=text, depress=time == current).time_of_day = time
        if current == light.GAME and daylight.is_in(context.scene):
            _draw_clock(layout.row(align=True), light.choice_of(context.scene))
        if lamps.in_file():
            layout.prop(context.scene, LAMPS)
        if light.is_removable(context.scene):
            row = layout.row(align=True)
            row.prop(context.scene.view_settings, "exposure")
            row.operator(TRACKSIDE_OT_remove_light.bl_idname, text="", icon="X")


def _draw_clock(row: bpy.types.UILayout, choice: light.Choice) -> None:
    def step(hours: float, icon: Any) -> None:
        button = row.operator(TRACKSIDE_OT_set_light.bl_idname, text="", icon=icon)
        button.time_of_day, button.hour = light.GAME, (choice.clock.hour + hours) % 24
        button.north, button.sky, button.haze = choice.clock.north, choice.clock.sky, choice.hazy

    step(-0.5, "TRIA_LEFT")
    row.label(text="{:02}:{:02}".format(*divmod(round(60 * choice.clock.hour), 60)), icon="TIME")
    step(0.5, "TRIA_RIGHT")


def register() -> None:
    switch = BoolProperty(
        name="Street Lamps",
        description="The lamps of the track's models. Set Light turns them on at dusk",
        options=set(),
        get=lambda scene: lamps.are_on(),
        set=lambda scene, on: lamps.switch(on),
    )
    setattr(bpy.types.Scene, LAMPS, switch)


def unregister() -> None:
    delattr(bpy.types.Scene, LAMPS)


classes = (TRACKSIDE_OT_set_light, TRACKSIDE_OT_remove_light, TRACKSIDE_PT_light)
