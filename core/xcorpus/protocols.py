"""What a plugin's components look like.

A component subclasses one of these protocols, which gives it the defaults below. If it is a
dataclass, its fields are its settings: users change them with `--set NAME.KEY=VALUE`, and they are
recorded in `run.toml` and in the cache key.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import NDArray

    from xcorpus.experiment import Experiment
    from xcorpus.results import Exhibit, Results
    from xcorpus.utterances import Corpora
    from xcorpus.workers import Workers

    Floats: TypeAlias = NDArray[np.float32]
    Rows: TypeAlias = NDArray[np.intp]
    Ids: TypeAlias = NDArray[Any]
else:  # so that a plugin can annotate with them and still leave NumPy unimported
    Floats = Rows = Ids = Any

SAMPLE_RATE = 16_000


class Component(Protocol):
    """Anything that is found by name. The first line of its docstring is its summary."""

    name: str
    citation: str = ""
    """The work that those who publish results from it should cite."""


class Clip(NamedTuple):
    """One utterance as its corpus describes it. `start` and `end` are seconds into the file."""

    file: Path
    speaker: str | None
    label: str | None
    start: float | None = None
    end: float | None = None
    gender: str | None = None
    group: str | None = None
    left_out: str | None = None
    """Why experiments must not use this clip. It is then listed in `skipped.csv`."""


class Corpus(Component, Protocol):
    """Reads a folder's layout. It never decodes audio."""

    licence: str = ""
    subsets: Sequence[str] = ()
    expected: Mapping[str | None, Mapping[str, int]] = {}
    """Published clips per label in the common vocabulary, by subset (None for the whole)."""
    expected_clips: Mapping[str | None, int] = {}
    expected_speakers: Mapping[str | None, int] = {}
    expected_seconds: Mapping[str | None, int] = {}
    expected_rates: Sequence[int] = ()
    """More of the release's figures, for `xc inspect` to notice an altered copy."""
    obtain: str = ""
    """Where to apply for the corpus."""
    same_speakers: bool = True
    """Whether a speaker id means one person in every folder that this loader reads."""
    speakers_of: str = ""
    """Another loader, if this one's ids mean that corpus's people."""

    def clips(self, path: Path, subset: str | None) -> Iterable[Clip]:
        """List the clips below `path`, or raise `XcError` if it is not this corpus."""

    def remarks(self, utterances: pd.DataFrame, subset: str | None) -> Iterable[str]:
        """Say what users should know about this copy, such as why a count differs."""
        return ()

    def why_unlabelled(self, path: Path) -> str:
        """Word the error for a command that needs labels when no clip has one."""
        return f"No clip of {path} has an emotion label."


class LabelMapping(Component, Protocol):
    """What the labels of the corpus with the same name mean."""

    emotions: Mapping[str, str] = {}
    """Native label to emotion. Labels that it does not list go by their spelling."""
    arousal: Mapping[str, str] = {}
    """Emotion to `low` or `high`."""
    valence: Mapping[str, str] = {}
    """Emotion to `negative` or `positive`."""


class FeatureExtractor(Component, Protocol):
    """Turns a signal into a vector. The cache trusts `version`: raise it when values change."""

    version: str
    batch_size: int = 1
    """How many signals `extract_batch` gains from seeing at once."""

    def names(self) -> Sequence[str]:
        """Name each feature."""

    def groups(self) -> Sequence[str]:
        """Give each feature's group: `prosodic`, `spectral` or `voice quality`."""

    def extract(self, signal: Floats) -> Floats:
        """Describe 16 kHz mono audio that lasts 100 ms or more. Every value must be finite."""

    def extract_batch(self, signals: Sequence[Floats]) -> Sequence[Floats]:
        """Give what `extract` gives for each signal."""
        return [self.extract(signal) for signal in signals]

    def most_jobs(self) -> int | None:
        """Limit how many processes extract at once on this machine, as for a large model."""
        return None


class Normalizer(Component, Protocol):
    """Removes speaker or corpus differences from features. It is never handed labels.

    If it has a method `refine(test: Side, guide: Guide) -> Floats`, that is called after training
    to correct the normalised test rows with the classifier's help.
    """

    per_speaker: bool = False
    """It needs speaker ids, and would remove the emotion of a speaker who shows only one."""
    one_emotion: Literal["stop", "flag"] = "stop"
    """What a run does if such speakers hold over half of a side's clips."""
    standardizes: bool = True
    """If false, the engine then standardises with the training side's statistics."""
    statistics: Literal["all", "task"] = "all"
    """Whether it is handed all clips of the corpora or only those in the task's classes."""

    def normalize(self, features: Floats, speakers: Ids, corpora: Ids) -> Floats:
        """Return a new clips × features matrix. `speakers` and `corpora` hold an id per row."""


class Split(NamedTuple):
    """One train and test setting, named by its corpora, and the folds that are pooled to score it.

    A fold is a pair of arrays of row positions, training rows first, as in scikit-learn.
    """

    train: tuple[str, ...]
    test: str
    folds: Sequence[tuple[Rows, Rows]]


class Evaluator(Component, Protocol):
    """Decides what is trained on and what is tested."""

    def splits(self, utterances: pd.DataFrame) -> Iterable[Split]:
        """Split the table. Its `person` column tells speakers apart across corpora."""


class Classes(NamedTuple):
    """One classification problem: a column of the utterance table and the values to tell apart."""

    column: str
    names: tuple[str, ...]


class Task(Component, Protocol):
    """Decides which classes are told apart."""

    def problems(
        self, train: pd.DataFrame, test: pd.DataFrame, wanted: Sequence[str], run: pd.DataFrame
    ) -> Iterable[Classes]:
        """List the problems for two sides' utterances, out of all those in the `run`.

        If the user asked for classes they are in `wanted`, and the tables hold no others.
        """


class Classifier(Component, Protocol):
    """Makes scikit-learn estimators.

    Two optional abilities of an estimator save work. If its `fit` takes `gram`, it may be handed
    the training clips' dot products, computed once for all folds. If it has `pair_margins(X)`, with
    a column per pair of sorted classes that is positive for the pair's first class and does not
    depend on the other classes, one fit scores every subset of the classes.
    """

    def estimator(self, seed: int) -> Any:
        """Return an unfitted estimator."""

    def grid(self, n_features: int) -> Sequence[Mapping[str, Any]]:
        """List the estimator parameters that `--tune` tries. Ties go to the earlier."""
        return ()


class Selector(Component, Protocol):
    """Ranks features for `--select`. It sees the training side only."""

    def merits(self, features: Floats, labels: Ids) -> NDArray[np.float64]:
        """Give each column's merit. The highest are kept, and ties go to the earlier column."""


class Side(NamedTuple):
    """Normalised features, and a number for each row's speaker and corpus."""

    features: Floats
    speakers: Ids
    corpora: Ids

    def take(self, rows: Ids) -> Side:
        """Copy some rows, given by position or as a mask."""
        return Side(self.features[rows], self.speakers[rows], self.corpora[rows])


class Adapter(Component, Protocol):
    """Uses the test side's features, never its labels or class shares, to predict it better."""

    def predict(self, learn: Learn, train: Side, labels: Ids, test: Side) -> Ids:
        """Label the test rows. `learn(side, labels)` fits the run's classifier on any rows."""


class Learn(Protocol):
    """Fits the run's selector and classifier, and returns an object with `predict(features)`.

    `Guide.of_fitted` takes that object.
    """

    def __call__(self, side: Side, labels: Ids) -> Any: ...


class Reporter(Component, Protocol):
    """A step that runs on finished results."""

    def report(self, results: Results, folder: Path) -> None:
        """Write files into `folder`. They reach the run's folder together with the results."""


class Study(Component, Protocol):
    """A paper's protocol, for `xc reproduce`."""

    corpora: Sequence[str] = ()
    """The loaders of the paper's own corpora."""
    subsets: Mapping[str, Sequence[str]] = {}
    """By loader, the subsets that stand for a corpus when the user names none."""

    def plan(self, corpora: Corpora | None) -> Sequence[Exhibit]:
        """Describe what would run on these corpora, or on the paper's own if None."""

    def experiments(self, corpora: Corpora) -> Sequence[Experiment]:
        """Declare what to run."""

    def exhibits(self, results: Results, workers: Workers) -> Sequence[Exhibit]:
        """Make the paper's tables and figures from the results."""


class Command(Component, Protocol):
    """A subcommand of `xc`."""

    def function(self) -> Any:
        """Return the function that typer turns into the command."""
