"""What is in a corpus, and what is wrong with it."""

import os
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

import xcorpus
from xcorpus import (
    EMOTIONS,
    RATINGS,
    Components,
    Corpus,
    Workers,
    clip_names,
    load_corpora,
)
from xcorpus_corpora.inspection import label_checks
from xcorpus_corpora.inspection.clip_checks import VoiceCheck
from xcorpus_corpora.inspection.published_counts import published_counts

_ENOUGH_TO_COMPARE = 20  # clips, for equal lengths to mean something
_SAME_TOTAL = 0.02


class Finding(NamedTuple):
    """Something amiss. `clip` is empty if it is about the corpus as a whole."""

    kind: str
    clip: str
    detail: str


@dataclass(frozen=True)
class Audit:
    """A corpus's utterances, which gain `usable`, `rate` and `seconds`, and the findings."""

    name: str
    loader: Corpus
    published: Mapping[str, int]
    utterances: pd.DataFrame
    problems: pd.DataFrame
    notes: Sequence[str]
    errors: Sequence[str]
    """The problems that keep an experiment from loading the corpus at all."""
    shortcuts: Mapping[str, float]
    """The UAR of length, bandwidth and noise floor: `all` of them, each, and `chance`."""
    doubts: pd.DataFrame
    """The labels that a model of the other speakers contradicts most firmly."""

    def by_label(self) -> pd.DataFrame:
        """Count the clips of each emotion, and say which native labels it stands for."""
        columns = ["emotion", "clips", "published", "arousal", "valence", "native labels"]
        by_emotion = dict(iter(self.utterances.groupby("emotion")))
        rows = []
        for emotion in sorted({*map(str, by_emotion), *self.published}):
            clips = by_emotion.get(emotion, self.utterances.iloc[:0])
            values = [_listed(clips[column]) or None for column in ("arousal", "valence", "label")]
            rows.append([emotion, len(clips), self.published.get(emotion), *values])
        return pd.DataFrame(rows, columns=columns, dtype=object)

    def by_speaker(self) -> pd.DataFrame:
        """Count clips, with a row for each speaker and a column for each emotion."""
        clips = self.utterances
        speaker = clips.groupby("person")["speaker"].transform("first")
        return pd.crosstab(speaker, clips["emotion"].fillna("no label"))

    def summary(self) -> dict[str, Any]:
        """Give what `xc inspect --json` prints."""
        clips = self.utterances
        seconds = clips["seconds"].dropna()
        lengths = dict(total="sum", shortest="min", median="median", longest="max")
        return {
            "corpus": self.name,
            "utterances": len(clips),
            "usable": int(clips["usable"].sum()),
            "speakers": clips["person"].nunique(),
            "labels": clips["emotion"].value_counts().sort_index().to_dict(),
            "outside_vocabulary": _outside_vocabulary(clips),
            "published": dict(self.published),
            "by_speaker": self.by_speaker().to_dict("index"),
            "rates": clips["rate"].dropna().astype(int).value_counts().to_dict(),
            "seconds": {k: round(seconds.agg(v), 3) for k, v in lengths.items() if len(seconds)},
            "licence": self.loader.licence,
            "citation": self.loader.citation,
            "shortcuts": {name: round(uar, 4) for name, uar in self.shortcuts.items()},
            "listen_again": self.doubts.to_dict("records"),
            "notes": list(self.notes),
            "problems": [": ".join(filter(None, row)) for row in self.problems.to_numpy()],
        }


@xcorpus.typed
def inspect_corpus(
    corpus: str | os.PathLike[str] | pd.DataFrame,
    *,
    mapping: str | os.PathLike[str] | Mapping[str, str] | None = None,
    settings: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    model: bool = True,
) -> Audit:
    """Listen to every clip of a CORPUS and list all problems, instead of stopping at the first.

    Without `model`, no features are extracted to look for doubtful labels.
    """
    components = Components(settings)
    corpora = load_corpora([corpus], mapping, components, lenient=True)
    components.check_all_used()
    source = corpora.sources[0]
    loader = source.corpus(components)
    checks = xcorpus.FeatureSet([VoiceCheck()], keep_pauses=False)
    workers = Workers(jobs, scheduler, progress)
    extracted = xcorpus.extract_features(corpora, checks, workers, lenient=True)
    assert extracted.audio is not None
    heard = extracted.corpora.utterances.set_axis(extracted.kept.tolist())
    clips = corpora.utterances.join(heard[list(xcorpus.CUES)]).assign(
        usable=extracted.audio["fault"].isna(),
        rate=extracted.audio["rate"].astype("Int64"),
        seconds=extracted.audio["saved_seconds"].astype("float64"),
    )
    speechless, unvoiced = (extracted.kept[column == 0] for column in extracted.matrix.T)
    cues = label_checks.shortcuts(clips)
    options = dict(
        mapping=mapping, settings=settings, jobs=jobs, scheduler=scheduler, progress=progress
    )
    judged = clips.assign(clip=heard["clip"]) if model and not corpora.errors else clips[:0]
    suspects = label_checks.suspect_labels(source.argument, judged, options)
    names, skipped = clip_names(clips), corpora.skipped
    findings = [
        *(Finding("error", "", error) for error in corpora.errors),
        *(
            Finding("count", "", str(count))
            for count in published_counts(clips, loader, source.subset)
            if count.actual != count.published
        ),
        *_alterations(clips, loader, source.subset),
        *_gaps(clips, names),
        *_shortcut(cues),
        *_faults(extracted.audio, names, set(unvoiced)),
        *_duplicates(clips, names, heard["recording"]),
        *map(Finding, skipped["reason"], clip_names(skipped), skipped["detail"]),
    ]
    table = pd.DataFrame(findings, columns=Finding._fields, dtype=object)
    published = loader.expected.get(source.subset, {})
    notes = list(corpora.notes)
    if unknown := _outside_vocabulary(clips):
        shown = ", ".join(f"'{label}' ({count})" for label, count in unknown.items())
        notes.append(
            f"These labels are outside the common vocabulary, so each is a class of its own: "
            f"{shown}. --mapping can rename them."
        )
    for name, rated in clips.filter(RATINGS).items():
        span = f"from {rated.min():.3g} to {rated.max():.3g}"
        notes.append(f"{rated.count()} clips have {str(name).replace('_', ' ')}s, {span}.")
    if odd := [names[at] for at in speechless]:
        notes.append(
            f"Clips that do not sound like speech: {len(odd)}, such as {odd[0]}. "
            "`xc predict` gives such clips no emotion."
        )
    return Audit(
        source.name, loader, published, clips, table, notes, corpora.errors, cues, suspects
    )


def _outside_vocabulary(clips: pd.DataFrame) -> dict[str, int]:
    counts = clips["emotion"].value_counts().sort_index()
    return {str(name): int(count) for name, count in counts.items() if name not in EMOTIONS}


def _faults(audio: pd.DataFrame, names: Sequence[str], unvoiced: Set[int]) -> Iterator[Finding]:
    rows = audio[["fault", "detail", "flaw_details"]].itertuples(index=False)
    for at, (fault, detail, flaws) in enumerate(rows):
        if isinstance(fault, str):
            kind = "truncated" if detail.startswith("truncated: ") else fault
            yield Finding(kind, names[at], detail.removeprefix("truncated: "))
        yield from (Finding(kind, names[at], particulars) for kind, particulars in flaws)
        if at in unvoiced:
            why = "it sounds like noise, and an emotion found in it means little"
            yield Finding("no voiced speech", names[at], why)


def _alterations(clips: pd.DataFrame, loader: Corpus, subset: str | None) -> Iterator[Finding]:
    rates = clips["rate"].dropna()
    released = loader.expected_rates
    if released and len(others := rates[~rates.isin(released)]):
        detail = (
            f"{len(others)} clips are at {_listed(others)} Hz; the release has {released[0]} Hz"
        )
        yield Finding("altered copy", "", detail)

    lengths = clips["seconds"][clips["start"].isna() & clips["end"].isna()].round(3).value_counts()
    if lengths.sum() >= _ENOUGH_TO_COMPARE and lengths.iloc[0] > lengths.sum() / 2:
        detail = f"{lengths.iloc[0]} files last exactly {lengths.index[0]:g} s, as if cut or padded"
        yield Finding("altered copy", "", detail)

    total, published = clips["seconds"].sum(), loader.expected_seconds.get(subset)
    complete = clips["usable"].sum() == sum(loader.expected.get(subset, {}).values())
    if published and complete and abs(total - published) > _SAME_TOTAL * published:
        detail = f"the clips last {total:.0f} s in all, and the release's {published} s"
        yield Finding("altered copy", "", detail)


def _gaps(clips: pd.DataFrame, names: Sequence[str]) -> Iterator[Finding]:
    for columns, kind, consequence in (
        (["emotion", *RATINGS], "no label", "are neither trained on nor scored"),
        (["person"], "no speaker", "rule out --norm speaker and evaluation within the corpus"),
    ):
        if (lacking := clips.filter(columns).isna().all(axis=1)).any():
            first = names[int(lacking.argmax())]
            yield Finding(kind, "", f"{lacking.sum()} clips, such as {first}, {consequence}")
    for _, spoken in clips.dropna(subset="emotion").groupby("person"):
        if spoken["emotion"].nunique() == 1:
            speaker, emotion = spoken[["speaker", "emotion"]].iloc[0]
            detail = f"speaker {speaker} has only {emotion}, which --norm speaker would remove"
            yield Finding("one label", "", detail)


def _shortcut(cues: Mapping[str, float]) -> Iterator[Finding]:
    if cues and cues["all"] > (1 + cues["chance"]) / 2:
        best = max(xcorpus.CUES, key=cues.__getitem__)
        detail = f"{best.replace('_', ' ')} gives the class away, so a model need not hear emotion"
        yield Finding("shortcut", "", detail)


def _duplicates(
    clips: pd.DataFrame, names: Sequence[str], copies: "pd.Series[str]"
) -> Iterator[Finding]:
    first: dict[str, int] = {}
    about = clips[["person", "emotion"]].fillna("").to_numpy()
    for at, recording in zip(copies.index, copies, strict=True):
        if (earlier := first.setdefault(recording, at)) != at:
            differing = zip(("speaker", "label"), about[at] != about[earlier], strict=True)
            under = "".join(f", under another {what}" for what, differs in differing if differs)
            yield Finding("duplicate", names[at], f"the same recording as {names[earlier]}{under}")


def _listed(values: "pd.Series[Any]") -> str:
    return ", ".join(map(str, sorted(values.dropna().unique())))
