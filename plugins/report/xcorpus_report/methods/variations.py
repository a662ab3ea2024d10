"""The sentences on sweeps, labels from the test corpus, and the paper's further tables."""

from collections.abc import Iterator

from xcorpus_report.methods.described_run import DescribedRun
from xcorpus_report.sections.feature_map import PROJECTIONS, map_tables
from xcorpus_report.sections.paper import paper_tables
from xcorpus_report.settings import settings_of_run
from xcorpus_report.statistics.labels import labels_of, value_text
from xcorpus_report.wording import counted, listed


def sweeping(run: DescribedRun) -> Iterator[str]:
    """Say which values were tried, and how one was picked."""
    values: dict[str, list[str]] = {}
    for label in labels_of(run.results).values():
        for key, value in label.swept.items():
            values.setdefault(key, []).append(value_text(value))
    if not values:
        return
    tried = "; and ".join(f"{key} over {listed(texts)}" for key, texts in values.items())
    yield f"We swept {tried}{', in every combination' if len(values) > 1 else ''}."
    yield "The best value of a sweep was picked on test data."
    table = paper_tables(run.results).get("sweep")
    if table is not None and table["picked"].any():
        yield (
            "We also give the score of the value that did best within each training side, leaving "
            "out each of its corpora, or else groups of its speakers, in turn."
        )


def use_of_test_labels(run: DescribedRun) -> str:
    """Say how many of the test corpus's labels were used, if any."""
    counts = sorted({count for experiment in run.experiments for count in experiment.shots})
    if not counts:
        return ""
    return (
        f"Labels of the test corpus were used where a score says so: {listed(counts)} labelled "
        f"{'clip' if counts == [1] else 'clips'}."
    )


def target_labels(run: DescribedRun) -> Iterator[str]:
    """Say how the labels of `--shots` were drawn and used."""
    taught = [experiment for experiment in run.experiments if experiment.shots]
    if not taught:
        return
    yield use_of_test_labels(run)
    yield (
        "The test speakers were split at random into two halves, and each half was scored after "
        "learning from that many clips of the other, drawn at random whatever their class, so no "
        "scored speaker or recording gave a label. A larger draw held the smaller ones, and the "
        f"draw was made {counted(len({e.seed for e in taught}), 'time')}, once for each seed."
    )
    for teacher in run.teachers:
        users = [e for e in taught if run.its_words("method", teacher, e)] or taught
        ways = listed(run.described("method", teacher, experiment) for experiment in users)
        opening = "The" if len(users) == len(taught) else "For a method with no way of its own, the"
        yield f"{opening} labels were learnt by {ways}."
    yield (
        "Gains are over the same method without those labels, and over it trained on them alone; "
        "their intervals are paired by speaker and include the variation over draws."
    )


def paper_analyses(run: DescribedRun) -> Iterator[str]:
    """Describe the main table, the comparison of training sides and the map."""
    tables = paper_tables(run.results)
    if "main" in tables:
        yield (
            "The main table marks paired differences from the baseline, "
            f"“{tables['main']['baseline'].iloc[0]}”, with Bonferroni's correction for the "
            "differences in that table."
        )
    if "side_comparisons" in tables:
        yield "Training sides were compared on the same test clips, paired by speaker."
    if "sources" in tables:
        yield "The score for a number of source corpora is the mean over the sides of that size."
    if isinstance(mapped := map_tables(run.results), dict) and mapped:
        from xcorpus_report.statistics.paper.feature_map import FOLDS, MOST_CLIPS, NEIGHBOURS

        yield (
            f"The map shows the standardised features of up to {MOST_CLIPS:,} clips by "
            f"{PROJECTIONS[settings_of_run(run.results).projection]}. Corpus and class were told "
            f"from them by a ridge classifier and by {NEIGHBOURS} nearest neighbours, both with "
            f"balanced classes, in up to {FOLDS} folds of speakers."
        )
