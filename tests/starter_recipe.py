"""What the starter model is made of. Any source can be left out, to be tested on."""

import dataclasses
import functools

import numpy as np
import pandas as pd

import everyday_speech
import real_corpora
import xcorpus
from real_corpora import FOUR
from xcorpus_models import Model, training
from xcorpus_models.model import TrainingCorpus
from xcorpus_models.model_file import STARTER
from xcorpus_models.usual_voice import training as usual_voice_training

ACTED = ("emodb", "banglaser", "cremad")
EVERYDAY = {
    "librispeech": ("CC BY 4.0", "Panayotov, Chen, Povey and Khudanpur, ICASSP 2015"),
    "speechocean": ("Free for commercial use", "Zhang et al., Interspeech 2021"),
    "ami": ("CC BY 4.0", "Carletta et al., The AMI Meeting Corpus, 2005"),
}
EXPERIMENT = xcorpus.declare(
    features="w2v-bert", norm="none", classifier="logreg", classes=FOUR, augment="rooms"
)


class Recipe:
    def __init__(self, data):
        self.data, self.components, self.workers = data, xcorpus.Components(), xcorpus.Workers()
        acted = [real_corpora.argument(name, data) for name in ACTED]
        self.acted = xcorpus.extract(*acted, features="w2v-bert")
        self.labels = pd.Index(FOUR).get_indexer(self.acted.corpora.utterances["emotion"])
        self.manners = training.manners_of(self.acted, self.labels, len(FOUR), self.workers)

    @functools.cached_property
    def parts(self):
        """Give a table of the clips, their features, and those of their copies in rooms."""
        every = [self.acted]
        for name in EVERYDAY:
            clips = everyday_speech.clips(name, self.data).drop(columns="age", errors="ignore")
            clips = everyday_speech.pieces(clips) if name == "librispeech" else clips
            every.append(xcorpus.extract(clips, features="w2v-bert"))
        tables = [features.corpora.utterances for features in every]
        tables[1:] = [t.assign(corpus=name) for t, name in zip(tables[1:], EVERYDAY, strict=True)]
        clips = pd.concat(tables, ignore_index=True)
        # A meeting counts as one voice, as it does when it is judged.
        clips["voice"] = clips["corpus"] + clips["speaker"].mask(
            clips["corpus"] == "ami", clips["file"]
        )
        rooms = [xcorpus.Condition.of(text, self.components) for text in EXPERIMENT.augment]
        copies = [xcorpus.degraded_copies(each, rooms, 0, self.workers)[0] for each in every]
        return clips, np.vstack([each.matrix for each in every]), np.vstack(copies)

    def model(self, without=None):
        clips, features, copies = self.parts
        labels = pd.Index(FOUR).get_indexer(clips["emotion"])
        numbers = (clips[column].factorize()[0] for column in ("voice", "corpus"))
        material = usual_voice_training.Material(features, copies, labels, *numbers)
        used = (labels >= 0) & (clips["corpus"] != without).to_numpy()
        fitted = usual_voice_training.fit(material.take(used), FOUR)
        everyday = (
            TrainingCorpus(name, len(own), own["speaker"].nunique(), *EVERYDAY[name])
            for name, own in clips[used].groupby("corpus", sort=False)
            if name in EVERYDAY
        )
        card = training.card_of(EXPERIMENT, self.components, self.acted, self.labels, FOUR)
        card = dataclasses.replace(
            card,
            corpora=(*card.corpora, *everyday),
            priors="everyday",
            most_novelty=fitted.most_novelty,
            notice=STARTER.with_name("NOTICE").read_text(encoding="utf-8"),
        )
        return Model(card, {"alone": fitted.alone}, self.manners, fitted.usual_voice)
