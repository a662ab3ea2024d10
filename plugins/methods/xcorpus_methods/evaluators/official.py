"""A corpus's own partitions."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from xcorpus import Evaluator, Split, Use, XcError, hookimpl, partition_name
from xcorpus_methods.evaluators.published import Folds

if TYPE_CHECKING:
    import pandas as pd


class Official(Evaluator):
    """Each corpus's own partitions: train on train, tune on dev, and score dev and test apart."""

    name = "official"

    def splits(self, utterances: pd.DataFrame) -> Iterator[Split]:
        for corpus in utterances["corpus"].unique():
            rows = (utterances["corpus"] == corpus).to_numpy().nonzero()[0]
            columns = utterances.iloc[rows].filter(["partition", "split"]).dropna(axis=1, how="all")
            if columns.empty:
                raise XcError(
                    f"{corpus} has no column 'partition' or 'split' for --evaluator official."
                )
            names = columns.iloc[:, 0].map(_part, na_action="ignore")
            parts = {
                name: rows[(names == name).to_numpy()] for name in sorted(names.dropna().unique())
            }
            if "train" not in parts or len(parts) < 2:
                raise XcError(
                    f"{corpus} needs a train partition and another. It has: {', '.join(parts)}."
                )
            train = parts.pop("train")
            for name, test in parts.items():
                dev = None if name == "dev" else parts.get("dev")
                yield Split((corpus,), corpus, [(train, test)], name, dev=dev)

    def describe_use(self, use: Use) -> str:
        return "on each corpus's own training partition, and tested on its other partitions apart"


@hookimpl
def xcorpus_evaluators() -> list[Evaluator]:
    return [Official(), Folds()]


def _part(text: str) -> str:
    name = text.strip().lower()
    known = partition_name(name)
    if known not in ("train", "dev", "test") and name.startswith("test"):
        return name
    if known is None or known.rstrip("0123456789") not in (known, "test"):
        raise XcError(
            f"The partition '{text:.40}' is not train, dev or test. Rename it, or leave it empty."
        )
    return known
