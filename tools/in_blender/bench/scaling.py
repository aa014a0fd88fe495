"""How the cost of an import grows with one count, and with the track round the region."""

from collections.abc import Iterator
from pathlib import Path

from . import Row
from .cases import importing, written
from .process import cost

SCALE = 0.1


def rows(scratch: Path) -> Iterator[Row]:
    base = cost(importing, *written(scratch / "base", "city", SCALE), repeats=5)
    for count, most in (("placements", 12), ("models", 12), ("materials", None)):
        more = cost(importing, *written(scratch / count, "city", SCALE, **{count: 10}))
        name = f"Ten times the {count} of `city` at scale {SCALE}"
        yield Row(name, more.seconds, base.seconds, most=most)
        yield Row(f"{name}: peak memory", more.peak, base.peak, "MB", most)
    # Its region is that same city. The first import fills the cache.
    world = written(scratch / "world", "world")
    for time, target, repeats in (("first", None, 1), ("second", 1.5, 5)):
        name = f"A region of `world` the {time} time, against a track that holds nothing else"
        yield Row(name, cost(importing, *world, repeats=repeats).seconds, base.seconds, most=target)
