"""`xc score`: another system's answers as a run."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from xcorpus import (
    EXTERNAL,
    TEXT,
    Components,
    CorpusArgument,
    Evaluated,
    FeatureSet,
    Fold,
    Labeller,
    MappingArgument,
    PlannedSplit,
    Predicted,
    Results,
    Workers,
    XcError,
    check_groups,
    check_run_folder,
    declare,
    extract_features,
    load_corpora,
    parse_source,
    parts_of,
    problem_of,
    results_of,
    score,
    typed,
)
from xcorpus_formats import ClipIds
from xcorpus_report.other_systems.answers import read_answers

_NO_ANSWER = "(no answer)"


@typed
def score_system(
    predictions: str | os.PathLike[str],
    corpus: CorpusArgument,
    *,
    name: str | None = None,
    column: str | None = None,
    classes: str | Iterable[str] | None = None,
    partition: str | None = None,
    by: str | Iterable[str] | None = None,
    mapping: MappingArgument = None,
    settings: Mapping[str, Any] | None = None,
    out: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    progress: bool = False,
) -> Results:
    """Do what `xc score` does, for a table of files and answers. A missing answer is wrong."""
    path = Path(predictions)
    name = name or path.stem
    if out is not None:
        check_run_folder(out)
    experiment = declare(
        corpus, evaluator=EXTERNAL, classes=classes, by=by, mapping=mapping, settings=settings
    )
    components = Components(experiment.settings)
    corpora = load_corpora(experiment.corpora, experiment.mapping, components)
    check_groups(experiment, corpora.utterances)
    components.get("corpus", "table")  # which reads the answers
    components.check_all_used()
    corpora = extract_features(
        corpora, FeatureSet([ClipIds()]), Workers(jobs, None, progress)
    ).corpora
    utterances = corpora.utterances
    problem = problem_of(experiment, utterances, components)

    known = [
        *problem.classes.names,
        *utterances["emotion"].dropna().unique(),
        *(rule.label for rule in experiment.mapping),
    ]
    given = read_answers(path, utterances, column, known, experiment.settings)
    meanings = Labeller(experiment.mapping, components).interpret_all(
        parse_source(path), set(given.labels) - {""}, _refuse, str
    )
    places, said = given.places, dict[int, str]()
    for file, label, place in zip(given.files, given.labels, places, strict=True):
        answer = meanings.get(label, [None])[0] or _NO_ANSWER
        if place >= 0 and said.setdefault(place, answer) != answer:
            raise XcError(f"{path} has two answers for {file.name}: {said[place]} and {answer}.")
    parts = utterances.reindex(columns=["partition", "split"])
    parts_of_clips = parts["partition"].fillna(parts["split"]).astype(TEXT).str.lower()
    wanted = (parts_of_clips == partition.lower()).to_numpy() if partition else True
    scored, names = np.flatnonzero((problem.codes >= 0) & wanted), problem.classes.names
    answered = parts_of_clips.iloc[list(said)].dropna().unique()
    if not len(scored) or (not partition and len(answered) == 1 < parts_of_clips.nunique()):
        raise XcError(
            f"{path} answers clips of the partitions: {', '.join(answered) or 'none'}. Name the "
            "one to score with --partition."
        )
    answers = pd.Series([said.get(row, _NO_ANSWER) for row in scored.tolist()])
    if not answers.isin(names).any():
        raise XcError(
            f"{path} gives none of {', '.join(names)} for any clip of {corpora.sources[0].name}. "
            "Check its file column, and say what its labels mean with --mapping."
        )
    truth = pd.Series([names[code] for code in problem.codes[scored]])
    if given.rivals and ((answers == truth) | (answers == _NO_ANSWER)).all():
        raise XcError(
            f"In {path}, '{given.column}' holds the corpus's own labels, so the answers may be in: "
            f"{', '.join(given.rivals[:12])}. Say which with --column NAME, and what free text "
            "means with --mapping."
        )
    counts = {
        "clips have no answer, which counts as wrong": (answers == _NO_ANSWER).sum(),
        "answers are outside the classes, and count as wrong": (
            ~answers.isin([*names, _NO_ANSWER])
        ).sum(),
        "rows name no usable clip of the corpus": places.count(-1),
    }
    notes = [f"{name}: {count} {words}." for words, count in counts.items() if count]
    if given.column != "emotion":
        notes.append(f"{name}: read '{given.column}' as the answers.")
    if (answers == truth).all():
        notes.append(
            f"{name}: '{given.column}' holds the corpus's own labels. If the answers are in "
            "another column, name it with --column."
        )
    if never := sorted(set(names) - set(answers)):
        notes.append(f"{name} never says {', '.join(never)}. If it cannot, choose --classes.")

    none = np.zeros(0, np.intp)
    fold, test = Fold(none, scored, none, none), corpora.sources[0].name
    split = PlannedSplit(
        EXTERNAL,
        (EXTERNAL,),
        test,
        (partition or "").lower(),
        EXTERNAL,
        [fold],
        [problem],
        False,
        [None],
    )
    method = parts_of(experiment, name, "") | {"method": name}
    blank = Predicted(scored, 0 * scored, np.full((len(scored), len(names)), np.nan, np.float32))
    evaluated = [Evaluated(method, split, problem, blank)]
    results = results_of(experiment, corpora, components, evaluated, [*corpora.notes, *notes])
    labels = pd.CategoricalDtype(sorted({*names, *answers}))
    table = results.predictions.assign(prediction=answers)
    table = table.astype({"truth": labels, "prediction": labels})
    scores = results.scores.assign(**{str(key): cells for key, cells in score(table).items()})
    results = replace(results, scores=scores, predictions=table)
    if out is not None:
        results.save(out)
    return results


def _refuse(message: str) -> None:
    raise XcError(message)
