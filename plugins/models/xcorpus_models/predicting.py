"""Applies a model to new audio."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import xcorpus
from xcorpus import FittedMethod, Side, Workers, XcError, screen
from xcorpus_models import calibration, explanation
from xcorpus_models.calibration import Doubles
from xcorpus_models.manner import has_speech, measure
from xcorpus_models.model import Model
from xcorpus_models.model_file import load_model

FEWEST_IN_A_TABLE = 8
"""Clips of speakers who have several. With fewer, a normaliser that cannot judge whether it helps
would remove more emotion than speaker."""

_NO_SPEECH = "it has no voiced sound that moves as speech does"


@xcorpus.typed
def predict(
    model: Model | str | os.PathLike[str],
    *inputs: str | os.PathLike[str] | pd.DataFrame,
    out: str | os.PathLike[str] | None = None,
    explain: bool = False,
    target: str | None = None,
    settings: Mapping[str, Any] | None = None,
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
    feature_set, heads = model.components()
    given = xcorpus.load_inputs(inputs, loaders := xcorpus.Components(settings))
    loaders.check_all_used()

    features = xcorpus.extract_features(given, feature_set, workers, lenient=True)
    usable, keep_pauses = features.corpora.utterances, feature_set.keep_pauses
    speech = (
        has_speech(features.corpora, keep_pauses, workers) if len(usable) else np.zeros(0, bool)
    )
    side = features.side()
    if not model.card.groups_all:
        speakers = np.where(speech, side.speakers, -1)
        side = side._replace(
            speakers=np.where(np.bincount(speakers + 1)[speakers + 1] > 1, speakers, -1)
        )
    shares, trust = _probabilities(model, heads, side)

    winners = shares.argmax(axis=1)
    parts = [
        pd.DataFrame({"emotion": np.array(classes)[winners]}),
        pd.DataFrame(shares, columns=classes),
    ]
    if (explain or aim) and speech.any():
        measures = measure(features.corpora, keep_pauses, workers)
        measures.loc[~speech] = np.nan
        targets = np.full(len(usable), classes.index(aim)) if aim else winners
        parts.append(
            explanation.explain(
                measures, usable["person"], winners, targets, model.manners, classes
            )
        )
    table = pd.concat(parts, axis=1).set_axis(features.kept)[speech].reindex(given.utterances.index)
    table.insert(0, "file", xcorpus.clip_names(given.utterances), allow_duplicates=True)

    silent = usable[~speech].assign(reason="no speech", detail=_NO_SPEECH)
    rejected = pd.concat([features.corpora.skipped, silent], ignore_index=True)
    reasons = rejected["reason"].astype("str") + ": " + rejected["detail"].astype("str")
    table.attrs["rejected"] = dict(zip(xcorpus.clip_names(rejected), reasons, strict=True))
    if progress:
        screen.show_notes(features.corpora.notes)
        grouped = int((trust[speech] >= 0.5).sum())
        screen.say(f"Judged {grouped} clips grouped by speaker and {speech.sum() - grouped} alone.")
        if grouped and heads["grouped"].method.normalizer.per_speaker:
            screen.say(
                f"This model's --norm {model.card.method.normalizers[0]} gives wrong answers for a "
                "speaker who shows one emotion only. A model trained with --norm auto does not."
            )
    if out is not None:
        with xcorpus.publishing_file(Path(out)) as draft:
            xcorpus.write_csv(table, draft)
    return table


def _probabilities(
    model: Model, heads: dict[str, FittedMethod], side: Side
) -> tuple[Doubles, Doubles]:
    """Give each clip's probabilities, and the weight of the head for grouped clips in them."""
    alone, batches = np.ones(len(side.features), bool), []
    for corpus in np.unique(side.corpora) if "grouped" in heads else ():
        rows = np.flatnonzero(side.corpora == corpus)
        named = rows[side.speakers[rows] >= 0]
        sizes = np.bincount(side.speakers[named])
        if not heads["grouped"].alone:  # that one judges by itself which clips to take alone
            rows = named[: len(named) * (sizes[sizes > 1].sum() >= FEWEST_IN_A_TABLE)]
        if len(named) and len(rows):
            batches.append(("grouped", rows))
            alone[rows] = False
    if alone.any():
        batches.append(("alone", np.flatnonzero(alone)))

    count, lone = len(model.card.classes), model.heads["alone"].factors
    shares, trust = np.zeros((len(alone), count)), np.zeros(len(alone))
    with threadpool_limits(1):
        for name, rows in batches:
            answer = heads[name].predict(heads[name].method.prepare(side.take(rows)))
            trust[rows] = answer.trust * (name == "grouped")
            factors = lone + trust[rows, None] * (model.heads[name].factors - lone)
            evidence = calibration.evidence(answer.margins, answer.labels, count)
            shares[rows] = calibration.probabilities(evidence, factors)
    return shares, trust
