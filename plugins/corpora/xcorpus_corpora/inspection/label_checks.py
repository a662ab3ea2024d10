"""Checks of a corpus's labels against its audio: shortcuts, and labels to listen to again."""

import contextlib
import hashlib
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

import xcorpus
from xcorpus import TEXT, Shelf
from xcorpus_formats.features.code_digests import code_digests

_SUSPECT_COLUMNS = ["clip", "emotion", "sounds like", "lead"]

_FEWEST = 40  # labelled clips, for either check
_FOLDS = 5
_MOST_SUSPECTS = 10
_PACKAGES = "xcorpus", "xcorpus_acoustics", "xcorpus_corpora", "xcorpus_formats", "xcorpus_methods"


def shortcuts(clips: pd.DataFrame) -> dict[str, float]:
    """Give the UAR of `all` cues and of each on held-out speakers, and that of `chance`."""
    clips = clips[clips["usable"] & clips["emotion"].notna()]
    classes, people = (clips[name].factorize()[0] for name in ("emotion", "person"))
    if len(clips) < _FEWEST or classes.max() < 1:
        return {}
    groups = people if people.min() >= 0 and people.max() > 0 else np.arange(len(clips))
    folds = xcorpus.speaker_folds(groups, _FOLDS)
    uars = xcorpus.shortcut_scores(xcorpus.cue_matrix(clips), classes, folds)
    return uars | {"chance": 1 / (int(classes.max()) + 1)}


def suspect_labels(argument: str, clips: pd.DataFrame, options: Mapping[str, Any]) -> pd.DataFrame:
    """List the clips that a model of the other speakers most firmly takes for another class.

    The list is cached under all that it comes from: the table, whose `clip` stands for the audio,
    the settings, the code, and the versions of what is installed.
    """
    if (clips["usable"] & clips["emotion"].notna()).sum() < _FEWEST:
        return pd.DataFrame(columns=_SUSPECT_COLUMNS)
    installed = [
        (entry.name, entry.version, getattr(entry.component, "version", None))
        for entry in xcorpus.plugins().entries()
    ]
    code = code_digests(*_PACKAGES)
    facts = [code, clips.to_csv(), options["settings"], options["mapping"], installed]
    key = hashlib.sha256(ascii(facts).encode()).hexdigest()[:40]
    shelf = Shelf("remembered", "suspects")
    if stored := shelf.get(key):
        return pd.DataFrame(json.loads(stored))
    try:
        suspects = _contradicted(argument, options).to_dict("list")
    except xcorpus.XcError:  # the audit's other findings say why no experiment can run
        return pd.DataFrame(columns=_SUSPECT_COLUMNS)
    with contextlib.suppress(xcorpus.XcError):  # on a read-only disk it is merely slower
        shelf.put(key, json.dumps(suspects).encode())
    return pd.DataFrame(suspects)


def _contradicted(argument: str, options: Mapping[str, Any]) -> pd.DataFrame:
    settings = {
        **(options["settings"] or {}),
        "within.most_speakers": _FOLDS,
        "within.groups": _FOLDS,
    }
    results = xcorpus.run(
        argument, norm="auto", evaluator="within", **{**options, "settings": settings}
    )
    table = results.predictions
    scores = table.filter(regex="^score_")
    truths = scores.columns.get_indexer(pd.Index("score_" + table["truth"].astype(TEXT)))
    lead = scores.max(axis=1) - scores.to_numpy()[np.arange(len(table)), truths]
    names = xcorpus.clip_names(results.utterances.set_index("clip").loc[table["clip"]])
    truth, prediction = table["truth"].astype(TEXT), table["prediction"].astype(TEXT)
    columns = [names, truth, prediction, lead.astype(float).round(2)]
    suspects = pd.DataFrame(dict(zip(_SUSPECT_COLUMNS, columns, strict=True)))
    return suspects[lead > 0].nlargest(_MOST_SUSPECTS, "lead")
