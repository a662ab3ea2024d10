"""Equal methods are seldom called different, and runs are compared wherever they can be."""

import itertools

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import xcorpus
import xcorpus_report
from tones import read_rows, write_corpus, write_rows
from xcorpus import UAR
from xcorpus.results.tallies import SAME_TEST
from xcorpus_report.statistics.comparisons import compare, compare_means
from xcorpus_report.statistics.pairing import Pair

pytestmark = pytest.mark.usefixtures("toys")


def simulated(random, seeds):
    """Pair three equal methods on two corpora. Each seed is luckier or not on all speakers."""
    truth, luck, pairs = np.arange(160) % 4, random.normal(0, 0.06 * (seeds > 1), (3, seeds)), []
    for corpus in range(2):
        people, skill = (
            np.arange(160) // 16 + 10 * corpus,
            np.repeat(random.uniform(0.5, 0.8, 10), 16),
        )
        right = random.random((3, seeds, 160)) < skill + luck[..., None]
        tallies = [[UAR.tally(truth, (truth + ~r) % 4, people) for r in own] for own in right]
        row = dict.fromkeys([*SAME_TEST, "kind", "target"], "") | dict(test=corpus, metric="uar")
        for a, b in itertools.combinations(range(3), 2):
            terms = [(sign / seeds, t) for sign, m in ((-1, a), (1, b)) for t in tallies[m]]
            scores = {
                m: {n: t.value for n, t in enumerate(tallies[m])} for m in (a, b) if seeds > 1
            }
            rows = row | {"method": a}, row | {"method": b}
            pairs.append(Pair(*rows, terms, (right[a, 0], right[b, 0]), scores))
    return pairs


@pytest.mark.parametrize("seeds", [1, 3])
def test_equal_methods_seldom_differ(seeds):
    random, alarms = np.random.default_rng(0), []
    for pairs in (simulated(random, seeds) for _ in range(300)):
        tables = compare(pairs), compare_means(pairs)
        alarms.append(any((t["difference_low"] * t["difference_high"] > 0).any() for t in tables))
    assert np.mean(alarms) <= 0.07


def test_a_random_method_needs_several_seeds_for_an_interval(tmp_path, xc):
    table = write_corpus(tmp_path, "a", takes=4, blur=0.5)
    flags = dict(features="bands", classifier=["svm", "logreg", "mlp"], settings={"mlp.steps": 3})
    one, three = (xcorpus.run(table, seed=s, **flags).comparisons for s in (0, [0, 1, 2]))
    assert one["difference_low"].notna().tolist() == [True, False, False]
    assert one["mcnemar_p"].notna().tolist() == [True, False, False]
    assert three["difference_low"].notna().all()
    shown = xc(
        "run", table, "--features", "bands", "--classifier", "svm,mlp", "--out", tmp_path / "r"
    )
    assert "only if --seed is repeated" in " ".join(shown.out.split())


def test_given_sides_are_compared_with_the_same_pooled_ones(tmp_path):
    a, b, c = (write_corpus(tmp_path, name, blur=0.4) for name in "abc")
    runs = [tmp_path / name for name in ("pooled", "given", "apart")]
    xcorpus.run(a, b, c, features="bands", evaluator="pooled", out=runs[0])
    xcorpus.run(train=[a, b], test=c, features="bands", norm="none", out=runs[1])
    xcorpus.run(train=a, test=c, features="bands", norm="corpus", out=runs[2])
    results = xcorpus.compare_runs(*runs)
    assert results.comparisons[["train", "test"]].to_numpy().tolist() == [["a+b", "c"]]
    lonely = [note for note in results.record.notes if "compared with nothing" in note]
    assert lonely == []
    assert xcorpus_report.side_comparisons(results)["train_b"].tolist() == ["a"]
    xcorpus.run(a, c, features="bands", evaluator="pooled", out=runs[0])
    assert len(xcorpus.compare_runs(runs[0], runs[2]).comparisons) == 1


def test_a_change_in_the_features_does_not_pass_for_one_in_the_method(tmp_path):
    corpus, runs = write_corpus(tmp_path, "a"), [tmp_path / name for name in ("x", "y", "z")]
    for out, norm in zip(runs, ("none", "corpus", "corpus"), strict=True):
        xcorpus.run(corpus, features="bands", norm=norm, out=out)
    record = runs[2] / "run.toml"
    record.write_text(record.read_text().replace('revision = "1"', 'revision = "2"'))
    assert set(xcorpus.compare_runs(*runs[:2]).scores["method"]) == {"bands, none", "bands, corpus"}
    joined = xcorpus.compare_runs(*runs)
    assert joined.scores["method"].tolist() == [
        "bands, none, bands.version=1",
        "bands, corpus, bands.version=1",
        "bands, corpus, bands.version=2",
    ]
    joined.save(tmp_path / "all")
    assert "bands.version=2" in (tmp_path / "all/report.html").read_text()


def test_a_parameter_that_is_set_is_not_tuned_on_dev(tmp_path):
    table = write_corpus(tmp_path, "a", ["train", "dev", "test"], takes=4, blur=0.4)
    write_rows(table, [row | {"partition": row["speaker"]} for row in read_rows(table)])
    flags = dict(features="bands", evaluator="official")
    assert xcorpus.run(table, **flags).scores["chosen"].str.contains("C=").any()
    fixed = xcorpus.run(table, settings={"svm.c": 0.37}, **flags)
    grid = xcorpus.run(table, settings={"svm.c": 0.37, "svm.c_grid": [9]}, **flags)
    assert not fixed.scores["chosen"].str.contains("C=").any()
    assert fixed.predictions.equals(grid.predictions)


def test_clips_with_tied_raters_count_as_trained_on_with_votes(tmp_path):
    train, test = (write_corpus(tmp_path, name) for name in "ab")
    rows = read_rows(train)
    tied = [row | {"emotion": rows[-1]["emotion"]} if n < 2 else row for n, row in enumerate(rows)]
    write_rows(train, [r | {"rater": n} for n, own in enumerate((rows, tied)) for r in own])
    runs = (xcorpus.run(train=train, test=test, features="bands", votes=v) for v in (False, True))
    assert [run.scores["n_train"].item() for run in runs] == [len(rows) - 2, len(rows)]


def test_a_seed_deep_in_a_pipeline_makes_a_classifier_random():
    class Forest(xcorpus.Classifier):
        def estimator(self, seed):
            return make_pipeline(StandardScaler(), RandomForestClassifier(random_state=seed))

    assert Forest().random
