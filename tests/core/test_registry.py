import json
import os
import subprocess
import sys

import pytest

import toy_plugins
import xcorpus
from xcorpus import XcError

GOOD = """
from xcorpus import Task, hookimpl
class Mine(Task):
    "Does my thing."
    name = {name!r}
    def problems(self, *sides): ...
@hookimpl
def xcorpus_tasks():
    return [Mine()]
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lay out a distribution as pip would, on the path of this process."""
    monkeypatch.syspath_prepend(tmp_path)
    modules = []

    def install(distribution, source):
        modules.append(module := f"plugin_{distribution}")
        (tmp_path / f"{module}.py").write_text(source)
        (info := tmp_path / f"{distribution}-2.0.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: {distribution}\nVersion: 2.0\n")
        (info / "entry_points.txt").write_text(f"[xcorpus]\nmine = {module}\n")
        xcorpus.plugins.cache_clear()

    yield install
    xcorpus.plugins.cache_clear()
    for module in modules:
        sys.modules.pop(module, None)


def listed(xc, distribution):
    return [
        e for e in json.loads(xc("list-plugins", "--json").out) if e["distribution"] == distribution
    ]


def test_a_stranger_s_plugin_is_found_through_its_entry_point(install, xc):
    install("stranger", GOOD.format(name="mine"))
    assert listed(xc, "stranger") == [
        dict(
            kind="task",
            name="mine",
            distribution="stranger",
            version="2.0",
            summary="Does my thing.",
            error=None,
        )
    ]


def test_every_bundled_plugin_loads(xc):
    entries = listed(xc, "xcorpus")
    assert [entry for entry in entries if entry["error"] or not entry["summary"]] == []
    assert {"emodb", "is12", "speaker", "within", "svm", "demo"} <= {e["name"] for e in entries}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("raise RuntimeError('no [licence] server')", "no [licence] server"),
        ("import sys; sys.exit(3)", "SystemExit"),
        ("XCORPUS_API = 99" + GOOD.format(name="x"), "needs plugin API 99"),
        (GOOD.format(name="x").replace("xcorpus_tasks", "xcorpus_task"), "unknown hook"),
        (GOOD.format(name="x").replace("[Mine()]", "[Mine]"), "instance of a subclass of Task"),
        (GOOD.format(name="x").replace("@hookimpl", ""), "implements no hook"),
        (GOOD.format(name="x").replace("problems", "problem"), "Did you mean `problems`?"),
        (GOOD.format(name="x").replace("problems", "classes"), "needs the method `problems`"),
        (GOOD.format(name="x").replace("name =", "citatoin = name ="), "Did you mean `citation`?"),
    ],
)
def test_a_broken_plugin_is_listed_and_takes_nothing_down(install, xc, source, message):
    install("broken", source)
    assert message in listed(xc, "broken")[0]["error"]
    assert "ERROR" in xc("list-plugins").out
    assert "1,820" in xc("reproduce", "schuller2010", "--dry-run").out
    with pytest.raises(XcError, match="failed to load"):
        xcorpus.plugins().get("features", "mine")


def test_a_command_that_typer_cannot_build_fails_alone(install, xc):
    source = GOOD.format(name="odd").replace("Task", "Command").replace("tasks", "commands")
    source = source.replace("problems", "function")
    install("odd", source + "def odd(x: int | str): ...\nMine.function = lambda self: odd\n")
    assert "odd" in xc("--help").out
    assert "cannot be used" in xc("odd", "--x", status=1).err


def test_two_plugins_with_one_name_get_an_error_that_names_both(install):
    install("first", GOOD.format(name="twin"))
    install("second", GOOD.format(name="twin"))
    with pytest.raises(XcError) as error:
        xcorpus.plugins().get("task", "twin")
    assert "first" in str(error.value)
    assert "second" in str(error.value)
    assert xcorpus.plugins().get("task", "common").name == "common"


def test_settings_are_converted_and_leave_the_registry_s_defaults_alone(toys):
    assert xcorpus.Components({"bands.count": "4"}).get("features", "bands") == toy_plugins.Bands(4)
    assert toys.get("features", "bands").count == 16


@pytest.mark.parametrize("command", ["--help", "list-plugins"])
def test_starting_up_imports_nothing_heavy(command):
    arguments = [sys.executable, "-X", "importtime", "-m", "xcorpus", command]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True, env=os.environ)
    imported = {line.split("|")[-1].strip().split(".")[0] for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numba", "sklearn", "matplotlib", "torch", "pandas", "numpy", "scipy"}
