"""The commands of `build.py`. Each takes the arguments that follow its name."""

import argparse
import shutil
import sys
from pathlib import Path

from . import checks, fuzzing, installed, platforms
from . import wine as under_wine
from .environment import (
    ROOT,
    BuildError,
    blenders,
    environment,
    require_programs,
    require_rust,
    run,
    together,
)
from .packaging import build_extension


def package(arguments: list[str]) -> None:
    """build the extension zip and the wheel in dist/, for this machine or for --platform"""
    parser = argparse.ArgumentParser("build.py package")
    parser.add_argument("--platform", choices=platforms.TARGETS, default=platforms.HOST)
    build_extension(parser.parse_args(arguments).platform)


def lint(arguments: list[str]) -> None:
    """run the linters and the type check only"""
    _refuse(arguments)
    checks.quick_linters()
    together(checks.clippy, checks.types)


def test(arguments: list[str]) -> None:
    """run every linter, type check and test; with arguments, only pytest, which receives them"""
    if arguments:
        checks.pytest_alone(arguments)
    else:
        checks.everything()


def demo(arguments: list[str]) -> None:
    """import a real track and the sample in Blender, and render stills to out/; --gallery renders more"""
    _in_blender("demo", arguments)


def bench(arguments: list[str]) -> None:
    """run the benchmarks, or those named, and print a table of ratios"""
    _in_blender("bench", arguments)


def pip(arguments: list[str]) -> None:
    """install the committed source with pip, as a user would, and try the command"""
    _refuse(arguments)
    require_rust()
    installed.check(f"git+{ROOT.as_uri()}")


def fuzz(arguments: list[str]) -> None:
    """run cargo fuzz on every parser, or on those named"""
    parser = argparse.ArgumentParser("build.py fuzz")
    parser.add_argument("names", nargs="*", metavar="TARGET")
    parser.add_argument("--seconds", type=int, default=120, help="for each target")
    require_rust()
    fuzzing.fuzz(**vars(parser.parse_args(arguments)))


def wine(arguments: list[str]) -> None:
    """cross-build the Windows zip, and sample, import and save with it under Wine"""
    _refuse(arguments)
    under_wine.check()


def walk(arguments: list[str]) -> None:
    """do a newcomer's first hour by mouse in a real Blender, on a virtual screen, with pictures in out/walk/"""
    parser = argparse.ArgumentParser("build.py walk")
    parser.add_argument("blender", help="the Blender program")
    blender = shutil.which(given := parser.parse_args(arguments).blender)
    if sys.platform != "linux" or not blender:
        raise BuildError(f"the walk needs Linux, for its virtual screen, and a Blender program at {given}")
    require_programs({"Xvfb": "xvfb", "xdotool": "xdotool", "openbox": "openbox", "tesseract": "tesseract-ocr"})
    run(environment("walk", ["walk"]), "-m", "tools.walk", Path(blender).absolute(), build_extension().zip)


def _in_blender(module: str, arguments: list[str]) -> None:
    (python,) = blenders(first_only=True)
    run(python, "-m", f"tools.in_blender.{module}", *arguments, env={"TRACKSIDE_ZIP": str(build_extension().zip)})


def _refuse(arguments: list[str]) -> None:
    if arguments:
        raise BuildError(f"unexpected arguments: {' '.join(arguments)}")


ALL = (demo, test, lint, package, bench, pip, fuzz, wine, walk)
