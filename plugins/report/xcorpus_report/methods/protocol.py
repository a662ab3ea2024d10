"""The sentences on the two sides, the tasks and the scoring."""

from collections.abc import Iterator

import pandas as pd

from xcorpus import GIVEN, Experiment, plugins
from xcorpus_report.methods.described_run import DescribedRun, notes_of
from xcorpus_report.statistics.contrasts import published_splits
from xcorpus_report.wording import listed, quoted

GILLICK_AND_COX = (
    "Gillick and Cox, Some Statistical Issues in the Comparison of Speech Recognition Algorithms, "
    "ICASSP 1989"
)
_GRID = {"features": "feature set", "normalizer": "normaliser", "task": "task"}


def protocol(run: DescribedRun) -> Iterator[str]:
    """Say what was trained and tested on, and what was predicted."""
    scores = run.results.scores[run.results.scores["kind"] != "external"]
    across = []
    for name, rows in scores.groupby("evaluator", sort=False):
        name = str(name)
        users = [e for e in run.experiments if name in e.evaluators]
        if name == GIVEN:
            across.append(_given_sides(rows))
        elif all(words := [run.its_words("evaluator", name, e) for e in users]) and words:
            across.append(listed(words))
        else:
            ways = [run.named("evaluator", name, e) for e in users]
            yield f"Training and test sides were chosen by {listed(ways) or name}."
    if across:
        learner = "classifier" if run.classifies else "regressor"
        whole = (scores["classifier"] == "").any()
        yield f"The {'method' if whole else learner} was trained {'; and '.join(across)}."
    official = scores[scores["evaluator"] == "official"]
    with_dev = official[official["test"].isin(official.loc[official["split"] == "dev", "test"])]
    if len(tuned := with_dev[(with_dev["split"] != "dev") & (with_dev["chosen"] != "")]):
        learners = tuned["classifier"].mask(tuned["classifier"] == "", tuned["algorithm"])
        values = listed(tuned["chosen"] + " for " + learners, 6)
        yield (
            "For a test partition, the parameters were instead those of the classifier's grid "
            f"with the best UAR on the development partition: {values}."
        )
    if apart := listed(name for e in run.experiments for name in e.apart):
        yield from _kept_apart(scores, apart)
    elif ((scores["folds"] > 1) & (scores["train"] != scores["test"])).any():
        yield "Where both sides were the same people, folds held out the test speakers in turn."
    yield (
        "Any clip whose speaker or audio was known to be on the test side was left out of training."
    )
    if published_splits(run.results):
        yield (
            "The only exception is the scores marked “as published”, for which the published folds "
            "were also run unchanged; they enter no mean."
        )
    for metric, opening in (("uar", "The classes to tell apart were"), ("ccc", "We predicted")):
        names = set(scores.loc[scores["metric"] == metric, "task"])
        tasks = [_task(run, name, e) for e in run.experiments for name in e.tasks if name in names]
        if tasks:
            yield f"{opening} {'; or '.join(dict.fromkeys(tasks))}."
    yield from notes_of(run.results, "levels")
    within = scores["kind"] == "within"
    for where, side in (("Within a corpus", within), ("Across corpora", ~within)):
        only = [
            quoted(used, noun)
            for column, noun in _GRID.items()
            if 0 < len(used := scores.loc[side, column].unique()) < scores[column].nunique()
        ]
        if only:
            yield f"{where}, we ran only {', and only '.join(only)}."


def scoring(run: DescribedRun, averaged: bool) -> Iterator[str]:
    """Describe scores and tests. `averaged` says that the finding is a mean."""
    scores = run.results.scores
    folded = ((scores["folds"] > 1) | (scores["train"] == scores["test"])).any()
    folds = ", over the predictions of all folds" if folded else ""
    if run.classifies:
        yield f"The score is unweighted average recall (UAR){folds}."
    if (scores["metric"] == "ccc").any():
        yield f"Ratings are scored by the concordance correlation coefficient (CCC){folds}."
        scales = run.results.utterances.filter(["rating_low", "rating_high"]).dropna()
        if len(scales.drop_duplicates()) > 1:
            yield "Scales were mapped onto each other by their declared ends."
    if scores["score_low"].notna().any():
        yield (
            "Each 95% interval is Student's t times the leave-one-speaker-out jackknife "
            "standard error."
        )
        if run.results.mean_scores["spread"].count():
            yield (
                "The interval of any mean over seeds or draws also holds the variance of that "
                "mean between them."
            )
        if averaged:
            yield (
                "Means weigh test corpora equally; for their intervals the jackknife is "
                "stratified by corpus, with Welch–Satterthwaite degrees of freedom."
            )
    if count := len(run.results.comparisons):
        tested = run.results.comparisons["mcnemar_p"].notna().any()
        rules = "Holm and Bonferroni respectively" if tested else "Bonferroni"
        corrected = f", corrected for {count:,} comparisons ({rules})"
        test = tested and f"by McNemar's exact test{run.cite(GILLICK_AND_COX)} and "
        yield (
            f"Methods were compared on the same clips {test or ''}by a paired interval over "
            f"speakers{corrected if count > 1 else ''}."
        )
    if len(run.results.distances):
        cited = run.cite(plugins().get("study", "schuller2010").citation)
        yield f"Normalisers were ranked by their distance to maximum{cited}."


def _given_sides(rows: pd.DataFrame) -> str:
    pairs = rows[["train", "test"]].drop_duplicates()
    if len(pairs) > 3:
        return f"in {len(pairs)} chosen combinations of training and test corpora"
    ways = []
    for test, its in pairs.groupby("test", sort=False):
        trains = its["train"]
        in_turn = ", in separate evaluations," if len(trains) > 1 else ""
        ways.append(f"{listed(f'on {train}' for train in trains)}{in_turn} and tested on {test}")
    return "; and ".join(ways)


def _kept_apart(scores: pd.DataFrame, apart: str) -> Iterator[str]:
    """Say where `--apart` acted, which is only where both sides draw on one corpus."""
    asked = scores[scores["split"].str.contains(" apart")]
    acted = (asked["train"] == asked["test"]) | (asked["folds"] > 1)
    if acted.any():
        where = "Each" if acted.all() and len(asked) == len(scores) else "In a split so named, each"
        yield (
            f"{where} fold within a corpus was replaced by smaller ones, which kept each "
            f"speaker and each value of {apart} to one side."
        )
    if not acted.all():
        yield f"Across corpora, values of {apart} were not matched, and so not kept apart."


def _task(run: DescribedRun, name: str, experiment: Experiment) -> str:
    scores = run.results.scores
    rows = scores[scores["task"] == name]
    among = f", on clips of {listed(experiment.classes)}" if experiment.classes else ""
    if words := run.its_words("task", name, experiment):
        return words + among
    if rows["classes"].nunique() == 1:
        sides = run.results.sides.set_index("evaluation")
        return listed(sides["classes"][rows["evaluation"].iloc[0]])
    return f"those of the task {run.named('task', name, experiment)}{among}"
