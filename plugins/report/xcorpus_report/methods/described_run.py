"""A run's components in words: those that they recorded, or else their summary and settings."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from xcorpus import EXTERNAL, Experiment, Note, Results, plugins
from xcorpus_report.statistics.labels import value_text
from xcorpus_report.wording import listed

_NUMBER = re.compile(r"(\d+(?:\.\d+)?(?:e[-+]\d+)?)")
_TEACHER = "few-labels"


def notes_of(results: Results, *kinds: str) -> list[str]:
    """Give the run's notes of some kinds, in the order of the kinds."""
    return [note for kind in kinds for note in results.record.notes if Note(note).kind == kind]


class DescribedRun:
    """Names a run's components, and numbers the works that they cite."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self.experiments = [e for e in results.record.experiments if EXTERNAL not in e.evaluators]
        self.classifies = bool((results.scores["metric"] == "uar").any())
        self.references: list[str] = []
        self.plugins = {(p.kind, p.name): p for p in results.record.plugins}
        taught = any(experiment.shots for experiment in self.experiments)
        self.teachers = [_TEACHER] if taught and ("method", _TEACHER) in self.plugins else []
        """The method that `--shots` put around those that cannot learn from its labels."""

    def its_words(self, kind: str, name: str, experiment: Experiment) -> str | None:
        """Give what a component said of itself, with its citation."""
        record = self.results.record
        said = [d for d in record.descriptions if (d.kind, d.name) == (kind, name)]
        swept = {
            k: experiment.settings[k] for k in experiment.sweep if k.rpartition(".")[0] == name
        }
        for d in said:
            if record.experiments[d.experiment] == experiment:
                words = _with_settings_named(d.text, [other.text for other in said], swept)
                return words + self.cite(self.plugins[kind, name].citation)
        return None

    def named(
        self, kind: str, name: str, experiment: Experiment | None = None, *, summary: bool = True
    ) -> str:
        """Give a component's name with its citation, summary, maker and settings."""
        plugin = self.plugins.get((kind, name))
        about = [plugin.summary.removesuffix(".")] if plugin and summary else []
        if plugin and plugin.distribution != "xcorpus":
            about.append(f"{plugin.distribution} {plugin.version}".strip())
        settings = experiment.settings.items() if experiment else ()
        swept = experiment.sweep if experiment else ()
        split = ((*key.rpartition("."), value) for key, value in settings if key not in swept)
        about.append(_in_words({key: value for owner, _, key, value in split if owner == name}))
        cited = self.cite(plugin.citation) if plugin else ""
        details = "; ".join(filter(None, about))
        return f"“{name}”{cited}{f' ({details})' if details else ''}"

    def described(self, kind: str, name: str, experiment: Experiment) -> str:
        """Give a component's own words, or else its name and summary."""
        return self.its_words(kind, name, experiment) or self.named(kind, name, experiment)

    def condition(self, text: str, experiment: Experiment) -> str:
        """Word a degradation with its amount, which stands for `{amount}` in its own words."""
        name, _, amount = text.partition(":")
        if amount and name in plugins().names("degradation"):
            amount = f"{amount} {plugins().get('degradation', name).unit}".strip()
        if words := self.its_words("degradation", name, experiment):
            return words.replace("{amount}", amount)
        # The summary of one that takes an amount cannot say how much.
        named = self.named("degradation", name, experiment, summary=not amount)
        return f"{named} at {amount}" if amount else named

    def cite(self, citation: str) -> str:
        """Give a work's number in brackets."""
        if not citation:
            return ""
        if citation not in self.references:
            self.references.append(citation)
        return f"\N{NO-BREAK SPACE}[{self.references.index(citation) + 1}]"


def _with_settings_named(text: str, others: Sequence[str], swept: Mapping[str, Any]) -> str:
    """Put a swept setting's name for its number, so that one sentence serves all its values."""
    pieces = _NUMBER.split(text)
    alike = [its for its in map(_NUMBER.split, others) if its[::2] == pieces[::2]]
    keys = {float(f"{v:g}"): key for key, v in swept.items() if isinstance(v, int | float)}
    for at in range(1, len(pieces), 2):
        if len({its[at] for its in alike}) > 1:
            pieces[at] = keys.get(float(pieces[at]), pieces[at])
    return "".join(pieces)


def _in_words(settings: Mapping[str, Any]) -> str:
    """Write settings as a phrase, alike before and after their trip through TOML."""
    having, lacking = list[str](), list[str]()
    for key, value in settings.items():
        name = key.replace("_", " ")
        values = value if isinstance(value, list | tuple) else [value]
        if isinstance(value, bool):
            (having if value else lacking).append(name)
        elif shown := [
            f"“{v}”" if isinstance(v, str) else value_text(v) for v in values if v != ""
        ]:
            having.append(f"{name} set to {', '.join(shown)}")
    phrases = (("with", having), ("without", lacking))
    return ", ".join(f"{word} {listed(names)}" for word, names in phrases if names)
