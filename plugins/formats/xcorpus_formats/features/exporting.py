"""One corpus's features, for use outside xcorpus."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

import xcorpus
from xcorpus import (
    DEFAULT_FEATURES,
    TEXT,
    Components,
    Corpora,
    CorpusArgument,
    Features,
    MappingArgument,
    XcError,
    typed,
)
from xcorpus_formats.annotations.turn_setting import with_turns
from xcorpus_formats.claims import claims, format_of, is_audio
from xcorpus_formats.folders import UnlabelledFolder, UnlabelledTiers
from xcorpus_formats.tables.own_columns import own_columns


class _WithAllColumns(Features):
    def about(self) -> pd.DataFrame:
        """Give file, speaker, emotion, start, end, channel, and the corpus's own columns."""
        utterances = self.corpora.utterances
        place = utterances.reindex(
            columns=["file", "speaker", "emotion", "start", "end", "channel"]
        )
        own, taken = own_columns(utterances).astype(TEXT), {*place, *self.feature_set.names()}
        for name in [name for name in own if name in taken]:
            free = f"own_{name}"
            while free in own:
                free = f"own_{free}"
            own = own.rename(columns={name: free})
        return pd.concat([place.astype({"channel": TEXT}), own], axis=1)


@typed
def extract(
    *corpora: CorpusArgument,
    features: str = DEFAULT_FEATURES,
    keep_pauses: bool = False,
    out: str | os.PathLike[str] | None = None,
    all_columns: bool = False,
    timeline: bool | None = None,
    speakers: str | int | None = None,
    turns: str | os.PathLike[str] | None = None,
    mapping: MappingArgument = None,
    settings: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> Features:
    """Do what `xc extract` does. The result's `frame()` is the table that `out` would hold.

    Audio files and folders without labels get the rows that `xc predict` would give them. With
    `timeline`, `speakers` or `turns`, any input does.
    """
    if out is not None:
        form = _format(Path(out), "--out")
        xcorpus.check_file_free(Path(out))
    segmenter, settings = with_turns(turns, None, settings)
    choices: dict[str, Any] = {
        "segmenter": segmenter,
        "timeline": timeline,
        "speakers": "none" if speakers is None else speakers,
    }
    components, workers = Components(settings), xcorpus.Workers(jobs, scheduler, progress)
    chosen = xcorpus.feature_set(features, components, keep_pauses=keep_pauses)
    is_cut = timeline or turns is not None or choices["speakers"] != "none"
    loaded = [] if is_cut else _as_corpora(corpora, mapping, components)
    if not isinstance(loaded, Corpora):
        if mapping is not None:
            raise XcError("--mapping has no effect, as no labels are read from recordings.")
        plain = xcorpus.load_inputs(corpora, components, cutting=choices | {"workers": workers})
        loaded = replace(plain, notes=[*loaded, *plain.notes])
    components.check_all_used()
    extracted = xcorpus.extract_features(loaded, chosen, workers)
    if all_columns:
        extracted = _WithAllColumns(**vars(extracted))
    if out is not None:
        table = extracted.frame()
        table.attrs["name"] = chosen.name
        with xcorpus.blaming("format", form.name), xcorpus.publishing_file(Path(out)) as draft:
            form.write(table, draft)
    return extracted


@typed
def read_features(file: str | os.PathLike[str]) -> pd.DataFrame:
    """Read a file that `xc extract` saved, in any installed format."""
    form = _format(Path(file), "A feature file")
    with xcorpus.blaming("format", form.name, f" on {file}"):
        return form.read(Path(file))


def _as_corpora(
    arguments: Sequence[CorpusArgument], mapping: MappingArgument, components: Components
) -> Corpora | list[str]:
    """For plain recordings, give only notes on what was passed over."""
    notes = []
    paths = [Path(each) for each in arguments if not isinstance(each, pd.DataFrame)]
    if not any(is_audio(path) and path.is_file() for path in paths):
        try:
            return xcorpus.load_corpora(arguments, mapping, components, labels="optional")
        except UnlabelledTiers as error:
            if not all(path.is_file() for path in paths):  # one that is named gives its turns
                notes.append(f"The annotation files were not used. {error}")
        except UnlabelledFolder:
            pass
    alone = (_as_corpora([each], mapping, components) for each in arguments)
    if len(arguments) > 1 and any(isinstance(each, Corpora) for each in alone):
        raise XcError("Extract corpora and plain recordings apart, so that no label is lost.")
    return notes


def _format(path: Path, role: str) -> xcorpus.FeatureFormat:
    form: xcorpus.FeatureFormat | None = format_of("features", path)
    if form is None:
        known = ", ".join(claims("features"))
        raise XcError(f"{role} must end in one of {known}, unlike {path.name}.")
    return form
