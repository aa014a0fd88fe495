"""Every test runs in real Blender, on the installed zip, in an empty file."""

import pytest

from tools.in_blender import session

_exit_code = pytest.StashKey[int]()


@pytest.fixture(scope="session", autouse=True)
def extension():
    session.install()


@pytest.fixture(autouse=True)
def empty_file(extension):
    session.reset()


@pytest.fixture(autouse=True)
def quick_eevee(request, empty_file, monkeypatch):
    """Without a graphics card, optimising shaders and filling light probes would take minutes."""
    if request.node.get_closest_marker("eevee"):
        import bpy

        monkeypatch.setenv("GALLIVM_PERF", "nopt")
        eevee = bpy.context.scene.eevee
        eevee.gi_cubemap_resolution, eevee.use_shadows = "128", False
        # Software anisotropic filtering is slow, and blurs even a magnified texture. The setting moved in Blender 5.
        for owner in (bpy.context.scene.render, bpy.context.preferences.system):
            if hasattr(owner, "anisotropic_filter"):
                owner.anisotropic_filter = "FILTER_0"


@pytest.fixture(scope="session")
def sample(extension, tmp_path_factory):
    """The folder and the sample.json of a thinned-out `pass`."""
    folder = tmp_path_factory.mktemp("sample")
    return folder, session.write_sample(folder, scale=0.1)


def pytest_addoption(parser):
    parser.addoption("--no-repeats", action="store_true", help="leave out the tests that are the same in any Blender")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--no-repeats"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("no_blender")])
        items[:] = [item for item in items if not item.get_closest_marker("no_blender")]


def pytest_sessionfinish(session, exitstatus):
    session.config.stash[_exit_code] = int(exitstatus)


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    if _exit_code in config.stash:
        session.leave(config.stash[_exit_code])
