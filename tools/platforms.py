"""The platforms that Blender runs on, and what Rust needs to build for one that is not this machine's."""

import os
import platform
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from .environment import BUILD, BuildError, conda_environment, require_programs

TARGETS = {
    "linux-x64": "x86_64-unknown-linux-gnu",
    "linux-arm64": "aarch64-unknown-linux-gnu",
    "windows-x64": "x86_64-pc-windows-gnu",
    "windows-arm64": "aarch64-pc-windows-gnullvm",
    "macos-x64": "x86_64-apple-darwin",
    "macos-arm64": "aarch64-apple-darwin",
}
"""By Blender's name, the Rust target of a cross-build. A native build keeps Rust's own, which on Windows is MSVC."""

MINGW = "x86_64-w64-mingw32-gcc"

GLIBC = "2.28"
"""The oldest glibc that Blender 4.5 runs on."""


def _host() -> str:
    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
    processor = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64"}.get(
        machine := platform.machine().lower(), machine
    )
    return f"{system}-{processor}"


HOST = _host()


def maturin_options(name: str, maturin: Path) -> tuple[list[str], dict[str, str]]:
    """The arguments and the variables that build the wheel of a platform."""
    if name not in TARGETS:
        raise BuildError(f"Blender does not run on {name}")
    is_native = name == HOST
    if name.startswith("macos") and sys.platform != "darwin":
        raise BuildError(f"{name} needs Apple's SDK, so build it on macOS")
    arguments = [] if is_native else ["--target", TARGETS[name]]
    if name.startswith("linux"):
        # Zig links against that glibc's symbols, whichever this machine has, and maturin then checks them.
        arguments += ["--compatibility", f"manylinux_{GLIBC.replace('.', '_')}"]
        arguments += ["--", "-C", f"linker={_zig_linker(maturin, TARGETS[name])}"] if is_native else ["--zig"]
    elif name.startswith("windows") and not is_native:
        # Not Zig, for which maturin exports the wrong name from a module inside a package.
        if name != "windows-x64":
            raise BuildError(f"{name} cannot be cross-built, so build it on that machine")
        require_programs({MINGW: "gcc-mingw-w64-x86-64-win32"})
    return arguments, {} if is_native else _standard_library(TARGETS[name])


def _zig_linker(maturin: Path, target: str) -> Path:
    """For the last step alone. With `--zig`, cargo would share no library between the wheel and the tests."""
    script, for_zig = maturin.with_name("zig-cc"), f"{target.replace('-unknown', '')}.{GLIBC}"
    script.write_text(
        f'#!/bin/sh\nexec {shlex.quote(str(maturin))} zig cc -- -target {for_zig} "$@"\n', encoding="utf-8"
    )
    script.chmod(0o755)
    return script


def _rustc(*arguments: str) -> str:
    return subprocess.run(["rustc", *arguments], capture_output=True, encoding="utf-8", check=True).stdout.strip()


def _standard_library(target: str) -> dict[str, str]:
    """Nothing if the target is installed. Otherwise, the variables that have cargo build its library from source."""
    if any(Path(_rustc("--print", "target-libdir", "--target", target)).glob("libstd-*.rlib")):
        return {}
    library = Path("lib/rustlib/src/rust/library")
    source = _rustc("--print", "sysroot") / library
    if not source.is_dir():
        if not shutil.which("micromamba"):
            raise BuildError(f"Rust cannot build for that platform yet; run: rustup target add {target}")
        version = _rustc("--version").split()[1]
        source = conda_environment(BUILD / f"rust-src-{version}", [f"rust-src={version}"]) / library
    print(f"note: Rust's library is built from source, which `rustup target add {target}` would save", flush=True)
    return {
        "RUSTC_BOOTSTRAP": "1",
        "CARGO_UNSTABLE_BUILD_STD": "std,panic_unwind",
        "__CARGO_TESTS_ONLY_SRC_ROOT": os.fspath(source),
    }
