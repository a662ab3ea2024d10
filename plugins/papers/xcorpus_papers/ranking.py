"""Features of one set ranked by merit, beside the prosodic set's on the same clips."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

import xcorpus
from xcorpus import Components, Experiment, Features, Floats, Ids, Rows, Selector, Workers, XcError

GROUPS = ("prosodic", "spectral", "voice quality")
PROSODIC_SET = "pros"


@dataclass(frozen=True)
class Ranker:
    """Normalised features and labels of the clips in some classes."""

    raw: Features
    """Of all clips. The prosodic set's columns come last."""
    candidates: Rows
    prosodic: Rows
    normalized: Floats
    clips: pd.DataFrame
    classes: Sequence[str]
    selector: Selector

    def ranked(self, corpus: str | None = None) -> pd.DataFrame:
        """Rank the candidates within a corpus, or in all merged. The index is the column."""
        rows = self._rows(corpus)
        candidates = xcorpus.FeatureSet(self.raw.feature_set.parts[:-1])
        features = self.normalized[rows][:, self.candidates]
        table = pd.DataFrame(
            {
                "feature": candidates.names(),
                "group": candidates.groups(),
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
    classes = _classes(experiment, corpora.utterances)
    ranked = xcorpus.feature_set(experiment.features[0], components)
    prosodic = components.get("features", PROSODIC_SET)
    method = xcorpus.Method(
        components.get("normalizer", experiment.normalizers[0]),
        xcorpus.Learner.of(experiment, components),
    )
    selector = components.get("selector", experiment.selector)
    if strict:
        components.check_all_used()
    raw = xcorpus.extract_features(corpora, xcorpus.FeatureSet([*ranked.parts, prosodic]), workers)
    utterances = raw.corpora.utterances
    wanted = utterances["emotion"].isin(classes).to_numpy()
    seen, side = xcorpus.normalized_side(method, raw, wanted)
    candidates, beside = np.split(np.arange(raw.matrix.shape[1]), [len(ranked.names())])
    return Ranker(
        raw, candidates, beside, side.features[wanted[seen]], utterances[wanted], classes, selector
    )


def _classes(experiment: Experiment, clips: pd.DataFrame) -> list[str]:
    """Gains compare across corpora only if they are about the same classes."""
    shared = set.intersection(*(set(own.dropna()) for _, own in clips.groupby("corpus")["emotion"]))
    if len(shared) < 2 or not shared.issuperset(experiment.classes):
        raise XcError(
            f"The classes that all corpora have are: {', '.join(sorted(shared)) or 'none'}. "
            "Two or more of them are needed; choose other --classes or fewer corpora."
        )
    return sorted(experiment.classes or shared)
