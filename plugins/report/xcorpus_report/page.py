"""Puts the sections together as `report.html`, and saves their figures and tables beside it."""

import itertools
import os
from collections.abc import Callable
from pathlib import Path

import jinja2
from markupsafe import Markup

import xcorpus
from xcorpus import Results
from xcorpus_report import comparison_sections, data_sections, score_sections
from xcorpus_report.blocks import Block, Section
from xcorpus_report.contrasts import Digest
from xcorpus_report.finding import finding
from xcorpus_report.latex import latex
from xcorpus_report.methods import methods, synthetic_notes, use_of_test_audio
from xcorpus_report.panels import Panel, save_figure, sheet, svg_content
from xcorpus_report.wording import counted, listed, visible

_MOST_ROWS = 200
"""Of a table on the page, unless it is a study's. Its LaTeX file has them all."""

_SECTIONS = (
    score_sections.exhibits,
    score_sections.transfer,
    score_sections.confusions,
    score_sections.speakers,
    score_sections.class_counts,
    comparison_sections.normalizers,
    comparison_sections.pairs,
    data_sections.left_out,
    data_sections.class_shares,
)


@xcorpus.typed
def write_report(results: Results, folder: str | os.PathLike[str]) -> None:
    """Write `report.html`, `figures/*.pdf` and `tables/*.tex`, replacing files of those names."""
    folder = Path(folder)
    digest = Digest(results)
    sections = [section for make in _SECTIONS for section in make(digest)]
    files = _save_blocks(sections, folder)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("xcorpus_report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: value if isinstance(value, Markup) else visible(value),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("report.html").render(
        corpora=listed((corpus.name for corpus in results.record.corpora), 6),
        size=counted(len(results.scores), "evaluation"),
        version=results.record.xcorpus,
        warnings=synthetic_notes(results),
        finding=finding(digest),
        test_audio=use_of_test_audio(results),
        sections=sections,
        methods=methods(results, averaged=len(digest.lead.evaluations) > 1),
        file_of=lambda block: files.get(id(block)),
        drawing=_drawer(),
        most_rows=_MOST_ROWS,
    )
    (folder / "report.html").write_text(page, encoding="utf-8", newline="\n")


def _save_blocks(sections: list[Section], folder: Path) -> dict[int, str]:
    """Save each named block. Exhibits come first, and so keep their names in a clash."""
    files: dict[int, str] = {}
    for section in sections:
        for block in (block for block in section.blocks if block.name):
            pattern = "tables/{}.tex" if block.table else "figures/{}.pdf"
            name = block.name
            while pattern.format(name) in files.values():
                name += "-run"
            files[id(block)] = pattern.format(name)
            _save(block, folder / files[id(block)])
    return files


def _save(block: Block, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if block.table:
        caption = f"{block.title.removesuffix('.')}. {block.caption}".strip()
        path.write_text(latex(block.table, caption), encoding="utf-8", newline="\n")
    else:
        save_figure(sheet(block.panels), path)


def _drawer() -> Callable[[Panel], Markup]:
    numbers = itertools.count()
    return lambda panel: Markup(svg_content(sheet([panel]), str(next(numbers))))
