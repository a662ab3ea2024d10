"""One collection, one model, and whatever labels there are so far."""

import functools
from collections import Counter
from collections.abc import Callable, Sequence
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
from xcorpus_models.teaching.correction import Corrector, Examples, departure
from xcorpus_models.teaching.label_file import CHECK, TEACH, UNSURE, Label, Stretch
from xcorpus_models.teaching.places import overlapping, places_of, same_clip, unknown_places
from xcorpus_models.teaching.taught import Taught, Teaching

FEWEST_OF_A_NEW_CLASS = 2  # labels, since a single one is likelier a slip

_ALL = slice(None)
_AT_ONCE = 2048  # clips
_SAME_STRETCH = 0.8  # a `Stretch.overlap`
_FOLDS = 10
_SAME_CLIP = 1e-3  # a squared distance, relative to the squared lengths


class Known(NamedTuple):
    """The labelled clips: first those of the collection, then any others."""

    classes: list[str]
    examples: Examples
    places: Doubles
    """Of the examples' audio."""
    rows: Rows
    """In the collection."""
    checks: Rows
    """Among the examples."""
    too_rare: list[str]
    """The new classes that have too few labels to be learnt."""
    replaced: int
    """How many of the model's earlier labels have given way to these."""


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
        self._by_file: dict[tuple[str, str | None], list[Stretch]] = {}
        for key in self._rows:
            self._by_file.setdefault((key.file, key.channel), []).append(key)
        self._corrector = Corrector.of(clips.features, clips.lone)
        files = pd.Series([stretch.file for stretch in clips.stretches]).factorize()[0]
        self._groups = np.column_stack([clips.speakers, files])
        parent = self.model.parent.card
        self._priors = Priors.of(parent.priors, parent.classes).shares

    def row_of(self, stretch: Stretch) -> int | None:
        """Find a stretch in the collection."""
        return self._rows.get(self.key(stretch))

    def key(self, stretch: Stretch) -> Stretch:
        """Give the key of the collection's stretch that this one nearly covers, or else its own."""
        if (key := stretch.key()) not in self._rows:
            nearest = max(self._by_file.get((key.file, key.channel), [key]), key=key.overlap)
            if key.overlap(nearest) < _SAME_STRETCH or nearest not in self._rows:
                return key
            key = nearest
        return self.collection.stretches[self._rows[key]].key()

    def distinct(self, labels: Sequence[Label]) -> list[Label]:
        """Keep one row for each stretch, and a filled one if there is one."""
        kept: dict[Stretch, Label] = {}
        for label in labels:
            first = kept.setdefault(key := self.key(label.stretch), label)
            if first.has_class and label.has_class and first.emotion != label.emotion:
                raise XcError(
                    f"{label.place} calls a clip {label.emotion}, and {first.place} calls it "
                    f"{first.emotion}. Keep one."
                )
            if label.emotion and not first.has_class:
                kept[key] = label
        return list(kept.values())

    def known(self, labels: Sequence[Label]) -> Known:
        """Gather the labels that can be learnt, and the model's earlier ones that none replaces."""
        labels = [label for label in self.distinct(labels) if label.emotion]
        answers = sorted({label.emotion for label in labels})
        names = list(dict.fromkeys([*self.model.card.classes, *answers]))
        examples, rows, is_check = _examples(self.collection, self.row_of, labels, names)
        parts, stretches = [examples], [self.collection.stretches[row] for row in rows]
        if self.elsewhere:
            found = self.elsewhere.rows()
            more, at, _ = _examples(self.elsewhere, lambda x: found.get(x.key()), labels, names)
            parts.append(more)
            stretches += [self.elsewhere.stretches[row] for row in at]
        examples, places, replaced = _joined(parts), places_of(stretches), 0
        if earlier := self.model.taught:
            scores = lone_scores(self.model.parent, earlier.features)
            copies = self._among(earlier.features, examples.features)
            kept = ~(copies | self._cut_anew(earlier.features, labels))
            older = Examples(earlier.features, scores, earlier.speakers, earlier.labels)
            examples = _joined([examples, older.take(kept)])
            places = np.concatenate([places, self._earlier_places[kept]])
            replaced = int((~kept).sum())

        counts = Counter(names[label] for label in examples.labels)
        inherited = self.model.parent.card.classes
        new = [name for name in names[len(inherited) :] if name != UNSURE and counts[name]]
        too_rare = [name for name in new if counts[name] < FEWEST_OF_A_NEW_CLASS]
        classes = [*inherited, *(name for name in new if name not in too_rare)]
        numbers = pd.Index(classes).get_indexer(pd.Index(names))[examples.labels]
        learnt = numbers >= 0
        examples, here = examples._replace(labels=numbers).take(learnt), learnt[: len(rows)]
        checks = np.flatnonzero(is_check[here])
        return Known(classes, examples, places[learnt], rows[here], checks, too_rare, replaced)

    def ask(self, labels: Sequence[Label], count: int) -> list[Label]:
        """Give up to `count` new rows. Checks' labels have no say, or they'd judge themselves."""
        clips, size = self.collection, len(self.collection.stretches)
        places = [(self.row_of(x.stretch), x.purpose) for x in self.distinct(labels)]
        checked = [row for row, why in places if row is not None and why == CHECK]
        listed = [row for row, why in places if row is not None and why == TEACH]
        taught = np.array([*sorted(self._held - {*listed, *checked}), *listed], int)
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
        exploring = self._fit(lessons, len(known.classes), cautious=False)
        shares, chosen = self._shares(*exploring), taught[:0]
        spared = reserved | self._recut
        for allowed in (free & ~spared, free & spared):  # the second only when nothing is left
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
        card, labels = self.model.card, known.examples.labels
        taught, priors = self._fit(known.examples, len(known.classes))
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
            expect=f"It is {teaching.parents[0]}, taught with {len(labels)} of a collection's "
            "clips, and is meant for recordings like those.",
        )
        return replace(self.model, card=card, taught=taught._replace(places=known.places))

    def trust(self, known: Known) -> Trust:
        """Judge each check by a model that was fitted without its audio, and by the parent."""
        if len(known.checks) < estimates.FEWEST_CHECKS:
            return Trust(len(known.checks))
        examples, count = known.examples, len(known.classes)
        truth, rows = examples.labels[known.checks], known.rows[known.checks]
        held_out = np.zeros((len(rows), count))
        for fold in range(_FOLDS):
            judged = known.checks[fold::_FOLDS]
            copies = self._among(examples.features, examples.features[judged])
            heard = copies | overlapping(known.places, known.places[judged])
            fitted = self._fit(examples.take(np.flatnonzero(~heard)), count)
            held_out[fold::_FOLDS] = self._shares(*fitted, rows[fold::_FOLDS])
        everyone = self._shares(*self._fit(examples, count))
        unlabelled = np.delete(everyone, known.rows, axis=0)

        before = (softmax(self.collection.grouped[rows]) * self._priors).argmax(axis=1)
        accuracy = [estimates.accuracy(said == truth) for said in (before, held_out.argmax(axis=1))]
        errors = np.eye(count)[truth] - held_out
        shares = estimates.shares(examples.labels[: len(known.rows)], unlabelled, errors)
        return Trust(
            len(rows),
            pd.DataFrame(accuracy, ["before", "after"]),
            pd.DataFrame(shares, known.classes),
        )

    def _fit(self, examples: Examples, count: int, cautious: bool = True) -> tuple[Taught, Doubles]:
        """The chooser is not `cautious`: it must find the classes that the parent overlooks."""
        features, _, speakers, labels = examples
        priors, away = (self._priors, departure(labels)) if cautious else (None, 1)
        correction, shares = self._corrector.fit(examples, count, priors=priors)
        return Taught(*correction, features, speakers, labels, away * self.collection.shift), shares

    def _shares(self, taught: Taught, priors: Doubles, rows: Rows | slice = _ALL) -> Doubles:
        """Give the probabilities that `xc predict` would."""
        clips = self.collection
        logits = taught.logits(clips.features[rows], clips.grouped[rows], clips.trust[rows])
        return softmax(logits + np.log(priors))

    @functools.cached_property
    def _held(self) -> set[int]:
        """The rows whose labels the model has from an earlier lesson."""
        if not (earlier := self.model.taught):
            return set()
        features = self.collection.features
        blocks = (features[at : at + _AT_ONCE] for at in range(0, len(features), _AT_ONCE))
        held = np.concatenate([self._among(block, earlier.features) for block in blocks])
        return set(np.flatnonzero(held).tolist())

    @functools.cached_property
    def _recut(self) -> Mask:
        """Mark the rows whose audio has a label under other cuts. They may still become checks."""
        stretches = self.collection.stretches
        outside = places_of(self.elsewhere.stretches if self.elsewhere else [])
        if not len(labelled := np.concatenate([self._earlier_places, outside])):
            return np.zeros(len(stretches), bool)
        blocks = (stretches[at : at + _AT_ONCE] for at in range(0, len(stretches), _AT_ONCE))
        return np.concatenate([same_clip(places_of(block), labelled) for block in blocks])

    @property
    def _earlier_places(self) -> Doubles:
        if not (earlier := self.model.taught):
            return unknown_places(0)
        return unknown_places(len(earlier.labels)) if earlier.places is None else earlier.places

    def _cut_anew(self, features: Floats, labels: Sequence[Label]) -> Mask:
        """Mark the model's labels whose audio these rows answer for in another cut.

        Two stretches of one collection are two clips, though they overlap, as turns may.
        """
        answered = places_of([self.key(label.stretch) for label in labels])
        here = np.array([self.row_of(label.stretch) is not None for label in labels], bool)
        covered = same_clip(self._earlier_places, answered[here])
        covered[covered] = ~self._among(features[covered], self.collection.features)
        return covered | same_clip(self._earlier_places, answered[~here])

    def _among(self, features: Floats, others: Floats) -> Mask:
        points, other_points = map(self._corrector.place, (features, others))
        lengths = np.square(points).sum(axis=1)[:, None] + np.square(other_points).sum(axis=1)
        distances = lengths - 2 * points @ other_points.T
        return np.asarray((distances < _SAME_CLIP * lengths).any(axis=1))


def _examples(
    clips: Collection,
    row_of: Callable[[Stretch], int | None],
    labels: Sequence[Label],
    names: list[str],
) -> tuple[Examples, Rows, Mask]:
    """Give the labelled clips of a collection in its order, their rows, and the checks."""
    by_row = {row: label for label in labels if (row := row_of(label.stretch)) is not None}
    rows = np.array(sorted(by_row), int)
    numbers = np.array([names.index(by_row[row].emotion) for row in rows], int)
    checks = np.array([by_row[row].purpose == CHECK for row in rows], bool)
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
