"""The road graph."""

from .binary import pack


def _table(parts):
    data = b"".join(parts)
    return data + bytes(-len(data) % 16)


def nav(positions, roads, counted=True, version=0x200):
    """Each road has its nodes and a dictionary of properties. Without `counted`, it claims to have none of those."""
    keys, values = ([text for _, own in roads for text in part(own)] for part in (dict.keys, dict.values))
    members = [node for nodes, _ in roads for node in nodes]
    records, first_member, first_property = [], 0, 0
    for nodes, own in roads:
        records.append(pack("2qIH2x", first_member, first_property, len(nodes), len(own) * counted))
        first_member, first_property = first_member + len(nodes), first_property + len(own)
    texts = [[text.encode() + b"\0" for text in own] for own in (keys, values)]
    counts = [len(positions), len(roads), len(members), 0, *[len(keys)] * 3, *(len(b"".join(own)) for own in texts)]
    tables = [
        [bytes(0x48), pack("9I", *counts)],
        [pack("2q6fH2xe2x", 0, -1, *position, 0, 1, 0, number, 8) for number, position in enumerate(positions)],
        records,
        [pack("Q", node) for node in members],
        [pack("2Q", number, number) for number in range(len(keys))],
        *([pack("Q", len(b"".join(own[:number]))) for number in range(len(own))] for own in texts),
        *texts,
    ]
    payload = b"".join(map(_table, tables))
    header = b"WVAN" + pack("3I", version, 0, len(payload))
    return header + payload + header
