"""Race lines, and what a race adds and removes."""

from .binary import floats, pack

ORIGIN = (0, 0, 0)


def owt(nodes):
    """One section, from point to point."""
    header = b"FTWO" + pack("28xII8x4qI2B10x", 1, len(nodes), 0, -1, -1, -1, len(nodes), 0, 1)
    return header + b"".join(floats(node) + bytes(44) for node in nodes) + bytes(16)


def rtd(adds, hides):
    """`adds` has a (model path, position) for each object, and `hides` a position or a hand-placed instance's id."""

    def transform(position, guid=""):
        return '<Transform guid="{}" value="1 0 0 0 0 1 0 0 0 0 1 0 {} {} {} 1"/>'.format(guid, *position)

    added = "".join(f'<Instance><Model value="{path}"/>{transform(at)}</Instance>' for path, at in adds)
    hidden = "".join(transform(ORIGIN, what) if isinstance(what, str) else transform(what) for what in hides)
    return f"<Route><RouteAssets>{added}</RouteAssets><HiddenAssets>{hidden}</HiddenAssets></Route>".encode()
