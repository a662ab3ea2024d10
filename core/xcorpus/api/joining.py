"""Joins saved runs, if their methods can fairly be compared."""

import os

from xcorpus.errors import XcError
from xcorpus.results.comparisons import SAME_TEST
from xcorpus.results.run_folder import Results, combine, open_run


def compare_runs(*folders: str | os.PathLike[str]) -> Results:
    """Do what `xc compare` does, without saving. See the result's `comparisons`."""
    runs = [open_run(folder) for folder in folders]
    results = combine(runs)
    digests: dict[str, str] = {}
    for corpus in results.record.corpora:
        if digests.setdefault(corpus.name, corpus.digest) != corpus.digest:
            raise XcError(
                f"'{corpus.name}' has other clips, speakers or labels in one of these runs, so a "
                "difference would not be the methods'. Run them on the same data and mapping."
            )
    twice = results.scores[results.scores.duplicated([*SAME_TEST, "method"])]
    if len(twice):
        raise XcError(
            f"Two runs evaluate '{twice['method'].iloc[0]}' on the same sides and task. Compare "
            "runs that differ in their method."
        )
    if results.comparisons.empty:
        raise XcError("No two evaluations have the same training side, test clips and classes.")
    return results
