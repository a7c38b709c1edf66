import os
from pathlib import Path

import pytest

import planted


def pytest_make_parametrize_id(val, argname):
    """Keeps files' bytes out of the tests' names. They may hold the time, as gzip's do, and
    parallel workers refuse to start unless each finds the same names."""
    return argname if isinstance(val, bytes) else None


def pytest_collection_modifyitems(items):
    """The longest files go first, so that one worker is not left with them at the end."""
    longest = ("test_reproduce.py", "test_install.py", "test_manual.py")
    items.sort(key=lambda item: item.path.name not in longest)


@pytest.fixture(scope="session", autouse=True)
def cache_of_their_own(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("UNPAIRED_DATA"):
        pytest.skip("needs real data: set UNPAIRED_DATA")
    return Path(os.environ["UNPAIRED_DATA"])


@pytest.fixture(scope="session")
def truth():
    return planted.walk(2000, 0)


@pytest.fixture(scope="session")
def model(truth):
    return planted.fit(planted.vectors(truth))
