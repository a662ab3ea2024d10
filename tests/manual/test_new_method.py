"""Follows docs/new-method.md from the plugin to the compiled paper."""

import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

import xcorpus
from manual.test_manual import blocks, follow  # noqa: F401

PAGE = "docs/new-method.md"


def test_a_short_method_reaches_a_paper(follow):  # noqa: F811
    for language, code in blocks(PAGE, "sh", "python"):
        if language == "sh":
            follow(code)
        else:
            assert len(code.splitlines()) <= 30
            Path("prototypes/xcorpus_prototypes.py").write_text(code)
            xcorpus.plugins.cache_clear()
    main, sweep, curve = (
        pd.read_csv(f"runs/{name}.csv").query("test == '(mean)'")
        for name in ("main/main", "ablation/sweep", "curve/learning_curve")
    )
    assert main["method"].tolist() == ["is12, speaker, svm", "is12, speaker, prototypes"]
    assert sweep["picked"].tolist() == [False, False, False, True]
    assert curve["shots"].tolist() == [0, 8, 16]
    ours = main["score"].iloc[1]
    assert [sweep["score"].iloc[1], curve["score"].iloc[0]] == pytest.approx([ours, ours])

    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("needs LaTeX and pdftotext")
    ((_, paper),) = blocks(PAGE, "latex")
    Path("paper.tex").write_text(paper)
    subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], check=True, capture_output=True)
    printed = subprocess.check_output(["pdftotext", "paper.pdf", "-"], encoding="utf-8")
    assert printed.count(f"{100 * ours:.1f}") >= 3
    assert "labelled clips of the test corpus" in printed
