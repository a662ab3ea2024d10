"""The map of the features, for a run that asks for it."""

from collections.abc import Iterator

import pandas as pd

from xcorpus import Results, XcError
from xcorpus_report.once import once
from xcorpus_report.plots.paper_figures import map_panels, stage
from xcorpus_report.sections.blocks import Block, Section
from xcorpus_report.settings import settings_of_run
from xcorpus_report.wording import INTERVALS, SCORE, counted, number, with_interval
from xcorpus_report.writers.tables import Table

PROJECTIONS = {"pca": "their first two principal components", "tsne": "t-SNE"}
_BELOW_CHANCE = (
    "Read a score below chance as chance: where nothing tells the groups apart, holding out some "
    "of a group shifts the rest of it away from them."
)


@once
def map_tables(results: Results) -> dict[str, pd.DataFrame] | XcError:
    """Give the map's points and scores, or why there are none, as when the audio has gone."""
    if not settings_of_run(results).map:
        return {}
    from xcorpus_report.statistics.paper.feature_map import feature_map

    try:
        return dict(zip(("map", "map_scores"), feature_map(results), strict=True))
    except XcError as error:
        return error


def map_section(results: Results) -> Iterator[Section]:
    """The map, and how well corpus and class can be told from the features."""
    tables, heading = map_tables(results), "Map of the features"
    if isinstance(tables, XcError):
        yield Section("map", heading, [f"The map could not be drawn. {tables}"])
    elif tables and tables["map_scores"].empty:
        yield Section("map", heading, ["The map needs two speakers, and two corpora or classes."])
    elif tables:
        points, scores = tables["map"], tables["map_scores"]
        clips = counted(points.groupby(["features", "normalizer"]).size().max(), "clip")
        caption = (
            f"{clips}, by {PROJECTIONS[settings_of_run(results).projection]}. Every feature is "
            "first scaled over all these clips. Each UAR is that of the nearest neighbours."
        )
        if any(experiment.sweep for experiment in results.record.experiments):
            caption += " Swept settings have their first value."
        if (scores["score"] < scores["chance"]).any():
            caption += f" {_BELOW_CHANCE}"
        blocks = [Block("map", "", caption, map_panels(points, scores), across=2), _scores(scores)]
        yield Section("map", heading, (), blocks)


def _scores(scores: pd.DataFrame) -> Block:
    rows = [
        {"features": f"{features} {stage(str(normalizer))}", "telling": told}
        | {row["probe"]: with_interval([row[k] for k in SCORE]) for row in its.to_dict("records")}
        | {"chance": number(its["chance"].iloc[0])}
        for (features, normalizer, told), its in scores.groupby(
            ["features", "normalizer", "told"], sort=False
        )
    ]
    caption = (
        "A linear classifier and nearest neighbours were trained on all the features, not the map, "
        "and tested on other speakers of the same corpora. Removing each corpus's or speaker's "
        "mean leaves a linear one little to tell corpora by, so read the neighbours too. "
        f"{INTERVALS}"
    )
    if (scores["score"] < scores["chance"]).any():
        caption += f" {_BELOW_CHANCE}"
    if scores["score_low"].hasnans:
        caption += " Clips without a speaker id were held out one by one, which flatters a score."
    title = "UAR in % for telling corpus and class from the features"
    return Block("map", title, caption, table=Table.of_rows(rows))
