"""The plain method itself."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from xcorpus import Adapter, Answer, Clips, Ids, Method, Side, State, blaming, vote
from xcorpus_methods.plain.learning import Learner, Learnt, checked_labels


@dataclass
class Classifying(Method):
    """Selects features, fits the classifier, and lets an adapter overrule it."""

    name = "plain"
    learner: Learner
    adapter: Adapter | None = None

    def __post_init__(self) -> None:
        self.uses_test_audio, self.shares_pairs = bool(self.adapter), self.learner.shares_pairs

    def fit(self, train: Clips, labels: Ids) -> State:
        learner = self.learner
        if train.parameters is not None:
            learner = replace(learner, tune=False, parameters=train.parameters)
        state: dict[str, Any] = {
            "learnt": learner(train.side, labels, train.gram(learner.largest_gram))
        }
        if self.adapter:
            state["features"] = train.features
            state["identities"] = np.array([train.speakers, train.corpora, labels])
        return state

    def predict(self, state: State, test: Clips) -> Answer:
        learnt = state.get("learnt") or Learnt.of_arrays(self.learner.classifier.name, state)
        margins = learnt.margins(test.features)
        if self.adapter:
            labels = self._adapted(self.adapter, state, learnt, test)
        elif learnt.pairwise:
            labels = learnt.classes[vote(margins, len(learnt.classes))]
        else:
            labels = learnt.predict(test.features)
        return Answer(labels, margins, np.ones(len(test), np.float32))

    def grid(self, n_features: int) -> list[Any]:
        return self.learner.free_grid(n_features)

    def alone(self) -> Method:
        return Classifying(self.learner)

    def _adapted(self, adapter: Adapter, state: State, learnt: Learnt, test: Clips) -> Ids:
        speakers, corpora, known = state["identities"]
        training = Side(state["features"].view(), speakers, corpora)
        training.features.flags.writeable = False
        learn = replace(self.learner, memory=(training, known, learnt))
        if not learn.tune:  # parameters from a dev set hold for the adapter's fits too
            learn = replace(learn, parameters=learnt.parameters)
        side = test.side._replace(features=test.features.copy())
        with blaming("adapter", adapter.name):
            labels = np.asarray(adapter.predict(learn, training, known, side))
        return checked_labels(labels, learnt.classes, len(test), f"adapter '{adapter.name}'")
