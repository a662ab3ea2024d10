"""`xc run` as a function."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import xcorpus
from xcorpus.corpus.sources import CorpusArgument
from xcorpus.errors import XcError, blaming
from xcorpus.evaluation.engine import run_experiments
from xcorpus.experiment import EXTERNAL, Experiment
from xcorpus.hooks.registry import plugins
from xcorpus.hooks.settings import Components
from xcorpus.results.record import Record
from xcorpus.results.recording import record_of_study
from xcorpus.results.run_folder import digest_of
from xcorpus.results.run_results import Results, check_run_folder
from xcorpus.system.argument_types import typed
from xcorpus.system.workers import Workers

Out = str | os.PathLike[str] | None


@typed
def run(
    *corpora: CorpusArgument,
    out: Out = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    **flags: Any,
) -> Results:
    """Do what `xc run` does. `flags` are those of `declare`; nothing is saved without `out`.

    `classifier` and `seed` may be lists.

    ```python
    results = xcorpus.run(table, features="pros", classes="anger,neutral")
    assert results.scores["n_test"].tolist() == [24]
    ```
    """
    record = Record(experiments=xcorpus.declare_each(*corpora, **flags))
    return run_record(record, out, Workers(jobs, scheduler, progress))


@typed
def rerun(
    run_toml: str | os.PathLike[str],
    out: Out = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> Results:
    """Make a recorded run again. Its notes say if a corpus or a plugin has changed since."""
    path = Path(run_toml, "run.toml") if Path(run_toml).is_dir() else Path(run_toml)
    return run_record(Record.read(path), out, Workers(jobs, scheduler, progress))


def run_record(record: Record, out: Out, workers: Workers) -> Results:
    """Run a record's experiments, and add its study's exhibits if it names one."""
    if any(EXTERNAL in experiment.evaluators for experiment in record.experiments):
        raise XcError("This run holds another system's answers. Score them again with `xc score`.")
    if out is not None:
        check_run_folder(out)
    study = plugins().entry("study", record.study) if record.study else None
    results = run_experiments([_as_recorded(e, record) for e in record.experiments], workers)
    if study:
        results = replace(results, record=record_of_study(results.record, study))
        with blaming("study", study.name):
            results = replace(results, exhibits=study.component.exhibits(results, workers))
    changes = results.record.changes_since(record)
    if not changes and record.predictions and record.predictions != digest_of(results.predictions):
        changes = [
            "The predictions differ from the recorded run's. If run.toml was not edited, a "
            "plugin's code or a library has changed under the same version."
        ]
    results = results.noting(*changes)
    if out is not None:
        results.save(out)
    return results


def _as_recorded(experiment: Experiment, record: Record) -> Experiment:
    """Give settings that did not exist at the time the values that match the recorded features."""
    settings, used = dict(experiment.settings), "+".join(experiment.features).split("+")
    for plugin in record.plugins:
        if plugin.kind == "features" and plugin.name in used:
            settings = Components(settings).for_version(plugin.name, plugin.revision) | settings
    return replace(experiment, settings=settings)
