"""Partitions, groups, degradations, baselines, seeds, other systems and shortcuts."""

import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy import signal
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, f1_score

import xcorpus
import xcorpus_corpora
import xcorpus_models
import xcorpus_report
from xcorpus import XcError
from xcorpus_acoustics.conditions import Condition

QUICK = dict(features="pros", jobs=1)


def uar(rows):
    return np.mean([(own["prediction"] == c).mean() for c, own in rows.groupby("truth")])


def test_official_partitions_tune_on_dev_and_never_on_test(clips, saved):
    def run(table, **settings):
        return xcorpus.run(saved(table), evaluator="official", settings=settings, **QUICK)

    found = run(clips, **{"svm.c_grid": "1e-7,0.05,30"})
    assert found.scores[["split", "n_train", "n_test"]].values.tolist() == [
        ["dev", 18, 18],
        ["test", 18, 18],
    ]
    on_dev = {c: run(clips, **{"svm.c": c}).scores["uar"][0] for c in (1e-7, 0.05, 30)}
    assert found.scores["chosen"].tolist() == ["", f"C={max(on_dev, key=on_dev.get):g}"]
    shuffled = clips.assign(emotion=[*clips["emotion"][:36], *np.roll(clips["emotion"][36:], 1)])
    again = run(shuffled, **{"svm.c_grid": "1e-7,0.05,30"})
    assert again.predictions.filter(like="score_").equals(found.predictions.filter(like="score_"))


def test_partitions_that_share_a_speaker_say_so_beside_the_score(clips, saved, xc, tmp_path):
    table = saved(clips.assign(partition=["train"] * 39 + ["test"] * 15))
    shown = xc(
        "run", table, "--evaluator", "official", "--features", "pros", "--out", tmp_path / "r"
    ).out
    assert "share speakers, so 3 clips" in " ".join(shown.split())
    assert "published protocol" in (tmp_path / "r/report.html").read_text()


def test_groups_and_their_gap(clips, saved, tmp_path):
    with pytest.raises(XcError, match=r"--by age.*gender"):
        xcorpus.run(saved(clips), by="age", **QUICK)
    results = xcorpus.run(saved(clips), by="gender", norm="none", out=tmp_path / "run", **QUICK)
    table = pd.read_csv(tmp_path / "run/breakdown.csv").set_index("value")
    for gender, own in results.predictions.groupby(clips["gender"]):
        assert table["score"][gender] == pytest.approx(
            balanced_accuracy_score(own["truth"], own["prediction"])
        )
    gap = xcorpus_report.group_gaps(results)
    assert gap["difference"].item() == pytest.approx(
        table["score"]["male"] - table["score"]["female"]
    )
    assert gap["difference_low"].item() <= gap["difference"].item() <= gap["difference_high"].item()


def test_degradations_do_what_they_say():
    sound = np.random.default_rng(0).normal(0, 0.1, 48_000).astype("f4")

    def degraded(text, samples=sound):
        return Condition.of(text, xcorpus.Components()).apply(samples, 0)

    assert 20 * np.log10(sound.std() / (degraded("noise:10") - sound).std()) == pytest.approx(
        10, abs=0.01
    )
    hertz, power = signal.welch(degraded("telephone"), 16_000)
    assert power[hertz > 4600].max() < 1e-3 * power[hertz == 1000] > 0
    tail = degraded("reverb:0.5", np.eye(1, 16_000, dtype="f4")[0])
    assert 20 * np.log10(tail[1:800].std() / tail[4001:4800].std()) == pytest.approx(30, abs=1.5)
    rooms = [degraded("rooms", np.roll(np.eye(1, 16_000, dtype="f4")[0], n)) for n in range(60)]
    spectra = np.array([signal.welch(room, 16_000)[1] for room in rooms])
    assert 10 < (spectra[:, hertz > 4600].sum(1) < 1e-3 * spectra.sum(1)).sum() < 30  # telephones
    assert np.ptp([np.square(room[400:]).sum() / np.square(room).sum() for room in rooms]) > 0.4
    hum = np.sin(np.arange(16_000) ** 1.2 / 50).astype("f4") / 4
    errors = [(degraded(f"opus:{rate}", hum) - hum).std() / hum.std() for rate in (6, 64)]
    assert errors[1] < min(errors[0], 0.2)
    for wrong in ("noise", "noise:loud", "telephone:3", "reverb:99"):
        with pytest.raises(XcError):
            degraded(wrong)


def test_degraded_scores_are_paired_cached_and_those_of_degraded_files(clips, saved, tmp_path):
    train, test = saved(clips[:36], "one"), saved(clips[36:], "other")
    flags = dict(train=train, keep_pauses=True, jobs=1)
    results = xcorpus.run(
        test=test, degrade=["noise:0", "telephone"], out=tmp_path / "run", **flags
    )
    assert xcorpus.rerun(tmp_path / "run", jobs=1).extracted == 0
    scores, table = results.scores.set_index("condition")["uar"], xcorpus_report.robustness(results)
    assert table["difference"].tolist() == pytest.approx((scores[1:] - scores["clean"]).tolist())
    assert (tmp_path / "run/figures/robustness.pdf").exists()
    line, files = Condition.of("telephone", xcorpus.Components()), []
    for at, file in enumerate(clips["file"][36:]):
        files.append(tmp_path / f"{at}.wav")
        soundfile.write(
            files[-1], line.apply(xcorpus.load_audio(file, keep_pauses=True), 0), 16_000, "FLOAT"
        )
    peer = xcorpus.run(test=saved(clips[36:].assign(file=files), "line"), **flags).predictions
    ours = results.predictions[results.predictions["evaluation"] == 2]
    assert ours["prediction"].tolist() == peer["prediction"].tolist()
    assert (
        np.median(np.abs(ours.filter(like="score_").to_numpy() - peer.filter(like="score_"))) < 0.01
    )


@pytest.mark.parametrize("norm", ["speaker", "auto"])
def test_a_test_speaker_s_augmented_copies_are_not_trained_on(clips, saved, norm):
    def scores(table, **flags):
        found = xcorpus.run(saved(table), norm=norm, **QUICK, **flags).predictions
        return found[found["speaker"] == "c2"].filter(like="score_")

    plain = scores(clips, augment="noise:20")
    assert not plain.equals(scores(clips))
    shuffled = clips.assign(emotion=[*clips["emotion"][:45], *np.roll(clips["emotion"][45:], 1)])
    assert plain.equals(scores(shuffled, augment="noise:20"))


@pytest.mark.parametrize("classes", ["anger,neutral", "anger,neutral,sadness"])
@pytest.mark.parametrize("classifier", ["logreg", "mlp"])
@pytest.mark.usefixtures("unlevelled")
def test_a_baseline_s_model_answers_as_its_run(clips, saved, tmp_path, classifier, classes):
    train, test = saved(clips[:36], "one"), saved(clips[36:], "other")
    flags = dict(classifier=classifier, classes=classes, norm="speaker", **QUICK)
    run = xcorpus.run(train=train, test=test, **flags)
    xcorpus_models.train(train, out=tmp_path / "model", **flags)
    said = xcorpus_models.predict(tmp_path / "model", test, jobs=1).set_index("file")["emotion"]
    assert said[run.predictions["file"]].tolist() == run.predictions["prediction"].tolist()
    assert run.scores["uar"].item() > 0.75


def test_logreg_is_scikit_learn_s():
    random = np.random.default_rng(0)
    features, labels = random.normal(size=(90, 8)), random.choice(3, 90, p=[0.6, 0.3, 0.1])
    ours = xcorpus.plugins().get("classifier", "logreg").estimator(0).fit(features, labels)
    peer = LogisticRegression(C=2, class_weight="balanced").fit(features, labels)
    np.testing.assert_allclose(ours.decision_function(features), peer.decision_function(features))


def test_seeds_give_a_mean_and_methods_one_paired_difference(clips, saved, tmp_path):
    tables = [saved(own, name) for name, own in clips.groupby(clips["speaker"].str[0])]
    flags = dict(
        classifier=["svm", "mlp"], seed=[0, 1, 2], settings={"mlp.steps": 3}, evaluator="pooled"
    )
    results = xcorpus.run(*tables, out=tmp_path / "run", **flags, **QUICK)
    scores = results.scores.groupby(["classifier", "test"], sort=False)["uar"]
    assert results.mean_scores["score"].tolist() == pytest.approx(scores.mean().tolist())
    assert results.mean_scores["spread"].tolist() == pytest.approx(scores.std().tolist())
    assert results.mean_scores["spread"].max() > 0
    gains = scores.mean()["mlp"] - scores.mean()["svm"]
    assert results.comparisons["difference"].tolist() == pytest.approx(gains.tolist())
    assert results.mean_comparisons["difference"].item() == pytest.approx(gains.mean())
    assert "Scores over seeds" in (tmp_path / "run/report.html").read_text()
    with pytest.raises(XcError, match="Give one"):
        xcorpus_models.train(*tables, seed=[0, 1])


def test_another_system_is_scored_on_every_clip_and_paired_with_ours(clips, saved, tmp_path, xc):
    table = saved(clips)
    said = clips["emotion"].replace({"anger": "Angry"}).mask(clips.index % 7 == 0, "happy")
    names = ["/elsewhere/" + "/".join(file.split("/")[-2:]) for file in clips["file"]]
    answers = saved(
        pd.DataFrame(dict(file=names, emotion=said))[5:].sample(frac=1, random_state=0), "rival"
    )
    assert (
        "5 clips have no answer"
        in xc("score", answers, table, "--by", "gender", "--out", tmp_path / "a").out
    )
    truth, expected = (
        clips["emotion"],
        clips["emotion"].mask((clips.index % 7 == 0) | (clips.index < 5), "x"),
    )
    row = xcorpus.open_run(tmp_path / "a").scores.iloc[0]
    assert (row["n_test"], row["uar"]) == (
        54,
        pytest.approx(uar(pd.DataFrame(dict(truth=truth, prediction=expected)))),
    )
    assert row["macro_f1"] == pytest.approx(
        f1_score(truth, expected, labels=truth.unique(), average="macro")
    )
    ours = xcorpus.run(table, out=tmp_path / "b", **QUICK).scores["uar"].item()
    xc("compare", tmp_path / "a", tmp_path / "b", "--out", tmp_path / "c")
    assert pd.read_csv(tmp_path / "c/comparisons.csv")["difference"].item() == pytest.approx(
        row["uar"] - ours
    )
    entry = saved(clips[36:][["file", "emotion"]], "entry")
    with pytest.raises(XcError, match="--partition"):
        xcorpus.score_system(entry, table)
    assert xcorpus.score_system(entry, table, partition="test").scores[
        ["uar", "n_test"]
    ].values.tolist() == [[1, 18]]
    with pytest.raises(XcError, match="several clips"):
        xcorpus.score_system(
            saved(pd.DataFrame(dict(file=["0.wav"], emotion="sad")), "bare"), table
        )


@pytest.mark.parametrize("cue", ["length", "bandwidth", "noise_floor", None])
def test_a_shortcut_is_named(clips, saved, tmp_path, cue):
    random = np.random.default_rng(0)
    changes = {
        "length": lambda x: np.tile(x, 3),
        "bandwidth": lambda x: signal.resample_poly(signal.resample_poly(x, 1, 2), 2, 1),
        "noise_floor": lambda x: x + random.normal(0, 0.01, len(x)),
    }
    files, marked = [tmp_path / f"{at}.wav" for at in clips.index], clips.index % 2 == 1
    for source, file, mark in zip(clips["file"], files, marked, strict=True):
        speech = xcorpus.load_audio(source)
        speech = speech + random.normal(0, 3e-4, len(speech))
        soundfile.write(file, changes[cue](speech) if cue and mark else speech, 16_000, "FLOAT")
    table = saved(clips.assign(file=files, emotion=np.where(marked, "anger", "joy")))
    audit, results = (
        xcorpus_corpora.inspect_corpus(table, jobs=1, model=False),
        xcorpus.run(table, **QUICK),
    )
    assert ("shortcut" in set(audit.problems["kind"])) == bool(cue)
    assert any("Possible shortcut" in note for note in results.record.notes) == bool(cue)
    assert not cue or results.scores["shortcut_cue"].item() == cue


def test_inspect_finds_swapped_labels(clips, saved):
    wrong = clips["emotion"].copy()
    wrong[[9, 38]] = "sadness", "anger"
    assert (wrong != clips["emotion"]).sum() == 2
    doubts = xcorpus_corpora.inspect_corpus(saved(clips.assign(emotion=wrong)), jobs=1).doubts
    assert set(clips["file"][[9, 38]]) <= set(doubts["clip"][:4])
