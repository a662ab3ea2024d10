"""The main table, sweeps, the learning curve, sources and published folds, against plain sums."""

import itertools
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import balanced_accuracy_score

import xcorpus
import xcorpus_report
from report.made_up import Page, evaluation, results_of
from tones import read_rows, write_corpus, write_rows
from xcorpus import XcError
from xcorpus_report.sections.finding import finding
from xcorpus_report.sections.paper import paper_tables
from xcorpus_report.statistics import joining
from xcorpus_report.statistics.contrasts import Digest

POOLED = {"x": "y+z", "y": "x+z", "z": "x+y"}
RIVALS = {"svm": 0.4, "mlp": 0.95, "logreg": 0.42}


def uar(rows, answers="prediction"):
    return balanced_accuracy_score(rows["truth"].astype(str), rows[answers].astype(str))


def speakers_variance(statistic, rows):
    left_out = [statistic(rows[rows["person"] != person]) for person in rows["person"].unique()]
    return (len(left_out) - 1) * np.var(left_out), len(left_out) - 1


def ends(value, parts, level=0.95):
    """Student's interval from independent variances, each with its degrees of freedom."""
    total = sum(variance for variance, _ in parts)
    freedom = total**2 / sum(variance**2 / count for variance, count in parts)
    return [value, *stats.t.interval(level, freedom, value, np.sqrt(total))]


def difference(results, b, a):
    """Give evaluation b minus a, and its variance over speakers."""
    rows = results.predictions[results.predictions["evaluation"].isin([a, b])]

    def statistic(rows):
        return uar(rows[rows["evaluation"] == b]) - uar(rows[rows["evaluation"] == a])

    return statistic(rows), speakers_variance(statistic, rows)


def swept(test, value, skill, training_score, **more):
    name = f"bands, speaker, svm.c={value}"
    sweep = json.dumps({"svm.c": value})
    keys = dict(method=name, sweep=sweep, training_score=training_score)
    return evaluation(POOLED[test], test, skill, **keys | more)


@pytest.fixture(scope="module")
def rivals():
    return results_of(
        [
            evaluation(train, test, skill, classifier=name, method=method, speakers=8)
            for name, skill in RIVALS.items()
            for method in [f"bands, speaker, {name}".removesuffix(", svm")]
            for train, test in [*((POOLED[t], t) for t in POOLED), ("y", "x"), ("x", "x")]
        ]
    )


def test_the_main_table_has_the_held_out_corpora_and_corrected_differences(rivals):
    table = xcorpus_report.main_table(rivals).set_index(["method", "test"])
    assert len(table) == 3 * 4
    assert set(table["baseline"]) == {"bands, speaker, svm"}
    gaps = [difference(rivals, 5 + at, at) for at in range(3)]
    level, found = 1 - 0.05 / 8, table.filter(like="difference").loc["bands, speaker, mlp"]
    assert found.loc["y"].tolist() == pytest.approx(ends(gaps[1][0], [gaps[1][1]], level))
    strata = [(variance / 9, count) for _, (variance, count) in gaps]
    mean = np.mean([value for value, _ in gaps])
    assert found.loc["(mean)"].tolist() == pytest.approx(ends(mean, strata, level))
    assert table["score"].iloc[3] == pytest.approx(rivals.scores["uar"][:3].mean())


def test_the_best_is_bold_and_only_clear_differences_are_marked(rivals, tmp_path):
    xcorpus_report.write_report(rivals, tmp_path)
    lines = (tmp_path / "tables/main.tex").read_text().splitlines()
    rows = {line.split(" & ")[0]: line for line in lines if line.split(" & ")[0] in RIVALS}
    assert [row.count(r"\textbf") for row in rows.values()] == [0, 4, 0]
    assert [row.count("arrow") for row in rows.values()] == [0, 4, 0]
    assert "downarrow" not in rows["mlp"]
    assert (
        "marks paired differences from the baseline, “bands, speaker, svm”" in Page(tmp_path).text
    )
    tables = "".join(path.read_text() for path in tmp_path.glob("tables/*.tex"))
    assert "better on average? Test" in tables
    assert "All rows use ``bands, speaker''." in tables
    assert "corrected over 8 comparisons to" in tables
    assert f"corrected over {len(rivals.mean_comparisons)} comparisons of means" in tables
    assert "CCC" not in tables
    assert "bands, speaker &" not in tables


def test_a_baseline_is_named_by_any_of_its_parts(rivals):
    for name in ("mlp", "bands, speaker, mlp", "mlp, bands"):
        table = xcorpus_report.main_table(rivals, name)
        assert table["method"][0] == table["baseline"][0] == "bands, speaker, mlp"
        assert (table["difference"].dropna() < 0).all()
    assert xcorpus_report.main_table(rivals, "bands, speaker")["baseline"][0].endswith("svm")
    with pytest.raises(XcError, match=r"“knn” is none of .* “bands, speaker, svm”"):
        xcorpus_report.main_table(rivals, "knn")


def test_a_method_on_other_clips_gets_no_cell_and_no_mean():
    same = [evaluation(POOLED[test], test) for test in "xy"]
    other = [
        evaluation("y+z", "x", normalizer="b"),
        evaluation("x+z", "y", normalizer="b", speakers=3),
    ]
    table = xcorpus_report.main_table(results_of(same + other))
    assert table.loc[table["method"] == "bands, b", "test"].tolist() == ["x"]


def test_a_sweep_is_picked_by_the_training_side_and_its_pairs_are_few(tmp_path):
    values = {0.01: (0.3, 0.5), 0.1: (0.9, 0.6), 1: (0.5, 0.7), 10: (0.2, 0.7)}
    evaluations = [swept(test, c, *values[c]) for c in values for test in POOLED]
    evaluations[2]["training_score"] = 0.99
    results = results_of(evaluations)
    uars, table = results.scores["uar"], xcorpus_report.sweep_scores(results)
    picked = table[table["picked"]].set_index("test")
    assert picked["setting"][:3].tolist() == ["svm.c=1", "svm.c=1", "svm.c=0.01"]
    assert picked["score"]["(mean)"] == pytest.approx(uars[[6, 7, 2]].mean())
    assert len(results.comparisons) == 3 * 3
    xcorpus_report.write_report(results, tmp_path)
    page = Page(tmp_path)
    assert f"svm.c=0.1 scores best on average: {100 * uars[3:6].mean():.1f}" in page.text
    assert f"corpora alone, the score is {100 * uars[[6, 7, 2]].mean():.1f}" in page.text
    assert "We swept svm.c over 0.01, 0.1, 1 and 10. The best" in page.text
    (axes,) = xcorpus_report.sweep_figure(results).axes
    assert (axes.get_xscale(), axes.get_xlabel()) == ("log", "svm.c")
    means = 100 * uars.to_numpy().reshape(4, 3).mean(axis=1)
    assert axes.lines[0].get_xydata() == pytest.approx(np.column_stack([list(values), means]))


def test_a_sweep_of_words_within_a_corpus_has_no_plot_and_no_pick(tmp_path):
    rows = [swept("x", word, 0.5, np.nan) | {"train": "x", "kind": "within"} for word in "ab"]
    xcorpus_report.write_report(results := results_of(rows), tmp_path)
    assert not xcorpus_report.sweep_scores(results)["picked"].any()
    assert "A choice on training data needs" in Page(tmp_path).text
    with pytest.raises(XcError, match="needs a --sweep over numbers"):
        xcorpus_report.sweep_figure(results)


def test_training_sides_are_paired_and_averaged_by_size(rivals):
    pairs = xcorpus_report.side_comparisons(rivals)
    assert pairs[["train_a", "train_b", "test"]].to_numpy().tolist() == [["y", "y+z", "x"]] * 3
    value, variance = difference(rivals, 0, 3)
    found = pairs.filter(like="difference").iloc[0].tolist()
    assert found == pytest.approx(ends(value, [variance], 1 - 0.05 / 3))
    curve = xcorpus_report.source_curve(rivals)[:2]
    assert curve["score"].tolist() == rivals.scores["uar"][[3, 0]].tolist()
    assert curve.filter(like="difference").iloc[1].tolist() == pytest.approx(
        ends(value, [variance])
    )


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpora")
    return [write_corpus(folder, name, speakers=4, blur=0.5) for name in "abcde"]


@pytest.fixture
def run(toys):
    return lambda *corpora, **flags: xcorpus.run(*corpora, features="bands", jobs=1, **flags)


def test_the_evaluator_uses_each_source_equally_often(run, tables):
    results = run(*tables, evaluator="sources")
    sides = results.sides["train"][results.scores["test"] == "c"]
    for size in (1, 2, 3):
        used = itertools.chain(*(side for side in sides if len(side) == size))
        assert sorted(used) == sorted("abde" * size)
    sizes = results.sides["train"].map(len)
    means = xcorpus_report.source_curve(results).query("test == '(mean)'")["score"]
    assert means.tolist() == pytest.approx(results.scores["uar"].groupby(sizes).mean().tolist())
    assert xcorpus_report.source_figure(results).axes[0].get_xticks().tolist() == [1, 2, 3, 4]
    pooled = next(f for f in finding(Digest(results)).figures if f.kind == "pooled")
    assert pooled.value == f"{100 * means.iloc[-1]:.1f}%"
    assert "sources" in paper_tables(results)
    assert paper_tables(run(*tables[:3])) == {}
    every = run(*tables, evaluator="sources", settings={"sources.every": True})
    assert len(every.scores) == 5 * 15
    with pytest.raises(XcError, match="three or more"):
        run(*tables[:2], evaluator="sources")


def test_runs_with_other_training_sides_are_compared(run, tables, tmp_path):
    run(train=tables[0], test=tables[2], out=tmp_path / "one")
    both = run(train=tables[:2], test=tables[2], norm="corpus", out=tmp_path / "two")
    joined = xcorpus.compare_runs(tmp_path / "one", tmp_path / "two")
    (pair,) = xcorpus_report.side_comparisons(joined).itertuples()
    assert (pair.train_a, pair.train_b, pair.score_b) == (
        "a",
        "a+b",
        pytest.approx(both.scores["uar"][0]),
    )
    run(train=tables[0], test=tables[3], out=tmp_path / "lone")
    notes = xcorpus.compare_runs(*(tmp_path / name for name in ("one", "two", "lone"))).record.notes
    assert [n.split()[0] for n in notes if "with nothing" in n] == [str(tmp_path / "lone")]


def test_another_system_is_a_row_or_the_baseline(run, tables, tmp_path):
    ours = run(*tables[:3], evaluator="pairwise", out=tmp_path / "ours").scores
    pd.read_csv(tables[0])[["file", "emotion"]].to_csv(tmp_path / "rival.csv", index=False)
    xcorpus.score_system(tmp_path / "rival.csv", tables[0], out=tmp_path / "rival")
    joined = xcorpus.compare_runs(tmp_path / "ours", tmp_path / "rival")
    lead = 1 - ours.query("test == 'a'")["uar"].mean()
    for baseline, gap in ((None, lead), ("rival", -lead)):
        differences = xcorpus_report.main_table(joined, baseline)["difference"]
        assert differences.dropna().tolist() == pytest.approx([gap])


def test_the_learning_curve_is_paired_over_speakers_and_draws(run, tables, tmp_path):
    results = run(train=tables[0], test=tables[1], shots="0,4,9", norm="none", out=tmp_path)
    curve = xcorpus_report.learning_curve(xcorpus.open_run(tmp_path))
    assert curve[["shots", "draws"]].to_numpy().tolist() == [[0, 5], [4, 5], [9, 5]]
    rows = results.predictions.merge(results.scores[["evaluation", "shots", "seed"]])

    def gains(rows, shots, answers):
        draws = [its for _, its in rows.groupby("seed")]
        return [uar(d[d["shots"] == 9]) - uar(d[d["shots"] == shots], answers) for d in draws]

    for name, *against in (("gain", 0, "prediction"), ("over_alone", 9, "prediction_shots_alone")):
        each = gains(rows, *against)
        speakers = speakers_variance(lambda some, a=against: np.mean(gains(some, *a)), rows)
        expected = ends(np.mean(each), [speakers, (np.var(each, ddof=1) / 5, 4)])
        assert curve.filter(like=name).iloc[2].tolist() == pytest.approx(np.clip(expected, -1, 1))
    digest = Digest(results)
    means = [digest.mean([e for e in digest.evaluations if e.shots == n]) for n in (0, 4, 9)]
    assert means == pytest.approx(curve.filter(like="score").to_numpy())
    assert len(results.comparisons) == 2
    assert len(xcorpus_report.learning_figure(results).axes) == 3
    text = Page(tmp_path).text
    for phrase in (
        "4 and 9 labelled clips",
        "two halves",
        "made 5 times",
        "over seeds or draws",
        "method “few-labels”",
    ):
        assert phrase in text
    assert "McNemar's exact test" not in text


def test_a_published_score_stands_only_beside_its_twin(tmp_path):
    evaluations = [
        evaluation(
            test,
            test,
            skill,
            split=split,
            normalizer=norm,
            evaluator="folds",
            left_out_speaker=left,
        )
        for norm in ("speaker", "none")
        for test in "xy"
        for split, skill, left in (("folds as published", 1, 0), ("folds", 0.3, 40))
    ]
    results = results_of(evaluations)
    gaps = xcorpus_report.published_gaps(results)
    value, variance = difference(results, 0, 1)
    assert gaps.filter(like="gap").iloc[0].tolist() == pytest.approx(ends(value, [variance]))
    assert gaps["as_published"].tolist() == [1] * 4
    sentence = finding(Digest(results)).sentence
    assert f"averages {100 * results.scores['uar'][[1, 3]].mean():.1f}%" in sentence
    assert f"moves by +{100 * value:.1f} (" in sentence
    assert set(results.mean_comparisons["split"]) == {"folds"}
    assert set(xcorpus_report.main_table(results)["split"]) == {"folds"}
    xcorpus_report.write_report(results, tmp_path)
    having = {
        p.stem
        for p in tmp_path.glob("tables/*.tex")
        if "100.0 " in p.read_text().replace("--100.0", "")
    }
    assert having <= {"published", "scores", "shortcuts"}
    assert "100.0" not in Page(tmp_path).in_figures


def test_real_published_folds_and_a_column_kept_apart_are_described(run, tables, tmp_path):
    rows = [row | {"fold": at % 2, "text": at % 3} for at, row in enumerate(read_rows(tables[0]))]
    table = write_rows(tables[0].with_name("folded.csv"), rows)
    run(
        table,
        evaluator=["within", "folds"],
        settings={"folds.as_published": True},
        apart="text",
        out=tmp_path,
    )
    assert pd.read_csv(tmp_path / "published.csv")["split"].tolist() == ["folds text apart"]
    text = Page(tmp_path).text
    assert "each value of text to one side" in text
    assert "without keeping speakers and text apart" in text
    assert "is not the speakers' alone" in text
    assert "The only exception is the scores marked “as published”" in text


def test_the_baseline_is_a_setting_and_a_wrong_one_loses_nothing(xc, toys, tables, tmp_path):
    flags = ["--features", "bands", "--norm", "speaker", "--norm", "none", "--jobs", 1]
    out, again = tmp_path / "out", tmp_path / "again"
    shown = xc("run", *tables[:2], *flags, "--set", "report.baseline=nine", "--out", out).out
    assert "The baseline “nine” is none" in shown
    assert Page(out).text.count("The baseline “nine” is none") == 1
    shown = xc("compare", out, "--baseline", "none", "--out", again).out
    assert "the baseline, “none”" in " ".join(shown.split())
    assert xcorpus_report.main_table(xcorpus.open_run(again))["baseline"][0] == "bands, none"
    assert "is none of" in xc("compare", out, "--baseline", "x", "--out", again, status=1).err


def test_a_mean_over_corpora_holds_the_variation_over_seeds():
    skills = {0: 0.2, 1: 0.5, 2: 0.8}
    results = results_of(
        [
            evaluation(POOLED[test], test, skill, seed=seed, random=True)
            for seed, skill in skills.items()
            for test in "xy"
        ]
    )
    rows = results.predictions

    def mean(rows):
        return np.mean([uar(its) for _, its in rows.groupby("evaluation")])

    strata = [speakers_variance(mean, rows[rows["test"] == test]) for test in "xy"]
    by_seed = results.scores.groupby("seed")["uar"].mean()
    parts = [*((variance / 4, count) for variance, count in strata), (by_seed.var() / 3, 2)]
    digest = Digest(results)
    assert digest.mean(digest.evaluations) == pytest.approx(np.clip(ends(mean(rows), parts), 0, 1))


def test_the_main_table_claims_a_sweep_by_its_training_side(tmp_path):
    values = {0.1: (1, 0.6), 1: (0.8, 0.7)}
    plain = [evaluation(POOLED[test], test, 0.1, normalizer="none") for test in POOLED]
    results = results_of(plain + [swept(test, c, *values[c]) for c in values for test in POOLED])
    picked = xcorpus_report.main_table(results).query("picked").set_index("test")
    value, variance = difference(results, 6, 0)
    expected = ends(value, [variance], 1 - 0.05 / 12)
    assert picked.filter(like="difference").loc["x"].tolist() == pytest.approx(expected)
    xcorpus_report.write_report(results, tmp_path)
    lines = (tmp_path / "tables/main.tex").read_text().splitlines()
    bold = [line.split(" & ")[0] for line in lines if r"\textbf" in line]
    assert bold == ["speaker, picked on training data"]


def test_folds_that_share_nothing_are_not_said_to(tmp_path):
    splits = ("folds", "folds as published")
    xcorpus_report.write_report(
        results_of([evaluation("x", "x", split=split) for split in splits]), tmp_path
    )
    table = (tmp_path / "tables/published.tex").read_text()
    assert "have no speaker or audio on both sides" in table
    assert "shared speakers" not in table


def test_a_split_that_is_only_called_published_is_an_ordinary_one(tmp_path):
    results = results_of([evaluation("x", "x", split="ours as published")])
    xcorpus_report.write_report(results, tmp_path)
    assert f"{100 * results.scores['uar'][0]:.1f}%" in finding(Digest(results)).sentence
    assert "published" not in paper_tables(results)


def test_methods_claims_no_separation_across_corpora(run, tables, tmp_path):
    run(train=tables[0], test=tables[1], apart="speaker", out=tmp_path)
    assert "to one side" not in Page(tmp_path).text
    assert "and so not kept apart" in Page(tmp_path).text


def test_an_evaluation_that_runs_share_counts_once(run, tables, tmp_path, monkeypatch):
    first = run(*tables[:2], norm=["speaker", "none"], out=tmp_path / "one")
    run(*tables[:2], norm=["speaker", "corpus"], out=tmp_path / "two")
    joined = xcorpus.compare_runs(tmp_path / "one", tmp_path / "two")
    assert joined.scores["method"].value_counts().tolist() == [len(first.scores) // 2] * 3
    joined.save(tmp_path / "both")
    assert len(xcorpus.open_run(tmp_path / "both").comparisons) == len(joined.comparisons) > 0
    wrong = first.predictions.assign(prediction=first.predictions["truth"].to_numpy()[::-1])
    opened = iter([first, replace(first, predictions=wrong)])
    monkeypatch.setattr(joining, "open_run", lambda _: next(opened))
    with pytest.raises(XcError, match="with different predictions"):
        xcorpus.compare_runs(tmp_path / "one", tmp_path / "other")


def test_a_swept_normaliser_keeps_its_sentence(run, tables, tmp_path):
    run(train=tables[0], test=tables[1], sweep={"speaker.shrinkage": [1, 16]}, out=tmp_path)
    assert Page(tmp_path).text.count("the weight n / (n + speaker.shrinkage) on") == 1
    with pytest.raises(XcError, match=r"--sweep auto\.shrinkage has no effect"):
        run(*tables[:2], sweep={"auto.shrinkage": [1, 2]})
