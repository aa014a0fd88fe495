"""Judging a .glb by Khronos's validator."""

import json
import os
import subprocess
from pathlib import Path

from tools.environment import validator


def assert_valid(*paths):
    script, env = Path(__file__).parent / "validate.js", {"NODE_PATH": str(validator() / "node_modules")}
    found = subprocess.run(["node", script, *paths], env=os.environ | env, capture_output=True, check=True)
    assert json.loads(found.stdout) == []
