"""A run's components in words: those that they recorded, or else their summary and settings."""

from typing import Any

from xcorpus import EXTERNAL, Experiment, Note, Results, plugins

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
        if any(key.rpartition(".")[0] == name for key in experiment.sweep):
            return None  # its words would repeat for each value
        for d in record.descriptions:
            if (d.kind, d.name, record.experiments[d.experiment]) == (kind, name, experiment):
                return d.text + self.cite(self.plugins[kind, name].citation)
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
        split = (
            (*key.rpartition("."), _shown(value)) for key, value in settings if key not in swept
        )
        about.append(
            ", ".join(
                f"{key} = {value}"
                for owner, _, key, value in split
                if owner == name and value not in ("", "[]")
            )
        )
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


def _shown(value: Any) -> str:
    """Write a setting alike before and after its trip through TOML."""
    return f"[{', '.join(map(str, value))}]" if isinstance(value, list | tuple) else str(value)
