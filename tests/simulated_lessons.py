"""Lessons on matrices of features, with an oracle in place of the user."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
from scipy import special

from xcorpus_models import load_model
from xcorpus_models.teaching.collection import Collection
from xcorpus_models.teaching.label_file import Label, Stretch
from xcorpus_models.teaching.lesson import Lesson
from xcorpus_recordings import Batch, Row

FOUR = ["anger", "joy", "neutral", "sadness"]
CALLS = np.array([0.07, 0.07, 0.8, 0.06])


def heard(model, features, speakers=None):
    """Make a lesson on clips that have these features. Each clip's file is its row's number."""
    names = [None] * len(features) if speakers is None else list(map(str, speakers))
    rows = [Row(at, str(at), str(at), speaker=name, person=name) for at, name in enumerate(names)]
    listener = SimpleNamespace(
        batches=lambda _: [Batch(rows, features, np.ones(len(rows), bool))],
        features=model.components()[0],
        unusable=[],
        notes=[],
        left_out={},
    )
    return Lesson(model, Collection.of(model.parent, listener, []))


class World:
    """Synthetic clips in 24 dimensions, whose parent is biased and hears a part of the emotion.

    The classes lie `apart`, but a share of `odd` clips sound like another class than their own.
    """

    def __init__(self, seed, shares=(0.25,) * 4, speakers=12, apart=0.55, odd=0):
        self.random, self.shares, self.odd = np.random.default_rng(seed), shares, odd
        self.means = apart * self.random.normal(size=(len(shares), 24))
        self.voices = 0.3 * self.random.normal(size=(speakers, 24))
        self.planes = 0.7 * (self.means[:4] + 0.6 * self.random.normal(size=(4, 24)))
        self.bias = 0.7 * self.random.normal(size=4)

    def clips(self, count):
        """Give features, the parent's scores, speakers and classes."""
        truth = self.random.choice(len(self.shares), count, p=self.shares)
        speakers = self.random.integers(len(self.voices), size=count)
        features = self.means[truth] + self.voices[speakers] + self.random.normal(size=(count, 24))
        scores = special.log_softmax(features @ self.planes.T + self.bias, axis=1)
        odd = round(self.odd * count)
        truth[:odd] = (truth[:odd] + 1) % len(self.shares)
        return features.astype(np.float32), scores, speakers, truth

    def lesson(self, count, seed=0):
        """Give a lesson and its clips' classes. The starter lends only its card."""
        features, scores, speakers, truth = self.clips(count)
        stretches, names = [Stretch(str(at)) for at in range(count)], list(map(str, speakers))
        clips = Collection(
            stretches,
            names,
            [],
            {},
            features,
            speakers,
            scores,
            scores,
            np.zeros(count),
            np.zeros(4),
        )
        return Lesson(load_model("starter"), clips, seed), truth

    def accuracy(self, model, count=4000):
        """Score a taught model on new clips."""
        features, scores, _, truth = self.clips(count)
        logits = model.taught.logits(features, scores, np.zeros(count))
        return np.mean((logits + np.log(list(model.card.priors.values()))).argmax(axis=1) == truth)


def answered(lesson, emotions, rounds, labels=()):
    """Ask in rounds of these sizes, and fill in each row."""
    for count in rounds:
        asked = lesson.ask(labels, count)
        labels = [*labels, *(x._replace(emotion=emotions[int(x.stretch.file)]) for x in asked)]
    return labels


def at_random(lesson, emotions, count, random):
    stretches = lesson.collection.stretches
    drawn = [stretches[at] for at in random.permutation(len(stretches))[:count]]
    return [Label(stretch, None, emotions[int(stretch.file)]) for stretch in drawn]


def taught(lesson, labels):
    return lesson.taught(lesson.known(labels), "starter", Path("labels.csv"))


def coverage(seeds, shares, rounds, clips, **kind):
    """Say how often the intervals hold the accuracy before and after, and each class's share."""
    held = []
    for seed in seeds:
        world = World(seed, shares, **kind)
        lesson, truth = world.lesson(clips, seed)
        labels = answered(lesson, np.array(FOUR)[truth], rounds)
        _, accuracy, estimated = lesson.trust(lesson.known(labels))
        before = np.mean((lesson.collection.lone + np.log([1, 1, 4, 1])).argmax(axis=1) == truth)
        accuracies = [before, world.accuracy(taught(lesson, labels))]
        true_shares = np.bincount(truth, minlength=4) / clips
        right = (accuracy["low"] <= accuracies) & (accuracies <= accuracy["high"])
        near = (estimated["low"] <= true_shares) & (true_shares <= estimated["high"])
        held.append([*right, *near])
    return np.mean(held, axis=0)
