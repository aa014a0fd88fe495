"""Finding Pythons, making the environments that the commands need, and naming missing system packages."""

import ast
import ctypes.util
import functools
import os
import shutil
import subprocess
import sys
import threading
import tomllib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT
from typing import TypeVar

Result = TypeVar("Result")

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

PIP_SETTINGS = {
    "index-url": ("UV_INDEX_URL", ""),
    "extra-index-url": ("UV_EXTRA_INDEX_URL", " "),
    "find-links": ("UV_FIND_LINKS", ","),
    "trusted-host": ("UV_INSECURE_HOST", " "),
    "cert": ("SSL_CERT_FILE", ""),
}
"""uv does not read pip's settings. Each has a variable for uv, and a separator if it is a list."""

UTF8 = {"PYTHONUTF8": "1"}
"""Blender's own Python always runs so. `bpy` on Windows would otherwise use the local code page."""


class BuildError(Exception):
    """A failure that one line explains."""


_lane = threading.local()


def _words(command: Sequence[str | Path]) -> str:
    return " ".join(str(word).removeprefix(f"{ROOT}{os.sep}") for word in command)


def run(*command: str | Path, env: dict[str, str] | None = None, cwd: Path = ROOT, quiet: bool = False) -> None:
    variables, is_held = os.environ | UTF8 | (env or {}), getattr(_lane, "holds_output", False)
    if is_held:
        output, errors = (DEVNULL, PIPE) if quiet else (PIPE, STDOUT)
        result = subprocess.run(command, cwd=cwd, env=variables, input=b"", stdout=output, stderr=errors)
        sys.stdout.buffer.write(f"$ {_words(command)}\n".encode() + (result.stdout or result.stderr or b""))
        sys.stdout.flush()
    else:
        print("$", _words(command), flush=True)
        result = subprocess.run(command, cwd=cwd, env=variables, stdout=DEVNULL if quiet else None)
    if result.returncode:
        raise BuildError(f"exit code {result.returncode} from: {_words(command)}")


def run_captured(command: list[str | Path], env: dict[str, str]) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(command, cwd=ROOT, env=os.environ | UTF8 | env, input=b"", stdout=PIPE, stderr=STDOUT)


def show(*results: subprocess.CompletedProcess[bytes]) -> None:
    """Print what commands said, and fail if one did."""
    for result in results:
        print("$", _words(result.args), flush=True)
        sys.stdout.buffer.write(result.stdout)
        sys.stdout.flush()
    if code := next((result.returncode for result in results if result.returncode), 0):
        raise BuildError(f"that command failed with exit code {code}")


def together(first: Callable[[], Result], *others: Callable[[], object]) -> Result:
    """Do jobs at the same time, for the first one's result. Its commands print as they go, and others as they end."""
    with ThreadPoolExecutor(len(others) or 1, initializer=setattr, initargs=(_lane, "holds_output", True)) as pool:
        started = [pool.submit(job) for job in others]
        result = first()
    for job in started:
        job.result()
    return result


def require_rust() -> None:
    if not shutil.which("cargo"):
        raise BuildError("Rust was not found; install it from https://rustup.rs")


@functools.cache
def pip_python() -> Path:
    """The Python of the one environment that pip makes, which holds uv."""
    folder = BUILD / "uv"
    python = program_in(folder, "python")
    if not python.exists() or not program_in(folder, "pip").exists():
        try:
            run(sys.executable, "-m", "venv", "--clear", folder)
        except BuildError:
            raise BuildError(f"{sys.executable} cannot make environments; on Debian, install python3-venv") from None
    run(python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *pinned(["uv"]))
    return python


@functools.cache
def _uv() -> tuple[Path, dict[str, str]]:
    """uv, and the variables that give it this machine's Pythons and pip's package index."""
    listed = subprocess.check_output([pip_python(), "-m", "pip", "config", "list"], env=os.environ | UTF8).decode()
    settings = dict(line.split("=", 1) for line in listed.splitlines())
    variables = {"UV_PYTHON_DOWNLOADS": "never"}
    for section in ("global", "install", ":env:"):
        for name, (variable, separator) in PIP_SETTINGS.items():
            if (value := settings.get(f"{section}.{name}")) and variable not in os.environ:
                text = ast.literal_eval(value)
                variables[variable] = separator.join(text.split()) if separator else text
    # pyenv's shims refuse a version that is installed but not selected.
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    folders = [Path(sys.executable).parent, *os.get_exec_path(), *sorted(pyenv.glob("versions/*/bin"), reverse=True)]
    return program_in(BUILD / "uv", "uv"), variables | {"PATH": os.pathsep.join(map(str, folders))}


def find_python(version: str) -> Path | None:
    uv, variables = _uv()
    found = run_captured([uv, "python", "find", "--no-project", "--system", version], variables)
    return None if found.returncode else Path(found.stdout.decode().splitlines()[-1])


def program_in(environment: Path, name: str) -> Path:
    return environment / (f"Scripts/{name}.exe" if os.name == "nt" else f"bin/{name}")


def pinned(groups: list[str]) -> list[str]:
    """The requirements of some dependency groups of pyproject.toml."""
    known = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["dependency-groups"]
    return [requirement for group in groups for requirement in known[group]]


def environment(name: str, groups: list[str], python: Path = Path(sys.executable)) -> Path:
    """The Python of an environment that holds some dependency groups."""
    (uv, variables), own = _uv(), program_in(BUILD / name, "python")
    if not own.exists():
        run(uv, "venv", "--quiet", "--no-project", "--clear", "--python", python, BUILD / name, env=variables)
    run(uv, "pip", "install", "--quiet", "--python", own, *pinned(groups), env=variables)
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
        _require([package for library, package in libraries.items() if not ctypes.util.find_library(library)])


def require_programs(programs: dict[str, str]) -> None:
    """Each program comes with the Debian packages that provide it."""
    _require([package for program, package in programs.items() if not shutil.which(program)])


def _require(packages: list[str]) -> None:
    if packages:
        raise BuildError(f"install what these Debian packages provide, and try again: {' '.join(packages)}")


def validator() -> Path:
    """The folder in which Node finds Khronos's glTF validator."""
    folder = BUILD / VALIDATOR
    require_programs({"node": "nodejs", "npm": "npm"})
    if not (folder / "node_modules/gltf-validator").exists():
        run(shutil.which("npm") or "npm", "install", "--silent", "--no-save", "--prefix", folder, VALIDATOR)
    return folder
