"""Methods' states as named arrays, and the wrapper that keeps a plugin's state apart."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from xcorpus.errors import XcError, blaming
from xcorpus.hooks.component import Ids
from xcorpus.hooks.method import Method, State
from xcorpus.training.clips import Clips
from xcorpus.training.voting import Answer


class _Unsaved(NamedTuple):
    method: Method
    state: State

    def arrays(self) -> State:
        with blaming("method", self.method.name):
            return {self.method.name: self.method.save(self.state)}


@dataclass
class Enclosed(Method):
    """A plugin's method: its faults get its name, and so does its state."""

    inner: Method = field()
    name, wraps = "enclosed", True

    def __post_init__(self) -> None:
        wrapped = self.inner.wraps and self.inner.inner.uses_test_audio
        self.uses_test_audio = self.inner.uses_test_audio or wrapped

    def fit(self, train: Clips, labels: Ids) -> State:
        with blaming("method", self.inner.name):
            method, _ = self._fresh(self.inner, {})
            return self._enclosed(method, method.fit(train, labels))

    def predict(self, state: State, test: Clips) -> Answer:
        with blaming("method", self.inner.name):
            method, learnt = self._opened(state)
            return Answer.of(method.around(self.inner.inner).predict(learnt, test))

    def teach(self, state: State, shots: Clips, labels: Ids, unlabelled: Clips) -> State:
        with blaming("method", self.inner.name):
            method, learnt = self._fresh(*self._opened(state))
            return self._enclosed(method, method.teach(learnt, shots, labels, unlabelled))

    def _fresh(self, method: Method, state: State) -> _Unsaved:
        """Each fit and lesson gets copies, so that what it changes in place reaches no other."""
        method, state = copy.deepcopy((method.around(None), state))
        return _Unsaved(method.around(self.inner.inner), state)

    def _enclosed(self, method: Method, state: State) -> State:
        if not (isinstance(state, Mapping) and state):
            raise XcError(f"The method '{method.name}' must return what it has learnt, as a dict.")
        return {method.name: _Unsaved(method, state)}

    def _opened(self, state: State) -> _Unsaved:
        held = state[self.inner.name]
        return held if isinstance(held, _Unsaved) else _Unsaved(self.inner, self.inner.load(held))


def flattened(state: State, prefix: str = "") -> dict[str, Any]:
    """Give arrays under names such as `outer.inner`. A value with `arrays()` gives its own."""
    arrays: dict[str, Any] = {}
    for name, value in state.items():
        if hasattr(value, "arrays"):
            arrays |= flattened(value.arrays(), prefix)
        elif isinstance(value, Mapping):
            arrays |= flattened(value, f"{prefix}{name}.")
        elif value is not None:
            arrays[f"{prefix}{name}"] = array = np.asarray(value)
            if array.dtype.kind not in "biuf" or "." in name:
                raise XcError(
                    f"A model cannot hold the {type(value).__name__} '{prefix}{name}', only "
                    "numbers, under keys without dots. Give the method a `save` and a `load`."
                )
    return arrays


def nested(arrays: Mapping[str, Any]) -> dict[str, Any]:
    """Undo `flattened`."""
    state: dict[str, Any] = {}
    for path, array in arrays.items():
        *folders, name = path.split(".")
        level = state
        for folder in folders:
            level = level.setdefault(folder, {})
        level[name] = array
    return state


def chosen_parameters(state: Any) -> Mapping[str, Any] | None:
    """Find what tuning chose for the classifier, however deeply that is wrapped."""
    if isinstance(state, _Unsaved):
        state = state.state
    if not isinstance(state, Mapping):
        return None
    inner = map(chosen_parameters, state.values())
    return getattr(state.get("learnt"), "parameters", None) or next(filter(None, inner), None)
