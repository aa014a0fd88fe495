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


@pytest.fixture(scope="session")
def sample(extension, tmp_path_factory):
    """The folder and the sample.json of a thinned-out `pass`."""
    folder = tmp_path_factory.mktemp("sample")
    return folder, session.write_sample(folder, scale=0.1)


def pytest_sessionfinish(session, exitstatus):
    session.config.stash[_exit_code] = int(exitstatus)


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    if _exit_code in config.stash:
        session.leave(config.stash[_exit_code])
