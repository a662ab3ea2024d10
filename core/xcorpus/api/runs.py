"""`xc run` as a function."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from xcorpus.corpus.sources import CorpusArgument
from xcorpus.evaluation.engine import run_experiments
from xcorpus.experiment import declare
from xcorpus.hooks.registry import plugins
from xcorpus.results.record import Record, record_of_study
from xcorpus.results.run_folder import RUN_FILES, Results
from xcorpus.system.publishing import check_free
from xcorpus.system.workers import Workers

Out = str | os.PathLike[str] | None


def run(
    *corpora: CorpusArgument,
    out: Out = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    **flags: Any,
) -> Results:
    """Do what `xc run` does. `flags` are those of `declare`; nothing is saved without `out`."""
    record = Record(experiments=(declare(*corpora, **flags),))
    return run_record(record, out, Workers(jobs, scheduler, progress))


def rerun(
    run_toml: str | os.PathLike[str],
    out: Out = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> Results:
    """Make a recorded run again. Its notes say if a corpus or a plugin has changed since."""
    return run_record(Record.read(Path(run_toml)), out, Workers(jobs, scheduler, progress))


def run_record(record: Record, out: Out, workers: Workers) -> Results:
    """Run a record's experiments, and add its study's exhibits if it names one."""
    if out is not None:
        check_free(Path(out), RUN_FILES)
    study = plugins().entry("study", record.study) if record.study else None
    results = run_experiments(record.experiments, workers)
    if study:
        results = replace(results, record=record_of_study(results.record, study))
        results = replace(results, exhibits=study.component.exhibits(results, workers))
    if changes := results.record.changes_since(record):
        results = results.noting(*changes)
    if out is not None:
        results.save(out)
    return results
