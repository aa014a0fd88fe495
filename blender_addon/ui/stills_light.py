"""The light of the stills."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
from bpy.props import BoolProperty, EnumProperty
from bpy.types import Context

from trackside import TracksideError

from ..scene import seasons
from ..stills import game_sky, light, presets
from .enums import OperatorResult
from .seasons import ITEMS as SEASON_ITEMS
from .sidebar import SidebarPanel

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

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.use_property_split = True
        layout.prop(self, "time_of_day")
        layout.prop(self, "haze")
        if not seasons.available(context.scene):
            layout.prop(self, "season")

    def execute(self, context: Context) -> OperatorResult:
        try:
            with _naming_copies(self):
                light.set_up(context.scene, self.time_of_day, seasons.NAMES.index(self.season.title()), self.haze)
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
        for time, text, _ in (own for own in TIMES if own[0] != light.GAME or game_sky.find(context.scene)):
            grid.operator(TRACKSIDE_OT_set_light.bl_idname, text=text, depress=time == current).time_of_day = time
        if light.is_removable(context.scene):
            row = layout.row(align=True)
            row.prop(context.scene.view_settings, "exposure")
            row.operator(TRACKSIDE_OT_remove_light.bl_idname, text="", icon="X")


classes = (TRACKSIDE_OT_set_light, TRACKSIDE_OT_remove_light, TRACKSIDE_PT_light)
