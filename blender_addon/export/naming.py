"""Names for the plain copy. The originals keep theirs, and Blender would otherwise add ".001" to each copy's."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

LONGEST = 34
"""Bytes of a stem. Blender 4.5 cuts a name at 63, and a collision box adds to its mesh's."""


@lru_cache
def stem(name: str) -> str:
    """Letters, digits and underscores, as engines want them."""
    plain = re.sub(r"\W+", "_", re.sub(r"\.\d{3}$", "", name)).strip("_")
    return plain.encode()[:LONGEST].decode(errors="ignore") or "Unnamed"


class Names:
    def __init__(self, prefix: str, taken: Iterable[str]) -> None:
        self._prefix, self._taken = prefix, {name.casefold() for name in taken}
        self._counts: Counter[str] = Counter()

    def new(self, name: str, digits: int = 1) -> str:
        """With more `digits`, the numbers of one name sort in order, which Blender creates much faster."""
        first = self._prefix + stem(name)
        while True:
            self._counts[first] += 1
            count = self._counts[first]
            found = first if count == digits == 1 else f"{first}_{count:0{digits}}"
            if found.casefold() not in self._taken:
                self._taken.add(found.casefold())
                return found
