"""The sections that show scores: exhibits, train × test, confusions, speakers, class counts."""

from collections.abc import Iterator, Sequence

from xcorpus import Results
from xcorpus_report.plots import figures
from xcorpus_report.plots.charts import MOST_NAMED
from xcorpus_report.plots.panels import label
from xcorpus_report.sections.blocks import MOST_OPEN_ROWS, Block, Section
from xcorpus_report.statistics.contrasts import TRAINED_ON, Digest, Evaluation, View, mean_chance
from xcorpus_report.wording import INTERVALS, MISSING, counted, listed, number, with_interval
from xcorpus_report.writers.tables import Table

_MOST_HEAT_MAPS = 12
_MOST_MATRICES = 30
_BOXES = "Boxes show the quartiles and the median, whiskers the extremes, diamonds the mean."


def exhibits(results: Results) -> Iterator[Section]:
    """A study's own tables and figures."""
    blocks = []
    for exhibit in results.exhibits:
        panels = figures.exhibit_panels(exhibit)
        caption = f"{exhibit.caption} {_BOXES if exhibit.chart == 'boxes' else ''}".strip()
        table = None if panels else Table.of(exhibit.table)
        blocks.append(Block(exhibit.name, exhibit.title, caption, panels, table))
    if blocks:
        title = f"The study {study}" if (study := results.record.study) else "Tables and figures"
        yield Section("exhibits", title, (), blocks)


def transfer(digest: Digest) -> Iterator[Section]:
    """Heat maps, the means of every method and task, and every score."""
    views = [view for view in _drawn(digest) if len(view.evaluations) > 1]
    blocks, paragraphs = [], []
    if views:
        first, *others = [figures.transfer_panel(digest, view) for view in views[:_MOST_HEAT_MAPS]]
        caption = (
            "Under each UAR is its 95% interval over speakers. Framed cells are within a corpus. "
            "The palest blue is chance and the darkest 100%."
        )
        blocks.append(Block("transfer", "", caption, [first]))
        blocks.append(_matrix(digest, views[0]))
        if others:
            cut = f" of {len(views) - 1}" if len(views) > _MOST_HEAT_MAPS else ""
            title = f"Other methods and tasks ({len(others)}{cut})"
            blocks.append(Block("transfer-others", title, "", others, folded=True))
    if digest.leaves_out_classes:
        paragraphs.append(
            "Where a task has several sets of classes, this section, the finding and the confusion "
            "matrices use the largest set that every train and test setting has, or else each "
            "setting's largest. Scores on different classes are not comparable."
        )
    if views:
        blocks.append(_means(digest))
    blocks.append(_scores(digest, folded=bool(views) or len(digest.evaluations) > MOST_OPEN_ROWS))
    yield Section("transfer", "Train × test" if views else "Scores", paragraphs, blocks)


def confusions(digest: Digest) -> Iterator[Section]:
    """The lead view's confusion matrices, and those of further views while they are few."""
    lead, *others = (view.evaluations for view in _drawn(digest))
    lead, more = lead[:_MOST_MATRICES], list[Evaluation]()
    for evaluations in others:
        if len(lead) + len(more) + len(evaluations) <= _MOST_MATRICES:
            more += evaluations
    caption = (
        "Each row shows in percent what a true class was taken for; in brackets, its clips. "
        f"Method: {digest.method}."
    )
    blocks = [Block("confusion", "", caption, [figures.confusion_panel(digest, e) for e in lead])]
    if more:
        panels = [figures.confusion_panel(digest, e, f" ({e.method})") for e in more]
        title = f"Other methods and tasks ({len(more)})"
        blocks.append(Block("confusion-others", title, "", panels, folded=True))
    shown, total = len(lead) + len(more), len(digest.evaluations)
    rest = (
        f"These are {shown} of the {total:,} evaluations. In Python, "
        "xcorpus_report.confusion_figure draws any other."
    )
    yield Section("confusions", "Confusion matrices", [rest] if shown < total else [], blocks)


def speakers(digest: Digest) -> Iterator[Section]:
    """The finding, speaker by speaker."""
    tables = figures.speaker_scores(digest)
    if not tables:
        return
    caption = (
        "The evaluations behind the finding, by test speaker: UAR over the classes that the "
        "speaker has, averaged if there are several training sets. The dashed line is chance."
    )
    if any(len(table) > MOST_NAMED for table in tables.values()):
        caption += f" Above {MOST_NAMED} speakers the names are only in the table."
    columns = list(next(iter(tables.values())).columns)
    rows = [
        (test, str(speaker), *(number(uar / 100) for uar in uars))
        for test, table in tables.items()
        for speaker, *uars in table.iloc[::-1].itertuples()
    ]
    table = Table(["test", "speaker", *columns], rows)
    title = "UAR in % per speaker and training side, lowest first"
    blocks = [
        Block("speakers", "", caption, figures.speaker_panels(digest, tables)),
        Block("speakers", title, table=table, folded=True),
    ]
    yield Section("speakers", "Scores per speaker", (), blocks)


def class_counts(digest: Digest) -> Iterator[Section]:
    """Box plots over the subsets of classes."""
    if panels := figures.class_count_panels(digest):
        caption = (
            f"One value for each training side and set of classes. {_BOXES} Dashes mark chance. "
            "Beside scores across corpora, those within are for the same sets of classes. "
            f"Method: {digest.method}."
        )
        block = Block("class-counts", "", caption, panels)
        yield Section("class-counts", "By number of classes", (), [block])


def _drawn(digest: Digest) -> list[View]:
    """Leave out the steps of a sweep or a learning curve, which have their own plots."""
    first, *others = digest.views
    return [first, *(view for view in others if not view.evaluations[0].variant)]


def _matrix(digest: Digest, view: View) -> Block:
    """The heat map as a table for one column of a paper. Long or many names become numbers."""
    rows, tests, cells = figures.transfer_cells(view)
    narrow = len(tests) <= 3
    numbered = not narrow or max(map(len, tests)) > 9
    numbers = {name: f"({at})" for at, name in enumerate(tests, 1) if numbered}

    def cell(e: Evaluation | None) -> str:
        if not e:
            return MISSING
        reach = max(e.uar_high - e.uar, e.uar - e.uar_low)
        return number(e.uar) + (f" ±{100 * reach:.0f}" if narrow and reach >= 0 else "")

    body = [
        [
            f"{numbers.get(row, '')} {label(row, 13)}".strip(),
            *(cell(cells.get((r, c))) for c in range(len(tests))),
        ]
        for r, row in enumerate(rows)
    ]
    keys = ": " + listed(f"{mark} {name}" for name, mark in numbers.items()) if numbered else ""
    caption = f"Rows are trained on and columns tested on{keys}. Method: {view.title}."
    if narrow:
        caption += " After ± is the reach of the 95% interval over speakers."
    table = Table(["train", *(numbers.get(name, name) for name in tests)], body, tight=True)
    title = f"UAR in % for {digest.classes(view.evaluations)}"
    return Block("transfer", title, caption, table=table, folded=True)


def _means(digest: Digest) -> Block:
    def mean(evaluations: Sequence[Evaluation]) -> str:
        return with_interval(digest.mean(evaluations)) if evaluations else ""

    rows = [
        {
            "method": c.view.method,
            "task": c.view.task,
            "split": c.view.split,
            "trained on": TRAINED_ON[c.kind],
            "tested on": ", ".join(c.tests),
            "chance": number(mean_chance(c.evaluations)),
            "within": mean(c.evaluations if c.kind == "within" else c.within),
            "across": "" if c.kind == "within" else mean(c.evaluations),
            "change": with_interval(digest.change(c), signed=True) if c.within else "",
        }
        for c in digest.contrasts
    ]
    unused = [name for name, cell in rows[0].items() if not cell]
    table = Table.of_rows(rows).if_varying(
        "method", "task", "split", "tested on", "chance", *unused
    )
    seeds = " and seeds" if digest.results.mean_scores["spread"].count() else ""
    caption = (
        "Test corpora count equally. In a row, within and across have the same classes and test "
        f"clips. In brackets: 95% interval over speakers{seeds}, not corrected for the number of "
        "rows."
    )
    both = any(c.within for c in digest.contrasts)
    title = "Mean UAR in %, within and across corpora" if both else "Mean UAR in %"
    return Block("means", title, caption, table=table, folded=len(rows) > MOST_OPEN_ROWS)


def _scores(digest: Digest, *, folded: bool) -> Block:
    left_out = "shared speakers' clips left out"
    rows = [
        {key: getattr(e, key) for key in ("train", "test", "method", "task", "classes", "split")}
        | {
            "clips": e.n_test,
            "speakers": e.n_speakers or "",
            "UAR": with_interval([e.uar, e.uar_low, e.uar_high]),
            "macro-F1": number(e.macro_f1),
            "WAR": number(e.war),
            "chance": number(e.chance),
            "tuned to": e.chosen,
            left_out: e.left_out_speaker,
        }
        for e in digest.evaluations
    ]
    unused = [name for name in ("split", "tuned to") if not any(row[name] for row in rows)]
    if not any(e.left_out_speaker and e.evaluator == "official" for e in digest.evaluations):
        unused.append(left_out)
    table = Table.of_rows(rows).if_varying("method", "task", "classes").dropping(*unused)
    caption = f"{INTERVALS} WAR is the share of clips that are right."
    title = f"Scores in % ({counted(len(rows), 'evaluation')})"
    return Block("scores", title, caption, table=table, folded=folded)
