"""The wheel, and the extension zip that carries it."""

import hashlib
import os
import shutil
import tempfile
import zipfile
from pathlib import Path
from typing import NamedTuple

from . import platforms
from .environment import BUILD, ROOT, environment, program_in, require_rust, run

ADDON = ROOT / "blender_addon"
DIST = ROOT / "dist"
MANIFEST = "blender_manifest.toml"
TEST_PROFILE = ("--profile", "checked")


class Kind(NamedTuple):
    cargo_options: tuple[str, ...]
    folder: Path


RELEASE = Kind(("--release",), DIST)
FOR_TESTS = Kind((*TEST_PROFILE, "--features", "as-tested"), BUILD / "tested")
"""From the libraries that the Rust tests use. It checks for overflow, and is too slow to hand out."""


class Built(NamedTuple):
    zip: Path
    wheel: Path


def source_key() -> str:
    """Blender keeps an installed wheel of the same version, so the add-on knows its own core by this."""
    sources = sorted(path for path in (ROOT / "rust").rglob("*") if path.suffix in {".rs", ".py", ".json"})
    shipped = (
        path for path in [*sources, ROOT / "Cargo.lock"] if not {"tests", "checks"} & set(path.relative_to(ROOT).parts)
    )
    return hashlib.sha256(b"".join(path.read_bytes() for path in shipped)).hexdigest()[:16]


def build_wheel(platform: str, kind: Kind) -> Path:
    require_rust()
    python = environment("package", ["package", *(["zig"] if platform.startswith("linux") else [])])
    arguments, variables = platforms.maturin_options(platform, program_in(BUILD / "package", "maturin"))
    variables["PATH"] = f"{python.parent}{os.pathsep}{os.environ['PATH']}"
    variables["CARGO_ZIGBUILD_PYTHON_PATH"] = str(python)
    variables["TRACKSIDE_BUILD"] = source_key()
    kind.folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        command = ("-m", "maturin", "build", *kind.cargo_options, "--locked", "--quiet", "--out", folder)
        run(python, *command, *arguments, env=variables)
        (wheel,) = Path(folder).glob("*.whl")
        return Path(shutil.copy(wheel, kind.folder))


def build_extension(platform: str = platforms.HOST, kind: Kind = RELEASE) -> Built:
    """Write trackside-<version>-<platform>.zip."""
    wheel = build_wheel(platform, kind)
    version = wheel.name.split("-")[1]
    added = f'version = "{version}"\nplatforms = ["{platform}"]\nwheels = ["./wheels/{wheel.name}"]\n'
    target = kind.folder / f"trackside-{version}-{platform}.zip"
    partial = target.with_suffix(".partial")
    with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(MANIFEST, added + (ADDON / MANIFEST).read_text(encoding="utf-8"))
        archive.writestr("build.txt", f"{platform} {source_key()}\n")
        archive.write(ROOT / "LICENSE", "LICENSE")
        archive.write(wheel, f"wheels/{wheel.name}")
        for path in sorted(ADDON.rglob("*")):
            if path.is_file() and path.name != MANIFEST and "__pycache__" not in path.parts:
                archive.write(path, path.relative_to(ADDON).as_posix())
    partial.replace(target)
    print(f"Built {target.relative_to(ROOT)}", flush=True)
    return Built(target, wheel)
