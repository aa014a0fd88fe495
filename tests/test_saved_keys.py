"""Keys that .blend files hold are those of format version 1. The expected values are from that release."""

import json
from pathlib import Path

import pytest

DATA = Path(__file__).parent / "data"
INSTALLS = ["forza", "anvil/DataPC_01.forge", "models/quad.modelbin"]


def keys_of(install):
    from trackside import _core

    scene = _core.load(DATA / install, _core.Request()).wait()
    stream, images = scene.stream([False] * len(scene.mesh_keys())), []
    while stream.remaining:
        if isinstance(image := stream.poll(1.0), _core.Image):
            images.append(image.key)
    materials = scene.materials([(name, [0.5] * 4) for name in scene.texture_names()])
    singles = [layout for group in scene.groups() for layout in group.layouts() if isinstance(layout, _core.Single)]
    keys = {
        "meshes": scene.mesh_keys(),
        "images": images,
        "materials": [material.key for material in materials],
        "placements": [str(single.id) for single in singles],
    }
    return {kind: sorted(set(values)) for kind, values in keys.items()}


@pytest.mark.parametrize("install", INSTALLS)
def test_keys_are_those_of_version_1(install):
    assert keys_of(install) == json.loads((DATA / "saved/version_1.keys.json").read_text(encoding="utf-8"))[install]
