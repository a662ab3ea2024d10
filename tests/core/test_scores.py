import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats
from sklearn.metrics import accuracy_score, balanced_accuracy_score, f1_score

from xcorpus import MACRO_F1, UAR, Experiment, Metric, Record, Results
from xcorpus.results.method_names import parts_of
from xcorpus.results.metrics import WAR
from xcorpus.results.scores import EVALUATION_KEYS, score
from xcorpus_papers.distance_to_maximum import distance_to_maximum
from xcorpus_report.statistics.comparisons import compare, holm, mcnemar
from xcorpus_report.statistics.pairing import pairs_of

# A metric on numbers, as a user would write it: the mean squared error.
ERROR = Metric("mse", lambda a, b: np.c_[(a - b) ** 2, 1 + 0 * a], lambda s: s[..., 0] / s[..., 1])
REFERENCES = {
    UAR: balanced_accuracy_score,
    WAR: accuracy_score,
    MACRO_F1: lambda truth, predicted: f1_score(
        truth, predicted, labels=np.unique(truth), average="macro"
    ),
    ERROR: lambda truth, predicted: np.mean((truth - predicted) ** 2),
}


@pytest.mark.parametrize("metric", REFERENCES, ids=lambda metric: metric.name)
@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.lists(st.tuples(*[st.integers(0, 3)] * 3), min_size=2, max_size=40))
def test_a_metric_and_its_interval_follow_their_definitions(metric, clips):
    truth, predicted, speakers = np.array(clips).T
    found = metric.tally(truth, predicted, speakers).estimate()
    assert found.value == pytest.approx(REFERENCES[metric](truth, predicted))
    n = len(set(speakers))
    if n == 1:
        assert np.isnan(found.interval()).all()
        return
    left = [
        REFERENCES[metric](truth[speakers != s], predicted[speakers != s]) for s in set(speakers)
    ]
    error = np.sqrt((n - 1) / n * np.sum((left - np.mean(left)) ** 2))
    reach = stats.t.ppf(0.975, n - 1) * error
    assert found.interval(limits=(-np.inf, np.inf)) == pytest.approx(
        (found.value - reach, found.value + reach), abs=1e-9
    )


@pytest.mark.parametrize("n_speakers", [4, 10])
def test_the_interval_covers_the_truth(n_speakers):
    random = np.random.default_rng(2010)
    ease = np.array([1.2, 0.6, 0.0, 0.4])

    def recalls(n):
        return special.expit(ease + random.normal(0, 0.5, (n, 1)) + random.normal(0, 0.4, (n, 4)))

    truth, covered = recalls(400_000).mean(), []
    for _ in range(3000):
        counts = 1 + random.poisson([14, 8, 8, 5], (n_speakers, 4))
        speakers, classes = np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), 4)
        hits = random.uniform(size=len(classes)) < recalls(n_speakers)[speakers, classes]
        low, high = UAR.tally(classes, (classes + ~hits) % 4, speakers).estimate().interval()
        covered.append(low <= truth <= high)
    print(f"coverage with {n_speakers} speakers: {np.mean(covered):.3f}")
    assert 0.92 <= np.mean(covered) <= 0.975


@given(st.integers(0, 60), st.integers(0, 60))
def test_mcnemar_is_the_exact_binomial_test(a, b):
    assert mcnemar(a, b) == pytest.approx(stats.binomtest(a, a + b).pvalue if a + b else 1)


def test_holm_on_a_worked_example():
    assert holm(np.array([0.01, 0.04, 0.03, 0.005])) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def results_of(hits_by_method, speakers):
    truth = np.array(["a", "b"])[np.arange(len(speakers)) % 2]
    tables = [
        pd.DataFrame(
            dict.fromkeys(EVALUATION_KEYS, "x")
            | dict(evaluation=n, clip=np.arange(len(truth)), person=speakers)
            | dict(truth=truth, prediction=np.where(hits, truth, np.roll(truth, 1)))
        ).sample(frac=1, random_state=n)
        for n, hits in enumerate(hits_by_method)
    ]
    predictions = pd.concat(tables, ignore_index=True)
    scores = score(predictions)
    scores = scores.assign(
        **parts_of(Experiment(()), "x", "x"),
        evaluator="x",
        kind="x",
        split="",
        condition="",
        method=list("abc"),
    )
    return Results(scores, predictions, pd.DataFrame(), Record(), pd.DataFrame(), pd.DataFrame())


def test_a_paired_interval_is_a_corrected_t_interval_when_speakers_are_alike():
    speakers = np.repeat(np.arange(8), 20)
    hits = np.random.default_rng(0).uniform(size=(3, 160)) < [[0.6], [0.8], [0.7]]
    table = compare(pairs_of(results_of(hits, speakers)))
    assert list(zip(table["method_a"], table["method_b"], strict=True)) == [
        ("a", "b"),
        ("a", "c"),
        ("b", "c"),
    ]
    per_speaker = hits.reshape(3, 8, 20).mean(axis=2)
    expected = stats.ttest_rel(per_speaker[1], per_speaker[0]).confidence_interval(1 - 0.05 / 3)
    first = table.iloc[0]
    assert (first["difference_low"], first["difference_high"]) == pytest.approx(expected)
    assert first["only_b_right"] == (hits[1] & ~hits[0]).sum()


def test_distance_to_maximum_by_hand():
    scores = pd.DataFrame(
        parts_of(Experiment(()), "x", "")
        | dict(normalizer=list("pqpqpq"), uar=[0.8, 0.4, 0.3, 0.6, 0.9, 0.45], war=0.5)
        | dict(
            classes=list("aabbcc"),
            target=["emotion"] * 4 + ["arousal"] * 2,
            n_classes=2,
            metric="uar",
            condition="clean",
        )
        | dict.fromkeys(["train", "test", "task", "evaluator", "split", "kind"], "x")
    )
    scores.loc[3, "uar"] = 0.225
    table = distance_to_maximum(scores).set_index(["measure", "normalizer"])
    assert list(table.loc["uar", "2"]) == pytest.approx([0, np.hypot(0.5, 0.25)])
    assert list(table.loc["uar", "mean"]) == pytest.approx([0, (np.hypot(0.5, 0.25) + 0.5) / 2])
    assert list(table.loc["war", "mean"]) == [0, 0]
    assert distance_to_maximum(scores[scores["normalizer"] == "p"]).empty
    tuned = scores[:1].assign(tuned=True, uar=1.0)
    mixed = distance_to_maximum(pd.concat([tuned, scores], ignore_index=True))
    assert list(mixed["mean"]) == list(table["mean"])
