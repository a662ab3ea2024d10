"""The seven-corpus benchmark: measures docs/accuracy.csv, and prints the tables of docs/accuracy.md.

    XC_TEST_DATA=DATA python tests/benchmarks/accuracy.py [--features NAME ...] [--out FILE]

Each corpus is tested after training on the other six.
"""

import argparse
import os
import sys
from pathlib import Path
from typing import NamedTuple

os.environ["OPENBLAS_NUM_THREADS"] = "1"
sys.path.insert(0, str(Path(__file__).parents[1]))

import numpy as np
import pandas as pd

import real_corpora
import xcorpus
from real_corpora import FOUR, NAMES
from xcorpus import UAR

DRAWS = 5
NEUTRAL = FOUR.index("neutral")


class Setting(NamedTuple):
    features: str
    norm: str = "auto"
    classifier: str = "svm"
    adapt: str | None = None
    augment: str | None = None


WHISPER = Setting("whisper", "auto", "offset-svm", "skewed-self-training")
BEST = WHISPER._replace(features="w2v-bert", classifier="centred-svm", adapt="auto-self-training")
ROWS = [
    Setting("is12", "speaker"),
    Setting("is12"),
    Setting("pros"),
    Setting("whisper"),
    WHISPER,
    BEST._replace(features="whisper"),
    Setting("w2v-bert", "speaker"),
    Setting("w2v-bert", "speaker-adaptive"),
    Setting("w2v-bert"),
    BEST._replace(classifier="offset-svm"),
    BEST._replace(adapt=None),
    BEST._replace(adapt="self-training"),
    BEST,
    BEST._replace(augment="rooms"),
]


def skewed(labels, speakers, large, share, random):
    """Keep every clip of the large class, and draw the other classes evenly up to its share.

    Each speaker gives others in proportion to their own large class, as far as they have any.
    """
    kept, drawn = list(np.flatnonzero(labels == large)), np.zeros(len(FOUR))
    others = list(random.permutation(np.flatnonzero((labels >= 0) & (labels != large))))
    total = round(len(kept) / share)

    def draw(rows):
        row = min(rows, key=lambda row: drawn[labels[row]])
        others.remove(row)
        kept.append(row)
        drawn[labels[row]] += 1

    for speaker in random.permutation(np.unique(speakers)):
        for _ in range(
            round(((speakers == speaker) & (labels == large)).sum() * (1 - share) / share)
        ):
            if len(kept) < total and (own := [row for row in others if speakers[row] == speaker]):
                draw(own)
    while len(kept) < total:
        draw(others)
    return np.sort(kept)


def one_emotion(labels, speakers, random):
    """Leave each speaker one of their classes, taking the classes in turn."""
    kept = []
    for turn, speaker in enumerate(random.permutation(np.unique(speakers))):
        own = np.unique(labels[(speakers == speaker) & (labels >= 0)])
        label = turn % len(FOUR) if turn % len(FOUR) in own else random.choice(own)
        kept += list(np.flatnonzero((speakers == speaker) & (labels == label)))
    return np.sort(kept)


def conditions(labels, speakers, adapts):
    """Give each condition's test sets, as rows of one corpus."""
    random, draws = np.random.default_rng(0), range(DRAWS)
    own = [np.flatnonzero(speakers == speaker) for speaker in np.unique(speakers)]
    cells = [rows[labels[rows] == label] for rows in own for label in range(len(FOUR))]
    one_by_one = {"one speaker": own, "one speaker, one emotion": list(filter(len, cells))}
    return ({} if adapts else one_by_one) | {  # an adapter would take hours on so many sets
        "lone": [np.arange(len(labels))],
        "mixed": [np.arange(len(labels))],
        "one emotion a speaker": [one_emotion(labels, speakers, random) for _ in draws],
        "one emotion in all": [np.flatnonzero(labels == label) for label in range(len(FOUR))],
        "80% neutral": [skewed(labels, speakers, NEUTRAL, 0.8, random) for _ in draws],
        "70% anger": [skewed(labels, speakers, 0, 0.7, random) for _ in draws],
    }


def measure(setting, features):
    """Give each measure's tallies, in the order of NAMES."""
    side, found = features.side(), {}
    labels = pd.Index(FOUR).get_indexer(features.corpora.utterances["emotion"])
    components = xcorpus.Components()
    method = xcorpus.Method.of(
        xcorpus.declare(**setting._asdict()), features.feature_set, components
    )

    conditions_trained = (
        [xcorpus.Condition.of(setting.augment, components)] if setting.augment else []
    )
    copies = xcorpus.degraded_copies(features, conditions_trained, 0, xcorpus.Workers())

    def fit(method, rows):
        clips = method.prepare(side, np.flatnonzero(rows), [copy[rows] for copy in copies])
        return method.fit(clips, np.arange(rows.sum()), labels[rows])

    for corpus in range(len(NAMES)):
        test, truth = side.take(side.corpora == corpus), labels[side.corpora == corpus]
        grouped = fit(method, side.corpora != corpus)
        alone = fit(method.alone(components), side.corpora != corpus)
        for condition, sets in conditions(truth, test.speakers, setting.adapt).items():
            fitted = alone if condition == "lone" else grouped
            said = [fitted.predict(fitted.method.prepare(test.take(rows))).labels for rows in sets]
            rows, said = np.concatenate(sets), np.concatenate(said)
            scored = {condition: truth[rows] >= 0}
            if condition == "80% neutral":
                scored["its neutral recall"] = truth[rows] == NEUTRAL
            for name, own in scored.items():
                tally = UAR.tally(truth[rows][own], said[own], test.speakers[rows][own])
                found.setdefault(name, []).append(tally)
    return found


def table_of(setting, tallies):
    for measure, own in tallies.items():
        mean = xcorpus.jackknife((1 / len(own), tally) for tally in own)
        scores = dict(zip(NAMES, (tally.value for tally in own), strict=True)) | {
            "mean": mean.value
        }
        scores["low"], scores["high"] = mean.interval()
        yield (
            setting._asdict()
            | {"measure": measure}
            | {k: round(100 * v, 1) for k, v in scores.items()}
        )


def print_markdown(table):
    print("|", " | ".join(table.columns), "|\n" + "|---" * table.shape[1] + "|")
    for row in table.itertuples(index=False):
        print("|", " | ".join(map(str, row)), "|")
    print()


def print_runs(arguments):
    """These go through `xcorpus.run`, and the first checks the table's short cut."""
    best = xcorpus.run(*arguments, classes=FOUR, evaluator="pooled", **BEST._asdict()).scores
    print(f"The best setting as a run: {100 * best['uar'].mean():.1f}")
    three = xcorpus.run(*arguments[:3], classes=FOUR, evaluator="pooled").scores["uar"]
    print(
        f"The default method on three corpora: {100 * three.mean():.1f}",
        list((100 * three).round(1)),
    )
    six = dict(
        train=arguments[:2] + arguments[3:], test=arguments[2], classes=[*FOUR, "fear", "surprise"]
    )
    for setting in (BEST._replace(norm="none", adapt=None), BEST):
        f1 = xcorpus.run(**six, **setting._asdict()).scores["macro_f1"].item()
        print(f"Six classes on nEMO, {setting}: macro-F1 {f1:.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    known = list(dict.fromkeys(row.features for row in ROWS))
    parser.add_argument("--features", action="append", choices=known, help="only these rows")
    parser.add_argument("--out", help="where to save the whole table as CSV")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    data = Path(os.environ["XC_TEST_DATA"])
    arguments = [real_corpora.argument(name, data) for name in NAMES]
    rows = []
    for name in options.features or known:
        features = xcorpus.extract(*arguments, features=name, jobs=options.jobs)
        for setting in (row for row in ROWS if row.features == name):
            print(*filter(None, setting), file=sys.stderr)
            rows += table_of(setting, measure(setting, features))
    table = pd.DataFrame(rows).fillna("")
    if options.out:
        table.to_csv(options.out, index=False)
    means = table.pivot_table("mean", list(Setting._fields), "measure", sort=False)
    print_markdown(means.reset_index())
    best = table[(table[list(BEST._fields)] == [x or "" for x in BEST]).all(axis=1)]
    if len(best):
        print_markdown(best.drop(columns=list(BEST._fields)))
        print_runs(arguments)


if __name__ == "__main__":
    main()
