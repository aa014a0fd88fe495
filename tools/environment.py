"""Finding Pythons, and making the environments and system libraries that the commands need."""

import ctypes.util
import os
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / ".build"

BLENDERS = {"3.11": "4.5 LTS", "3.13": "5.3"}
"""Each Blender's `bpy` exists for one Python only."""

BPY_LIBRARIES = {
    "GL": "libgl1",
    "ICE": "libice6",
    "SM": "libsm6",
    "X11": "libx11-6",
    "Xext": "libxext6",
    "Xfixes": "libxfixes3",
    "Xi": "libxi6",
    "xkbcommon": "libxkbcommon0",
    "Xrender": "libxrender1",
}
EEVEE_LIBRARIES = {"EGL": "libegl1", "EGL_mesa": "libegl-mesa0 libgl1-mesa-dri"}
VALIDATOR = "gltf-validator@2.0.0-dev.3.10"

UTF8 = {"PYTHONUTF8": "1"}
"""Blender's own Python always runs so. `bpy` on Windows would otherwise use the local code page."""


class BuildError(Exception):
    """A failure that one line explains."""


def _announce(command: Sequence[str | Path]) -> None:
    print("$", " ".join(str(word).removeprefix(f"{ROOT}{os.sep}") for word in command), flush=True)


def run(*command: str | Path, env: dict[str, str] | None = None, cwd: Path = ROOT, quiet: bool = False) -> None:
    _announce(command)
    output = DEVNULL if quiet else None
    if code := subprocess.run(
        command, cwd=cwd, env=os.environ | UTF8 | (env or {}), stdout=output, check=False
    ).returncode:
        raise BuildError(f"that command failed with exit code {code}")


def run_captured(command: list[str | Path], env: dict[str, str]) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(command, cwd=ROOT, env=os.environ | UTF8 | env, input=b"", stdout=PIPE, stderr=STDOUT)


def show(*results: subprocess.CompletedProcess[bytes]) -> None:
    """Print what commands said, and fail if one did."""
    for result in results:
        _announce(result.args)
        sys.stdout.buffer.write(result.stdout)
        sys.stdout.flush()
    if code := next((result.returncode for result in results if result.returncode), 0):
        raise BuildError(f"that command failed with exit code {code}")


def run_together(commands: list[list[str | Path]], env: dict[str, str]) -> None:
    """Run commands at the same time. The first prints as it goes, and the others when it has ended."""
    first, *others = commands
    with ThreadPoolExecutor() as pool:
        results = pool.map(lambda command: run_captured(command, env), others)
        try:
            run(*first, env=env)
        finally:
            show(*results)


def require_rust() -> None:
    if not shutil.which("cargo"):
        raise BuildError("Rust was not found; install it from https://rustup.rs")


def _candidates(version: str) -> Iterator[list[str]]:
    yield from ([sys.executable], [f"python{version}"], ["py", f"-{version}"])
    # pyenv's shims refuse a version that is installed but not selected.
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    yield from ([str(path)] for path in sorted(pyenv.glob(f"versions/{version}.*/bin/python"), reverse=True))


def find_python(version: str) -> Path | None:
    probe = ("-X", "utf8", "-c", "import sys; print('%d.%d' % sys.version_info[:2]); print(sys.executable)")
    for command in filter(lambda command: shutil.which(command[0]), _candidates(version)):
        lines = subprocess.run([*command, *probe], capture_output=True).stdout.decode(errors="replace").splitlines()
        if lines[:1] == [version]:
            return Path(lines[1])
    return None


def program_in(environment: Path, name: str) -> Path:
    return environment / (f"Scripts/{name}.exe" if os.name == "nt" else f"bin/{name}")


def pinned(groups: list[str]) -> list[str]:
    """The requirements of some dependency groups of pyproject.toml."""
    known = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["dependency-groups"]
    return [requirement for group in groups for requirement in known[group]]


def environment(name: str, groups: list[str], python: Path = Path(sys.executable)) -> Path:
    """The Python of an environment that holds some dependency groups."""
    requirements, folder = pinned(groups), BUILD / name
    own, stamp = program_in(folder, "python"), folder / "installed.txt"
    if not own.exists() or not stamp.exists():
        try:
            run(python, "-m", "venv", "--clear", folder)
        except BuildError:
            raise BuildError(f"{python} cannot make environments; on Debian, install python3-venv") from None
    if not stamp.exists() or stamp.read_text().splitlines() != requirements:
        run(own, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *requirements)
        stamp.write_text("\n".join(requirements))
    return own


def conda_environment(folder: Path, packages: list[str], platform: str | None = None) -> Path:
    """Packages of conda-forge, for what PyPI does not have."""
    if not any(folder.glob("conda-meta/*.json")):
        if not shutil.which("micromamba"):
            raise BuildError(f"micromamba is needed to fetch {' '.join(packages)}; see https://mamba.readthedocs.io")
        options = ["--platform", platform] if platform else []
        run("micromamba", "create", "--quiet", "--yes", "--prefix", folder, "-c", "conda-forge", *options, *packages)
    return folder


def blenders(first_only: bool = False) -> list[Path]:
    """A Python with `bpy` for each Blender that can run here. CI must have them all."""
    found = {version: python for version in BLENDERS if (python := find_python(version))}
    if not found:
        raise BuildError(f"bpy needs Python {' or '.join(BLENDERS)}, and neither was found")
    for version in () if first_only else BLENDERS.keys() - found.keys():
        message = f"Python {version} was not found, so Blender {BLENDERS[version]} is not tested"
        if os.environ.get("CI"):
            raise BuildError(message)
        print(f"note: {message}", flush=True)
    require_libraries(BPY_LIBRARIES)
    chosen = list(found.items())[: 1 if first_only else None]
    return [environment(f"blender-{version}", ["blender", "test"], python) for version, python in chosen]


def require_libraries(libraries: dict[str, str]) -> None:
    """Each library comes with the Debian packages that provide it."""
    if sys.platform.startswith("linux"):
        _install([package for library, package in libraries.items() if not ctypes.util.find_library(library)])


def require_programs(programs: dict[str, str]) -> None:
    """Each program comes with the Debian packages that provide it."""
    _install([package for program, package in programs.items() if not shutil.which(program)])


def _install(packages: list[str]) -> None:
    """Install system packages where that needs no password, and otherwise name them."""
    if not (missing := " ".join(packages)):
        return
    if sys.platform == "win32" or not shutil.which("apt-get") or os.geteuid() != 0:
        raise BuildError(f"install what these Debian packages provide, and try again: {missing}")
    run("apt-get", "update", "-qq")
    quiet = {"DEBIAN_FRONTEND": "noninteractive"}
    run("apt-get", "install", "-qqy", "--no-install-recommends", *missing.split(), env=quiet)


def validator() -> Path:
    """The folder in which Node finds Khronos's glTF validator."""
    folder = BUILD / VALIDATOR
    require_programs({"node": "nodejs", "npm": "npm"})
    if not (folder / "node_modules/gltf-validator").exists():
        run(shutil.which("npm") or "npm", "install", "--silent", "--no-save", "--prefix", folder, VALIDATOR)
    return folder
