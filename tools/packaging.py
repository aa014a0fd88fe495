"""The wheel, and the extension zip that carries it."""

import os
import shutil
import tempfile
import zipfile
from pathlib import Path

from .environment import ROOT, BuildError, environment, require_rust, run

ADDON = ROOT / "blender_addon"
DIST = ROOT / "dist"
MANIFEST = "blender_manifest.toml"


def _blender_platform(wheel_tag: str) -> str:
    system = next(
        (name for key, name in (("linux", "linux"), ("win", "windows"), ("macosx", "macos")) if key in wheel_tag), None
    )
    processor = (
        "x64"
        if wheel_tag.endswith(("x86_64", "amd64"))
        else "arm64"
        if wheel_tag.endswith(("arm64", "aarch64"))
        else None
    )
    if not system or not processor:
        raise BuildError(f"Blender does not run on {wheel_tag}")
    return f"{system}-{processor}"


def build_wheel() -> Path:
    require_rust()
    python = environment("package", ["package"])
    DIST.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        command = ("-m", "maturin", "build", "--release", "--locked", "--quiet", "--out", folder)
        run(python, *command, env={"PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}"})
        (wheel,) = Path(folder).glob("*.whl")
        return Path(shutil.copy(wheel, DIST))


def build_extension() -> Path:
    """Write dist/trackside-<version>-<platform>.zip."""
    wheel = build_wheel()
    _, version, *_, tag = wheel.stem.split("-")
    platform = _blender_platform(tag)
    added = f'version = "{version}"\nplatforms = ["{platform}"]\nwheels = ["./wheels/{wheel.name}"]\n'
    target = DIST / f"trackside-{version}-{platform}.zip"
    partial = target.with_suffix(".partial")
    with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(MANIFEST, added + (ADDON / MANIFEST).read_text(encoding="utf-8"))
        archive.write(ROOT / "LICENSE", "LICENSE")
        archive.write(wheel, f"wheels/{wheel.name}")
        for path in sorted(ADDON.rglob("*")):
            if path.is_file() and path.name != MANIFEST and "__pycache__" not in path.parts:
                archive.write(path, path.relative_to(ADDON).as_posix())
    partial.replace(target)
    print(f"Built {target.relative_to(ROOT)}", flush=True)
    return target
