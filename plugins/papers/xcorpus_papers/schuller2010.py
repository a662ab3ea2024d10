"""Schuller et al. (2010): four normalisers on every subset of classes across six corpora."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import xcorpus
from xcorpus import Study, hookimpl
from xcorpus_papers import schuller_figures as paper

if TYPE_CHECKING:
    from xcorpus import Corpora, Exhibit, Experiment, Results, Workers

Combination = tuple[tuple[str, ...], str]
"""Training corpora, and the test corpus."""

FEWEST_SHARED = 3


class Schuller2010(Study):
    """Cross-Corpus Acoustic Emotion Recognition: Variances and Strategies."""

    name = "schuller2010"
    citation = (
        "Schuller, Vlasenko, Eyben, Wöllmer, Stuhlsatz, Wendemuth and Rigoll, Cross-Corpus "
        "Acoustic Emotion Recognition: Variances and Strategies, IEEE Transactions on Affective "
        "Computing 1(2), 2010"
    )
    corpora = tuple(key.split(":")[0] for key in paper.TITLES)
    subsets = {"emodb": ("494",)}

    def experiments(self, corpora: Corpora) -> list[Experiment]:
        classes, titles = _describe(corpora)
        argument = {source.name: source.argument for source in corpora.sources}
        within = xcorpus.declare(
            *argument.values(),
            evaluator="within",
            features="supra1406",
            keep_pauses=True,
            norm="corpus",
            task=["shared", "subsets", "arousal", "valence"],  # subsets, to compare with across
            settings={
                "within.grouped": [n for n, title in titles.items() if title in paper.GROUPED]
            },
        )
        across = dataclasses.replace(
            within,
            evaluators=(),
            transfers=tuple(
                xcorpus.Transfer(tuple(argument[name] for name in train), argument[test])
                for train, test in combinations(classes, titles)
            ),
            normalizers=tuple(paper.NORMALIZERS),
            tasks=("subsets", "arousal", "valence"),
            settings={
                f"{normalizer}.{key}": value
                for normalizer in ("speaker", "speaker-corpus")
                for key, value in (("shrinkage", 0), ("one_emotion", "flag"))
            },
        )
        return [within, across] if across.transfers else [within]

    def plan(self, corpora: Corpora | None) -> list[Exhibit]:
        from xcorpus_papers import coverage, schuller_exhibits

        classes, titles = _describe(corpora)
        shared = {c: len(_shared(c, classes)) for c in combinations(classes, titles)}
        table = schuller_exhibits.permutations(shared, titles)
        return [coverage.coverage(corpora, paper.TITLES), table] if corpora else [table]

    def exhibits(self, results: Results, workers: Workers) -> list[Exhibit]:
        from xcorpus_papers import schuller_exhibits as show

        experiment = results.record.experiments[0]
        corpora = xcorpus.load_corpora(experiment.corpora, experiment.mapping)
        covered, permutations = self.plan(corpora)
        exhibits = [covered, show.mapping(corpora), show.counts(corpora), show.features()]
        exhibits += [show.within(results.scores), permutations]
        if len(results.distances):
            exhibits += [show.distances(results.distances), show.boxes(results.scores)]
        return exhibits


@hookimpl
def xcorpus_studies() -> list[Study]:
    return [Schuller2010()]


def combinations(classes: Mapping[str, set[str]], titles: Mapping[str, str]) -> list[Combination]:
    """List what to train and test on, given each corpus's classes and the paper's names for some.

    Among the paper's corpora these are its Table IV. Any other corpus is paired with every corpus
    in both directions, and then each test corpus also meets all the rest pooled.
    """
    name = {title: name for name, title in titles.items()}
    chosen = [
        (tuple(name[title] for title in train), name[test])
        for train, test in paper.COMBINATIONS
        if name.keys() >= {*train, test}
    ]
    if others := classes.keys() - titles.keys():
        for test in (corpus for corpus in classes if titles.get(corpus) not in paper.TRAINING_ONLY):
            rest = tuple(corpus for corpus in classes if corpus != test)
            sides = itertools.chain(((corpus,) for corpus in rest), [rest] if len(rest) > 1 else [])
            chosen += [(train, test) for train in sides if others & {*train, test}]
    return [c for c in chosen if len(_shared(c, classes)) >= FEWEST_SHARED]


def _shared(combination: Combination, classes: Mapping[str, set[str]]) -> Sequence[str]:
    train, test = combination
    return [label for label in classes[test] if any(label in classes[name] for name in train)]


def _describe(corpora: Corpora | None) -> tuple[dict[str, set[str]], dict[str, str]]:
    """Give each corpus's classes, and the paper's title for those that it used."""
    from xcorpus_papers.coverage import paper_names

    if corpora is None:
        classes = {title: set(counts) - {"speakers"} for title, counts in paper.COUNTS.items()}
        return classes, {title: title for title in classes}
    emotions = corpora.utterances.groupby("corpus", sort=False)["emotion"]
    classes = {str(name): set(labels.dropna()) for name, labels in emotions}
    return classes, paper_names(corpora.sources, paper.TITLES)


@hookimpl
def xcorpus_tables() -> dict[str, Callable[[Results], Any]]:
    def distances(results: Results) -> Any:
        from xcorpus_papers.distance_to_maximum import distance_to_maximum

        return distance_to_maximum(results.scores)

    return {"distances": distances}
