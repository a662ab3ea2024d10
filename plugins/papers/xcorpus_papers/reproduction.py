"""Runs any installed study on the corpora that a user has."""

import dataclasses
import os
from collections.abc import Sequence

import xcorpus
from xcorpus import Corpora, Exhibit, Results, Study, Workers, XcError

Argument = str | os.PathLike[str]


@xcorpus.typed
def reproduce(
    study: str,
    *corpora: Argument,
    out: Argument | None = None,
    mapping: Argument | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> Results:
    """Do what `xc reproduce` does. Without corpora, the paper's are sought under `$XC_DATA`."""
    protocol: Study = xcorpus.plugins().get("study", study)
    named = corpora or [
        name for name in protocol.corpora if (xcorpus.data_folder() / name).is_dir()
    ]
    if not named:
        raise XcError(
            f"None of the paper's corpora ({', '.join(protocol.corpora)}) is under "
            f"{xcorpus.data_folder()}. Name those you have, or any others, as NAME=FOLDER."
        )
    rules = xcorpus.read_mapping(mapping)
    experiments = tuple(
        dataclasses.replace(experiment, mapping=(*rules, *experiment.mapping))
        for experiment in protocol.experiments(_load(protocol, named, mapping))
    )
    record = xcorpus.Record(study=study, experiments=experiments)
    return xcorpus.run_record(record, out, Workers(jobs, scheduler, progress))


@xcorpus.typed
def plan(study: str, *corpora: Argument, mapping: Argument | None = None) -> Sequence[Exhibit]:
    """Do what `xc reproduce --dry-run` does. Without corpora, this is the paper's own plan."""
    protocol: Study = xcorpus.plugins().get("study", study)
    return protocol.plan(_load(protocol, corpora, mapping) if corpora else None)


def _load(study: Study, corpora: Sequence[Argument], mapping: Argument | None) -> Corpora:
    arguments = []
    for source in map(xcorpus.parse_source, corpora):
        subsets = [source.subset] if source.subset else study.subsets.get(source.loader, [None])
        arguments += [dataclasses.replace(source, subset=subset).argument for subset in subsets]
    return xcorpus.load_corpora(arguments, mapping)
