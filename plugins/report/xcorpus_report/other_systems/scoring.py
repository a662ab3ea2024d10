"""`xc score`: another system's answers as a run."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from xcorpus import (
    TEXT,
    Components,
    FeatureExtractor,
    FeatureSet,
    Floats,
    Fold,
    PlannedSplit,
    Predicted,
    Results,
    Workers,
    XcError,
    check_run_folder,
    declare,
    extract_features,
    load_corpora,
    parse_source,
    problem_of,
    score,
    typed,
)
from xcorpus.corpus.labels import Labeller, MappingArgument, stop
from xcorpus.corpus.sources import TABLE_LOADER, CorpusArgument
from xcorpus.evaluation import columns
from xcorpus.experiment import Names
from xcorpus.results.method_names import parts_of
from xcorpus.results.recording import record_of
from xcorpus_report.other_systems.answers import read_answers
from xcorpus_report.statistics.pairing import EXTERNAL

_NO_ANSWER = "(no answer)"


class _Nothing(FeatureExtractor):
    """Extracting it finds the usable clips and their ids, as a run does."""

    name, version = "clip ids", "1"

    def names(self) -> list[str]:
        return ["zero"]

    def groups(self) -> list[str]:
        return ["spectral"]

    def extract(self, signal: Floats) -> Floats:
        return np.zeros(1, np.float32)


@typed
def score_system(
    predictions: str | os.PathLike[str],
    corpus: CorpusArgument,
    *,
    name: str | None = None,
    column: str | None = None,
    classes: Names = None,
    partition: str | None = None,
    by: Names = None,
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
    columns.check_groups(experiment, corpora.utterances)
    components.get("corpus", TABLE_LOADER)  # which reads the answers
    components.check_all_used()
    corpora = extract_features(
        corpora, FeatureSet([_Nothing()]), Workers(jobs, None, progress)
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
        parse_source(path), set(given.labels) - {""}, stop, str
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
    if answers.tolist() == [names[code] for code in problem.codes[scored]]:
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
    evaluated = [columns.Evaluated(method, split, problem, blank)]
    evaluations, sides = columns.evaluation_tables(evaluated, utterances)
    table = columns.prediction_table(evaluated, evaluations, utterances)
    labels = pd.CategoricalDtype(sorted({*names, *answers}))
    table = table.assign(prediction=answers).astype({"truth": labels, "prediction": labels})
    record = record_of(experiment, corpora, components, [*corpora.notes, *notes])
    results = Results(score(table, evaluations), table, corpora.skipped, record, sides, utterances)
    if out is not None:
        results.save(out)
    return results
