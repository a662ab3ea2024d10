"""Ratings and raters, against formulas that are written out here."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import Ridge
from sklearn.metrics import balanced_accuracy_score

import rated_corpus
import xcorpus
import xcorpus_models
import xcorpus_report
from xcorpus import CCC, XcError
from xcorpus_methods.ratings.concordant_ridge import ConcordantRidge

QUICK = dict(features="pros", jobs=1)


def ccc(x, y):
    return (
        2 * np.cov(x, y, bias=True)[0, 1] / (np.var(x) + np.var(y) + (np.mean(x) - np.mean(y)) ** 2)
    )


def alpha(units, distance):
    values = [value for unit in units for value in unit]
    within = sum(
        distance(a, b) / (len(u) - 1) for u in units for a, b in itertools.permutations(u, 2)
    )
    between = sum(itertools.starmap(distance, itertools.permutations(values, 2)))
    return 1 - (len(values) - 1) * within / between


def test_a_run_s_ccc_and_r_follow_from_its_ratings_and_survive_saving(clips, saved, tmp_path):
    table = saved(clips.drop(columns="emotion"))
    xcorpus.run(table, task="ratings", norm=["speaker", "none"], out=tmp_path / "run", **QUICK)
    results = xcorpus.open_run(tmp_path / "run")
    for row in results.scores.itertuples():
        own = results.predictions[results.predictions["evaluation"] == row.evaluation]
        assert own["true_rating"].tolist() == clips["arousal"].tolist()
        assert (row.metric, row.score) == (
            "ccc",
            pytest.approx(ccc(own["true_rating"], own["predicted_rating"])),
        )
        assert row.pearson == pytest.approx(
            stats.pearsonr(own["true_rating"], own["predicted_rating"])[0]
        )
        assert row.score > 0.7
    assert results.comparisons["difference"].item() == pytest.approx(
        results.scores["score"].diff()[1]
    )
    assert "Concordance (CCC) within a corpus" in (tmp_path / "run/report.html").read_text()


def test_ratings_keep_their_method_beside_classes_and_name_their_penalty(clips, saved):
    flags = dict(settings={"ratings.penalty": 2}, **QUICK)
    alone = xcorpus.run(saved(clips), task="ratings", **flags).scores
    both = xcorpus.run(
        saved(clips), task=["ratings", "common"], classifier="logreg", **flags
    ).scores
    assert both["method"].tolist() == ["pros, speaker, logreg", "pros, corpus, ratings.penalty=2.0"]
    assert both["score"][1] == alone["score"].item()
    with pytest.raises(XcError, match="--votes is for emotions"):
        xcorpus.run(saved(rated_corpus.by_rater(clips)), task="ratings", votes=True, **QUICK)


def test_the_interval_of_ccc_covers_95_percent():
    random, speakers = np.random.default_rng(0), np.repeat(np.arange(15), 30)
    true, covered = 2 * 1.25 / (1.25 + 1.25 + 0.09 + 0.36 + 0.04), 0
    for _ in range(2000):
        x = random.normal(0, 0.5, 15)[speakers] + random.normal(size=450)
        y = x + 0.2 + random.normal(0, 0.3, 15)[speakers] + random.normal(0, 0.6, 450)
        low, high = CCC.tally(x, y, speakers).estimate().interval(limits=(-1, 1))
        covered += low <= true <= high
    assert 0.93 <= covered / 2000 <= 0.97


@pytest.mark.parametrize("width", [20, 200])
def test_the_regressor_is_ridge_stretched(width):
    random = np.random.default_rng(0)
    features = random.normal(size=(100, width)).astype("f4")
    ratings = features[:, :10].sum(axis=1) + random.normal(3, 1, 100)
    ours = ConcordantRidge(0.5).fit(features, ratings, np.arange(100) % 7).coef_
    peer = Ridge(0.5 * width).fit(features, ratings).coef_
    stretch = ours @ peer / (peer @ peer)
    assert 1 < stretch < 2.001
    np.testing.assert_allclose(ours, stretch * peer, atol=1e-4)


def test_scales_are_mapped_by_their_ends_and_test_ratings_change_nothing(clips, saved):
    train, test = saved(clips[:36], "one"), clips[36:]

    def predicted(ratings, scale):
        other = saved(test.assign(arousal=ratings), "other")
        settings = {"table.scale": scale} if scale else {}
        found = xcorpus.run(train=train, test=other, task="ratings", settings=settings, **QUICK)
        return found.predictions["predicted_rating"].to_numpy()

    plain, halved = predicted(test["arousal"], "1..5"), (test["arousal"] - 3) / 2
    np.testing.assert_allclose(predicted(halved, "one:1..5,other:-1..1"), (plain - 3) / 2)
    np.testing.assert_array_equal(
        predicted(test["arousal"].to_numpy()[::-1] / 2 + 1, "1..5"), plain
    )
    for scale, cause in (
        ("", "different scales"),
        ("one:1..5", "different scales"),
        ("1..5", "outside"),
    ):
        with pytest.raises(XcError, match=cause):
            predicted(halved, scale)


def test_levels_come_from_ratings_where_there_are_any(clips, saved):
    table = saved(clips.assign(arousal=6 - clips["arousal"]))
    with pytest.raises(XcError, match=r"table.scale=1..5"):
        xcorpus.run(table, task="arousal", **QUICK)
    found = xcorpus.run(table, task="arousal", settings={"table.scale": "1..5"}, **QUICK)
    rated = clips["arousal"][clips["arousal"] != 3]
    assert (found.predictions["truth"] == "high").tolist() == (rated < 3).tolist()
    assert any("were its ratings, split at 3" in note for note in found.record.notes)


def test_raters_give_the_majority_the_mean_and_their_agreement(clips, saved, tmp_path):
    rows = rated_corpus.by_rater(clips, 4).drop(index=range(5, 50, 3))
    results = xcorpus.run(saved(rows), task=["common", "ratings"], out=tmp_path / "run", **QUICK)
    units, merged = rows.groupby("file"), results.utterances.set_index("file")
    modes = units["emotion"].agg(lambda own: own.mode().iloc[0] if len(own.mode()) == 1 else "tie")
    assert merged["emotion"].fillna("tie").to_dict() == modes.to_dict()
    assert f"tied for {(modes == 'tie').sum()} clips" in " ".join(results.record.notes)
    assert merged["arousal_rating"].to_dict() == pytest.approx(units["arousal"].mean().to_dict())

    found = xcorpus_report.rater_agreement(results).set_index("target")
    votes, ratings = (units[name].agg(list).tolist() for name in ("emotion", "arousal"))
    assert found["alpha"]["emotion"] == pytest.approx(alpha(votes, lambda a, b: a != b))
    assert found["alpha"]["arousal"] == pytest.approx(alpha(ratings, lambda a, b: (a - b) ** 2))
    pairs = [(np.delete(u, at).mean(), x) for u in ratings for at, x in enumerate(u)]
    assert found["score"]["arousal"] == pytest.approx(ccc(*np.transpose(pairs)))
    others = [(pd.Series(np.delete(u, at)).mode(), x) for u in votes for at, x in enumerate(u)]
    pairs = [(mode[0], x) for mode, x in others if len(mode) == 1]
    assert found["score"]["emotion"] == pytest.approx(balanced_accuracy_score(*np.transpose(pairs)))
    assert set(pd.read_csv(tmp_path / "run/breakdown.csv")["value"]) == {"clear", "disputed"}


def test_votes_are_trained_on_and_the_test_side_s_change_nothing(clips, saved):
    rows = rated_corpus.by_rater(clips)

    def scores(table, **flags):
        found = xcorpus.run(saved(table), evaluator="official", **QUICK, **flags).predictions
        return found[found["speaker"].str[0] == "c"].set_index("file").filter(like="score_")

    plain, test = scores(rows, votes=True), rows["partition"] == "test"
    assert not plain.equals(scores(rows))
    shuffled = rows.assign(emotion=rows["emotion"].mask(test, np.roll(rows["emotion"], 1)))
    other = scores(shuffled, votes=True)
    shared = plain.index.intersection(other.index)
    assert len(shared) > 10
    assert plain.loc[shared].equals(other.loc[shared])


@pytest.mark.usefixtures("unlevelled")
def test_a_model_rates_as_a_run_does_in_every_form(clips, saved, tmp_path, xc):
    train, test = saved(clips[:36], "one"), saved(clips[36:], "other")
    flags = dict(task="ratings", settings={"table.scale": "1..5"}, **QUICK)
    run = xcorpus.run(train=train, test=test, norm="none", **flags).predictions
    assert xcorpus_models.train(train, out=tmp_path / "model", **flags).scores()["ccc"].item() > 0.6
    table = xcorpus_models.predict(tmp_path / "model", test, jobs=1)
    np.testing.assert_allclose(table["arousal"], run["predicted_rating"].clip(1, 5), atol=1e-3)
    for form in ("html", "vtt", "TextGrid"):
        xc("predict", tmp_path / "model", table["file"][0], "--out", tmp_path / f"a.{form}")
        assert f"{table['arousal'][0]:.2f}" in (tmp_path / f"a.{form}").read_text()
