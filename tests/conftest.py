import os
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

import toy_plugins
import xcorpus
from xcorpus.cli.app import main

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


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def xc(capsys):
    """Run the command line in this process. An exception that would be a traceback propagates."""

    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        outcome = Outcome(stop.value.code or 0, *capsys.readouterr())
        assert outcome.status == status, outcome.out + outcome.err
        return outcome

    return run


@pytest.fixture
def registry():
    """The plugin registry, to which a test may `add` without touching other tests'."""
    xcorpus.plugins.cache_clear()
    yield xcorpus.plugins()
    xcorpus.plugins.cache_clear()


@pytest.fixture
def toys(registry):
    """Adds the quick feature set `bands`, and the other components of toy_plugins.py."""
    registry.add(toy_plugins, "toys", "1")
    return registry


@pytest.fixture
def unlevelled(monkeypatch):
    """Let a model hear the signals that a run hears."""
    for kind in (
        toy_plugins.Bands,
        toy_plugins.Fragile,
        type(xcorpus.feature_set("pros").parts[0]),
    ):
        monkeypatch.setattr(kind, "ignores_gain", True)


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XC_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if not path:
        pytest.skip("needs Chromium on the PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=path)
        yield browser
        browser.close()
