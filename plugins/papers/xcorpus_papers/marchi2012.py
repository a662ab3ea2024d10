"""Marchi et al. (2012): 15 prosodic against 15 selected features, on anger and neutral."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING

import xcorpus
from xcorpus import Study, hookimpl
from xcorpus_papers import marchi_figures as paper

if TYPE_CHECKING:
    from xcorpus import Corpora, Exhibit, Experiment, Results, Workers


class Marchi2012(Study):
    """Speech, Emotion, Age, Language, Task, and Typicality."""

    name = "marchi2012"
    citation = (
        "Marchi, Batliner, Schuller, Fridenzon, Tal and Golan, Speech, Emotion, Age, Language, "
        "Task, and Typicality: Trying to Disentangle Performance and Feature Relevance, "
        "PASSAT/SocialCom 2012"
    )
    corpora = ("emodb", "aibo", "ascdb")
    subsets = {"emodb": ("494",), "aibo": ("marchi",), "ascdb": ("control", "focus")}

    def experiments(self, corpora: Corpora) -> list[Experiment]:
        """Declare the held-out protocol. The published one never enters `results.csv`."""
        common = {
            "speaker.shrinkage": 0,
            "speaker.statistics": "task",
            "speaker.one_emotion": "flag",
            "svm.c_grid": paper.C_VALUES,
        }
        within = xcorpus.declare(
            *(source.argument for source in corpora.sources),
            evaluator="within",
            keep_pauses=True,
            norm="speaker",
            classes=paper.CLASSES,
            tune=True,
            settings=common | {"within.most_speakers": len(corpora.utterances)},
        )
        across = dataclasses.replace(
            within,
            evaluators=("pairwise",),
            normalizers=("none", "speaker"),
            settings=common | {"none.statistics": "task"},
        )
        return [
            dataclasses.replace(splits, features=(features,), select=select)
            for splits in ([within, across] if len(corpora.sources) > 1 else [within])
            for features, select in (("is12", paper.SELECTED), ("pros", None))
        ]

    def plan(self, corpora: Corpora | None) -> list[Exhibit]:
        from xcorpus_papers import coverage, marchi_exhibits

        if corpora is None:
            return [marchi_exhibits.workload(len(paper.TITLES))]
        return [
            coverage.coverage(corpora, paper.TITLES),
            marchi_exhibits.counts(corpora),
            marchi_exhibits.workload(len(corpora.sources)),
        ]

    def exhibits(self, results: Results, workers: Workers) -> list[Exhibit]:
        from xcorpus_papers import coverage, marchi_exhibits
        from xcorpus_papers.marchi_as_published import as_published

        seen = as_published(results.record.experiments, workers)
        titles = coverage.paper_names(seen.corpora.sources, paper.TITLES)
        exhibits = [
            *self.plan(seen.corpora)[:2],
            marchi_exhibits.within(seen, results.scores, titles),
            marchi_exhibits.over_complexities(seen),
            marchi_exhibits.correlations(seen, titles),
            marchi_exhibits.groups(seen, titles),
            marchi_exhibits.selected(seen),
        ]
        if len(seen.corpora.sources) > 1:
            exhibits.append(marchi_exhibits.across(seen, results.scores, titles))
        return exhibits


@hookimpl
def xcorpus_studies() -> list[Study]:
    return [Marchi2012()]
