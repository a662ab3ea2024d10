"""`--method usual-voice`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from xcorpus import Floats, Ids, Method, State, Use, XcError, hookimpl

if TYPE_CHECKING:
    from xcorpus import Clips


@dataclass
class UsualVoiceMethod(Method):
    """The starter's method, for speakers who are mostly neutral. Use it with --norm none."""

    name = "usual-voice"
    priors: str = "equal"

    def fit(self, train: Clips, labels: Ids) -> State:
        import numpy as np

        from xcorpus_models.priors import Priors
        from xcorpus_models.usual_voice import training

        by_original = train.originals.argsort(kind="stable")
        clean, copies = (
            by_original[train.copies[by_original] == n] for n in (0, train.copies.max())
        )
        features, classes = train.features, list(train.classes)
        material = training.Material(
            features[clean], features[copies], *(c[clean] for c in (labels, *train.side[1:]))
        )
        others = (set(material.labels[material.sources != s]) for s in set(material.sources))
        if "neutral" not in classes or any(len(rest) < len(classes) for rest in others):
            raise XcError(
                "--method usual-voice needs the class neutral, and every class in two or more "
                "training corpora. Use --evaluator pooled."
            )
        fitted = training.fit(material, classes)
        shares = Priors.of(self.priors, classes).shares
        voice = fitted.usual_voice._asdict()
        neutral = np.array(classes.index("neutral"))
        return {"lone": fitted.alone.arrays, "voice": voice, "shares": shares, "neutral": neutral}

    def predict(self, state: State, test: Clips) -> Floats:
        from xcorpus_models.usual_voice.judging import log_probabilities

        return log_probabilities(state, test, self.priors)

    def describe_use(self, use: Use) -> str:
        return (
            "logistic regression on each clip and on its difference from the median of its "
            f"speaker's other clips, with {self.priors} priors"
        )


@hookimpl
def xcorpus_methods() -> list[Method]:
    return [UsualVoiceMethod()]
