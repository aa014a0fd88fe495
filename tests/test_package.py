"""The zip and the command."""

import json
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import bpy
import pytest

from tools.in_blender.session import PACKAGE, extension_zip


def command(*arguments):
    """Run the installed wheel's entry point in a process of its own."""
    import trackside

    script = "import sys; sys.path.insert(0, sys.argv.pop(1)); from trackside.__main__ import main; sys.exit(main())"
    site = Path(trackside.__file__).parent.parent
    return subprocess.run([sys.executable, "-c", script, site, *arguments], capture_output=True, text=True, check=False)


def test_blenders_own_validator_accepts_the_zip():
    validator = Path(bpy.utils.system_resource("SCRIPTS"), "addons_core/bl_pkg/cli/blender_ext.py")
    result = subprocess.run(
        [sys.executable, validator, "validate", extension_zip()], capture_output=True, text=True, check=False
    )
    assert result.returncode == 0 and "Success" in result.stdout, result.stdout + result.stderr


def test_the_core_under_test_is_the_zips_own_wheel():
    import trackside

    with zipfile.ZipFile(extension_zip()) as archive:
        manifest = tomllib.loads(archive.read("blender_manifest.toml").decode())
    assert trackside.__version__ == manifest["version"] and "-cp311-abi3-" in manifest["wheels"][0]
    assert Path(trackside.__file__).is_relative_to(bpy.utils.user_resource("EXTENSIONS"))


def test_unregister_undoes_register():
    def traces():
        types = [name for name in dir(bpy.types) if "trackside" in name.lower()]
        properties = [
            p.identifier
            for kind in (bpy.types.Object, bpy.types.Scene)
            for p in kind.bl_rna.properties
            if "trackside" in p.identifier
        ]
        lists = filter(
            lambda value: isinstance(value, list), (getattr(bpy.app.handlers, n) for n in dir(bpy.app.handlers))
        )
        return (
            types
            + properties
            + [h.__name__ for handlers in lists for h in handlers if h.__module__.startswith(PACKAGE)]
        )

    registered = traces()
    sys.modules[PACKAGE].unregister()
    try:
        assert registered and not traces()
    finally:
        sys.modules[PACKAGE].register()
    assert sorted(traces()) == sorted(registered)


def test_the_command_writes_a_sample(tmp_path):
    result = command("sample", tmp_path / "new folder", "--preset", "pass", "--scale", "0.05")
    assert result.returncode == 0, result.stderr
    x0, z0, x1, z1 = json.loads((tmp_path / "new folder/sample.json").read_text())["region"]
    assert 900 < x1 - x0 < 1100 and 900 < z1 - z0 < 1100 and abs(x0) + abs(z0) > 4000


def test_the_command_never_writes_over_a_game(tmp_path):
    (tmp_path / "media").mkdir()
    (tmp_path / "media/precious").write_text("game")
    result = command("sample", tmp_path)
    assert result.returncode == 1 and str(tmp_path) in result.stderr
    assert [path.name for path in tmp_path.rglob("*")] == ["media", "precious"]


@pytest.mark.parametrize(
    "arguments", [(), ("sample",), ("sample", "x", "--scale", "0"), ("sample", "x", "--preset", "moon")]
)
def test_wrong_usage_exits_with_2(arguments):
    assert command(*arguments).returncode == 2
