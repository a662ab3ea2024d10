"""Joins saved runs, if their methods can fairly be compared."""

import os
from dataclasses import replace

from xcorpus.errors import XcError
from xcorpus.results.method_names import method_names
from xcorpus.results.run_results import Results, combine, open_run
from xcorpus.results.tallies import SAME_TEST
from xcorpus.system.argument_types import typed


@typed
def compare_runs(*folders: str | os.PathLike[str]) -> Results:
    """Do what `xc compare` does, without saving. See the result's `comparisons`."""
    runs = [open_run(folder) for folder in folders]
    if not runs:
        raise XcError("Name the folders of the runs to compare.")
    results = combine(runs)
    if len({run.record.format for run in runs}) > 1 or results.scores["keep_pauses"].nunique() > 1:
        # Format 1 did not name that pauses were kept, as they always were.
        names = method_names(results.scores, without=["seed"])
        results = replace(results, scores=results.scores.assign(method=names))
    digests: dict[str, str] = {}
    for corpus in results.record.corpora:
        if digests.setdefault(corpus.name, corpus.labels_digest) != corpus.labels_digest:
            raise XcError(
                f"'{corpus.name}' has other clips, speakers or labels in one of these runs, so a "
                "difference would not be the methods'. Run them on the same data, mapping and "
                "scale of ratings."
            )
    twice = results.scores[results.scores.duplicated([*SAME_TEST, "method", "seed"])]
    if len(twice):
        raise XcError(
            f"Two runs evaluate '{twice['method'].iloc[0]}' on the same sides and task. Compare "
            "runs that differ in their method."
        )
    if results.comparisons.empty and not results.scores.duplicated([*SAME_TEST, "method"]).any():
        raise XcError(
            "No two evaluations have the same training side, test clips, task and classes. Give "
            "each run the same --task and --classes, and the same names for its corpora."
        )
    return results
