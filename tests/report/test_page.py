import dataclasses
import re
import subprocess
import sys

import matplotlib
import pytest

import xcorpus
from report.made_up import AWKWARD, Page, evaluation, results_of
from tones import read_rows, write_corpus
from xcorpus_report import write_report
from xcorpus_report.methods.described_run import notes_of
from xcorpus_report.sections import comparisons, data
from xcorpus_report.statistics.contrasts import Digest


def files_of(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*?.*")}


def test_a_run_writes_the_page_its_figures_and_its_tables(xc, toys, tmp_path):
    tables = [write_corpus(tmp_path, name, blur=0.3) for name in ("one", "two")]
    xc("run", *tables, "--features", "bands", "--jobs", 1, "--out", tmp_path / "out")
    page, saved = Page(tmp_path / "out"), files_of(tmp_path / "out" / "figures")
    assert set(saved) == {"transfer.pdf", "confusion.pdf", "speakers.pdf"}
    for content in saved.values():
        assert content.startswith(b"%PDF")
        assert b"/Type3" not in content
    for row in read_rows(tmp_path / "out" / "results.csv"):
        uar, low, high = (f"{100 * float(row[key]):.1f}" for key in ("uar", "uar_low", "uar_high"))
        assert {uar, f"{low}–{high}"} <= set(page.in_figures)
        assert f"{uar} ({low}--{high})" in (tmp_path / "out/tables/scores.tex").read_text()

    with matplotlib.rc_context({"text.usetex": True, "font.size": 30, "savefig.bbox": "tight"}):
        write_report(xcorpus.open_run(tmp_path / "out"), tmp_path / "again")
    assert files_of(tmp_path / "again").items() <= files_of(tmp_path / "out").items()


def test_users_text_stays_text(awkward_report):
    page = Page(awkward_report)
    for name in AWKWARD[:-1]:
        assert name in page.in_figures
        assert name in page.text
    assert r"</svg>--\x1b\u202e" in page.in_figures
    assert "Table <b>1</b> & 100%" in page.text
    assert not {"script", "img", "iframe"} & {tag for tag, _ in page.tags}
    links = [v for _, given in page.tags for k, v in given.items() if k.endswith(("href", "src"))]
    assert all(link.startswith(("#", "data:")) for link in links)
    ids = [given["id"] for _, given in page.tags if "id" in given]
    assert len(ids) == len(set(ids))


def test_the_warning_the_finding_and_the_exhibits_come_first(awkward_report):
    text = Page(awkward_report).text
    assert text.startswith("This speech is synthetic.")
    marks = ["Unweighted average", "Caption_with", "figures/boxes.pdf", "figures/transfer.pdf"]
    assert sorted(marks, key=text.index) == marks


def test_an_exhibit_keeps_its_name_and_its_values(awkward_report):
    exhibit = (awkward_report / "tables/scores.tex").read_text(encoding="utf-8")
    cells = [line.split(" & ")[1] for line in exhibit.splitlines() if " & " in line]
    assert [cell[:-3] for cell in cells[1:7]] == ["99.8", "--", "n/a", "3", "0.5", "$-$1.5"]
    assert "UAR" in (awkward_report / "tables/scores-run.tex").read_text(encoding="utf-8")
    assert {"bars.pdf", "boxes.pdf"} <= set(files_of(awkward_report / "figures"))


def test_a_note_warns_by_its_kind_and_not_by_its_words():
    notes = (
        "The task leaves out synthetic-room's joy.",
        "synthetic: 3 clips.",
        xcorpus.Note("Made up.", "synthetic"),
    )
    assert notes_of(results_of([evaluation("x", "x")]).noting(*notes), "synthetic") == [notes[2]]


def test_what_was_left_out_and_the_class_shares(awkward_results):
    digest = Digest(awkward_results)
    (section,) = data.left_out(digest.results)
    tables = {block.name: block.table for block in section.blocks}
    assert section.paragraphs == ["9 clips were skipped."]
    assert list(tables["left-out"].rows) == [(AWKWARD[1], AWKWARD[5], "77", "0")]
    (shares,) = data.class_shares(digest)
    assert "in 1 of 2 settings" in shares.paragraphs[0]
    worst = shares.blocks[0].table.rows[0]
    assert worst[2] == "33.3"  # a half against a sixth
    assert worst[3].startswith("$x^$ 50 → 17, <script>")


def test_the_page_stays_small(large_results, large_report, awkward_report):
    assert len(large_results.scores) == 1820
    for folder in (large_report, awkward_report):
        assert (folder / "report.html").stat().st_size < 800_000
    assert "the first 200 of 1,820 rows" in Page(large_report).text
    assert (large_report / "tables/scores.tex").read_text().count("bands") == 1820
    assert {"class-counts.pdf", "normalizers.pdf"} <= set(files_of(large_report / "figures"))
    assert "“speaker” stays closest" in Page(large_report).text
    speakers = (awkward_report / "tables/speakers.tex").read_text(encoding="utf-8")
    assert len(re.findall(r" & s\d+ & ", speakers)) == 1000


def test_the_agreement_of_two_normalisers_is_explained_only_if_they_agree(toys, tmp_path):
    results = xcorpus.run(
        write_corpus(tmp_path, "one", blur=0.3),
        features="bands",
        norm=["speaker", "speaker-corpus"],
        settings={"speaker.shrinkage": 0, "speaker-corpus.shrinkage": 0},
        jobs=1,
    )
    (section,) = comparisons.normalizers(Digest(results))
    assert re.search("identical.*per corpus.*once every speaker has mean 0", section.paragraphs[1])
    apart = dataclasses.replace(results, scores=results.scores.assign(uar=[0.5, 0.6]))
    (section,) = comparisons.normalizers(Digest(apart))
    assert len(section.paragraphs) == 1


@pytest.mark.parametrize(("skill", "clear"), [(1, "in 1 of 1"), (0.1, "in 0 of 1")])
def test_paired_comparisons(skill, clear):
    results = results_of([evaluation("x", "y", 0.1), evaluation("x", "y", skill, normalizer="b")])
    (section,) = comparisons.pairs(results, {})
    assert clear in section.paragraphs[0]
    shown = section.blocks[0].table.rows[0][4].split()[0].replace("\N{MINUS SIGN}", "-")
    assert float(shown) == pytest.approx(100 * results.scores["uar"].diff()[1], abs=0.051)


def test_the_entry_point_is_light():
    code = "import sys, xcorpus_report.reporter; print({'numpy', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
