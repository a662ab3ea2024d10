"""Joins saved runs, if their methods can fairly be compared."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from xcorpus import (
    GIVEN,
    SAME_TEST,
    TEXT,
    Results,
    Rows,
    XcError,
    combine,
    method_names,
    open_run,
    typed,
)
from xcorpus_report.statistics.labels import labelled
from xcorpus_report.statistics.paper.main_table import unknown_baseline
from xcorpus_report.statistics.paper.sources import side_comparisons

_SHOWN = 16  # characters of a version, which may be a digest


@typed
def compare_runs(*folders: str | os.PathLike[str], baseline: str | None = None) -> Results:
    """Do what `xc compare` does, without saving. See the result's `comparisons`."""
    runs = [open_run(folder) for folder in folders]
    if not runs:
        raise XcError("Name the folders of the runs to compare.")
    results = combine(runs)
    results = replace(results, scores=_given_renamed(results.scores))
    folder_of = np.repeat(np.arange(len(runs)), [len(run.scores) for run in runs])
    settings = _settings_with_versions(results.scores, runs, folder_of)
    # Format 1 did not name that pauses were kept, as they always were.
    pauses = (
        len({run.record.format for run in runs}) > 1 or results.scores["keep_pauses"].nunique() > 1
    )
    if pauses or not settings.equals(results.scores["settings"]):
        scores = results.scores.assign(settings=settings)
        scores["method"] = method_names(scores, without=["seed"])
        results = replace(results, scores=scores)
    digests: dict[str, str] = {}
    for corpus in results.record.corpora:
        if digests.setdefault(corpus.name, corpus.labels_digest) != corpus.labels_digest:
            raise XcError(
                f"'{corpus.name}' has other clips, speakers or labels in one of these runs, so a "
                "difference would not be the methods'. Run them on the same data, mapping and "
                "scale of ratings."
            )
    repeats = _repeats(results)
    folder_of = folder_of[~results.scores["evaluation"].isin(repeats)]
    results = _without(results, repeats)
    if len(runs) > 1 and all(len(run.scores) == len(results.scores) for run in runs):
        raise XcError("These runs are the same. Compare runs that differ in their method.")
    results = _with_baseline(results, baseline) if baseline else results
    sides = side_comparisons(results)
    seeded = results.scores.duplicated([*SAME_TEST, "method"]).any()
    if results.comparisons.empty and sides.empty and not seeded:
        raise XcError(
            "No two evaluations have the same test clips, task and classes. Give each run the same "
            "--task and --classes, and the same names for its corpora."
        )
    paired = results.scores.duplicated(SAME_TEST, keep=False) | results.scores["method"].isin(
        results.comparisons[["method_a", "method_b"]].to_numpy().ravel()
    )
    evaluations = pd.MultiIndex.from_frame(
        labelled(results, results.scores)[["test", "train", "method"]]
    )
    for end in "ab":
        paired |= evaluations.isin(
            pd.MultiIndex.from_frame(sides[["test", f"train_{end}", f"method_{end}"]])
        )
    return results.noting(
        *(
            f"{os.fspath(folder)} is compared with nothing: no other evaluation has its test "
            "clips, task and classes."
            for number, folder in enumerate(folders)
            if number in folder_of and not paired[folder_of == number].any()
        )
    )


def _settings_with_versions(
    scores: pd.DataFrame, runs: Sequence[Results], folder_of: Rows
) -> "pd.Series[str]":
    """Name a feature set's version where runs differ in it, and in no setting that would say so.

    Otherwise a change in the features would pass for a gain of the method.
    """
    versions = pd.DataFrame(
        [
            (number, plugin.name, plugin.revision[:_SHOWN])
            for number, run in enumerate(runs)
            for plugin in run.record.plugins
            if plugin.kind in ("features", "feature file")
        ],
        columns=["run", "name", "version"],
    ).drop_duplicates(["run", "name"], keep=False)  # a sweep's values name theirs
    settings = scores["settings"]
    for name, rows in versions.groupby("name"):
        escaped = re.escape(str(name))
        uses = scores["features"].str.contains(rf"(?:^|[^\w.-]){escaped}(?:$|[^\w.-])")
        version = pd.Series(folder_of, scores.index).map(rows.set_index("run")["version"])
        its_settings = scores["settings"].str.findall(rf"{escaped}\.\S*[^\s,]").str.join(" ")
        differs = version.where(uses).groupby(its_settings).transform("nunique") > 1
        named = (settings + f", {name}.version=" + version.astype(TEXT)).str.removeprefix(", ")
        settings = settings.mask(uses & differs & version.notna(), named)
    return settings


def _repeats(results: Results) -> list[int]:
    """Number the evaluations that another run has too, with the very same predictions."""
    keys, repeats = [*SAME_TEST, "method", "seed"], []
    twice = results.scores[results.scores.duplicated(keys, keep=False)]
    answers = results.predictions.filter(regex="^(clip|truth|prediction|rating)")
    for _, rows in twice.groupby(keys, dropna=False):
        # One from a sweep is kept, as it has a score on the training side.
        kept, *others = rows.sort_values("sweep", ascending=False, kind="stable")["evaluation"]
        first, *rest = (
            answers[results.predictions["evaluation"] == number].reset_index(drop=True)
            for number in (kept, *others)
        )
        if not all(first.equals(other) for other in rest):
            raise XcError(
                f"Two runs evaluate '{rows['method'].iloc[0]}' on the same sides and task, with "
                "different predictions. Leave one of them out."
            )
        repeats += others
    return repeats


def _without(results: Results, evaluations: list[int]) -> Results:
    def kept(table: pd.DataFrame) -> pd.DataFrame:
        return table[~table["evaluation"].isin(evaluations)].reset_index(drop=True)

    if not evaluations:
        return results
    scores, predictions, sides = map(kept, (results.scores, results.predictions, results.sides))
    return replace(results, scores=scores, predictions=predictions, sides=sides)


def _with_baseline(results: Results, baseline: str) -> Results:
    if complaint := unknown_baseline(results, baseline):
        raise XcError(complaint)
    experiments = tuple(
        replace(experiment, settings={**experiment.settings, "report.baseline": baseline})
        for experiment in results.record.experiments
    )
    return replace(results, record=replace(results.record, experiments=experiments))


def _given_renamed(scores: pd.DataFrame) -> pd.DataFrame:
    """Let sides from --train and --test go by the name of an evaluator that made the same."""
    same = [*(key for key in SAME_TEST if key != "evaluator"), "folds", "left_out_speaker"]
    given = scores["evaluator"] == GIVEN
    whole = scores["evaluator"].where(scores["evaluator"].isin(["within", "pairwise", "pooled"]))
    evaluator = whole.groupby([scores[key] for key in same], dropna=False).transform("first")
    return scores.assign(evaluator=scores["evaluator"].mask(given & evaluator.notna(), evaluator))
