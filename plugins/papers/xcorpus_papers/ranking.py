"""Features of one set ranked by merit, beside the prosodic set's on the same clips."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

import xcorpus
from xcorpus import (
    Components,
    Experiment,
    Features,
    FeatureSet,
    Floats,
    Ids,
    Problem,
    Rows,
    Selector,
    Workers,
    XcError,
)

GROUPS = ("prosodic", "spectral", "voice quality")
PROSODIC_SET = "pros"


@dataclass(frozen=True)
class Ranker:
    """Normalised features and labels of the clips in some classes."""

    raw: Features
    """Of all clips. The prosodic set's columns come last."""
    candidate_set: FeatureSet
    candidates: Rows
    prosodic: Rows
    normalized: Floats
    clips: pd.DataFrame
    classes: Sequence[str]
    selector: Selector

    def ranked(self, corpus: str | None = None) -> pd.DataFrame:
        """Rank the candidates within a corpus, or in all merged. The index is the column."""
        rows = self._rows(corpus)
        features = self.normalized[rows][:, self.candidates]
        table = pd.DataFrame(
            {
                "feature": self.candidate_set.names(),
                "group": self.candidate_set.groups(),
                "gain": self.selector.merits(features, self.clips["emotion"].to_numpy()[rows]),
            }
        )
        return table.sort_values("gain", ascending=False, kind="stable")

    def correlations(self, corpus: str, columns: Rows) -> pd.DataFrame:
        """Give |Pearson's r| of some columns (rows) with the prosodic features (columns)."""
        features = self.normalized[self._rows(corpus)]
        chosen = pd.DataFrame(features[:, np.r_[columns, self.prosodic]])
        block = chosen.corr().abs().to_numpy()[: len(columns), len(columns) :]
        return pd.DataFrame(block, columns, list(self.raw.feature_set.parts[-1].names()))

    def _rows(self, corpus: str | None) -> Ids:
        return np.asarray((self.clips["corpus"] == corpus) | (corpus is None))


def prepare(experiment: Experiment, workers: Workers, *, strict: bool = False) -> Ranker:
    """Extract and normalise as an experiment's first feature set and normaliser would.

    If `strict`, a setting that has no effect on that is an error.
    """
    components = Components(experiment.settings)
    corpora = xcorpus.load_corpora(experiment.corpora, experiment.mapping, components)
    _problem(experiment, corpora.utterances, components)
    ranked = xcorpus.feature_set(
        experiment.features[0], components, keep_pauses=experiment.keep_pauses
    )
    joined = replace(ranked, parts=[*ranked.parts, components.get("features", PROSODIC_SET)])
    method = xcorpus.Method.of(replace(experiment, select=1), joined, components)
    selector = components.get("selector", experiment.selector)
    if method.adapts:
        raise XcError(
            f"--norm {method.normalizer.name} needs a test side, so it cannot rank features. "
            "Use --norm speaker or --norm corpus."
        )
    if strict:
        components.check_all_used()
    raw = xcorpus.extract_features(corpora, joined, workers)
    problem = _problem(experiment, raw.corpora.utterances, components)
    clips, seen, _ = xcorpus.prepare_corpora(method, raw, problem)
    wanted = problem.codes >= 0
    candidates, beside = np.split(np.arange(raw.matrix.shape[1]), [len(ranked.names())])
    step = xcorpus.Normalized(method.normalizer, method.whole)
    normalized = step.applied({}, clips.take(wanted[seen])).features
    utterances = raw.corpora.utterances[wanted]
    return Ranker(
        raw, ranked, candidates, beside, normalized, utterances, problem.classes.names, selector
    )


def _problem(experiment: Experiment, clips: pd.DataFrame, components: Components) -> Problem:
    """Gains compare across corpora only if they are about the same classes."""
    problem = xcorpus.problem_of(experiment, clips, components)
    for corpus, rows in clips.groupby("corpus").indices.items():
        if not (counts := problem.counts(np.asarray(rows))).all():
            raise XcError(
                f"{corpus} has no clip of '{problem.classes.names[counts.argmin()]}', but all "
                "corpora must have the same classes. Choose other --classes or fewer corpora."
            )
    return problem
