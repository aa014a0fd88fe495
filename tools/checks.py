"""What `build.py test` runs, in an order that keeps two cores busy and compiles each library once."""

from collections.abc import Callable
from functools import partial

from . import installed
from .environment import (
    BUILD,
    EEVEE_LIBRARIES,
    blenders,
    environment,
    require_libraries,
    require_rust,
    run,
    together,
    validator,
)
from .packaging import FOR_TESTS, TEST_PROFILE, Built, build_extension

CARGO_OPTIONS = ("--workspace", *TEST_PROFILE, "--locked", "--quiet")


def quick_linters() -> None:
    require_rust()
    python = environment("lint", ["lint"])
    run("cargo", "fmt", "--all", "--check")
    run(python, "-m", "ruff", "format", "--check", "--quiet")
    run(python, "-m", "ruff", "check", "--quiet")


def types() -> None:
    python = environment("lint", ["lint"])
    run(python, "-m", "mypy")
    # The build itself is where the systems differ most.
    run(python, "-m", "mypy", "--platform=win32", f"--cache-dir={BUILD / 'mypy-win32'}", "build.py")


def clippy() -> None:
    run("cargo", "clippy", "--all-targets", *CARGO_OPTIONS, "--", "-D", "warnings")


def everything() -> None:
    def rust() -> None:
        run("cargo", "test", *CARGO_OPTIONS)
        clippy()

    def wheel() -> None:
        installed.check(extension.wheel)
        installed.check_stubs(extension.wheel)

    require_libraries(EEVEE_LIBRARIES)
    quick_linters()
    extension = together(partial(build_extension, kind=FOR_TESTS), blenders, validator, types)
    together(*_pytests(extension, []), rust, wheel)


def pytest_alone(arguments: list[str]) -> None:
    require_libraries(EEVEE_LIBRARIES)
    validator()
    together(*_pytests(build_extension(kind=FOR_TESTS), arguments))


def _pytests(extension: Built, arguments: list[str]) -> list[Callable[[], None]]:
    """One for each Blender. Tests that use no Blender run in the first alone, unless the arguments choose."""
    first, *others = blenders()
    # uv compiles no bytecode, and without any each of hundreds of processes would compile NumPy anew.
    variables = {"TRACKSIDE_ZIP": str(extension.zip), "PYTHONDONTWRITEBYTECODE": "", "OPENBLAS_NUM_THREADS": "1"}
    chosen = {first: arguments} | {python: arguments or ["--no-repeats"] for python in others}
    return [partial(run, python, "-m", "pytest", "-q", *own, env=variables) for python, own in chosen.items()]
