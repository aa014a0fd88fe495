"""The files of a batch: safe names, writes that leave no half of a file, and the note that makes resuming safe."""

import hashlib
import json
import re
import struct
import tempfile
import unicodedata
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
PNG_END = b"\0\0\0\0IEND\xaeB`\x82"
PNG_HEADER_SIZE = 33
NOTE_KEYWORD = b"Trackside\0"
MAX_STEM_BYTES = 120


def stems(names: Sequence[str]) -> list[str]:
    """A part of a file name for each name: legal everywhere, and unique even where case is ignored.

    None has an underscore, which separates it from the season.
    """
    taken: set[str] = set()
    found = []
    for name in names:
        plain = re.sub(r"[\W_]+", "-", unicodedata.normalize("NFKC", name).casefold())
        plain = plain.encode()[:MAX_STEM_BYTES].decode(errors="ignore").strip("-") or "camera"
        candidates = (f"{plain}-{number}" if number > 1 else plain for number in count(1))
        found.append(next(stem for stem in candidates if stem not in taken))
        taken.add(found[-1])
    return found


def beside(path: Path, is_ours: Callable[[Path], bool]) -> Path:
    """The path, or else the first numbered one after it that is free or may be replaced."""
    candidates = (path.with_stem(f"{path.stem}_{number}") if number > 1 else path for number in count(1))
    return next(candidate for candidate in candidates if not candidate.exists() or is_ours(candidate))


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="trackside-stills-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def with_note(png: bytes, note: str) -> bytes:
    """The picture with a text chunk after its header."""
    if not is_whole_png(png):
        raise OSError("Blender wrote only part of the picture; is the disk full?")
    chunk = b"tEXt" + NOTE_KEYWORD + note.encode("ascii")
    framed = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    return png[:PNG_HEADER_SIZE] + framed + png[PNG_HEADER_SIZE:]


def is_whole_png(content: bytes) -> bool:
    return content.startswith(PNG_SIGNATURE) and content.endswith(PNG_END)


def note_of(path: Path) -> str:
    """The note that `with_note` put in a complete picture; empty for any other file."""
    content = path.read_bytes() if path.is_file() else b""
    chunk, start = content[PNG_HEADER_SIZE:], b"tEXt" + NOTE_KEYWORD
    if not is_whole_png(content) or not chunk.startswith(start, 4):
        return ""
    return chunk[4 + len(start) : 8 + int.from_bytes(chunk[:4])].decode("latin-1")


def digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:32]
