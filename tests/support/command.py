"""Running the `trackside` command of the installed extension, as a process of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path


def start(*arguments, script=None, **options):
    """The command, or else a Python script that can import the package."""
    import trackside

    env = os.environ | {"PYTHONPATH": str(Path(trackside.__file__).parent.parent)} | options.pop("env", {})
    command = [sys.executable, *(["-c", script] if script else ["-m", "trackside"]), *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, env=env, encoding="utf-8", **pipes | options)


def run(*arguments, code=0, **options):
    """Its standard output and its standard error."""
    process = start(*arguments, **options)
    out, errors = process.communicate()
    assert process.returncode == code, errors
    return out, errors


def result(*arguments, **options):
    return json.loads(run(*arguments, "--json", **options)[0])


def region_argument(region):
    return "--region=" + ",".join(map(str, region))


def files_in(folder):
    """Every file below a folder, with its content."""
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
