"""The zip, and installing it."""

import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import bpy
import pytest

from tools.environment import ROOT
from tools.in_blender.session import PACKAGE, extension_zip
from tools.platforms import HOST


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


def install_altered(tmp_path, change):
    """What Blender says when it is given the zip with its text files changed."""
    with zipfile.ZipFile(extension_zip()) as source, zipfile.ZipFile(tmp_path / "other.zip", "w") as altered:
        for name in source.namelist():
            altered.writestr(*change(name, source.read(name)))
    script = """from tools.in_blender import session
import bpy, sys
try:
    bpy.ops.extensions.package_install_files(filepath=sys.argv[1], repo="user_default", enable_on_install=True)
except RuntimeError as error:
    print("Shown:", error)
print("Enabled:", hasattr(bpy.types, "TRACKSIDE_PT_track"))
session.leave(0)"""
    return subprocess.run(
        [sys.executable, "-c", script, tmp_path / "other.zip"], cwd=ROOT, capture_output=True, encoding="utf-8"
    ).stdout


def test_a_core_from_another_build_gives_one_message(tmp_path):
    said = install_altered(tmp_path, lambda name, data: (name, data[:-4] + b"old\n" if name == "build.txt" else data))
    assert "Enabled: False" in said
    assert "core is from another version. Restart Blender" in said.partition("Shown:")[2].splitlines()[0]


@pytest.mark.parametrize(
    ("saying_so", "message"),
    [
        ({"build.txt", "blender_manifest.toml"}, f"This platform ({HOST}) isn't one of (windows-arm64)"),
        ({"build.txt"}, f"is for windows-arm64. Remove it, and install the zip whose name ends in {HOST}.zip"),
    ],
    ids=["Blender refuses it", "it gets past Blender"],
)
def test_a_zip_for_another_platform_gives_one_message(saying_so, message, tmp_path):
    def with_foreign_wheel(name, data):
        data = data.replace(HOST.encode(), b"windows-arm64") if name in saying_so else data
        tag, foreign = r"abi3-[\w.]+\.whl", "abi3-win_arm64.whl"
        return re.sub(tag, foreign, name), re.sub(tag, foreign, data.decode()) if name.endswith(".toml") else data

    said = install_altered(tmp_path, with_foreign_wheel)
    # Blender 4.5 raises its own refusal, and 5.3 reports it.
    assert "Enabled: False" in said and message in said.rpartition("Shown:")[2]
