"""What reporters, studies and commands must do. A check's docstring is what users see."""

import contextlib
import io
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

import typer

from xcorpus.api.runs import run
from xcorpus.corpus.utterances import load_corpora
from xcorpus.evaluation.engine import run_experiments
from xcorpus.experiment import Experiment
from xcorpus.hooks.others import Command, Reporter, Study
from xcorpus.results.run_folder import RUN_FILES
from xcorpus.results.run_results import Exhibit
from xcorpus.system.workers import Workers
from xcorpus.testing.examples import write_example_corpus

_CHART_COLUMNS = {
    "table": [],
    "bars": ["panel", "x", "series", "value"],
    "boxes": ["panel", "x", "value"],
}


def reports_a_run(reporter: Reporter) -> None:
    """It reports on a run, and leaves the results and the run's own files alone."""
    with tempfile.TemporaryDirectory() as scratch:
        results = run(write_example_corpus(Path(scratch, "corpus")), jobs=1)
        before = results.scores.copy(), results.predictions.copy()
        (folder := Path(scratch, "run")).mkdir()
        reporter.report(results, folder)
        with contextlib.redirect_stdout(io.StringIO()):
            reporter.show(results)
        if taken := [n for n in RUN_FILES if n != "report.html" and (folder / n).exists()]:
            raise AssertionError(f"It wrote {taken[0]}, which is the run's. Choose another name.")
    if not (results.scores.equals(before[0]) and results.predictions.equals(before[1])):
        raise AssertionError("It changed the results that other reporters get. Work on a copy.")


def plans_without_data(study: Study) -> None:
    """It describes its plan without any corpus."""
    _check_exhibits(study.plan(None))


def runs_on_any_corpus(study: Study) -> None:
    """It plans, runs and makes its exhibits on a small synthetic corpus."""
    with tempfile.TemporaryDirectory() as scratch:
        corpora = load_corpora([write_example_corpus(Path(scratch))])
        _check_exhibits(study.plan(corpora))
        experiments = list(study.experiments(corpora))
        if not experiments or not all(isinstance(e, Experiment) for e in experiments):
            raise AssertionError("`experiments` must list what `xcorpus.declare` returns.")
        workers = Workers(jobs=1)
        _check_exhibits(study.exhibits(run_experiments(experiments, workers), workers))


def builds(command: Command) -> None:
    """typer can make a command of its function, and show its help."""
    app = typer.Typer()
    app.command(command.name)(command.function())
    with contextlib.redirect_stdout(io.StringIO()):
        app(["--help"], prog_name=command.name, standalone_mode=False)


REPORTER = (reports_a_run,)
STUDY = (plans_without_data, runs_on_any_corpus)
COMMAND = (builds,)


def _check_exhibits(exhibits: Sequence[Exhibit]) -> None:
    if not isinstance(exhibits, Sequence) or not all(isinstance(e, Exhibit) for e in exhibits):
        raise AssertionError(f"It gave {exhibits!r:.60} where a list of Exhibit is needed.")
    for exhibit in exhibits:
        if (
            not re.fullmatch(r"[\w.-]+", exhibit.name)
            or [e.name for e in exhibits].count(exhibit.name) > 1
        ):
            raise AssertionError(f"'{exhibit.name}' cannot be the name of an exhibit's own file.")
        if lacking := [c for c in _CHART_COLUMNS[exhibit.chart] if c not in exhibit.table]:
            raise AssertionError(f"The chart '{exhibit.name}' lacks the column '{lacking[0]}'.")
        exhibit.table.to_parquet()
