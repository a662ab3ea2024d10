"""Puts the sections together as `report.html`, and saves their figures and tables beside it."""

import itertools
import os
from collections.abc import Iterator
from pathlib import Path

import jinja2
from markupsafe import Markup

import xcorpus
from xcorpus import Results
from xcorpus_report.methods.described_run import DescribedRun, notes_of
from xcorpus_report.methods.paragraph import methods
from xcorpus_report.methods.training import use_of_test_audio
from xcorpus_report.methods.variations import use_of_test_labels
from xcorpus_report.plots.panels import save_figure, sheet, svg_content
from xcorpus_report.sections import comparisons, data, scores, variants
from xcorpus_report.sections.analyses import further_sections, further_tables
from xcorpus_report.sections.blocks import Section
from xcorpus_report.sections.feature_map import map_section, map_tables
from xcorpus_report.sections.finding import finding, rating_finding
from xcorpus_report.sections.paper import (
    baseline_warnings,
    leading_sections,
    paper_tables,
    source_sections,
)
from xcorpus_report.statistics.contrasts import Digest, clean_classes
from xcorpus_report.statistics.swaps import swap_notes
from xcorpus_report.wording import counted, listed, visible
from xcorpus_report.writers.latex import latex
from xcorpus_report.writers.tables import ABOVE, BELOW, LONG_CELL

_MOST_ROWS = 200
"""Of a table on the page, unless it is a study's. Its LaTeX file has them all."""


@xcorpus.typed
def write_report(results: Results, folder: str | os.PathLike[str]) -> None:
    """Write `report.html`, `figures/*.pdf`, `tables/*.tex` and further CSV files, replacing any."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    digest = Digest(results) if len(clean_classes(results)) else None
    described = DescribedRun(results)
    sections = list(_sections(results, digest))
    tables = further_tables(results) | paper_tables(results)
    if isinstance(mapped := map_tables(results), dict):
        tables |= mapped
    for name, table in tables.items():
        xcorpus.write_csv(table, folder / f"{name}.csv")
    files, drawn = _save_blocks(sections, folder), itertools.count()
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
        warnings=notes_of(results, "synthetic", "shortcut")[:4]
        + swap_notes(results)
        + baseline_warnings(results),
        finding=finding(digest) if digest else rating_finding(results),
        test_audio=f"{use_of_test_audio(described)} {use_of_test_labels(described)}".strip(),
        sections=sections,
        methods=methods(results, averaged=bool(digest and len(digest.lead.evaluations) > 1)),
        file_of=lambda block: files.get(id(block)),
        drawing=lambda panel: Markup(svg_content(sheet([panel]), str(next(drawn)))),
        most_rows=_MOST_ROWS,
        long_cell=LONG_CELL,
        marks=(ABOVE, BELOW),
    )
    (folder / "report.html").write_text(page, encoding="utf-8", newline="\n")


def _sections(results: Results, digest: Digest | None) -> Iterator[Section]:
    yield from scores.exhibits(results)
    yield from leading_sections(results)
    if digest:
        yield from scores.transfer(digest)
    yield from source_sections(results)
    yield from map_section(results)
    if digest:
        for section in (scores.confusions, scores.speakers, scores.class_counts):
            yield from section(digest)
        yield from comparisons.normalizers(digest)
    yield from further_sections(results)
    yield from comparisons.pairs(results, digest.short_names if digest else {})
    yield from variants.shortcuts(results)
    yield from data.left_out(results)
    if digest:
        yield from data.class_shares(digest)


def _save_blocks(sections: list[Section], folder: Path) -> dict[int, str]:
    """Save each named block. Exhibits come first, and so keep their names in a clash."""
    files: dict[int, str] = {}
    for block in (block for section in sections for block in section.blocks if block.name):
        pattern, name = "tables/{}.tex" if block.table else "figures/{}.pdf", block.name
        while pattern.format(name) in files.values():
            name += "-run"
        files[id(block)] = pattern.format(name)
        path = folder / files[id(block)]
        path.parent.mkdir(exist_ok=True)
        if block.table:
            stop = "" if block.title.endswith((".", "?", "!")) else "."
            caption = f"{block.title}{stop} {block.caption}".strip()
            path.write_text(latex(block.table, caption, name), encoding="utf-8", newline="\n")
        else:
            save_figure(sheet(block.panels, block.across), path)
    return files
