"""The sentences on features, normalisation and learning."""

from collections.abc import Callable, Iterable, Iterator

from xcorpus import Experiment, FeatureSet
from xcorpus_report.methods.described_run import DescribedRun
from xcorpus_report.methods.variations import sweeping
from xcorpus_report.sections.paper import paper_tables
from xcorpus_report.statistics.labels import labelled
from xcorpus_report.wording import counted, listed, quoted


def features(run: DescribedRun) -> Iterator[str]:
    """Describe the audio and its features."""
    ran = [(name, e) for e in run.experiments for name in e.features]
    parsed = {name: FeatureSet.parse(name) for name, _ in ran}
    given = [(part, e) for name, e in ran for part in parsed[name][0]]
    from_files = [
        (part, e) for part, e in given if part in e.settings.get("feature-files.paths", ())
    ]
    for parts, columns in parsed.values():
        if columns:
            yield f"Of {'+'.join(parts)}, {len(columns)} chosen features were kept."
    if extracted := [run.described("features", *p) for p in given if p not in from_files]:
        yield f"Audio was converted to 16 kHz mono and described by {listed(extracted)}."
        cut = "silence and room noise were first cut from each clip's ends"
        yield from _each(run, lambda _, e: None if e.keep_pauses else cut)
    if from_files:
        sets = listed(run.described("format", "feature-files", e) for _, e in from_files)
        yield f"Clips were {'also ' if extracted else ''}described by {sets}."
    weighted = [name for name, e in ran if not e.select and "fusion" not in e.methods]
    if joined := [name for name in weighted if len(parsed[name][0]) > 1]:
        yield f"In {listed(joined)}, the parts were weighted to equal total variance."


def learning(run: DescribedRun) -> Iterator[str]:
    """Describe every step from the features to the answers."""
    ways = (_normalizer(run, name, e) for e in run.experiments for name in e.normalizers)
    yield from _either("features were", ways)
    classifying = [e for e in run.experiments if _has_classifier(run, e)]
    classifiers = (_classifier(run, e) for e in classifying if e.tasks != ("ratings",))
    if any(_replaces_classifier(run, e) for e in run.experiments):
        distinct = list(dict.fromkeys(classifiers))
        is_baseline = len(distinct) == 1 and _baseline_is_plain(run)
        yield from _either(f"the {'baseline' if is_baseline else 'classifier'} was", distinct)
        yield from _each(run, _method)
        yield from _each(run, _selection)
    else:
        yield from _each(run, _method)
        yield from _each(run, _selection)
        yield from _either("the classifier was", classifiers)
    yield from _each(run, _augmentation)
    votes = "each training clip was used once for each rater, with that rater's class"
    yield from _each(run, lambda _, e: votes if e.votes else None)
    yield from _each(run, _adaptation)
    if (seeds := sorted({e.seed for e in run.experiments})) != [0]:
        if run.results.mean_scores["spread"].count():
            yield f"Scores are means over the seeds {listed(seeds)}."
        else:
            yield f"The random seed was {' or '.join(map(str, seeds))}."
    yield from sweeping(run)
    yield use_of_test_audio(run)


def use_of_test_audio(run: DescribedRun) -> str:
    """Name the steps that saw unlabelled test audio."""
    if not run.experiments:
        return ""
    blind = {key for key, plugin in run.plugins.items() if not plugin.uses_test_audio}
    steps = (
        ("normalizer", "normaliser", [name for e in run.experiments for name in e.normalizers]),
        (
            "method",
            "method",
            [*(name for e in run.experiments for name in e.methods), *run.teachers],
        ),
        ("adapter", "adapter", [e.adapt for e in run.experiments if e.adapt]),
    )
    seeing = {noun: [n for n in names if (kind, n) not in blind] for kind, noun, names in steps}
    if users := [quoted(names, noun) for noun, names in seeing.items() if names]:
        return f"The test audio, without its labels, was used by {' and by '.join(users)}."
    if any(e.method for e in run.experiments):
        return "Neither normalisation nor the method used the test audio."
    return "Neither normalisation nor adaptation used the test audio."


def _either(opening: str, ways: Iterable[str]) -> Iterator[str]:
    """Make a sentence of the distinct ways in which something was done."""
    if distinct := dict.fromkeys(ways):
        opening = (
            f"In separate evaluations, {opening}" if len(distinct) > 1 else opening.capitalize()
        )
        yield f"{opening} {'; or '.join(distinct)}."


def _each(
    run: DescribedRun, describe: Callable[[DescribedRun, Experiment], str | None]
) -> Iterator[str]:
    """Make a sentence of each distinct clause, and say so if it holds for only some."""
    clauses = [describe(run, experiment) for experiment in run.experiments]
    for clause in filter(None, dict.fromkeys(clauses)):
        if len(set(clauses)) == 1:
            yield f"{clause[0].upper()}{clause[1:]}."
            continue
        sets: dict[bool, list[str]] = {True: [], False: []}
        for experiment, its in zip(run.experiments, clauses, strict=True):
            sets[its == clause] += experiment.features
        apart = set(sets[True]).isdisjoint(sets[False])
        yield f"{f'For {listed(sets[True])}' if apart else 'In some evaluations'}, {clause}."


def _normalizer(run: DescribedRun, name: str, experiment: Experiment) -> str:
    words = run.its_words("normalizer", name, experiment)
    return words or f"normalised by {run.named('normalizer', name, experiment)}"


def _method(run: DescribedRun, experiment: Experiment) -> str | None:
    steps = (run.described("method", name, experiment) for name in experiment.methods)
    instead = "in place of that classifier, " if _replaces_classifier(run, experiment) else ""
    return experiment.method and f"{instead}the method was {', around '.join(steps)}"


def _has_classifier(run: DescribedRun, experiment: Experiment) -> bool:
    scores = run.results.scores
    classified = scores[(scores["metric"] == "uar") & (scores["classifier"] != "")]
    return (experiment.method or "") in set(classified["algorithm"])


def _replaces_classifier(run: DescribedRun, experiment: Experiment) -> bool:
    """Whether its method has no classifier, in a run where another has."""
    if not experiment.method or _has_classifier(run, experiment):
        return False
    return any(_has_classifier(run, other) for other in run.experiments)


def _baseline_is_plain(run: DescribedRun) -> bool:
    scores, main = labelled(run.results, run.results.scores), paper_tables(run.results).get("main")
    plain = scores.loc[(scores["algorithm"] == "") & (scores["classifier"] != ""), "method"]
    return main is not None and main["baseline"].iloc[0] in set(plain)


def _selection(run: DescribedRun, experiment: Experiment) -> str | None:
    if not experiment.select:
        return None
    return (
        f"the best {counted(experiment.select, 'feature')} by "
        f"{run.named('selector', experiment.selector, experiment)} "
        f"{'was' if experiment.select == 1 else 'were'} selected on each training side"
    )


def _classifier(run: DescribedRun, experiment: Experiment) -> str:
    name = experiment.classifier
    tuned = ", chosen by UAR on up to five speaker-disjoint folds of each training side"
    if words := run.its_words("classifier", name, experiment):
        return words + tuned if experiment.tune else words
    named = run.named("classifier", name, experiment)
    return f"{named} with its parameters{tuned}" if experiment.tune else named


def _augmentation(run: DescribedRun, experiment: Experiment) -> str | None:
    copies = listed(run.condition(text, experiment) for text in experiment.augment)
    return copies and f"each training clip was joined, in its own fold, by a copy under {copies}"


def _adaptation(run: DescribedRun, experiment: Experiment) -> str | None:
    adapter = experiment.adapt and run.described("adapter", experiment.adapt, experiment)
    return adapter and f"the classifier was adapted to the test side by {adapter}"
