"""Changing the user's settings so that they can be put back."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Protocol


class Setter(Protocol):
    def set(self, owner: object, **values: object) -> None: ...


class Overrides:
    def __init__(self, undo: ExitStack) -> None:
        self._undo = undo

    def set(self, owner: object, **values: object) -> None:
        """Setting one value can change its neighbours, as a file format does its colour depth, so all are read
        first, and are put back in the order given."""
        for name in reversed(values):
            self._undo.callback(_put_back, owner, name, getattr(owner, name))
        for name, value in values.items():
            setattr(owner, name, value)


def _put_back(owner: object, name: str, value: object) -> None:
    try:
        if getattr(owner, name) != value:
            setattr(owner, name, value)
    except ReferenceError:
        pass  # The owner, or the object that it pointed to, has been deleted since.


@contextmanager
def overriding() -> Iterator[Overrides]:
    with ExitStack() as undo:
        yield Overrides(undo)
