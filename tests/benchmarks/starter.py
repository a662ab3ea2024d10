"""Measures the starter model's figures in docs/accuracy.md. No tested source is trained on.

XC_TEST_DATA=DATA python tests/benchmarks/starter.py
"""

import functools
import os
import sys
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"
sys.path.insert(0, str(Path(__file__).parents[1]))

import numpy as np
import pandas as pd

import everyday_speech
import real_corpora
import xcorpus
from real_corpora import FOUR
from starter_recipe import EVERYDAY, Recipe
from xcorpus_models import predict
from xcorpus_models.judging import Place, judge
from xcorpus_models.model import Score
from xcorpus_models.priors import Priors

UNSEEN = ("ravdess", "nemo", "emotale", "urdu")
ANGER, NEUTRAL = FOUR.index("anger"), FOUR.index("neutral")


def answers(table):
    """Give class numbers, with -1 for no answer."""
    return pd.Index(FOUR).get_indexer(table["emotion"])


def uar(truth, said):
    return np.mean([np.mean(said[truth == label] == label) for label in range(len(FOUR))])


class Bench:
    def __init__(self, data):
        self.data, self._model = data, functools.cache(Recipe(data).model)
        self.judged = functools.cache(self._judged)
        self.corpora = {
            name: xcorpus.load_corpora(real_corpora.argument(name, data)).utterances
            for name in UNSEEN
        }
        self.corpora |= {
            name: everyday_speech.clips(name, data) for name in everyday_speech.SOURCES
        }

    def model(self, tested=None):
        return self._model(tested if tested in EVERYDAY else None)

    def _judged(self, name, priors=None, speakers=False):
        """Give the clips' classes, and what `xc predict` says."""
        columns = ["file", "start", "end", "speaker"][: 3 + speakers]
        clips = self.corpora[name]
        return answers(clips), predict(self.model(name), clips[columns], priors=priors)

    def scores(self, **flags):
        scores = []
        for name in UNSEEN:
            truth, table = self.judged(name, **flags)
            columns = truth, answers(table), self.corpora[name]["person"].factorize()[0]
            found = xcorpus.UAR.tally(*(column[truth >= 0] for column in columns)).estimate()
            scores.append(Score("alone", name, True, found.value, *found.interval()))
        return scores

    def neutral_shares(self, **flags):
        judged = {name: self.judged(name, **flags) for name in everyday_speech.SOURCES}
        return pd.Series(
            {
                k: np.mean(answers(table)[truth == NEUTRAL] == NEUTRAL)
                for k, (truth, table) in judged.items()
            }
        )

    def report(self):
        for flags in (
            {},
            {"priors": "equal"},
            {"speakers": True},
            {"priors": "equal", "speakers": True},
        ):
            uars, shares = (
                [score.uar for score in self.scores(**flags)],
                self.neutral_shares(**flags),
            )
            yield f"{flags}: UAR {np.round(uars, 3)}, mean {np.mean(uars):.1%}; neutral {shares.round(3).to_dict()}, mean {shares.mean():.1%}"
        young = self.corpora["speechocean"]["age"].astype(float) < 16
        yield f"children: {np.mean(answers(self.judged('speechocean')[1])[young] == NEUTRAL):.1%} of {young.sum()} clips are neutral"
        truth, table = self.judged("coraa")
        yield f"CORAA's clips that are marked as not neutral: {np.mean(answers(table)[truth < 0] == NEUTRAL):.1%} are neutral"
        unanswered = [self.judged(name)[1]["emotion"].isna().mean() for name in self.corpora]
        yield f"clips without an answer: {np.round(unanswered, 3)}"
        yield from self.confidence()
        yield from self.recordings()
        yield from self.meetings()

    def confidence(self):
        def measured(names, kept):
            for truth, table in map(self.judged, names):
                rows = kept(truth) & table["emotion"].notna()
                yield table[FOUR].max(axis=1)[rows].mean(), np.mean((answers(table) == truth)[rows])

        calm = np.mean(list(measured(everyday_speech.SOURCES, lambda t: t == NEUTRAL)), axis=0)
        others = np.mean(list(measured(UNSEEN, lambda t: (t >= 0) & (t != NEUTRAL))), axis=0)
        yield "80% everyday speech: confidence {:.1%}, accuracy {:.1%}".format(
            *(0.8 * calm + 0.2 * others)
        )

    def recordings(self):
        """Each recording is one speaker's clips: ten neutral and three others, or all angry.

        No clip is repeated, so a speaker with five neutral clips or fewer gets one other.
        """
        model, figures = self.model(), {}
        for name in UNSEEN[:3]:
            features = xcorpus.extract(real_corpora.argument(name, self.data), features="w2v-bert")
            truth, speakers = answers(features.corpora.utterances), features.side().speakers
            random, mixed, angry = np.random.default_rng(0), [], []
            for speaker in np.unique(speakers):
                own = [
                    np.flatnonzero((speakers == speaker) & (truth == label)) for label in range(4)
                ]
                calm = own.pop(NEUTRAL)
                for _ in range(12):
                    others = random.permutation([random.choice(rows) for rows in own])
                    mixed.append(
                        np.r_[random.permutation(calm)[:10], others[: 3 if len(calm) > 5 else 1]]
                    )
                angry.append(random.permutation(own[ANGER])[:13])
            for text in ("clean", "telephone", "reverb:0.5", "rooms"):
                matrix = features.matrix
                if text != "clean":
                    condition = xcorpus.Condition.of(text, xcorpus.Components())
                    matrix = condition.matrix(
                        features, np.flatnonzero(truth >= 0), 0, xcorpus.Workers()
                    )[0]
                said, wanted = self._said(model, matrix, mixed), truth[np.concatenate(mixed)]
                alone = self._said(model, matrix, np.flatnonzero(truth >= 0)[:, None])
                kept, found = (
                    np.mean(said[wanted == NEUTRAL] == NEUTRAL),
                    np.mean(self._said(model, matrix, angry) == ANGER),
                )
                figures.setdefault(text, []).append(
                    [uar(wanted, said), kept, found, uar(truth[truth >= 0], alone)]
                )
        for text, own in figures.items():
            yield (
                text
                + ": UAR {:.1%}, neutral kept {:.1%}; angry throughout {:.1%}; lone UAR {:.1%}".format(
                    *np.mean(own, axis=0)
                )
            )

    @staticmethod
    def _said(model, matrix, recordings):
        rows = np.concatenate(recordings)
        speakers = np.repeat(np.arange(len(recordings)), list(map(len, recordings)))
        side, priors = (
            xcorpus.Side(matrix[rows], speakers, 0 * speakers),
            Priors.of("everyday", FOUR),
        )
        shares = judge(
            model, priors, [Place("")] * len(rows), side, np.ones(len(rows), bool), None, None
        ).shares
        return np.where(np.isnan(shares[:, 0]), -1, shares.argmax(axis=1))

    def meetings(self):
        table = predict(self.model("ami"), self.data / "everyday" / "ami", timeline=True)
        seconds = (table["end"] - table["start"]).groupby(table["emotion"].fillna("none")).sum()
        yield f"the meetings' speaking time: {(seconds / seconds.sum()).round(3).to_dict()}"


if __name__ == "__main__":
    print(*Bench(Path(os.environ["XC_TEST_DATA"])).report(), sep="\n")
