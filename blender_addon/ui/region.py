"""The options of an import that say where, and which kinds of thing."""

import itertools
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

from bpy.props import (
    BoolVectorProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    IntVectorProperty,
    StringProperty,
)
from bpy.types import Context, OperatorOptions, OperatorProperties, Scene, UILayout

from trackside import Route, Track, TracksideError

from ..scene import overview
from . import preview, source

MOST_CELLS = 10_000
MOST_FLAGS = 32
WAYS = [
    ("BOX", "Box", "Between four coordinates, or a small area in the middle"),
    ("PLACE", "Landmark", "Round a place that the game has a name for"),
    ("ROUTE", "Race", "Along a race, with what it adds and without what it removes, and with its line as a curve"),
    ("CELLS", "Terrain Cells", "Whole squares of the terrain's grid"),
    ("MAP", "Overview Map", "With a rectangle that you move and scale on a map in the viewport"),
]


def _track(options: "RegionOptions") -> Track | None:
    return source.track(cast(source.SourceChooser, options))


def _split(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _search_places(options: "RegionOptions", context: Context, typed: str) -> list[tuple[str, str]]:
    return [(place.name, place.kind.title()) for place in getattr(_track(options), "places", ())]


_menu_texts: set[str] = set()


def _item(identifier: str, name: str, number: int) -> tuple[str, str, str, int]:
    """Blender does not keep the texts of a computed menu alive."""
    identifier, name = sys.intern(identifier), sys.intern(name)
    _menu_texts.update((identifier, name))
    return identifier, name, "", number


def _numbered(route: Route) -> str:
    """Scripts need the number, and two races may share a name."""
    return route.name if route.name == f"Route {route.id}" else f"{route.name} (Route {route.id})"


def _route_items(options: "RegionOptions", context: Context) -> list[tuple[str, str, str, int]]:
    """Blender also asks when a script imports, and that must not read the track a second time."""
    routes = getattr(preview.last_track(), "routes", ())
    items = [_item(str(own.id), f"{_numbered(own)}, {own.length / 1000:.1f} km", own.id + 1) for own in routes]
    return [_item("NONE", "Choose a Race" if items else "No Races Here", 0), *items]


def _categories(track: Track | None) -> list[str]:
    return list(getattr(track, "categories", ()))[:MOST_FLAGS]


def _get_kept(options: "RegionOptions") -> list[bool]:
    """As with the races, this must not read the track."""
    left_out = _split(options.without)
    return [*(name not in left_out for name in _categories(preview.last_track())), *[True] * MOST_FLAGS][:MOST_FLAGS]


def _set_kept(options: "RegionOptions", ticks: Sequence[bool]) -> None:
    ticked = zip(_categories(preview.last_track()), ticks, strict=False)
    options.without = ", ".join(name for name, tick in ticked if not tick)


def _set_route(options: "RegionOptions", number: int) -> None:
    options.route = number - 1


def _length(name: str, description: str, default: float = 0.0, least: float = 0.0) -> object:
    """In the game's metres, whatever the scene's unit is."""
    return FloatProperty(
        name=f"{name} (m)", description=description, default=default, min=least, precision=0, step=1000
    )


class RegionOptions:
    choose_by: EnumProperty(
        name="Choose By",
        description="How the region is chosen. A script can leave it out, and give a place, a route or cells",
        items=WAYS,
    )
    region: FloatVectorProperty(
        name="Region",
        description="The box to import, in game metres. All zeros takes 500 m in the middle, or all of a tiny track",
        size=4,
        precision=0,
        step=5000,
    )
    place: StringProperty(name="Place", description="A landmark, or part of its name", search=_search_places)
    radius: _length("Radius", "How far round the place. At 0, its own extent")
    route: IntProperty(name="Route", description="The game's number for a race", default=-1, min=-1)
    width: _length("Width", "The width of the corridor along the race", 100.0, 1.0)
    cells: IntVectorProperty(
        name="Cells",
        description="The first and the last cell, each east and north. A cell is 512 m, and cell 0 starts at 0",
        size=4,
    )
    only: StringProperty(name="Only", description="Import only these categories, with commas between them")
    without: StringProperty(name="Without", description="Leave out these categories, with commas between them")
    lod_distance: _length("Coarser Every", "Go one LOD coarser at each multiple of this from the middle or the race")

    route_menu: EnumProperty(
        name="Race", items=_route_items, get=lambda options: options.route + 1, set=_set_route, options=source.UNSAVED
    )
    kept: BoolVectorProperty(
        name="Category",
        description="Import this kind of thing",
        size=MOST_FLAGS,
        get=_get_kept,
        set=_set_kept,
        options=source.UNSAVED,
    )

    if TYPE_CHECKING:
        # The operator that this is mixed into has them.
        @property
        def options(self) -> OperatorOptions: ...
        @property
        def properties(self) -> OperatorProperties: ...

    def _given_ways(self) -> list[str]:
        given = {"PLACE": self.place, "ROUTE": self.route >= 0, "CELLS": self.properties.is_property_set("cells")}
        return [way for way, is_given in given.items() if is_given]

    def offers_region(self) -> bool:
        raise NotImplementedError

    def chosen_way(self) -> str:
        if not self.properties.is_property_set("choose_by"):
            return next(iter(self._given_ways()), "BOX")
        return str(self.choose_by)

    def way(self) -> str:
        """Where the dialog shows no choice of region, the one last made for another track must not apply."""
        return self.chosen_way() if self.offers_region() or self.chosen_way() == "MAP" else "ALL"

    def region_options(self, scene: Scene) -> dict[str, Any]:
        without = _split(self.without)
        if self.options.is_invoke and without and (known := _categories(_track(self))):
            # The dialog remembers names from other tracks, and has no way to show them.
            without = [name for name in without if name in known]
        filters: dict[str, Any] = {
            "only": _split(self.only),
            "without": without,
            "lod_distance": self.lod_distance or None,
            "language": source.language(cast(source.SourceChooser, self)),
        }
        if not self.options.is_invoke and not self.properties.is_property_set("choose_by"):
            # All that a script gives counts, as in the command: a box cuts down a place, a route or cells.
            if len(self._given_ways()) > 1:
                raise TracksideError("Only one of place, route and cells can be given")
            filters |= self._box()
        return filters | self._where(scene)

    def _box(self) -> dict[str, Any]:
        return {"region": tuple(self.region) if any(self.region) else None}

    def _where(self, scene: Scene) -> dict[str, Any]:
        way = self.way()
        if way == "PLACE":
            if not self.place.strip():
                raise TracksideError("Choose a place")
            return {"place": self.place, "radius": self.radius or None}
        if way == "ROUTE":
            if self.route < 0:
                raise TracksideError("Choose a race")
            return {"route": self.route, "width": self.width}
        if way == "CELLS":
            spans = [range(min(ends), max(ends) + 1) for ends in zip(self.cells[:2], self.cells[2:], strict=True)]
            if len(spans[0]) * len(spans[1]) > MOST_CELLS:
                raise TracksideError("That is more cells than any track has")
            return {"cells": list(itertools.product(*spans))}
        if way == "MAP":
            return {"region": overview.chosen_box(scene)}
        return self._box() if way == "BOX" else {}

    def draw_region(self, layout: UILayout) -> None:
        layout.prop(self, "choose_by")
        way, column, track = self.way(), layout.column(align=True), _track(self)
        if way == "PLACE":
            column.prop(self, "place", icon="VIEWZOOM")
            layout.prop(self, "radius")
            if not self.radius:
                layout.label(text="Radius 0: the place's own extent", icon="INFO")
        elif way == "ROUTE":
            column.prop(self, "route_menu")
            layout.prop(self, "width")
        elif way in {"BOX", "CELLS"}:
            for index, text in enumerate(("West", "South", "East", "North")):
                column.prop(self, "region" if way == "BOX" else "cells", index=index, text=text)
            if way == "BOX" and not any(self.region):
                layout.label(text="All zeros: a small central area", icon="INFO")
            elif track and track.extent:
                side = track.cell_size if way == "CELLS" and track.cell_size else 1
                west, south, east, north = (int((edge - (k > 1)) // side) for k, edge in enumerate(track.extent))
                preview.draw_message(layout, f"The track spans {west} to {east}, and {south} to {north}", "INFO")
        if way in {"PLACE", "ROUTE", "MAP"} and track and len(track.languages) > 1:
            layout.prop(self, "language", placeholder=track.language or "EN")

    def draw_categories(self, layout: UILayout, offered_elsewhere: Sequence[str]) -> None:
        header, body = layout.panel("TRACKSIDE_import_categories", default_closed=True)
        categories = _categories(_track(self))
        count = _get_kept(self).count(False)
        header.label(text=f"Categories, without {count}" if count else "Categories")
        if body:
            body.use_property_split = False
            grid = body.grid_flow(columns=2, align=True, row_major=True)
            for index, name in enumerate(categories):
                if name.lower() not in offered_elsewhere:
                    grid.prop(self, "kept", index=index, text=name)
