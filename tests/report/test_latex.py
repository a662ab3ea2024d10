import re
import shutil
import string
import subprocess

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from xcorpus_report import latex_table
from xcorpus_report.writers.latex import escaped

COMMANDS = (
    "textbackslash textasciitilde textasciicircum textless textgreater textbar textquotedbl "
    "textasciigrave"
).split()


@given(st.text(string.printable))
def test_no_special_character_is_left_active(text):
    harmless = rf"\\[&%$#_{{}}]|\\({'|'.join(COMMANDS)})\{{\}}|\{{[][*]?\}}"
    assert not set(re.sub(harmless, "", escaped(text))) & set("\\&%$#_{}~^<>[]*\n")


@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
def test_tables_compile_and_print_their_text(engine, awkward_report, tmp_path):
    if not (shutil.which(engine) and shutil.which("pdftotext")):
        pytest.skip(f"needs {engine} and pdftotext")
    others = "".join(map(chr, range(0xA0, 0x180))) + "→×±≤≥Δ…“”—Ж🙂"
    rows = [*string.punctuation, "--", *(others[at : at + 9] for at in range(0, len(others), 9))]
    (tmp_path / "every.tex").write_text(latex_table(pd.DataFrame({"*": rows})), encoding="utf-8")
    tables = [*sorted(awkward_report.glob("tables/*.tex")), tmp_path / "every.tex"]
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{lmodern,booktabs,longtable}"
        r"\begin{document}"
        + "".join(rf"\input{{{table.as_posix()}}}\clearpage" for table in tables)
        + r"\end{document}"
    )
    command = [engine, "-halt-on-error", "-interaction=nonstopmode", "paper"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    printed = subprocess.check_output(["pdftotext", tmp_path / "paper.pdf", "-"], encoding="utf-8")
    for text in ("=1+1", "<script>alert(1)</script>", "$x^$", "a_b & 50%", "[x] {y} \\z ~#"):
        assert text in printed
