"""Placing nodes so that an artist can read a tree: data flows left to right, and nothing overlaps."""

from collections import defaultdict
from typing import Any

GAP = 50


def arrange(tree: Any, frames_side_by_side: bool = False) -> None:
    """Lay out each frame by itself, one after another, with the unframed nodes to their right."""
    readers = defaultdict(list)
    for link in tree.links:
        readers[link.from_node].append(link.to_node)
    blocks: dict[Any, list[Any]] = {node: [] for node in tree.nodes if node.type == "FRAME"}
    inputs: list[Any] = []
    rest: list[Any] = []
    for node in tree.nodes:
        if node.parent:
            blocks[node.parent].append(node)
        elif node.type != "FRAME":
            (inputs if blocks and node.type == "GROUP_INPUT" else rest).append(node)

    places: dict[Any, tuple[float, float]] = {}
    left, top = -3.0 * GAP, 0.0
    if frames_side_by_side:
        for nodes in reversed(blocks.values()):
            left -= _place(nodes, readers, places, left, 0)[0] + 2 * GAP
    else:
        right = left
        for nodes in blocks.values():
            width, height = _place(nodes, readers, places, right, top)
            left, top = min(left, right - width), top - height - 2 * GAP
    _place(inputs, readers, places, left, 0)
    columns = _columns(rest, readers)
    _place(rest, readers, places, sum(max(node.width for node in column) + GAP for column in columns), 0)
    # All at once, because assigning to one node updates the whole tree.
    tree.nodes.foreach_set("location", [value for node in tree.nodes for value in places.get(node, (0, 0))])
    tree.nodes.foreach_set("select", [False] * len(tree.nodes))


def _columns(nodes: list[Any], readers: dict[Any, list[Any]]) -> list[list[Any]]:
    """Nodes by their longest way to the end of the block, the last column first."""
    members = set(nodes)
    depths: dict[Any, int] = {}

    def depth(node: Any) -> int:
        if node not in depths:
            depths[node] = max((depth(reader) + 1 for reader in readers[node] if reader in members), default=0)
        return depths[node]

    columns: list[list[Any]] = [[] for _ in range(max(map(depth, nodes), default=-1) + 1)]
    for node in nodes:
        columns[depths[node]].append(node)
    return columns


def _place(
    nodes: list[Any], readers: dict[Any, list[Any]], places: dict[Any, tuple[float, float]], right: float, top: float
) -> tuple[float, float]:
    """Put a block's top right corner at a point, and return its size."""
    x, height = right, 0.0
    for column in _columns(nodes, readers):
        x -= max(node.width for node in column) + GAP
        y = top
        for node in column:
            places[node] = (x, y)
            y -= estimated_height(node) + GAP / 2
        height = max(height, top - y)
    return right - x, height


def estimated_height(node: Any) -> float:
    """Blender knows a node's height only once it has drawn it."""
    inputs = [socket for socket in node.inputs if socket.enabled]
    open_vectors = sum(socket.type == "VECTOR" and not socket.is_linked and not socket.hide_value for socket in inputs)
    rows = len(inputs) + 3 * open_vectors + sum(socket.enabled for socket in node.outputs)
    settings = {"TEX_IMAGE": 8, "MIX": 4, "MAP_RANGE": 3, "TEX_NOISE": 3, "NORMAL_MAP": 4}.get(node.type, 2)
    return 30.0 + 22.0 * (rows + settings)
