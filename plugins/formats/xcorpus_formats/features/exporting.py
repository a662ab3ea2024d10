"""One corpus's features, for use outside xcorpus."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

import xcorpus
from xcorpus import DEFAULT_FEATURES, CorpusArgument, Features, MappingArgument, XcError, typed
from xcorpus_formats.claims import claims, format_of


@typed
def extract(
    *corpora: CorpusArgument,
    features: str = DEFAULT_FEATURES,
    keep_pauses: bool = False,
    out: str | os.PathLike[str] | None = None,
    mapping: MappingArgument = None,
    settings: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> Features:
    """Do what `xc extract` does. The result's `frame()` is the table that `out` would hold."""
    if out is not None:
        form = _format(Path(out), "--out")
        xcorpus.check_file_free(Path(out))
    components = xcorpus.Components(settings)
    chosen = xcorpus.feature_set(features, components, keep_pauses=keep_pauses)
    loaded = xcorpus.load_corpora(corpora, mapping, components, labels="optional")
    components.check_all_used()
    extracted = xcorpus.extract_features(loaded, chosen, xcorpus.Workers(jobs, scheduler, progress))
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


def _format(path: Path, role: str) -> xcorpus.FeatureFormat:
    form: xcorpus.FeatureFormat | None = format_of("features", path)
    if form is None:
        known = ", ".join(claims("features"))
        raise XcError(f"{role} must end in one of {known}, unlike {path.name}.")
    return form
