"""Which evaluations stand for a run, and within against across on equal terms.

Nothing here is chosen by its score: a report that led with the best method would flatter it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from xcorpus import Ids, Results, partition_name
from xcorpus_report.once import once
from xcorpus_report.statistics.labels import labels_of, parts_of_name, variants_of
from xcorpus_report.statistics.means import Interval, Weights, tallier_of, weighted_score
from xcorpus_report.wording import listed

TRAINED_ON = {
    "within": "same corpus",
    "pairwise": "another corpus",
    "pooled": "others pooled",
    "external": "another system",
}

AS_PUBLISHED = "as published"
"""In the name of a split that may have speakers on both sides."""

CLASSES_ON_CLEAN = "metric == 'uar' and condition == 'clean'"

Question = tuple[str, str, str, int]
"""What two evaluations must share for their scores to be comparable."""
_QUESTION = ["test", "target", "classes", "n_test"]


Evaluation: TypeAlias = Any
"""A row of `mean_scores` as a named tuple, with its `question` and its lists in `sides.parquet`."""


@dataclass(frozen=True)
class View:
    """One method on one task and one name of split, with an evaluation for each two sides."""

    method: str
    task: str
    split: str
    evaluations: Sequence[Evaluation]

    @property
    def title(self) -> str:
        """The method, and the split's name if it has one."""
        return f"{self.method}; split {self.split}" if self.split else self.method


@dataclass(frozen=True)
class Contrast:
    """A view's evaluations of one kind, and those within a corpus on the very same questions.

    `within` is empty if there are none to compare with, and for the kind `within` itself.
    """

    view: View
    kind: str
    evaluations: Sequence[Evaluation]
    within: Sequence[Evaluation] = ()

    @property
    def tests(self) -> list[str]:
        """The test corpora."""
        return list(dict.fromkeys(e.test for e in self.evaluations))

    @property
    def questions(self) -> set[Question]:
        """The test clips and classes that the contrast averages over."""
        return {e.question for e in self.evaluations}


class Digest:
    """A run's views and contrasts. The first of each is the one that the report leads with."""

    def __init__(self, results: Results) -> None:
        self.results = results
        scores = clean_classes(results)
        self.short_names = _short_names(results)
        sides = results.sides.set_index("evaluation").loc[scores["evaluation"]]
        scores = scores.assign(
            method=scores["method"].map(self.short_names),
            variant=scores["method"].isin(variants_of(results)),
            corpora=sides["train"].map(tuple).to_numpy(),
            train_counts=sides["train_counts"].map(tuple).to_numpy(),
            question=pd.MultiIndex.from_frame(scores[_QUESTION]).to_numpy(),
        )
        order = {corpus.name: at for at, corpus in enumerate(results.record.corpora)}
        self.evaluations: list[Evaluation] = list(scores.itertuples(index=False))
        standing = _standing(self.evaluations, published_splits(results))
        within = {(e.method, e.question): e for e in standing[::-1] if e.train == e.test}
        views = list(_views(standing, order))
        self.leaves_out_classes = sum(len(view.evaluations) for view in views) < len(standing)
        self.contrasts = [c for view in views for c in _contrasts(view, within)]
        self.lead = max(
            self.contrasts,
            key=lambda c: (
                partition_name(c.view.split) != "dev",
                bool(c.within),
                c.kind != "external",
                c.kind != "within",
                len(c.tests),
            ),
        )
        self.views = sorted(views, key=lambda v: (v.method != self.method, v is not self.lead.view))

    @property
    def method(self) -> str:
        """The method that the report leads with."""
        return self.lead.view.method

    @property
    def sides(self) -> dict[str, Sequence[Evaluation]]:
        """The lead view's evaluations on the lead's questions, by their kind of training."""
        lead = self.lead
        sides = {"within": lead.within} if lead.within else {}
        for c in (lead, *self.contrasts):
            across = c.view is lead.view and c.kind != "within"
            if c is lead or (across and c.questions == lead.questions):
                sides[c.kind] = c.evaluations
        return sides

    def mean(self, evaluations: Sequence[Evaluation]) -> Interval:
        """Average UAR as `mean_weights` says."""
        return weighted_score(self.results, mean_weights(evaluations))

    def change(self, contrast: Contrast) -> Interval:
        """Give across minus within, paired by speaker."""
        within = {number: -weight for number, weight in mean_weights(contrast.within).items()}
        return weighted_score(self.results, {**mean_weights(contrast.evaluations), **within}, -1)

    def confusion(self, evaluation: int) -> tuple[list[str], Ids]:
        """Give the sorted classes, and the clips counted by true (row) and predicted class."""
        tallier = tallier_of(self.results)
        rows, size = tallier.rows[evaluation], len(tallier.classes)
        counts = np.zeros((size, size), int)
        np.add.at(counts, (tallier.truth[rows], tallier.predicted[rows]), 1)
        present = [at for at in np.argsort(tallier.classes) if (counts[at] + counts[:, at]).any()]
        return tallier.classes[present].tolist(), counts[np.ix_(present, present)]

    def classes(self, evaluations: Sequence[Evaluation]) -> str:
        """Name the classes if the evaluations agree on them, and otherwise count them."""
        first = evaluations[0]
        if all(e.classes == first.classes for e in evaluations):
            names, counts = self.confusion(first.evaluation)
            names = [name for name, row in zip(names, counts, strict=True) if row.any()]
            if first.target != "emotion":
                return f"{' against '.join(names)} {first.target}"
            return listed(names) if len(names) <= 8 else f"{len(names)} classes"
        fewest, most = (extreme(e.n_classes for e in evaluations) for extreme in (min, max))
        return f"various sets of {fewest}{f' to {most}' if most > fewest else ''} classes"


@once
def published_splits(results: Results) -> set[str]:
    """Name the splits that ran as published, whose scores enter no finding and no mean.

    Each has a speaker-disjoint twin. Without one, the words are only a plugin's name for a split.
    """
    scores = results.scores
    marks = scores["split"].str.count(AS_PUBLISHED)
    fewest = marks.groupby([scores["train"], scores["test"]]).transform("min")
    return set(scores.loc[marks > fewest, "split"])


def clean_classes(results: Results) -> pd.DataFrame:
    """Give the scores of classes on clean audio, averaged over seeds."""
    return results.mean_scores.query(CLASSES_ON_CLEAN)


def mean_weights(evaluations: Sequence[Evaluation]) -> Weights:
    """Weigh test corpora equally, then each one's class sets, then each set's training sides."""
    sides = Counter(e.question for e in evaluations)
    sets = Counter(test for test, *_ in sides)
    return {e.evaluation: 1 / (len(sets) * sets[e.test] * sides[e.question]) for e in evaluations}


def mean_chance(evaluations: Sequence[Evaluation]) -> float:
    """Give the chance level of their mean."""
    weights = mean_weights(evaluations)
    return sum(weights[e.evaluation] * e.chance for e in evaluations)


def _short_names(results: Results) -> dict[str, str]:
    """Drop the settings from a method's label, unless they are swept or tell it from another's."""
    labels, short = labels_of(results), {}
    for row in results.scores.drop_duplicates("method").to_dict("records"):
        label, changed = labels[row["method"]], f"{row['settings']}, {row['normalizer_settings']}"
        parts = [part for part in parts_of_name(label.family) if part not in parts_of_name(changed)]
        short[row["method"]] = label._replace(family=", ".join(parts)).name
    uses = Counter(short.values())
    return {m: name if uses[name] == 1 else labels[m].name for m, name in short.items()}


def _standing(evaluations: Sequence[Evaluation], published: set[str]) -> list[Evaluation]:
    """Leave out splits as published, and the steps between one source corpus and all."""
    most = max(len(e.corpora) for e in evaluations)
    steps = {
        e.evaluation for e in evaluations if e.evaluator == "sources" and 1 < len(e.corpora) < most
    }
    return [e for e in evaluations if e.split not in published and e.evaluation not in steps]


def _views(evaluations: Iterable[Evaluation], order: dict[str, int]) -> Iterator[View]:
    """Of several class sets take the largest that every split has, or else each one's largest."""
    grouped: dict[tuple[str, str, str], dict[tuple[str, str], list[Evaluation]]] = {}
    for e in evaluations:
        splits = grouped.setdefault((e.method, e.task, e.split), defaultdict(list))
        splits[e.train, e.test].append(e)
    for (method, task, name), splits in grouped.items():
        shared = set.intersection(*({e.classes for e in split} for split in splits.values()))
        largest = [
            min(split, key=lambda e: (e.classes not in shared, -e.n_classes, e.classes))
            for split in splits.values()
        ]
        largest.sort(key=lambda e: (order.get(e.test, 0), e.test))
        yield View(method, task, name, largest)


def _contrasts(view: View, within: dict[tuple[str, Question], Evaluation]) -> Iterator[Contrast]:
    compared: set[Evaluation] = set()
    for kind in ("pairwise", "pooled", "external"):
        across = [e for e in view.evaluations if e.kind == kind]
        matched = [e for e in across if (e.method, e.question) in within]
        partners = list(dict.fromkeys(within[e.method, e.question] for e in matched))
        compared.update(partners)
        if across:
            yield Contrast(view, kind, matched or across, partners)
    alone = [e for e in view.evaluations if e.kind == "within"]
    if alone and compared.isdisjoint(alone):
        yield Contrast(view, "within", alone)
