"""`typed` holds arguments to their annotations, and hands them on untouched."""

import os
from collections.abc import Iterable, Mapping
from typing import Literal

import numpy as np
import pytest

from xcorpus import XcError, typed


@typed
def call(
    *files: str | os.PathLike[str],
    seeds: int | Iterable[int] = 0,
    rate: float = 1.0,
    tune: bool = False,
    labels: Literal["required", "optional"] = "required",
    settings: Mapping[str, object] | None = None,
):
    return seeds


@pytest.mark.parametrize("seeds", [np.int8(3), [np.int64(1), 2], np.arange(3), range(2), {1}])
def test_numpys_numbers_are_numbers(seeds, tmp_path):
    assert call("a", tmp_path, seeds=seeds, rate=np.float32(2), tune=np.True_) is seeds


def test_an_iterator_is_not_used_up():
    assert list(call(seeds=iter([1, 2]), rate=16_000)) == [1, 2]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"seeds": True}, r"`seeds` takes a whole number or a list of \(a whole number\), not T"),
        ({"seeds": [1.0]}, "`seeds` takes"),
        ({"seeds": "12"}, "`seeds` takes"),
        ({"rate": "16"}, "`rate` takes a number, not '16'"),
        ({"rate": True}, "`rate` takes"),
        ({"tune": 1}, "`tune` takes True or False"),
        ({"labels": ["required"]}, "`labels` takes 'required' or 'optional'"),
        ({"settings": ["a"]}, "`settings` takes a dict or None"),
        ({"sedes": 1}, "cannot be called so.*sedes"),
    ],
)
def test_a_wrong_argument_is_named(keywords, message):
    with pytest.raises(XcError, match=message):
        call(**keywords)
