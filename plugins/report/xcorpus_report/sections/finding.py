"""What a run found, in a sentence and in a few figures."""

import math
from typing import NamedTuple

from xcorpus import Results
from xcorpus_report.sections.paper import paper_tables
from xcorpus_report.sections.published import gap_sentence
from xcorpus_report.statistics.contrasts import Contrast, Digest, mean_chance, published_splits
from xcorpus_report.statistics.means import Interval, weighted_score
from xcorpus_report.wording import counted, listed, number, span

_LABELS = {
    "within": "Within a corpus",
    "pairwise": "Across corpora",
    "pooled": "Across, pooled",
    "external": "Another system",
}


class KeyFigure(NamedTuple):
    """A number that stands large under the sentence."""

    kind: str
    label: str
    value: str
    detail: str


class Finding(NamedTuple):
    """The sentence, what it rests on, and its figures."""

    sentence: str
    terms: str
    figures: list[KeyFigure]


def finding(digest: Digest) -> Finding:
    """Word the lead contrast."""
    lead, chance, figures = digest.lead, mean_chance(digest.lead.evaluations), []
    for kind, evaluations in digest.sides.items():
        value, low, high = digest.mean(evaluations)
        figures.append(KeyFigure(kind, _LABELS[kind], f"{number(value)}%", span(low, high)))
    uniform = len({e.n_classes for e in lead.evaluations}) == 1
    detail = counted(lead.evaluations[0].n_classes, "class", "classes") if uniform else "on average"
    figures.append(KeyFigure("chance", "Chance", f"{number(chance)}%", detail))
    terms = [_scope(digest), *_limits(digest), _rivals(digest)]
    if others := [view.task for view in digest.views if view.task != lead.view.task]:
        terms.append(f"Further tasks, below: {listed(others)}.")
    if splits := [view.split for view in digest.views if view.split not in ("", lead.view.split)]:
        terms.append(f"Further splits, below: {listed(splits)}.")
    sentence = _with_gap(
        digest.results, _sentence(digest), [e.evaluation for e in lead.evaluations]
    )
    return Finding(sentence, " ".join(filter(None, terms)), figures)


def rating_finding(results: Results) -> Finding:
    """Word a run that has only ratings, by its first method's hardest kind of split."""
    scores = results.mean_scores.query("condition == 'clean'")
    scores = scores[~scores["split"].isin(published_splits(results))]
    scores = scores[scores["method"] == scores["method"].iloc[0]]
    for column, last in (("kind", "within"), ("split", "dev")):
        order = sorted(scores[column].unique(), key=last.__eq__)
        scores = scores[scores[column] == order[0]]
    kind, figures = scores["kind"].iloc[0], []
    for name, rows in scores.groupby("target", sort=False):
        weights = 1 / (rows["test"].nunique() * rows.groupby("test")["test"].transform("size"))
        mean = weighted_score(results, dict(zip(rows["evaluation"], weights, strict=True)), -1)
        value, ends = number(mean.value, "ccc"), span(mean.low, mean.high, "ccc")
        figures.append(KeyFigure(kind, str(name).capitalize(), value, ends))
    where = "within a corpus" if kind == "within" else "across corpora"
    values = listed(f"{figure.value} for {figure.label.lower()}" for figure in figures)
    terms = (
        f"Tested on {listed(scores['test'], 8)}; each corpus counts equally. Chance is 0. "
        f"Intervals are at 95%, over test speakers. Method: {scores['method'].iloc[0]}."
    )
    sentence = f"Concordance (CCC) {where} is {values}."
    return Finding(_with_gap(results, sentence, scores["evaluation"].tolist()), terms, figures)


def _with_gap(results: Results, sentence: str, evaluations: list[int]) -> str:
    gaps = paper_tables(results).get("published")
    return sentence if gaps is None else f"{sentence} {gap_sentence(gaps, evaluations)}"


def _sentence(digest: Digest) -> str:
    lead = digest.lead
    score, chance = digest.mean(lead.evaluations), mean_chance(lead.evaluations)
    averaged = len(lead.evaluations) > 1
    target = lead.evaluations[0].target
    subject = "" if target == "emotion" else f" for {target}"
    opening = f"Unweighted average recall (UAR){subject} {'averages' if averaged else 'is'}"
    if not lead.within:
        stated = f"{opening} {_stated(score, first=True)} {_where(lead, lead.kind)}"
        unsure = ", which the interval includes" if score.low <= chance <= score.high else ""
        return f"{stated}; chance is {number(chance)}%{unsure}."

    change = digest.change(lead)
    both = (
        f"{opening} {_stated(digest.mean(lead.within), first=True)} {_where(lead, 'within')} and "
        f"{_stated(score)} {_where(lead, lead.kind)}"
    )
    if change.high < 0 or change.low > 0:
        least, most = sorted([abs(change.low), abs(change.high)])
        word = "drop" if change.value < 0 else "gain"
        return f"{both}: a {word} of {number(abs(change.value))} points ({span(least, most)})."
    size = f"{number(change.value, signed=True)} points"
    if math.isnan(change.low):
        return f"{both}: a difference of {size}, of unknown precision."
    ends_text = span(change.low, change.high, signed=True)
    return f"{both}: no clear difference ({size}, {ends_text})."


def _stated(score: Interval, *, first: bool = False) -> str:
    if math.isnan(score.low):
        return f"{number(score.value)}%"
    named = "95% interval " if first else ""
    return f"{number(score.value)}% ({named}{span(score.low, score.high)})"


def _where(contrast: Contrast, kind: str) -> str:
    tests, trains = contrast.tests, {e.train for e in contrast.evaluations}
    if kind == "within" and not contrast.within and trains.isdisjoint(tests):
        return f"on {listed(tests)} when trained on another part of the same corpus"
    if kind == "within":
        return f"within {tests[0] if len(tests) == 1 else 'a corpus'}"
    if kind == "external":
        return f"on {listed(tests)} for “{contrast.view.method}”"
    others = "another corpus" if kind == "pairwise" else "other corpora pooled"
    trained = f"when trained on {min(trains) if len(trains) == 1 else others}"
    named = len(tests) == 1 and not contrast.within
    return f"on {tests[0]} {trained}" if named else trained


def _scope(digest: Digest) -> str:
    lead = digest.lead
    scope = f"Classes: {digest.classes(lead.evaluations)}. Tested on {listed(lead.tests, 8)}"
    scope += ", each with equal weight." if len(lead.tests) > 1 else "."
    if lead.view.split:
        scope += f" This is the split “{lead.view.split}”."
    if lead.within:
        scope += " Within and across use the same method, classes and test clips."
    if left := sum(e.kind == lead.kind for e in lead.view.evaluations) - len(lead.evaluations):
        scope += f" That leaves out {counted(left, 'evaluation')} with no such counterpart."
    return scope


def _limits(digest: Digest) -> list[str]:
    lead = digest.lead
    limits = []
    kinds = {e.kind == "within" for e in digest.evaluations}
    if kinds == {True}:
        limits.append("Both sides come from the same corpus, so this says nothing about transfer.")
    elif kinds == {False}:
        limits.append("Nothing was tested within a corpus, so there is no score to compare with.")
    elif not lead.within:
        limits.append(
            "No evaluation within a corpus has the same method, classes and test clips, so within "
            "and across are not compared."
        )
    if shared := [e for e in lead.evaluations if e.left_out_speaker and e.evaluator == "official"]:
        limits.append(
            f"The partitions of {listed(e.test for e in shared)} share speakers, whose clips were "
            "left out of training, so this is not the published protocol's score."
        )
    if few := [e.test for e in lead.evaluations if e.n_speakers < 2]:
        limits.append(
            "There is no interval, as it takes two or more known test speakers, which "
            f"{listed(few, 8)} {'lacks' if len(set(few)) == 1 else 'lack'}."
        )
    else:
        seeds = " and seeds" if any(len(e.evaluations) > 1 for e in lead.evaluations) else ""
        limits.append(
            f"Intervals are over test speakers{seeds}; they do not cover other corpora or "
            "training sets."
        )
    return limits


def _rivals(digest: Digest) -> str:
    lead = digest.lead
    methods = len({e.method for e in digest.evaluations})
    if methods == 1:
        return f"Method: {digest.method}."
    text = (
        f"Of the run's {methods} methods this is “{digest.method}”, which was not picked by score."
    )

    def terms(c: Contrast) -> object:
        return c.kind, c.view.split, {(e.train, e.question) for e in c.evaluations}

    alike = (c for c in digest.contrasts if terms(c) == terms(lead))
    rivals = {c.view.method: digest.mean(c.evaluations).value for c in alike}
    if len(rivals) > 1:
        worst, best = min(rivals, key=rivals.__getitem__), max(rivals, key=rivals.__getitem__)
        low, high = number(rivals[worst]), number(rivals[best])
        spread = f"from {low}% (“{worst}”) to {high}% (“{best}”)" if low != high else f"{low}% each"
        where = "Within a corpus" if lead.kind == "within" else "Across corpora"
        who = "they" if len(rivals) == methods else f"the {len(rivals)} that ran on these terms"
        text += f" {where} {who} score {spread}."
    return text
