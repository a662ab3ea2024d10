"""Runs the commands and code of the README and the manual, as a reader would."""

import importlib
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import typer

import rated_corpus
import xcorpus
from manual import api_reference
from xcorpus.cli.app import build
from xcorpus.testing import write_example_corpus

ROOT = Path(__file__).parents[2]


def blocks(page, *languages):
    text = (ROOT / page).read_text(encoding="utf-8")
    return [
        (kind, code)
        for kind, code in re.findall(r"(?ms)^```(\w*)\n(.*?)^```", text)
        if kind in languages
    ]


@pytest.fixture
def follow(xc, tmp_path, monkeypatch, registry):
    """Run a block's lines in an empty folder. Downloading and installing xcorpus are left out."""
    monkeypatch.chdir(tmp_path)

    def install(folder):
        project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
        monkeypatch.syspath_prepend(folder.absolute())
        (info := folder / f"{folder.name}-1.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: 1\n")
        ((name, module),) = project["entry-points"]["xcorpus"].items()
        (info / "entry_points.txt").write_text(f"[xcorpus]\n{name} = {module}\n")
        importlib.invalidate_caches()
        xcorpus.plugins.cache_clear()

    def follow(code):
        shown = ""
        for words in map(shlex.split, code.splitlines()):
            if words[:3] == ["pip", "install", "-e"]:
                install(Path(words[3]))
            elif words[0] == "xc" and words[1] != "download":
                arguments = [
                    x
                    for word in words[1:]
                    for x in (sorted(Path().glob(word)) if "*" in word else [word])
                ]
                shown += xc(*arguments).out
        return shown

    yield follow
    import loky

    loky.get_reusable_executor().shutdown()  # its workers have this test's path


@pytest.fixture
def downloaded(real_data, monkeypatch):
    monkeypatch.setenv("XC_DATA", str(real_data / "corpora"))


@pytest.mark.usefixtures("downloaded")
def test_the_readme_and_the_first_experiment(follow):
    first = "".join(follow(code) for _, code in blocks("README.md", "sh"))
    ((_, table),) = blocks("docs/first-experiment.md", "text")
    numbers = [
        [float(n) for n in re.findall(r"\d+\.\d", t[t.index("UAR in %") :])] for t in (first, table)
    ]
    assert numbers[0][: len(numbers[1])] == pytest.approx(numbers[1], abs=1.5)
    shown = "".join(follow(code) for _, code in blocks("docs/first-experiment.md", "sh"))
    assert shown.count("Paired comparisons") == 1 + 4
    assert (
        Path("runs/again/results.csv").read_bytes() == Path("runs/first/results.csv").read_bytes()
    )


def test_the_plugin_tutorial(follow, monkeypatch):
    shown = ""
    for language, code in blocks("docs/plugin-tutorial.md", "sh", "python", "toml"):
        if language == "sh":
            shown += follow(code)
        elif language == "toml":
            if "patterns" in code:
                Path("room/xcorpus_room/room.toml").write_text(code)
                xcorpus.plugins.cache_clear()
        else:
            name = "nap" if "Nap" in code else "brightness"
            Path(f"{name}/xcorpus_{name}.py").write_text(code)
            monkeypatch.delitem(sys.modules, f"xcorpus_{name}", raising=False)
            xcorpus.plugins.cache_clear()
    assert "Paired comparisons" in shown
    assert '"brightness.hertz" = 1500' in Path("runs/brightness/run.toml").read_text()
    assert set(pd.read_csv("runs/nap/comparisons.csv")["method_b"]) == {"pros, corpus, nap"}
    assert pd.read_csv("runs/room/breakdown.csv")["n_test"].tolist() == [48, 48]


@pytest.mark.usefixtures("downloaded")
def test_the_page_on_models(follow):
    for _, code in blocks("docs/models.md", "sh"):
        follow(code)
    explained = pd.read_csv("explained.csv")
    assert explained["towards_target"].count() == 535
    sad = explained[explained["file"].str.contains(r"T.\.wav")]
    assert sad["towards_target"].str.contains("higher").mean() > 0.9


def test_the_page_on_a_results_section(follow, real_data):
    rows = rated_corpus.emotale(real_data)
    rows.to_csv("rated.csv", index=False)
    rows.loc[rows["rater"] == "a1", ["file", "emotion"]][9:].to_csv("rival.csv", index=False)
    for _, code in blocks("docs/results-section.md", "sh"):
        follow(code)
    assert pd.read_csv("runs/ratings/results.csv")["score"].tolist() == pytest.approx(
        [0.86, 0.53, 0.79], abs=0.015
    )
    assert len(pd.read_csv("runs/all/comparisons.csv")) == 3
    if not shutil.which("pdflatex"):
        pytest.skip("needs LaTeX")
    ((_, example),) = blocks("docs/report.md", "latex")
    inputs = "".join(rf"\input{{{file}}}\clearpage" for file in Path("runs").glob("*/tables/*.tex"))
    body = rf"\begin{{document}}{inputs}\end{{document}}"
    preamble = example.partition("...")[0]
    Path("paper.tex").write_text(rf"\documentclass{{article}}{preamble}{body}")
    subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], check=True, capture_output=True)
    assert "{tab:robustness}" in Path("paper.aux").read_text()


@pytest.mark.usefixtures("downloaded", "follow")
def test_the_page_on_the_python_api():
    names = {}
    for _, code in blocks("docs/python-api.md", "python"):
        exec(code, names)
    assert names["scores"]["test_score"].mean() > 0.5
    text = (ROOT / "docs" / "python-api.md").read_text(encoding="utf-8")
    for module, name in re.findall(r"`(xcorpus(?:_\w+|\.testing)?)\.(\w+)", text):
        assert hasattr(importlib.import_module(module), name)


def test_the_reference_names_every_command_and_every_option_of_run():
    commands = typer.main.get_command(build()).commands
    text = (ROOT / "docs" / "command-line.md").read_text(encoding="utf-8")
    assert set(re.findall(r"(?m)^\| `xc ([\w-]+)", text)) == set(commands)
    flags = {flag for option in commands["run"].params for flag in option.opts if flag[0] == "-"}
    assert flags <= set(re.findall(r"--[\w-]+", text))


def test_the_api_reference_is_current_and_its_examples_run(tmp_path, monkeypatch):
    text = api_reference.PAGE.read_text(encoding="utf-8")
    assert text == api_reference.page(), "Run tests/manual/api_reference.py."
    assert all(f"### `{name}`" in text or f"## {name}" in text for name in xcorpus.__all__)
    monkeypatch.chdir(tmp_path)
    names = dict(np=np, xcorpus=xcorpus, table=write_example_corpus(tmp_path / "corpus"))
    examples = blocks("docs/api-reference.md", "python")
    assert len(examples) >= 10
    for _, code in examples:
        exec(code, dict(names))
