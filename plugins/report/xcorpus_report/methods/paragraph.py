"""The whole paragraph, from the data to the further analyses."""

from collections.abc import Iterator
from typing import NamedTuple

from xcorpus import Results
from xcorpus_report.methods.described_run import DescribedRun, notes_of
from xcorpus_report.methods.protocol import protocol, scoring
from xcorpus_report.methods.training import features, learning
from xcorpus_report.methods.variations import paper_analyses, target_labels
from xcorpus_report.statistics.agreement import KRIPPENDORFF
from xcorpus_report.wording import counted, listed, quoted


class Methods(NamedTuple):
    """A paragraph, and the works that its bracketed numbers point to."""

    paragraph: str
    references: list[str]


def methods(results: Results, *, averaged: bool) -> Methods:
    """Describe what was done, as a paper would. `averaged` says that the finding is a mean."""
    run = DescribedRun(results)
    sentences = [*_data(run), *notes_of(results, "synthetic")]
    if run.experiments:
        sentences += [*features(run), *learning(run), *protocol(run), *target_labels(run)]
    sentences += [*scoring(run, averaged), *paper_analyses(run), *_further(run)]
    return Methods(" ".join(sentences), run.references)


def _data(run: DescribedRun) -> Iterator[str]:
    record = run.results.record
    study = f", following {run.named('study', record.study)}" if record.study else ""
    yield f"Experiments were run with xcorpus {record.xcorpus}{study}."
    corpora = []
    for c in record.corpora:
        sizes = set(run.results.scores.loc[run.results.scores["test"] == c.name, "n_test"])
        speakers = counted(c.speakers, "speaker") if c.speakers else "no speaker ids"
        clips = counted(c.clips, "clip")
        if len(sizes) == 1 and c.clips not in sizes:
            clips += f", {min(sizes):,} of them scored"
        corpora.append(f"{c.name}{run.cite(c.citation)} ({speakers}, {clips})")
    yield f"The {'corpus was' if len(set(corpora)) == 1 else 'corpora were'} {listed(corpora)}."
    if skipped := int((run.results.skipped["reason"] != "no label").sum()):
        yield f"These counts exclude {counted(skipped, 'clip')} that could not be used."
    if rules := {rule.label for e in run.experiments for rule in e.mapping}:
        yield f"A mapping of our own gave the meaning of {counted(len(rules), 'label')}."


def _further(run: DescribedRun) -> Iterator[str]:
    results, scores = run.results, run.results.scores
    if len(systems := scores.loc[scores["kind"] == "external", "method"]):
        named = quoted(systems)
        yield f"The answers of {named} were given as a table; a missing one counted as wrong."
    if "agreement" in results.utterances:
        yield (
            "A clip with several raters had their majority's class, or none if that was tied, "
            "and their mean rating. Their agreement is Krippendorff's alpha"
            f"{run.cite(KRIPPENDORFF)}."
        )
    if degraded := [run.condition(text, e) for e in run.experiments for text in e.degrade]:
        yield (
            f"The fitted method was tested again on the same clips under {listed(degraded)}, "
            "each normalised by itself."
        )
    if columns := [name for e in results.record.experiments for name in e.by]:
        yield f"Scores were also broken down by {listed(columns)}, with the same jackknife."
