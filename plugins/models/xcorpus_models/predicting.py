"""Applies a model to new audio."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import xcorpus
from xcorpus import Floats, Method, Side, Workers, XcError, screen
from xcorpus_models import calibration, explanation
from xcorpus_models.calibration import Doubles
from xcorpus_models.inputs import gather
from xcorpus_models.manner import measure
from xcorpus_models.model import Model
from xcorpus_models.model_file import load_model

FEWEST_OF_A_SPEAKER = 2
FEWEST_IN_A_TABLE = 8
"""Below these numbers of clips, statistics would remove more emotion than speaker."""

_NO_SPEECH = "it has no voiced sound that moves as speech does"


def predict(
    model: Model | str | os.PathLike[str],
    *inputs: str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    explain: bool = False,
    target: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Do what `xc predict` does: give file, emotion and a probability per class for every clip.

    A clip that is unusable or holds no speech has no emotion. The result's `attrs["rejected"]`
    gives the reason for each such clip.
    """
    model = model if isinstance(model, Model) else load_model(model)
    classes, workers = model.card.classes, Workers(jobs, scheduler, progress)
    aim = xcorpus.emotion_name(target) if target else None
    if aim and aim not in classes:
        raise XcError(f"--target must be one of the model's classes: {', '.join(classes)}.")
    if out is not None:
        if Path(out).suffix.lower() != ".csv":
            raise XcError(f"--out must end in .csv, unlike {out}.")
        xcorpus.check_file_free(Path(out))
    feature_set, methods = model.components()
    given = gather(inputs)

    features = xcorpus.extract_features(given, feature_set, workers, lenient=True)
    usable = features.corpora.utterances
    measures = (
        measure(features.corpora, workers) if len(usable) else pd.DataFrame(index=usable.index)
    )
    speech = measures.notna().all(axis=1).to_numpy()
    clips, measures = usable[speech].reset_index(drop=True), measures[speech].reset_index(drop=True)
    shares, grouped = _probabilities(model, methods, clips, features.matrix[speech])

    winners = shares.argmax(axis=1)
    parts = [
        pd.DataFrame({"emotion": np.array(classes)[winners]}),
        pd.DataFrame(shares, columns=classes),
    ]
    if (explain or aim) and len(clips):
        targets = np.full(len(clips), classes.index(aim)) if aim else winners
        speakers = clips["corpus"] + ":" + clips["person"]
        parts.append(
            explanation.explain(measures, speakers, winners, targets, model.manners, classes)
        )
    table = (
        pd.concat(parts, axis=1)
        .set_axis(pd.Index(clips["position"]))
        .reindex(given.utterances.index)
    )
    table.insert(0, "file", xcorpus.clip_names(given.utterances), allow_duplicates=True)

    silent = usable[~speech].assign(reason="no speech", detail=_NO_SPEECH)
    rejected = pd.concat([features.corpora.skipped, silent], ignore_index=True)
    reasons = rejected["reason"].astype("str") + ": " + rejected["detail"].astype("str")
    table.attrs["rejected"] = dict(zip(xcorpus.clip_names(rejected), reasons, strict=True))
    if progress:
        screen.show_notes(features.corpora.notes)
        screen.say(f"Judged {grouped} clips grouped by speaker and {len(clips) - grouped} alone.")
        if grouped:
            screen.say(
                "Grouping gives wrong answers for a speaker who shows one emotion only. "
                "Leave such a speaker's id empty."
            )
    if out is not None:
        with xcorpus.publishing_file(Path(out)) as draft:
            xcorpus.write_csv(table, draft)
    return table


def _probabilities(
    model: Model, methods: dict[str, Method], clips: pd.DataFrame, matrix: Floats
) -> tuple[Doubles, int]:
    """Give each clip's probabilities, and how many went through the head for grouped clips."""
    speakers = clips["person"].factorize()[0]
    alone, batches = np.ones(len(clips), bool), []
    for rows in clips.groupby("corpus").indices.values() if "grouped" in methods else ():
        known = np.asarray(rows)[speakers[rows] >= 0]
        known = known[np.bincount(speakers[known])[speakers[known]] >= FEWEST_OF_A_SPEAKER]
        if len(known) >= FEWEST_IN_A_TABLE:
            batches.append(("grouped", known))
            alone[known] = False
    if alone.any():
        batches.append(("alone", np.flatnonzero(alone)))

    shares = np.zeros((len(clips), len(model.card.classes)))
    with threadpool_limits(1):
        for name, known in batches:
            head, method = model.heads[name], methods[name]
            side = method.normalized(
                Side(matrix[known], speakers[known], np.zeros(len(known), int))
            )
            shares[known] = calibration.probabilities(head.evidence(method, side), head.factors)
    return shares, int((~alone).sum())
