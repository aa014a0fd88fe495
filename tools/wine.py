"""Trying the Windows zip in Windows `bpy`, under Wine."""

import sys
from pathlib import Path

from .environment import (
    BLENDERS,
    BUILD,
    BuildError,
    conda_environment,
    pinned,
    pip_python,
    require_programs,
    run,
    run_captured,
    show,
)
from .packaging import build_extension
from .platforms import MINGW

RANDOM_BYTES = """
unsigned char SystemFunction036(void *, unsigned long);
int ProcessPrng(void *bytes, unsigned long long count) { return SystemFunction036(bytes, count); }
"""
"""Rust's library asks Windows for this function, which Wine 8 lacks. It is never shipped."""


def _python(version: str) -> Path:
    folder = conda_environment(BUILD / f"wine-{version}", [f"python={version}"], "win-64")
    if not (library := folder / "bcryptprimitives.dll").exists():
        own = pip_python()
        bpy = next(line for line in pinned(["blender"]) if f"'{version}'" in line).partition(";")[0]
        target = ["--target", str(folder / "Lib/site-packages"), "--platform=win_amd64", f"--python-version={version}"]
        # Some versions of pip compare the requirement with their own Python, whatever the target.
        target += ["--only-binary=:all:", "--ignore-requires-python"]
        run(own, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *target, bpy)
        # It crashes Wine, and Python does without it.
        (folder / "DLLs/_wmi.pyd").unlink(missing_ok=True)
        (source := folder / "random_bytes.c").write_text(RANDOM_BYTES, encoding="utf-8")
        run(MINGW, "-shared", source, "-o", library)
    return folder / "python.exe"


def check() -> None:
    if sys.platform != "linux":
        raise BuildError("Wine is for Linux; on Windows, run: python build.py test")
    require_programs({"wine": "wine wine64", MINGW: "gcc-mingw-w64-x86-64-win32"})
    extension = build_extension("windows-x64").zip
    # Wine's own C library lacks functions that NumPy needs.
    env = {"WINEPREFIX": str(BUILD / "wine"), "WINEDEBUG": "-all", "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml="}
    run("wine", "winecfg", "-v", "win10", env=env)
    for version in BLENDERS:
        # Python does not start under Wine if a standard stream is a file.
        command: list[str | Path] = ["wine", _python(version), "-m", "tools.in_blender.smoke"]
        show(run_captured(command, env | {"TRACKSIDE_ZIP": f"Z:{extension}"}))
