"""What `--set report.KEY=VALUE` can change. A run keeps these in its record."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from xcorpus import Results


@dataclass
class ReportSettings:
    """The settings of the reporter `report`."""

    baseline: str = ""
    """The method from which the main table marks differences, or parts of its name."""
    map: bool = False
    """Whether to draw a map of the features."""
    projection: Literal["pca", "tsne"] = "pca"


def settings_of_run(results: Results) -> ReportSettings:
    """Read a run's settings. Of joined runs, the first that changed a setting decides it."""
    settings = ReportSettings()
    for field in fields(settings):
        for experiment in reversed(results.record.experiments):
            value = experiment.settings.get(f"report.{field.name}", field.default)
            if value != field.default:
                setattr(settings, field.name, value)
    return settings
