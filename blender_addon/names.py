"""Custom properties and attributes that saved files hold. Their names and meanings cannot change."""

FORMAT_VERSION = 1

# On the root collection of an import.
VERSION = "trackside_version"
ORIGIN = "trackside_origin"
"""Three doubles: scene position + origin = absolute position, all in metres."""
TRACK = "trackside_track"
"""The track's identity. Placed objects have it and the origin too, since artists move them to other collections."""
TO_GAME = "trackside_to_game"
"""The rows of the 3 x 3 matrix from absolute positions to the game's coordinates."""
BOUNDS = "trackside_bounds"
"""The lowest and the highest corner of the region's content, in metres from the scene's zero."""
LIBRARY = "trackside_library"
"""The collection, in no scene, of the objects that scatters and runs repeat."""
SKY = "trackside_sky"
"""The game's own sun and sky, in the shape of `_records.Sky`."""
DAYLIGHT = "trackside_daylight"
"""JSON: the game's light through the day, in the shape of `_records.Daylight`."""
HISTORY = "trackside_history"
"""What was imported, in the shape that `scene/history.py` gives it."""

# On the collections below the root.
CATEGORY = "trackside_category"
"""The track's identity and the collection's path, a line each. Later imports find it by this, wherever it is."""

# On the scene.
ORIGINS = "trackside_origins"
"""JSON: the origin of each track that the scene has ever had."""
UNIT_IS_METRE = "trackside_unit_is_metre"
"""Marks a scene that format version 1 built without regard to its Unit Scale."""

# On placed objects.
LOOK = "trackside_look"
"""JSON: the model and the materials that it was imported with, in the shape of `scene.looks.Look`."""
THING = "trackside_thing"
"""A token that a model's seasons and decals share. One of them is the parent of the others."""
REST = "trackside_rest"
"""Its matrix and two of its vertices when the others last followed it."""
HIDDEN_AS = "trackside_hidden_as"
"""Its eye (1), viewport switch (2) and render switch (4) when the others last followed it."""
HIDDEN_BY_RACE = "trackside_hidden_by_race"
"""Marks what a race has hidden. On a path, the ids of those pieces."""

# On imported curves.
CURVE_KIND = "trackside_curve_kind"
RACE_LINE, SHORTCUT, ROAD, TRAIN_LINE = "RACE_LINE", "SHORTCUT", "ROAD", "TRAIN_LINE"
ROAD_TYPE = "trackside_road_type"
ONE_WAY = "trackside_one_way"

# On shared data-blocks.
KEY = "trackside_key"
"""Identifies the content, so that a later import shares it. On a curve, a lamp or a marker: its track, a space and
its id."""
STAMP = "trackside_stamp"
"""On a mesh, a material or an image: tells whether it is still as it was imported."""
SURFACE_STAMP = "trackside_surface_stamp"
"""On a mesh: the same for its faces, normals, UVs and colours. Format version 1 has none."""
MAY_BE_EDITED = "trackside_may_be_edited"
"""On a material of format version 1, whose stamp was made later."""
REVISION = "trackside_revision"
"""On a shared node group: how often the code that builds it has changed. A group without one has revision 1."""
HAS_WEATHER = "trackside_has_weather"
"""On a material that has been given the weather's node. If the artist takes that out, it stays out."""
POWER_AT_DUSK = "trackside_power_at_dusk"
"""On a light that is off by day."""
FAMILY = "trackside_family"
GROUND_LAYER = "ground_layer"
"""The family of the materials that no model wears, which are there for the artist's own meshes."""

# On collections and placed objects.
SEASONS = "trackside_seasons"
"""A mask with spring in bit 0."""

ONLY_IN = "trackside_only_in"
"""GREY or RESTORED, on objects that show in one state of a level."""

# On the scene, as the switches of a level.
GREY = "trackside_grey"
GROWTH = "trackside_growth"
SIDES = "trackside_sides"
REALIZE_CROWN = "trackside_realize_crown"

# On what a spline style builds and rewrites. `styles/marks.py` has the rest of their names.
STYLE_OUTPUT = "trackside_style_output"
STYLE_MODULE = "trackside_module"

# On view layers.
SEASON = "trackside_season"
"""The index of the season shown."""
IS_SEASON_LAYER = "trackside_is_season_layer"

# On single objects as properties; on scatters and paths as point attributes.
ID = "trackside_id"
VARIATION = "trackside_variation"

# On the data of a path.
IMPORTED_IDS = "trackside_imported_ids"
"""Every piece that it was imported with, since a deleted point leaves its ground covered."""

# Attributes.
MATRIX = "trackside_matrix"
HIDDEN = "trackside_hidden"
BEND = "trackside_bend"
"""On a module's vertices: 0 rigid, 1 bent, 2 bent with heights vertical."""
MASKS = "trackside_masks"
"""The game's vertex colours, which are masks for its shaders."""

# The overview map.
MAP_SOURCE = "trackside_map_source"
"""On the map's collection, which has the format version too: the path of what it shows."""
MAP_ORIGIN = "trackside_map_origin"
"""On the map's collection: scene position + origin = absolute position."""
MAP_RECTANGLE = "trackside_map_rectangle"
"""Marks the object that chooses the region."""
MAP_ROADS = "trackside_map_roads"
"""Marks the object that shows the roads."""

# Stills.
ROLE = "trackside_role"
"""Marks the collection of stills cameras, and the parts of the light."""
TIME_OF_DAY = "trackside_time_of_day"
LIGHT_STATE = "trackside_light_state"
"""On the light's collection, like the time of day: its other choices, and what of the scene it was built for."""
LIGHT_PARTS = "trackside_light_parts"
"""The light's own objects and collections. On its collection, which can be appended, and on the scene, in case the
collection is deleted."""
WRITTEN_SKY = "trackside_written_sky"
"""On the light's world: a stamp of it as Trackside left it, and the inputs that each sky node was given."""
EARLIER_WORLD = "trackside_earlier_world"
EARLIER_SETTINGS = "trackside_earlier_settings"
"""On the scene, like the world above: what removing the light gives back."""
EXPOSURES = "trackside_exposures"
"""On the scene: the game's stops for each season, and those that have been added to the scene's exposure."""
ADVANCE = "trackside_advance"
"""On a lamp: the stops that the scene's light has added to its exposure."""
SCALED_EMISSION = "trackside_scaled_emission"
"""On the node group of Emission: the artist's own value, and what the game's light has multiplied it by."""
SHOT_NAME = "trackside_shot_name"
"""On a camera that Blender could not name as its file did: the name that it got, a line feed, and the file's."""
RESOLUTION = "trackside_resolution"
"""On a camera whose stills have their own width and height."""
