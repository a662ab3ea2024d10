"""One collection, one model, and whatever labels there are so far."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from xcorpus import Doubles, Floats, Ids, Mask, Rows, XcError
from xcorpus_models.calibration import softmax
from xcorpus_models.model import Model
from xcorpus_models.priors import Priors
from xcorpus_models.teaching import choosing, estimates
from xcorpus_models.teaching.collection import Collection, lone_scores
from xcorpus_models.teaching.correction import Correction, Corrector, Examples
from xcorpus_models.teaching.label_file import CHECK, TEACH, Label, Stretch
from xcorpus_models.teaching.taught import Taught, Teaching

_ALL = slice(None)
_FOLDS = 10
_SAME_CLIP = 1e-3  # a squared distance, relative to the squared lengths


class Known(NamedTuple):
    """The labelled clips: first those of the collection, then any others."""

    classes: list[str]
    examples: Examples
    rows: Rows
    """In the collection."""
    checks: Rows
    """Among the examples."""


class Trust(NamedTuple):
    """What the checks tell. With too few, there are no tables."""

    checks: int
    accuracy: pd.DataFrame | None = None
    shares: pd.DataFrame | None = None


@dataclass
class Lesson:
    """`elsewhere` has the features and speakers of labelled clips that the collection lacks."""

    model: Model
    collection: Collection
    seed: int = 0
    elsewhere: Collection | None = None

    def __post_init__(self) -> None:
        clips = self.collection
        self._rows = clips.rows()
        self._corrector = Corrector.of(clips.features, clips.lone)
        files = pd.Series([stretch.file for stretch in clips.stretches]).factorize()[0]
        self._groups, self._shift = np.column_stack([clips.speakers, files]), None
        if clips.trust.any():
            self._shift = (clips.grouped - clips.lone).sum(axis=0) / clips.trust.sum()

    def row_of(self, stretch: Stretch) -> int | None:
        """Find a stretch in the collection."""
        return self._rows.get(stretch.key())

    def known(self, labels: Sequence[Label]) -> Known:
        """Gather the labels that have a class and features, and the model's earlier ones."""
        labels = distinct(labels)
        new = sorted({x.emotion for x in labels if x.has_class} - set(self.model.card.classes))
        classes = [*self.model.card.classes, *new]
        parts = [_examples(self.collection, self._rows, labels, classes)]
        if self.elsewhere:
            parts.append(_examples(self.elsewhere, self.elsewhere.rows(), labels, classes))
        examples = _joined([examples for examples, _, _ in parts])
        if earlier := self.model.taught:
            scores = lone_scores(self.model.parent, earlier.features)
            kept = ~self._among(earlier.features, examples.features)
            older = Examples(earlier.features, scores, earlier.speakers, earlier.labels)
            examples = _joined([examples, older.take(kept)])
        return Known(classes, examples, *parts[0][1:])

    def ask(self, labels: Sequence[Label], count: int) -> list[Label]:
        """Give up to `count` new rows. Checks' labels have no say, or they'd judge themselves."""
        clips, size = self.collection, len(self.collection.stretches)
        places = [(self.row_of(x.stretch), x.purpose) for x in distinct(labels)]
        taught = np.array([row for row, why in places if row is not None and why == TEACH], int)
        checked = [row for row, why in places if row is not None and why == CHECK]
        free = np.ones(size, bool)
        free[taught] = free[checked] = False
        order, reserved = choosing.reserve(size, self.seed)
        is_check = choosing.check_places(len(places), len(checked), min(count, int(free.sum())))
        checks = order[free[order]][: is_check.sum()]
        free[checks] = False

        known = self.known(labels)
        lessons = known.examples.take(
            np.delete(np.arange(len(known.examples.labels)), known.checks)
        )
        shares, chosen = self._shares(*self._corrector.fit(lessons, len(known.classes))), taught[:0]
        for allowed in (free & ~reserved, free & reserved):  # the second only when nothing is left
            more = choosing.choose(
                self._corrector,
                clips.features,
                self._groups,
                shares,
                asked=np.r_[taught, chosen],
                allowed=allowed,
                count=int((~is_check).sum()) - len(chosen),
                seed=self.seed,
            )
            chosen = np.r_[chosen, more]
        rows = np.zeros(len(is_check), int)
        rows[is_check], rows[~is_check] = checks, chosen
        return [
            Label(clips.stretches[row], clips.names[row], "", CHECK if check else TEACH)
            for row, check in zip(rows, is_check, strict=True)
        ]

    def taught(self, known: Known, parent_name: str, label_file: Path) -> Model:
        """Fit on all labels. The model's priors are the classes' expected shares."""
        card, (features, _, speakers, labels) = self.model.card, known.examples
        correction, priors = self._corrector.fit(known.examples, len(known.classes))
        counts = Counter(known.classes[label] for label in np.sort(labels))
        earlier = card.teaching or Teaching((), (), {}, card.classes, str(card.priors))
        teaching = replace(
            earlier,
            parents=(*earlier.parents, parent_name),
            label_files=(*earlier.label_files, label_file.name),
            labels=dict(counts),
        )
        card = replace(
            card,
            classes=tuple(known.classes),
            priors=dict(zip(known.classes, priors.tolist(), strict=True)),
            teaching=teaching,
            expect=f"It is {teaching.parents[0]}, taught with {len(labels)} labels, and is meant "
            "for recordings like those.",
        )
        taught = Taught(*correction, features, speakers, labels, self._shift)
        return replace(self.model, card=card, taught=taught)

    def trust(self, known: Known) -> Trust:
        """Judge each check by a model that was fitted without it, and by the untaught parent."""
        if len(known.checks) < estimates.FEWEST_CHECKS:
            return Trust(len(known.checks))
        examples, count = known.examples, len(known.classes)
        truth, rows = examples.labels[known.checks], known.rows[known.checks]
        held_out = np.zeros((len(rows), count))
        for fold in range(_FOLDS):
            rest = np.delete(np.arange(len(examples.labels)), known.checks[fold::_FOLDS])
            fitted = self._corrector.fit(examples.take(rest), count)
            held_out[fold::_FOLDS] = self._shares(*fitted, rows[fold::_FOLDS])
        everyone = self._shares(*self._corrector.fit(examples, count))
        unlabelled = np.delete(everyone, known.rows, axis=0)

        parent = self.model.parent.card
        weights = Priors.of(parent.priors, parent.classes).shares
        before = (softmax(self.collection.grouped[rows]) * weights).argmax(axis=1)
        accuracy = [estimates.accuracy(said == truth) for said in (before, held_out.argmax(axis=1))]
        errors = np.eye(count)[truth] - held_out
        shares = estimates.shares(examples.labels[: len(known.rows)], unlabelled, errors)
        return Trust(
            len(rows),
            pd.DataFrame(accuracy, ["before", "after"]),
            pd.DataFrame(shares, known.classes),
        )

    def _shares(
        self, correction: Correction, priors: Doubles, rows: Rows | slice = _ALL
    ) -> Doubles:
        """Give the probabilities that `xc predict` would."""
        clips, scores = self.collection, self.collection.grouped[rows]
        if self._shift is not None:
            scores = scores - clips.trust[rows, None] * self._shift
        return softmax(correction.logits(clips.features[rows], scores) + np.log(priors))

    def _among(self, features: Floats, others: Floats) -> Mask:
        points, other_points = map(self._corrector.place, (features, others))
        lengths = np.square(points).sum(axis=1)[:, None] + np.square(other_points).sum(axis=1)
        distances = lengths - 2 * points @ other_points.T
        return np.asarray((distances <= _SAME_CLIP * lengths).any(axis=1))


def distinct(labels: Sequence[Label]) -> list[Label]:
    """Keep one row for each stretch, and a filled one if there is one."""
    kept: dict[Stretch, Label] = {}
    for label in labels:
        first = kept.setdefault(label.stretch.key(), label)
        if first.has_class and label.has_class and first.emotion != label.emotion:
            raise XcError(
                f"{label.place} calls a clip {label.emotion}, and {first.place} calls it "
                f"{first.emotion}. Keep one."
            )
        if label.emotion and not first.has_class:
            kept[label.stretch.key()] = label
    return list(kept.values())


def _examples(
    clips: Collection, places: dict[Stretch, int], labels: Sequence[Label], classes: list[str]
) -> tuple[Examples, Rows, Rows]:
    """Give the labelled clips of a collection in its order, their rows, and the checks."""
    by_row = {places.get(label.stretch.key(), -1): label for label in labels if label.has_class}
    rows = np.array(sorted(by_row.keys() - {-1}), int)
    numbers = np.array([classes.index(by_row[row].emotion) for row in rows], int)
    checks = np.flatnonzero([by_row[row].purpose == CHECK for row in rows])
    return (
        Examples(clips.features[rows], clips.lone[rows], clips.speakers[rows], numbers),
        rows,
        checks,
    )


def _joined(parts: Sequence[Examples]) -> Examples:
    """Join examples whose speakers are numbered apart."""
    speakers = list[Ids]()
    for part in parts:
        speakers.append(sum(map(len, speakers)) + np.unique(part.speakers, return_inverse=True)[1])
    joined = Examples(*map(np.concatenate, zip(*parts, strict=True)))
    return joined._replace(speakers=np.concatenate(speakers))
