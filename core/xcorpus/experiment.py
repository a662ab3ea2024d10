"""An experiment as data: everything that decides its numbers, and nothing else."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import Any

import numpy as np

import xcorpus
from xcorpus.corpus.labels import MappingArgument, Rule
from xcorpus.corpus.sources import CorpusArgument, listed, parse_source
from xcorpus.corpus.vocabulary import emotion_name
from xcorpus.errors import XcError
from xcorpus.features.sets import DEFAULT_FEATURES, FILES
from xcorpus.hooks.registry import plugins
from xcorpus.system.argument_types import typed

DEFAULT_EVALUATORS = ("within", "pairwise", "pooled")
DEFAULT_SELECTOR = "information-gain"
GIVEN = "given"
"""The evaluator of the sides that --train and --test name."""
EXTERNAL = "external"
"""The training side, evaluator and kind of another system's answers."""
PLAIN = "plain"
"""The method that selects features, classifies and adapts."""
TEACHER, _FUSION = "few-labels", "fusion"
LONE_NORMALIZER = "none"

_NORMALIZERS: dict[tuple[str, ...], tuple[str, ...]] = {("ratings",): ("corpus",)}
"""By tasks, another default: a speaker's usual level is part of a rating."""

Names = str | Iterable[str] | None
Seeds = int | Iterable[int] | None
CorpusArguments = CorpusArgument | Iterable[CorpusArgument] | None


@dataclass(frozen=True)
class Transfer:
    """Train on some corpora pooled and test on another, all given as CORPUS arguments."""

    train: tuple[str, ...]
    test: str


@dataclass(frozen=True)
class Experiment:
    """Corpora, the splits to make of them, and the grid of methods and tasks to try on each."""

    corpora: tuple[str, ...]
    evaluators: tuple[str, ...] = DEFAULT_EVALUATORS
    transfers: tuple[Transfer, ...] = ()
    features: tuple[str, ...] = (DEFAULT_FEATURES,)
    keep_pauses: bool = False
    normalizers: tuple[str, ...] = ("speaker",)
    tasks: tuple[str, ...] = ("common",)
    classes: tuple[str, ...] = ()
    classifier: str = "svm"
    select: int | None = None
    selector: str = DEFAULT_SELECTOR
    tune: bool = False
    adapt: str | None = None
    seed: int = 0
    mapping: tuple[Rule, ...] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    by: tuple[str, ...] = ()
    degrade: tuple[str, ...] = ()
    augment: tuple[str, ...] = ()
    votes: bool = False
    method: str | None = None
    """What `--method` names: `a+b` is a around b."""
    shots: tuple[int, ...] = ()
    apart: tuple[str, ...] = ()
    sweep: tuple[str, ...] = ()
    """The settings that other experiments of the run have other values for."""

    @property
    def methods(self) -> list[str]:
        """The names in `method`, the outermost first."""
        return self.method.split("+") if self.method else []

    @property
    def plain_flags(self) -> list[str]:
        """The flags that set the plain method."""
        flags = {"--select": self.select, "--tune": self.tune, "--adapt": self.adapt}
        flags["--classifier"] = self.classifier != Experiment.classifier
        return [flag for flag, given in flags.items() if given]

    def __post_init__(self) -> None:
        if self.select is not None and self.select < 1:
            raise XcError(f"--select must be 1 or more, not {self.select}.")
        if len(self.classes) == 1:
            raise XcError("--classes needs two or more classes, as in --classes anger,neutral.")
        if not 0 <= self.seed < 2**32:
            raise XcError(f"--seed must be from 0 to {2**32 - 1}, not {self.seed}.")
        if not (self.features and self.normalizers and self.tasks):
            raise XcError("An experiment needs a feature set, a normaliser and a task.")


@typed
def declare(
    *corpora: CorpusArgument,
    train: CorpusArguments = None,
    test: CorpusArguments = None,
    features: str | PathLike[str] | Iterable[str | PathLike[str]] | None = None,
    keep_pauses: bool = False,
    norm: Names = None,
    task: Names = None,
    classes: Names = None,
    evaluator: Names = None,
    classifier: Names = None,
    select: int | None = None,
    selector: str | None = None,
    tune: bool = False,
    adapt: Names = None,
    method: Names = None,
    seed: Seeds = 0,
    mapping: MappingArgument = None,
    settings: Mapping[str, Any] | None = None,
    by: Names = None,
    degrade: Names = None,
    augment: Names = None,
    votes: bool = False,
    shots: str | int | Sequence[int | str] | None = None,
    apart: Names = None,
    fuse: bool = False,
) -> Experiment:
    """Make an experiment from what `xc run` takes. Each keyword is the flag of the same name."""
    named, sources, targets = _arguments(corpora), _arguments(train), _arguments(test)
    if sources or targets:
        if named or evaluator:
            raise XcError("Give either corpora and evaluators, or --train and --test, not both.")
        if not (sources and targets):
            raise XcError("--train and --test go together. Give at least one of each.")
        if both := set(sources) & set(targets):
            raise XcError(
                f"{both.pop()} is on both sides. To evaluate within it, name it without "
                "--train and --test."
            )
    if selector and not select:
        raise XcError("--selector only says what --select ranks by. Add --select N.")
    number, *others = dict.fromkeys(seed if isinstance(seed, Iterable) else [seed or 0]) or [0]
    if others:
        raise XcError("Only `xc run` takes several seeds. Give one.")
    counts = _names(map(str, np.ravel(shots or [])))
    if not all(map(str.isdecimal, counts)):
        raise XcError(f"--shots takes numbers of clips, as in 0,20,40, not {','.join(counts)}.")
    names, settings = plugins().get("format", FILES).declared(features, settings or {})
    sets, method = _names(names) or Experiment.features, _one(method, PLAIN)
    if fuse:
        if len(sets) < 2 or "+" in "".join(sets):
            raise XcError("--fuse needs --features twice or more, with one set each time.")
        sets, method = ("+".join(sets),), "+".join(filter(None, [_FUSION, method]))
    return Experiment(
        corpora=(*named, *sources, *targets),
        evaluators=() if targets else _names(evaluator) or DEFAULT_EVALUATORS,
        transfers=tuple(Transfer(sources, target) for target in targets),
        features=sets,
        keep_pauses=bool(keep_pauses),
        normalizers=_names(norm) or _NORMALIZERS.get(_names(task), Experiment.normalizers),
        tasks=_names(task) or Experiment.tasks,
        classes=tuple(sorted({emotion_name(name) for name in _names(classes)})),
        select=None if select is None else int(select),
        selector=selector or DEFAULT_SELECTOR,
        tune=bool(tune),
        mapping=xcorpus.read_mapping(mapping),
        settings=dict(settings or {}),
        by=_names(by),
        degrade=_names(degrade),
        augment=_names(augment),
        votes=bool(votes),
        classifier=_one(classifier) or Experiment.classifier,
        method=method,
        shots=tuple(sorted(set(map(int, counts)) - {0})),
        apart=_names(apart),
        adapt=_one(adapt, "none"),
        seed=int(number),
    )


def _one(names: Names, unset: str = "") -> str | None:
    name, *others = _names(names) or [unset]
    if others:
        raise XcError(f"Only `xc run` takes both {name} and {others[0]}. Give one.")
    return None if name == unset else name


def _names(names: Names) -> tuple[str, ...]:
    given = [names] if isinstance(names, str) else names or ()
    parts = (part.strip() for name in given for part in name.split(","))
    return tuple(dict.fromkeys(filter(None, parts)))


def _arguments(arguments: CorpusArguments) -> tuple[str, ...]:
    given = () if arguments is None else listed(arguments)
    return tuple(parse_source(argument).argument for argument in given)
