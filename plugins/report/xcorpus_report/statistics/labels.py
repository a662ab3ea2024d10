"""What the report calls a method, and which methods are variants of one another."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd

from xcorpus import Experiment, FeatureSet, Results
from xcorpus_report.once import once

_BETWEEN_PARTS = re.compile(r", (?![^()]*\))")  # a setting's value may be a tuple


class Label(NamedTuple):
    """A method's name, in the parts that a sweep and `--shots` vary."""

    family: str
    swept: Mapping[str, Any]
    shots: int

    @property
    def setting(self) -> str:
        """The swept values, as `--set` takes them."""
        return ", ".join(f"{key}={value_text(value)}" for key, value in self.swept.items())

    @property
    def untaught(self) -> str:
        """The name without the number of labels."""
        return ", ".join(filter(None, [self.family, self.setting]))

    @property
    def unswept(self) -> str:
        """The name without the swept values."""
        return self._replace(swept={}).name

    @property
    def name(self) -> str:
        """The whole name."""
        return f"{self.untaught}, {self.shots} labels" if self.shots else self.untaught


@once
def labels_of(results: Results) -> dict[str, Label]:
    """Label each `method` of the scores.

    That column leaves defaults out. Here a swept value is always named, and so is the default
    classifier if anything stands beside it in its place, or adapts it.
    """
    ours = results.scores.query("kind != 'external' and metric == 'uar'")
    rivalled = len(ours.drop_duplicates(["algorithm", "classifier", "adapter"])) > 1
    classified = set(ours.loc[ours["classifier"] == Experiment.classifier, "method"])
    labels = {}
    for row in results.scores.drop_duplicates("method").to_dict("records"):
        swept = json.loads(text) if isinstance(text := row.get("sweep"), str) and text else {}
        parts = parts_of_name(row["method"].removesuffix(f", {row['shots']} labels"))
        parts = [part for part in parts if part.partition("=")[0] not in swept]
        if rivalled and row["method"] in classified:
            parts.insert(3 if row["algorithm"] else 2, Experiment.classifier)
        if row["algorithm"] == "fusion":
            fused = " and ".join(FeatureSet.parse(row["features"])[0])
            parts = [f"fusion of {fused}", *(part for part in parts[1:] if part != "fusion")]
        labels[row["method"]] = Label(", ".join(parts), swept, int(row["shots"]))
    return labels


def variants_of(results: Results) -> set[str]:
    """Give the methods that use labels of the test corpus, or a sweep's later values."""
    labels = labels_of(results)
    firsts = {label.family: label.swept for label in reversed(labels.values())}
    return {
        method
        for method, label in labels.items()
        if label.shots or label.swept != firsts[label.family]
    }


def labelled(results: Results, rows: pd.DataFrame) -> pd.DataFrame:
    """Call the methods in some rows by their labels."""
    names = {method: label.name for method, label in labels_of(results).items()}
    columns = rows.columns.intersection(["method", "method_a", "method_b"])
    return rows.assign(**{column: rows[column].map(names) for column in columns})


def between_families(results: Results, pairs: pd.DataFrame) -> pd.DataFrame:
    """Drop the comparisons of one method with itself, at other swept values or labels."""
    families = {method: label.family for method, label in labels_of(results).items()}
    return pairs[pairs["method_a"].map(families) != pairs["method_b"].map(families)]


def parts_of_name(name: str) -> list[str]:
    """Split a method's name into its features, its normaliser and so on."""
    return _BETWEEN_PARTS.split(name)


def value_text(value: Any) -> str:
    """Write a setting's value."""
    if isinstance(value, list):
        return ",".join(map(value_text, value))
    return f"{value:.12g}" if isinstance(value, float) else str(value)
