"""A run's components in words: those that they recorded, or else their summary and settings."""

from typing import Any

from xcorpus import EXTERNAL, Experiment, Note, Results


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

    def its_words(self, kind: str, name: str, experiment: Experiment) -> str | None:
        """Give what a component said of itself, with its citation."""
        record = self.results.record
        for d in record.descriptions:
            if (d.kind, d.name, record.experiments[d.experiment]) == (kind, name, experiment):
                return d.text + self.cite(self.plugins[kind, name].citation)
        return None

    def named(self, kind: str, name: str, experiment: Experiment | None = None) -> str:
        """Give a component's name with its citation, summary, maker and settings."""
        plugin = self.plugins.get((kind, name))
        about = [plugin.summary.removesuffix(".")] if plugin else []
        if plugin and plugin.distribution != "xcorpus":
            about.append(f"{plugin.distribution} {plugin.version}".strip())
        settings = experiment.settings.items() if experiment else ()
        split = ((*setting.rpartition("."), _shown(value)) for setting, value in settings)
        about.append(
            ", ".join(f"{key} = {value}" for owner, _, key, value in split if owner == name)
        )
        cited = self.cite(plugin.citation) if plugin else ""
        details = "; ".join(filter(None, about))
        return f"“{name}”{cited}{f' ({details})' if details else ''}"

    def condition(self, text: str, experiment: Experiment) -> str:
        """Name a degradation with its amount."""
        name = text.partition(":")[0]
        return self.named("degradation", name, experiment).replace(name, text, 1)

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
