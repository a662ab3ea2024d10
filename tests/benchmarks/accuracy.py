"""The transfer benchmark: prints the table of docs/accuracy.md, and checks its targets.

    XC_TEST_DATA=FOLDER python tests/benchmarks/accuracy.py [--features NAME ...] [--other-splits]

Each of EMO-DB, RAVDESS and nEMO is tested after training on the other two: once whole, and then as
tables in which every speaker is 80% neutral. The whole table needs both optional feature plugins.
--other-splits prints the table of docs/adaptation.md instead.
"""

import argparse
import os
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import xcorpus

CORPORA = {"emodb": "EMO-DB", "ravdess": "RAVDESS", "nemo": "nEMO"}
CLASSES = ["anger", "joy", "neutral", "sadness"]
DRAWS = 5
SETTINGS = {"embeddings": {"embeddings.model": "facebook/wav2vec2-base-960h"}}


class Setting(NamedTuple):
    features: str
    norm: str = "speaker"
    adapt: str | None = None


RECOMMENDED = Setting("whisper", "speaker-adaptive", "self-training")
SPEAKER_NORMS = ("speaker", "speaker-adaptive")
ROWS = [
    *map(Setting, ["pros", "supra1406", "egemaps", "compare", "opensmile-is12", "embeddings"]),
    *(
        Setting(features, norm, adapt)
        for features in ("is12", "whisper")
        for norm in ("none", "corpus", "speaker-corpus", *SPEAKER_NORMS)
        for adapt in (None, "coral", "instance-selection", "self-training")
        if not adapt or norm in SPEAKER_NORMS
    ),
    Setting("is12+whisper"),
    RECOMMENDED._replace(features="is12+whisper"),
]


def skewed_table(utterances, large, share, seed):
    """Give each speaker that share of the large class, and draw the other classes evenly."""
    random, drawn, kept = np.random.default_rng(seed), Counter(), []
    for _, own in utterances[utterances["emotion"].isin(CLASSES)].groupby("speaker"):
        many = own.index[own["emotion"] == large]
        others = list(random.permutation(own.index.difference(many)))
        kept += list(many)
        for _ in range(round(len(many) * (1 - share) / share)):
            row = min(others, key=lambda row: drawn[own["emotion"][row]])
            others.remove(row)
            drawn[own["emotion"][row]] += 1
            kept.append(row)
    return utterances.loc[sorted(kept), ["file", "speaker", "emotion"]]


def write_tables(argument, folder, large="neutral", share=0.8):
    utterances = xcorpus.load_corpora([argument], (), xcorpus.Components()).utterances
    tables = [folder / f"{large}{seed}.csv" for seed in range(DRAWS)]
    for seed, table in enumerate(tables):
        skewed_table(utterances, large, share, seed).to_csv(table, index=False)
    return tables


def recall(predictions):
    """UAR with its jackknife error. A speaker is left out of all draws at once."""
    truth, predicted = (predictions[column].astype(str) for column in ("truth", "prediction"))
    hits = (truth == predicted).to_numpy(float)
    speakers = pd.factorize(predictions["speaker"])[0]
    return xcorpus.class_average(hits, pd.factorize(truth)[0], speakers)


def mean_of(estimates):
    """Average independent estimates, with Welch and Satterthwaite's degrees of freedom."""
    values, errors, speakers = np.array(estimates).T
    variances = (errors / len(estimates)) ** 2
    freedom = variances.sum() ** 2 / ((variances**2 / (speakers - 1)).sum() or np.inf)
    return xcorpus.Estimate(values.mean(), np.sqrt(variances.sum()), int(max(freedom, 1)) + 1)


def measure(rows, arguments, folder, workers):
    """Give each setting's estimates, by measure and in the order of CORPORA."""
    found = {row: defaultdict(list) for row in rows}
    for name, argument in arguments.items():
        sides = dict(
            train=[other for other in arguments.values() if other != argument],
            test=[argument, *write_tables(argument, folder)],
        )
        features = None
        for row in rows:
            print(name, *filter(None, row), file=sys.stderr)
            settings = SETTINGS.get(row.features)
            experiment = xcorpus.declare(
                **sides, **row._asdict(), classes=CLASSES, settings=settings
            )
            if not features or features.feature_set.name != row.features:
                features = xcorpus.extract(
                    *experiment.corpora, features=row.features, settings=settings, jobs=workers.jobs
                )
            predictions = xcorpus.evaluate(experiment, features, workers).predictions
            skewed = predictions[predictions["test"] != name]
            found[row]["even"].append(recall(predictions[predictions["test"] == name]))
            found[row]["skewed"].append(recall(skewed))
            found[row]["neutral"].append(recall(skewed[skewed["truth"] == "neutral"]))
    return found


def other_splits(arguments, folder):
    """Yield a title and the flags of its runs. A run's tables last until the next is yielded."""
    everything = dict(corpora=arguments.values(), classes=CLASSES)
    yield "Within each corpus", everything | dict(evaluator="within")
    yield "One corpus to another, six pairs", everything | dict(evaluator="pairwise")
    pooled = everything | dict(evaluator="pooled")
    yield "Two to one, with fear as a fifth class", pooled | dict(classes=[*CLASSES, "fear"])
    for task in ("arousal", "valence"):
        yield f"Two to one, {task}", pooled | dict(classes=None, task=task)
    for large, share in (("neutral", 0.6), ("anger", 0.7), ("sadness", 0.8)):
        for argument in arguments.values():
            train = [other for other in arguments.values() if other != argument]
            test = write_tables(argument, folder, large, share)
            yield f"Two to one, {share:.0%} {large}", dict(train=train, test=test, classes=CLASSES)


def print_other_splits(arguments, folder, workers):
    methods = [("speaker", None), ("speaker-adaptive", None), RECOMMENDED[1:]]
    found = defaultdict(lambda: defaultdict(list))
    for title, flags in other_splits(arguments, folder):
        print(title, file=sys.stderr)
        corpora = flags.pop("corpora", ())
        for name in ("is12", "whisper"):
            everything = xcorpus.declare(*corpora, **flags).corpora
            features = xcorpus.extract(*everything, features=name, jobs=workers.jobs)
            for norm, adapt in methods:
                run = xcorpus.declare(*corpora, **flags, features=name, norm=norm, adapt=adapt)
                scores = xcorpus.evaluate(run, features, workers).scores
                found[title][name, norm, adapt] += list(scores["uar"])
    columns = next(iter(found.values()))
    header = ["Split", *(", ".join(f"`{part}`" for part in key if part) for key in columns)]
    print("|", " | ".join(header), "|")
    print("|---" * len(header) + "|")
    for title, row in found.items():
        print("|", " | ".join([title, *(f"{100 * np.mean(row[k]):.1f}" for k in columns)]), "|")


def cell(estimate):
    low, high = np.clip(estimate.interval(), 0, 1)
    return f"{100 * estimate.value:.1f} ({100 * low:.0f}–{100 * high:.0f})"


def print_table(found):
    header = ["Features", "Normaliser", "Adaptation", *CORPORA.values(), "Mean"]
    header += ["80% neutral: mean", "80% neutral: neutral recall", "Its lowest"]
    print("|", " | ".join(header), "|")
    print("|---" * len(header) + "|")
    for row, measures in found.items():
        cells = [f"`{part}`" if part else "" for part in row] + list(map(cell, measures["even"]))
        cells += [cell(mean_of(measures[kind])) for kind in ("even", "skewed", "neutral")]
        cells.append(f"{100 * min(measures['neutral']).value:.1f}")
        mark = "**" if row == RECOMMENDED else ""
        print("|", " | ".join(f"{mark}{text}{mark}" for text in cells), "|")


def missed_targets(found):
    if RECOMMENDED not in found:
        return []
    best = found[RECOMMENDED]
    unadapted = max(mean_of(found[Setting("whisper", n)]["skewed"]).value for n in SPEAKER_NORMS)
    targets = {
        "a mean UAR of 88%": mean_of(best["even"]).value >= 0.88,
        "at most 2 points lost at 80% neutral": mean_of(best["skewed"]).value >= unadapted - 0.02,
        "70% neutral recall on each corpus": min(best["neutral"]).value >= 0.7,
    }
    return [target for target, met in targets.items() if not met]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    known = sorted({row.features for row in ROWS})
    parser.add_argument("--features", action="append", choices=known, help="only these rows")
    parser.add_argument("--other-splits", action="store_true")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    if not os.environ.get("XC_TEST_DATA"):
        sys.exit("Set XC_TEST_DATA to the folder that holds corpora/emodb, ravdess and nemo.")
    data = Path(os.environ["XC_TEST_DATA"]).resolve()
    arguments = {name: f"{name}={data / 'corpora' / name}" for name in CORPORA}
    workers = xcorpus.Workers(options.jobs)
    rows = [row for row in ROWS if row.features in (options.features or known)]
    with tempfile.TemporaryDirectory() as folder:
        try:
            if options.other_splits:
                print_other_splits(arguments, Path(folder), workers)
                return
            found = measure(rows, arguments, Path(folder), workers)
        except xcorpus.XcError as error:
            sys.exit(str(error))
    print_table(found)
    if missed := missed_targets(found):
        sys.exit(f"The recommended setting misses: {'; '.join(missed)}.")


if __name__ == "__main__":
    main()
