"""A run's features in two dimensions, and how well corpus and class can be told from them."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.linear_model import RidgeClassifier
from sklearn.manifold import TSNE
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

import xcorpus
from xcorpus import EXTERNAL, UAR, Experiment, Features, Floats, Ids, Results, Rows, XcError
from xcorpus_report.settings import settings_of_run
from xcorpus_report.statistics.means import interval
from xcorpus_report.wording import SCORE

BEFORE = "none"
MOST_CLIPS = 1500
FOLDS = 5
NEIGHBOURS = 10
_BEFORE_TSNE = 50  # principal components


class FeatureMap(NamedTuple):
    """Both tables have the columns `features` and `normalizer`, which is `none` for before."""

    points: pd.DataFrame
    """A row for each clip, with its `corpus`, `class`, `x` and `y`."""
    scores: pd.DataFrame
    """The UAR with which each `probe` tells what is `told`: the corpus or the class."""


@xcorpus.typed
def feature_map(results: Results, projection: Literal["pca", "tsne"] | None = None) -> FeatureMap:
    """Map a sample of the clips before and after each normaliser, from the cache or the audio.

    The probes see all features, not the map, and are tested on speakers that they did not hear.
    """
    projection = projection or settings_of_run(results).projection
    ours = [e for e in results.record.experiments if EXTERNAL not in e.evaluators]
    if not ours or results.utterances.empty:
        raise XcError("There are no features to map: this run did not record any.")
    points, scores = [], []
    for name in dict.fromkeys(name for experiment in ours for name in experiment.features):
        users = [experiment for experiment in ours if name in experiment.features]
        features = _features(results, users[0], name)
        clips = features.corpora.utterances
        clips = clips.assign(**{"class": _classes(results, clips)})
        rows = _sample(clips)
        shown = clips.iloc[rows][["corpus", "clip", "person", "class"]].reset_index(drop=True)
        for normalizer, matrix in _stages(features, users, clips["class"].notna().to_numpy()):
            about = {"features": name, "normalizer": normalizer}
            with threadpool_limits(1):  # so that the number of cores changes nothing
                scaled = StandardScaler().fit_transform(matrix[rows].astype(float))
                x, y = _projected(scaled, projection).T
                scores += [(*about.values(), *row) for row in _probed(scaled, shown)]
            points.append(shown.drop(columns="person").assign(**about, x=x, y=y))
    header = ["features", "normalizer", "told", "probe", "chance", *SCORE]
    return FeatureMap(pd.concat(points, ignore_index=True), pd.DataFrame(scores, columns=header))


def _features(results: Results, experiment: Experiment, name: str) -> Features:
    components = xcorpus.Components(experiment.settings)
    corpora = xcorpus.load_corpora(experiment.corpora, experiment.mapping, components)
    chosen = xcorpus.feature_set(name, components, keep_pauses=experiment.keep_pauses)
    features = xcorpus.extract_features(corpora, chosen, xcorpus.Workers(1))
    key = ["corpus", "clip", "emotion"]
    if len(features.corpora.utterances[key].merge(results.utterances[key])) < len(features.matrix):
        raise XcError("The corpora have changed since this run. Repeat it from its run.toml.")
    return features


def _classes(results: Results, clips: pd.DataFrame) -> "pd.Series[str]":
    """Give the clips' classes in the first task that has any, and none for clips outside it."""
    classified = results.scores[results.scores["metric"] == UAR.name]
    if classified.empty:
        return clips["emotion"]
    numbers = classified.loc[classified["task"] == classified["task"].iloc[0], "evaluation"]
    sides = results.sides[results.sides["evaluation"].isin(numbers)]
    column = clips[str(classified["target"].iloc[0])]
    return column.where(column.isin({name for names in sides["classes"] for name in names}))


def _sample(clips: pd.DataFrame) -> Rows:
    """Take equally many clips of each corpus, as far as it has them, by their content's hash."""
    clips = clips.reset_index(drop=True)
    if clips["class"].count():
        clips = clips[clips["class"].notna()]
    clips = clips.sort_values(["clip", "corpus"])
    turns = clips.groupby("corpus").cumcount().sort_values(kind="stable")
    return turns.index[:MOST_CLIPS].to_numpy()


def _stages(
    features: Features, experiments: list[Experiment], classed: Ids
) -> Iterator[tuple[str, Floats]]:
    yield BEFORE, features.matrix
    users = {name: e for e in reversed(experiments) for name in e.normalizers if name != BEFORE}
    for name, experiment in users.items():
        normalizer = xcorpus.Components(experiment.settings).get("normalizer", name)
        seen = classed | (normalizer.statistics == "all") | (not classed.any())
        matrix = np.zeros_like(features.matrix)
        matrix[seen] = normalizer.normalize(*(column[seen] for column in features.side()))
        yield f"{name}, first step" if normalizer.needs_classes else name, matrix


def _projected(matrix: Floats, projection: str) -> Floats:
    matrix = np.pad(matrix, [(0, 0), (0, max(2 - matrix.shape[1], 0))])
    size = 2 if projection == "pca" else min(_BEFORE_TSNE, *matrix.shape)
    points: Floats = PCA(size, random_state=0).fit_transform(matrix)
    if projection == "tsne":
        points = TSNE(perplexity=min(30, len(points) / 4), random_state=0).fit_transform(points)
    return points


def _probed(matrix: Floats, clips: pd.DataFrame) -> Iterator[tuple[object, ...]]:
    """Deal each corpus's speakers out to the folds. A clip without one is dealt by itself."""
    groups = clips["person"].fillna(clips["clip"])
    order = groups[clips.sort_values("corpus", kind="stable").index].unique()
    folds = pd.Index(order).get_indexer(pd.Index(groups)) % FOLDS
    people = clips["person"].factorize()[0]
    for told in ("corpus", "class"):
        truth, names = clips[told].factorize(sort=True)
        if len(names) < 2 or not folds.any():
            continue
        for probe, answers in (("linear", _linear), ("neighbours", _neighbours)):
            said = np.zeros_like(truth)
            for fold in np.unique(folds):
                test = folds == fold
                said[test] = answers(matrix[~test], truth[~test], matrix[test])
            estimate = UAR.tally(truth, said, people).estimate()
            yield told, probe, 1 / len(names), *interval(estimate, 0)


def _linear(train: Floats, labels: Ids, test: Floats) -> Ids:
    if len(set(labels)) == 1:
        return np.full(len(test), labels[0])
    model = RidgeClassifier(alpha=train.shape[1], class_weight="balanced").fit(train, labels)
    return np.asarray(model.predict(test))


def _neighbours(train: Floats, labels: Ids, test: Floats) -> Ids:
    """Let the nearest clips vote, each with the inverse of its class's size."""
    index = NearestNeighbors(n_neighbors=min(NEIGHBOURS, len(train)), metric="cosine").fit(train)
    votes = np.diag(1 / np.maximum(np.bincount(labels), 1))[labels]
    return np.asarray(
        votes[index.kneighbors(test, return_distance=False)].sum(axis=1).argmax(axis=1)
    )
