"""Results whose predictions are drawn at random, so that any size of run costs no training."""

import itertools
from html.parser import HTMLParser

import numpy as np
import pandas as pd

import xcorpus
from xcorpus.results.method_names import parts_of

AWKWARD = [
    "=1+1", "<script>alert(1)</script>", "$x^$", "a_b & 50%", "Żółć ąę", "日本語", "_first",
    '[x] {y} \\z ~#"', "</svg>--\x1b\u202e",
]  # fmt: skip

_SHARED = [3] * 6 + [4] * 10 + [5] * 4 + [6] * 3
"""Classes that the sides share in 23 combinations: 409 subsets, as in Schuller et al."""


def evaluation(train, test, skill=0.5, classes=("anger", "joy"), speakers=6, **more):
    """Describe one evaluation. `skill` is the share of clips, per speaker, that are not guessed."""
    kind = "within" if train == test else "pooled" if "+" in train else "pairwise"
    norm = more.get("normalizer", "speaker")
    return parts_of(xcorpus.Experiment(()), "bands", norm) | dict(
        sweep="", training_score=np.nan,
        split="", condition="clean", folds=1, chosen="", shortcut_uar=0.4, shortcut_cue="length",
        train=train, test=test, features="bands", normalizer=norm, task="common", classes=classes,
        method=f"bands, {norm}", kind=kind, evaluator=kind, target="emotion", skill=skill,
        train_counts=[10] * len(classes), left_out_speaker=0, left_out_recording=0,
        speakers=[f"s{n}" for n in range(speakers)] if isinstance(speakers, int) else speakers,
    ) | more  # fmt: skip


def results_of(evaluations, takes=8, seed=0):
    random = np.random.default_rng(seed)
    drawn, described = [], []
    for number, e in enumerate(evaluations):
        names, speakers = np.array(sorted(e["classes"]), object), np.array(e["speakers"], object)
        who, truth, take = np.indices((len(speakers), len(names), takes)).reshape(3, -1)
        knows = random.random(len(who)) < np.broadcast_to(e["skill"], len(speakers))[who]
        guess = np.where(knows, truth, random.integers(len(names), size=len(who)))
        people = np.array([s and f"{e.get('scope', e['test'])}:{s}" for s in speakers], object)
        files = np.array([f"{e['test']}/{n}" for n in range(len(speakers))], object)
        columns = files[who], take, speakers[who], people[who], names[truth], names[guess]
        drawn.append((np.full(len(who), number), *columns))
        joined = {"classes": "+".join(names), "train_counts": "+".join(map(str, e["train_counts"]))}
        described.append({k: v for k, v in e.items() if k not in ("skill", "speakers")} | joined)
    table = pd.DataFrame(described)
    header = ["evaluation", "file", "start", "speaker", "person", "truth", "prediction"]
    predictions = pd.DataFrame(
        dict(zip(header, map(np.concatenate, zip(*drawn, strict=True)), strict=True))
    ).assign(end=np.nan)
    keys = table[["train", "test", "features", "normalizer", "task", "classes"]].astype("category")
    predictions = predictions.join(keys, on="evaluation")
    skipped = pd.DataFrame(columns=["corpus", "file", "speaker", "emotion", "reason", "detail"])
    experiment = xcorpus.Experiment(
        (), features=("bands",), normalizers=tuple(table["normalizer"].unique())
    )
    record = xcorpus.Record(xcorpus="1.0", experiments=(experiment,))
    predictions["clip"] = predictions["file"] + "@" + predictions["start"].astype("str")
    sides = pd.DataFrame(
        [
            (n, e["train"].split("+"), sorted(e["classes"]), e["train_counts"])
            for n, e in enumerate(evaluations)
        ],
        columns=["evaluation", "train", "classes", "train_counts"],
    )
    scores = xcorpus.score(predictions, table)
    return xcorpus.Results(scores, predictions, skipped, record, sides, pd.DataFrame())


def schuller_sized():
    """Give 1,820 evaluations."""
    corpora = ["emodb", "des", "enterface", "smartkom"]
    sides = ["avic", "susas", "avic+susas", "aibo+susas", "aibo+avic+susas", "aibo"]
    levels = {"arousal": ("high", "low"), "valence": ("negative", "positive")}
    evaluations = []
    for norm, skill in (("speaker", 0.45), ("none", 0.2), ("corpus", 0.35), ("other", 0.4)):
        for (test, train), n in zip(itertools.product(corpora, sides), _SHARED, strict=False):
            same = dict(train=train, test=test, skill=skill, normalizer=norm, speakers=4)
            for size in range(2, n + 1):
                for classes in itertools.combinations(xcorpus.EMOTIONS[n % 3 :][:n], size):
                    evaluations.append(evaluation(classes=classes, task="subsets", **same))
            for task, classes in levels.items():
                evaluations.append(evaluation(classes=classes, task=task, target=task, **same))
    return results_of(evaluations, takes=3)


class Page(HTMLParser):
    """A report's tags, and its text as a whole and in figures."""

    def __init__(self, folder):
        super().__init__()
        self.tags, self.in_figures, self._pieces, self._tag = [], [], [], None
        self.feed((folder / "report.html").read_text(encoding="utf-8"))
        self.text = " ".join(" ".join(self._pieces).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        self._tag = tag

    def handle_endtag(self, tag):
        self._tag = None

    def handle_data(self, data):
        if self._tag not in ("style", "title"):
            self._pieces.append(data)
        if self._tag == "text":
            self.in_figures.append(data)
