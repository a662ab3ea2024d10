"""The methods paragraph and its references, written from a run's record.

Only bundled components are described in words of our own. Any other is described by the summary
and the citation that it recorded, even if it has a bundled one's name.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from xcorpus import Experiment, Results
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
_ACROSS = {
    "pairwise": "on each corpus and tested on each other one",
    "pooled": "on all corpora but one, pooled, and tested on that one",
}
_GRID = {"features": "feature set", "normalizer": "normaliser", "task": "task"}
_TASKS = {
    "shared": "all the classes that both sides have",
    "subsets": "every subset of two or more of the classes that both sides have",
    "arousal": "low and high arousal",
    "valence": "negative and positive valence",
}


class Methods(NamedTuple):
    """A paragraph, and the works that its bracketed numbers point to."""

    paragraph: str
    references: list[str]


def methods(results: Results, *, averaged: bool) -> Methods:
    """Describe what was done, as a paper would. `averaged` says that the finding is a mean."""
    writer = _Writer(results)
    sentences = [
        *writer.data(),
        *synthetic_notes(results),
        *writer.features(),
        *writer.normalization(),
        *writer.learning(),
        *writer.protocol(),
        *writer.scoring(averaged),
    ]
    return Methods(" ".join(sentences), writer.references)


def synthetic_notes(results: Results) -> list[str]:
    """Give the notes that say that the speech is synthetic."""
    return [note for note in results.record.notes if _SYNTHETIC.search(note)]


def use_of_test_audio(results: Results) -> str:
    """Name the steps that saw unlabelled test audio: every adapter and normaliser but `none`."""
    experiments = results.record.experiments
    blind = {"none"} if _Writer(results).bundled("normalizer", "none") else set()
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


class _Writer:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.experiments = results.record.experiments
        self.references: list[str] = []
        self._plugins = {(p.kind, p.name): p for p in results.record.plugins}

    def bundled(self, kind: str, name: str) -> bool:
        plugin = self._plugins.get((kind, name))
        return plugin is not None and plugin.distribution == "xcorpus"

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
        sets = [self._named("features", part, e) for name, e in ran for part in name.split("+")]
        yield f"Audio was converted to 16 kHz mono and described by {listed(sets)}."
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
        yield from self._each(self._classifier)
        yield from self._each(self._adaptation)
        if (seeds := sorted({e.seed for e in self.experiments})) != [0]:
            yield f"The random seed was {' or '.join(map(str, seeds))}."
        yield use_of_test_audio(self.results)

    def protocol(self) -> Iterator[str]:
        scores = self.results.scores
        across = []
        for name, rows in scores.groupby("evaluator", sort=False):
            name = str(name)
            users = [e for e in self.experiments if name in e.evaluators]
            if name == "given":
                pairs = [f"{a} → {b}" for a, b in zip(rows["train"], rows["test"], strict=True)]
                many = f"in {len(set(pairs))} chosen combinations of training and test corpora"
                named = (f"on {pair.replace(' → ', ' and tested on ', 1)}" for pair in pairs)
                across.append(many if len(set(pairs)) > 3 else listed(named))
            elif name == "within" and self.bundled("evaluator", name):
                yield self._folds(users)
            elif name in _ACROSS and self.bundled("evaluator", name):
                across.append(_ACROSS[name])
            else:
                ways = [self._named("evaluator", name, e) for e in users]
                yield f"Training and test sides were chosen by {listed(ways) or name}."
        if across:
            yield f"Across corpora, the classifier was trained {', and '.join(across)}."
        yield (
            "Any clip whose speaker or audio was known to be on the test side was left out of "
            "training."
        )
        asked = (self._task(name, e) for e in self.experiments for name in e.tasks)
        tasks = list(dict.fromkeys(filter(None, asked)))
        yield f"The classes to tell apart were {'; or '.join(tasks)}."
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
        folds = ", over the predictions of all folds" * (
            "within" in set(self.results.scores["kind"])
        )
        yield f"The score is unweighted average recall (UAR){folds}."
        if self.results.scores["uar_low"].notna().any():
            yield (
                "Its 95% interval is Student's t times the leave-one-speaker-out jackknife "
                "standard error."
            )
            if averaged:
                yield (
                    "Means weigh test corpora equally; for their intervals the jackknife is "
                    "stratified by corpus, with Welch–Satterthwaite degrees of freedom."
                )
        if count := len(self.results.comparisons):
            corrected = f", corrected for {count:,} comparisons (Holm and Bonferroni respectively)"
            yield (
                f"Methods were compared on the same clips by McNemar's exact test"
                f"{self._cite(GILLICK_AND_COX)} and by a paired interval over speakers"
                f"{corrected if count > 1 else ''}."
            )
        if len(self.results.distances):
            yield f"Normalisers were ranked by their distance to maximum{self._cite(SCHULLER)}."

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
        settings = _settings(experiment, name)
        known = name in ("none", "corpus", "speaker", "speaker-corpus")
        if not (known and self.bundled("normalizer", name)):
            return f"normalised by {self._named('normalizer', name, experiment)}"
        clips = "clips of the task's classes" if settings["statistics"] == "task" else "all clips"
        if name == "none":
            return f"z-scored with the training side's statistics only, taken from {clips}"
        if name == "corpus":
            return f"z-scored per corpus, with statistics from {clips}"
        then = " and then per corpus" if name == "speaker-corpus" else ""
        shrunk = (
            " (shrunk towards the corpus's, with the weight "
            f"n / (n + {settings['shrinkage']:g}) on those of a speaker with n clips)"
        )
        return (
            f"z-scored per speaker{then}, with statistics from {clips}"
            f"{shrunk if settings['shrinkage'] else ''}"
        )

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
        tuned = "by UAR on up to five speaker-disjoint folds of each training side"
        if not (name == "svm" and self.bundled("classifier", name)):
            chosen = f", with its parameters chosen {tuned}" if experiment.tune else ""
            return f"the classifier was {self._named('classifier', name, experiment)}{chosen}"
        settings = _settings(experiment, name)
        centre = f"{settings['c']:g}" if settings.get("c") else "1 / (number of features)"
        grid = listed(f"{c:g}" for c in settings["c_grid"])
        around = f"{centre} times the powers of four from 1/64 to 64"
        c = f"C chosen from {grid or around} {tuned}" if experiment.tune else f"C = {centre}"
        return (
            f"the classifier was a linear support vector machine{self._cited('classifier', name)}, "
            f"one against one, with each pair of classes weighted to balance and {c}"
        )

    def _adaptation(self, experiment: Experiment) -> str | None:
        if not experiment.adapt:
            return None
        adapter = self._named("adapter", experiment.adapt, experiment)
        return f"the classifier was adapted to the test side by {adapter}"

    def _folds(self, experiments: Iterable[Experiment]) -> str:
        ways: dict[str, list[str]] = {}
        for experiment in experiments:
            settings = _settings(experiment, "within")
            for corpus in self.results.record.corpora:
                if corpus.argument in experiment.corpora:
                    many = corpus.speakers > settings["most_speakers"]
                    grouped = many or corpus.name in settings.get("grouped", ())
                    way = "one speaker"
                    if grouped and settings["groups"] < corpus.speakers:
                        way = f"one of {settings['groups']} groups of speakers"
                    ways.setdefault(way, []).append(corpus.name)
        left = [f"{way} ({listed(names)})" if len(ways) > 1 else way for way, names in ways.items()]
        return f"Within a corpus, each fold left out {' or '.join(left) or 'some speakers'}."

    def _task(self, name: str, experiment: Experiment) -> str | None:
        scores, predictions = self.results.scores, self.results.predictions
        rows = scores[scores["task"] == name]
        among = f", on clips of {listed(experiment.classes)}" if experiment.classes else ""
        if rows.empty:
            return None
        if name in _TASKS and self.bundled("task", name):
            return _TASKS[name] + among
        if self.bundled("task", name) and rows["classes"].nunique() == 1:
            truth = predictions["truth"][predictions["evaluation"] == rows["evaluation"].iloc[0]]
            return listed(sorted(truth.unique()))
        return f"those of the task {self._named('task', name, experiment)}{among}"

    def _named(self, kind: str, name: str, experiment: Experiment | None = None) -> str:
        """Give a component's name with its citation, summary, maker and settings."""
        plugin = self._plugins.get((kind, name))
        about = [plugin.summary.removesuffix(".")] if plugin else []
        if plugin and not self.bundled(kind, name):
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
