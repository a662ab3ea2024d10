import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder that $XC_TEST_DATA names. It holds corpora/emodb and the like."""
    if not os.environ.get("XC_TEST_DATA"):
        pytest.skip("needs real speech: set XC_TEST_DATA (see CONTRIBUTING.md)")
    return Path(os.environ["XC_TEST_DATA"]).resolve()


@pytest.fixture(scope="session", autouse=True)
def _private_folders(tmp_path_factory):
    """Keep tests away from the user's cache and corpora. All of them share one feature cache."""
    root = tmp_path_factory.getbasetemp()
    if os.environ.get("PYTEST_XDIST_WORKER"):
        root = root.parent
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XC_CACHE", str(root / "cache"))
        patch.setenv("XC_DATA", str(root / "data"))
        yield
