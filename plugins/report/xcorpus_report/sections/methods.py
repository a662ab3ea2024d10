"""The methods paragraph and its references, written from a run's record.

A component is described in the words that it recorded, or else by its summary and settings.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from xcorpus import Experiment, Results
from xcorpus_report.statistics.agreement import KRIPPENDORFF
from xcorpus_report.wording import counted, listed

GILLICK_AND_COX = (
    "Gillick and Cox, Some Statistical Issues in the Comparison of Speech Recognition Algorithms, "
    "ICASSP 1989"
)
SCHULLER = (
    "Schuller, Vlasenko, Eyben, Wöllmer, Stuhlsatz, Wendemuth and Rigoll, Cross-Corpus Acoustic "
    "Emotion Recognition: Variances and Strategies, IEEE Transactions on Affective Computing 1(2), "
    "2010"
)

_SYNTHETIC = re.compile(r"(?<![-'/+\w])synthetic(?![-'/+:\w]| →)", re.IGNORECASE)  # not a name
_LEVEL_SOURCE = re.compile("^The levels of (?:arousal|valence) in ")
_GRID = {"features": "feature set", "normalizer": "normaliser", "task": "task"}


class Methods(NamedTuple):
    """A paragraph, and the works that its bracketed numbers point to."""

    paragraph: str
    references: list[str]


def methods(results: Results, *, averaged: bool) -> Methods:
    """Describe what was done, as a paper would. `averaged` says that the finding is a mean."""
    writer = _Writer(results)
    steps = writer.features, writer.normalization, writer.learning, writer.protocol
    sentences = [
        *writer.data(),
        *synthetic_notes(results),
        *(sentence for step in steps if writer.experiments for sentence in step()),
        *writer.scoring(averaged),
        *writer.further(),
    ]
    return Methods(" ".join(sentences), writer.references)


def synthetic_notes(results: Results) -> list[str]:
    """Give the notes that say that the speech is synthetic."""
    return [note for note in results.record.notes if _SYNTHETIC.search(note)]


def use_of_test_audio(results: Results) -> str:
    """Name the steps that saw unlabelled test audio."""
    if not (experiments := _own_experiments(results)):
        return ""
    blind = {
        p.name for p in results.record.plugins if p.kind == "normalizer" and not p.uses_test_audio
    }
    normalizers = [name for e in experiments for name in e.normalizers if name not in blind]
    adapters = [e.adapt for e in experiments if e.adapt]
    steps = [
        f"the {kind}{'s' * (len(set(names)) > 1)} {listed(f'“{name}”' for name in names)}"
        for kind, names in (("normaliser", normalizers), ("adapter", adapters))
        if names
    ]
    if not steps:
        return "Neither normalisation nor adaptation used the test audio."
    return f"The test audio, without its labels, was used by {' and by '.join(steps)}."


def _own_experiments(results: Results) -> list[Experiment]:
    return [e for e in results.record.experiments if "external" not in e.evaluators]


class _Writer:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.experiments = _own_experiments(results)
        self._classifies = bool((results.scores["metric"] == "uar").any())
        self.references: list[str] = []
        self._plugins = {(p.kind, p.name): p for p in results.record.plugins}

    def _own_words(self, kind: str, name: str, experiment: Experiment) -> str | None:
        """Give what a component said of itself, with its citation."""
        for d in self.results.record.descriptions:
            if (d.kind, d.name, self.results.record.experiments[d.experiment]) == (
                kind,
                name,
                experiment,
            ):
                return d.text + self._cited(kind, name)
        return None

    def data(self) -> Iterator[str]:
        record = self.results.record
        study = f", following {self._named('study', record.study)}" if record.study else ""
        yield f"Experiments were run with xcorpus {record.xcorpus}{study}."
        corpora = []
        for c in record.corpora:
            sizes = set(self.results.scores.loc[self.results.scores["test"] == c.name, "n_test"])
            part = (
                f", {min(sizes):,} of them scored"
                if len(sizes) == 1 and c.clips not in sizes
                else ""
            )
            cast = counted(c.speakers, "speaker") if c.speakers else "no speaker ids"
            corpora.append(
                f"{c.name}{self._cite(c.citation)} ({cast}, {counted(c.clips, 'clip')}{part})"
            )
        yield f"The {'corpus was' if len(set(corpora)) == 1 else 'corpora were'} {listed(corpora)}."
        if skipped := int((self.results.skipped["reason"] != "no label").sum()):
            yield f"These counts exclude {counted(skipped, 'clip')} that could not be used."
        if rules := {rule.label for e in self.experiments for rule in e.mapping}:
            yield f"A mapping of our own gave the meaning of {counted(len(rules), 'label')}."

    def features(self) -> Iterator[str]:
        ran = [(name, e) for e in self.experiments for name in e.features]
        sets = [
            self._named("features", part, e)
            for name, e in ran
            for part in name.partition("[")[0].split("+")
        ]
        for name in dict.fromkeys(name for name, _ in ran if name.endswith("]")):
            yield f"Of {name.partition('[')[0]}, {len(name.split())} chosen features were kept."
        yield f"Audio was converted to 16 kHz mono and described by {listed(sets)}."
        cut = "silence and room noise were first cut from each clip's ends"
        yield from self._each(lambda e: None if e.keep_pauses else cut)
        if joined := [name for name, e in ran if "+" in name and not e.select]:
            yield f"In {listed(joined)}, the parts were weighted to equal total variance."

    def normalization(self) -> Iterator[str]:
        ways = [self._normalizer(name, e) for e in self.experiments for name in e.normalizers]
        ways = list(dict.fromkeys(ways))
        if len(ways) == 1:
            yield f"Features were {ways[0]}."
        else:
            yield f"In separate evaluations, features were {'; or '.join(ways)}."

    def learning(self) -> Iterator[str]:
        yield from self._each(self._selection)
        if self._classifies:
            ways = dict.fromkeys(
                self._classifier(e) for e in self.experiments if e.tasks != ("ratings",)
            )
            opening = "In separate evaluations, the" if len(ways) > 1 else "The"
            yield f"{opening} classifier was {'; or '.join(ways)}."
        yield from self._each(self._augmentation)
        votes = "each training clip was used once for each rater, with that rater's class"
        yield from self._each(lambda e: votes if e.votes else None)
        yield from self._each(self._adaptation)
        if (seeds := sorted({e.seed for e in self.experiments})) != [0]:
            many = self.results.mean_scores["spread"].count()
            yield (
                f"Scores are means over the seeds {listed(seeds)}."
                if many
                else f"The random seed was {' or '.join(map(str, seeds))}."
            )
        yield use_of_test_audio(self.results)

    def protocol(self) -> Iterator[str]:
        scores = self.results.scores[self.results.scores["kind"] != "external"]
        across = []
        for name, rows in scores.groupby("evaluator", sort=False):
            name = str(name)
            users = [e for e in self.experiments if name in e.evaluators]
            if name == "given":
                pairs = [f"{a} → {b}" for a, b in zip(rows["train"], rows["test"], strict=True)]
                many = f"in {len(set(pairs))} chosen combinations of training and test corpora"
                named = (f"on {pair.replace(' → ', ' and tested on ', 1)}" for pair in pairs)
                across.append(many if len(set(pairs)) > 3 else listed(named))
            elif all(words := [self._own_words("evaluator", name, e) for e in users]) and words:
                across.append(listed(words))
            else:
                ways = [self._named("evaluator", name, e) for e in users]
                yield f"Training and test sides were chosen by {listed(ways) or name}."
        if across:
            learner = "classifier" if self._classifies else "regressor"
            yield f"The {learner} was trained {'; and '.join(across)}."
        official = scores[scores["evaluator"] == "official"]
        with_dev = official[official["test"].isin(official.loc[official["split"] == "dev", "test"])]
        if len(tuned := with_dev[(with_dev["split"] != "dev") & (with_dev["chosen"] != "")]):
            values = listed(
                (f"{c} for {m}" for c, m in zip(tuned["chosen"], tuned["classifier"], strict=True)),
                6,
            )
            yield (
                "For a test partition, the parameters were instead those of the classifier's grid "
                f"with the best UAR on the development partition: {values}."
            )
        if ((scores["folds"] > 1) & (scores["train"] != scores["test"])).any():
            yield "Where both sides were the same people, folds held out the test speakers in turn."
        yield (
            "Any clip whose speaker or audio was known to be on the test side was left out of "
            "training."
        )
        for metric, opening in (("uar", "The classes to tell apart were"), ("ccc", "We predicted")):
            names = set(scores.loc[scores["metric"] == metric, "task"])
            asked = (
                self._task(name, e) for e in self.experiments for name in e.tasks if name in names
            )
            if tasks := list(dict.fromkeys(filter(None, asked))):
                yield f"{opening} {'; or '.join(tasks)}."
        yield from filter(_LEVEL_SOURCE.search, self.results.record.notes)
        within = scores["kind"] == "within"
        for where, side in (("Within a corpus", within), ("Across corpora", ~within)):
            only = [
                f"the {noun}{'s' * (len(used) > 1)} {listed(f'“{name}”' for name in used)}"
                for column, noun in _GRID.items()
                if 0 < len(used := scores.loc[side, column].unique()) < scores[column].nunique()
            ]
            if only:
                yield f"{where}, we ran only {', and only '.join(only)}."

    def scoring(self, averaged: bool) -> Iterator[str]:
        scores = self.results.scores
        folded = ((scores["folds"] > 1) | (scores["train"] == scores["test"])).any()
        folds = ", over the predictions of all folds" * bool(folded)
        if self._classifies:
            yield f"The score is unweighted average recall (UAR){folds}."
        if (scores["metric"] == "ccc").any():
            yield f"Ratings are scored by the concordance correlation coefficient (CCC){folds}."
            if (
                len(
                    self.results.utterances.filter(["rating_low", "rating_high"])
                    .dropna()
                    .drop_duplicates()
                )
                > 1
            ):
                yield "Scales were mapped onto each other by their declared ends."
        if scores["score_low"].notna().any():
            yield (
                "Each 95% interval is Student's t times the leave-one-speaker-out jackknife "
                "standard error."
            )
            if averaged:
                yield (
                    "Means weigh test corpora equally; for their intervals the jackknife is "
                    "stratified by corpus, with Welch–Satterthwaite degrees of freedom."
                )
        if count := len(self.results.comparisons):
            rules = "Holm and Bonferroni respectively" if self._classifies else "Bonferroni"
            corrected = f", corrected for {count:,} comparisons ({rules})"
            test = self._classifies and f"by McNemar's exact test{self._cite(GILLICK_AND_COX)} and "
            yield (
                f"Methods were compared on the same clips {test or ''}by a paired interval over "
                f"speakers{corrected if count > 1 else ''}."
            )
        if len(self.results.distances):
            yield f"Normalisers were ranked by their distance to maximum{self._cite(SCHULLER)}."

    def further(self) -> Iterator[str]:
        results, scores = self.results, self.results.scores
        if len(systems := scores.loc[scores["kind"] == "external", "method"]):
            named = listed(f"“{name}”" for name in systems)
            yield f"The answers of {named} were given as a table; a missing one counted as wrong."
        if "agreement" in results.utterances:
            yield (
                "A clip with several raters had their majority's class, or none if that was tied, "
                "and their mean rating. Their agreement is Krippendorff's alpha"
                f"{self._cite(KRIPPENDORFF)}."
            )
        if degraded := [self._condition(text, e) for e in self.experiments for text in e.degrade]:
            yield (
                f"The fitted method was tested again on the same clips under {listed(degraded)}, "
                "each normalised by itself."
            )
        if columns := [name for e in results.record.experiments for name in e.by]:
            yield f"Scores were also broken down by {listed(columns)}, with the same jackknife."

    def _augmentation(self, experiment: Experiment) -> str | None:
        copies = listed(self._condition(text, experiment) for text in experiment.augment)
        return (
            copies and f"each training clip was joined, in its own fold, by a copy under {copies}"
        )

    def _condition(self, text: str, experiment: Experiment) -> str:
        name = text.partition(":")[0]
        return self._named("degradation", name, experiment).replace(name, text, 1)

    def _each(self, describe: Callable[[Experiment], str | None]) -> Iterator[str]:
        """Make a sentence of each distinct clause, and say so if it holds for only some."""
        clauses = [describe(experiment) for experiment in self.experiments]
        for clause in filter(None, dict.fromkeys(clauses)):
            if len(set(clauses)) == 1:
                yield f"{clause[0].upper()}{clause[1:]}."
                continue
            sets: dict[bool, list[str]] = {True: [], False: []}
            for experiment, its in zip(self.experiments, clauses, strict=True):
                sets[its == clause] += experiment.features
            apart = set(sets[True]).isdisjoint(sets[False])
            yield f"{f'For {listed(sets[True])}' if apart else 'In some evaluations'}, {clause}."

    def _normalizer(self, name: str, experiment: Experiment) -> str:
        words = self._own_words("normalizer", name, experiment)
        return words or f"normalised by {self._named('normalizer', name, experiment)}"

    def _selection(self, experiment: Experiment) -> str | None:
        if not experiment.select:
            return None
        return (
            f"the best {counted(experiment.select, 'feature')} by "
            f"{self._named('selector', experiment.selector, experiment)} "
            f"{'was' if experiment.select == 1 else 'were'} selected on each training side"
        )

    def _classifier(self, experiment: Experiment) -> str:
        name = experiment.classifier
        tuned = ", chosen by UAR on up to five speaker-disjoint folds of each training side"
        if words := self._own_words("classifier", name, experiment):
            return f"{words}{tuned * experiment.tune}"
        named = self._named("classifier", name, experiment)
        return f"{named}{f' with its parameters{tuned}' * experiment.tune}"

    def _adaptation(self, experiment: Experiment) -> str | None:
        if not experiment.adapt:
            return None
        adapter = self._named("adapter", experiment.adapt, experiment)
        return f"the classifier was adapted to the test side by {adapter}"

    def _task(self, name: str, experiment: Experiment) -> str | None:
        scores = self.results.scores
        rows = scores[scores["task"] == name]
        among = f", on clips of {listed(experiment.classes)}" if experiment.classes else ""
        if rows.empty:
            return None
        if words := self._own_words("task", name, experiment):
            return words + among
        if rows["classes"].nunique() == 1:
            sides = self.results.sides.set_index("evaluation")
            return listed(sides["classes"][rows["evaluation"].iloc[0]])
        return f"those of the task {self._named('task', name, experiment)}{among}"

    def _named(self, kind: str, name: str, experiment: Experiment | None = None) -> str:
        """Give a component's name with its citation, summary, maker and settings."""
        plugin = self._plugins.get((kind, name))
        about = [plugin.summary.removesuffix(".")] if plugin else []
        if plugin and plugin.distribution != "xcorpus":
            about.append(f"{plugin.distribution} {plugin.version}".strip())
        settings = _settings(experiment, name) if experiment else {}
        about.append(", ".join(f"{key} = {_shown(value)}" for key, value in settings.items()))
        details = "; ".join(filter(None, about))
        return f"“{name}”{self._cited(kind, name)}{f' ({details})' if details else ''}"

    def _cited(self, kind: str, name: str) -> str:
        plugin = self._plugins.get((kind, name))
        return self._cite(plugin.citation if plugin else "")

    def _cite(self, citation: str) -> str:
        if not citation:
            return ""
        if citation not in self.references:
            self.references.append(citation)
        return f"\N{NO-BREAK SPACE}[{self.references.index(citation) + 1}]"


def _settings(experiment: Experiment, name: str) -> dict[str, Any]:
    split = ((*setting.rpartition("."), value) for setting, value in experiment.settings.items())
    return {key: value for owner, _, key, value in split if owner == name}


def _shown(value: Any) -> str:
    """Write a setting alike before and after its trip through TOML."""
    return f"[{', '.join(map(str, value))}]" if isinstance(value, list | tuple) else str(value)
