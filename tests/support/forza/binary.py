"""Packing, and the two containers: the Grub bundle and the PGZP archive."""

import struct
import zlib
from typing import NamedTuple

import numpy as np

SPRING, SUMMER, AUTUMN, WINTER = range(4)
SEASON_FOLDERS = ("spring", "summer", "autumn", "winter")


def pack(layout, *values):
    return struct.pack("<" + layout, *values)


def floats(*values, kind="<f4"):
    return b"".join(np.asarray(value, kind).tobytes() for value in values)


def crc(text):
    return zlib.crc32(text.encode())


def str32(text):
    return pack("I", len(text)) + text.encode()


def str7(text):
    length, prefix = len(text), b""
    while length > 0x7F:
        prefix, length = prefix + bytes([length & 0x7F | 0x80]), length >> 7
    return prefix + bytes([length]) + text.encode()


def counted(items):
    items = list(items)
    return pack("I", len(items)) + b"".join(items)


def padded(data):
    return data + bytes(-len(data) % 4)


def exclusion_mask(hidden_seasons):
    return sum(0x11 << season for season in set(hidden_seasons))


class Blob(NamedTuple):
    tag: str
    version: tuple
    data: bytes
    metadata: tuple = ()
    """Each is (tag, version, payload)."""


def bundle(*blobs):
    start, notes, note_offsets = 20 + 24 * len(blobs), b"", []
    for blob in blobs:
        note_offsets.append(start + len(notes))
        payloads = b""
        for index, (tag, version, payload) in enumerate(blob.metadata):
            offset = 8 * (len(blob.metadata) - index) + len(payloads)
            notes += tag.encode()[::-1] + pack("HH", len(payload) << 4 | version, offset)
            payloads += payload
        notes += payloads
    notes = padded(notes)
    start, table, body = start + len(notes), b"", b""
    for blob, note_offset in zip(blobs, note_offsets, strict=True):
        sizes = pack("3I", start + len(body), len(blob.data), len(blob.data))
        table += blob.tag.encode()[::-1] + pack("BBHI", *blob.version, len(blob.metadata), note_offset) + sizes
        body += padded(blob.data)
    return b"burG" + pack("BBHIII", 1, 1, 0, start, start + len(body), len(blobs)) + table + notes + body


def pgzp(entries):
    """Stored entries, all in one folder."""
    per_table, count = 512, len(entries)
    tables = -(-count // per_table)
    directory = b"PGZP" + pack("9I", 101, 32, count, 1, per_table, tables, 0, 0, count)
    position = base = len(directory) + 8 * tables + 12 * (count + 1)
    for index, entry in enumerate(entries):
        if index % per_table == 0:
            base = position
            directory += pack("Q", base)
        directory += pack("IIHH", position - base, len(entry), (-len(entry) % 4) << 12, 0)
        position += len(padded(entry))
    archive = directory + pack("I8x", position - base) + b"".join(map(padded, entries))
    return archive + bytes(-len(archive) % 4096)
