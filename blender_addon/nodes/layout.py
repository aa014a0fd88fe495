"""Placing nodes so that an artist can read a tree: data flows left to right, and nothing overlaps.

It works on a draft, since asking Blender about each socket would take longer than making the nodes.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol, TypeVar

import bpy

GAP = 50
ROW = 22.0
SETTING_ROWS = {"TEX_IMAGE": 8, "MIX": 4, "MAP_RANGE": 3, "TEX_NOISE": 3, "NORMAL_MAP": 4}


class Box(NamedTuple):
    """What a kind of node takes beside its sockets."""

    width: float
    setting_rows: int


GROUP_BOX = Box(140.0, 2)
INTERFACE_BOX = Box(140.0, 3)
"""A group's input or output, which has one empty socket more."""


class Port(Protocol):
    @property
    def type(self) -> str: ...


class Drafted(Protocol):
    """A node of a draft."""

    kind: str
    box: Box

    @property
    def inputs(self) -> Sequence[Port]: ...
    @property
    def outputs(self) -> Sequence[Port]: ...
    @property
    def frame(self) -> object: ...


class Target(Protocol):
    """The input at which a link ends."""

    @property
    def node(self) -> Drafted: ...
    @property
    def port(self) -> Port: ...


Node = TypeVar("Node", bound=Drafted)


def box_of(node: bpy.types.Node) -> Box:
    return Box(node.width, SETTING_ROWS.get(node.type, 2))


def arrange(
    nodes: Sequence[Node], links: Iterable[tuple[Node, Target]], frames_side_by_side: bool
) -> dict[Node, tuple[float, float]]:
    """Lay out each frame by itself, one after another, with the unframed nodes to their right."""
    sheet = _Sheet(links)
    blocks: dict[object, list[Drafted]] = {node: [] for node in nodes if node.kind == "NodeFrame"}
    inputs: list[Drafted] = []
    rest: list[Drafted] = []
    for node in nodes:
        if node.frame:
            blocks[node.frame].append(node)
        elif node.kind != "NodeFrame":
            (inputs if blocks and node.kind == "NodeGroupInput" else rest).append(node)

    left, top = -3.0 * GAP, 0.0
    if frames_side_by_side:
        for block in reversed(blocks.values()):
            left -= sheet.place(block, left, 0)[0] + 2 * GAP
    else:
        right = left
        for block in blocks.values():
            width, height = sheet.place(block, right, top)
            left, top = min(left, right - width), top - height - 2 * GAP
    sheet.place(inputs, left, 0)
    sheet.place(rest, sum(map(_width, sheet.columns(rest))), 0)
    return {node: sheet.places[node] for node in nodes if node in sheet.places}


def _width(column: list[Drafted]) -> float:
    return max(node.box.width for node in column) + GAP


class _Sheet:
    def __init__(self, links: Iterable[tuple[Drafted, Target]]) -> None:
        self.places: dict[Drafted, tuple[float, float]] = {}
        self._readers: dict[Drafted, list[Drafted]] = defaultdict(list)
        self._linked: dict[Drafted, list[Port]] = defaultdict(list)
        for source, target in links:
            self._readers[source].append(target.node)
            self._linked[target.node].append(target.port)

    def columns(self, nodes: list[Drafted]) -> list[list[Drafted]]:
        """Nodes by their longest way to the end of the block, the last column first."""
        members = set(nodes)
        depths: dict[Drafted, int] = {}

        def depth(node: Drafted) -> int:
            if node not in depths:
                depths[node] = max((depth(own) + 1 for own in self._readers[node] if own in members), default=0)
            return depths[node]

        columns: list[list[Drafted]] = [[] for _ in range(max(map(depth, nodes), default=-1) + 1)]
        for node in nodes:
            columns[depths[node]].append(node)
        return columns

    def place(self, nodes: list[Drafted], right: float, top: float) -> tuple[float, float]:
        """Put a block's top right corner at a point, and return its size."""
        x, height = right, 0.0
        for column in self.columns(nodes):
            x -= _width(column)
            y = top
            for node in column:
                self.places[node] = (x, y)
                y -= self._height(node) + GAP / 2
            height = max(height, top - y)
        return right - x, height

    def _height(self, node: Drafted) -> float:
        """An estimate, since Blender knows it only once it has drawn the node. An open vector takes four rows."""
        open_vectors = sum(port.type == "VECTOR" and port not in self._linked[node] for port in node.inputs)
        return 30.0 + ROW * (len(node.inputs) + 3 * open_vectors + len(node.outputs) + node.box.setting_rows)
