"""The corrector, the chooser and the estimates, on synthetic features."""

import numpy as np
import pytest
from scipy import optimize, special, stats

import xcorpus
from simulated_lessons import CALLS, FOUR, World, answered, at_random, coverage, taught
from tones import read_rows, write_corpus, write_rows
from xcorpus_models import load_model, save_model
from xcorpus_models.teaching import choosing, correction, estimates
from xcorpus_models.teaching.correction import Corrector, Examples
from xcorpus_models.teaching.label_file import Label, Stretch
from xcorpus_models.teaching.lesson import Lesson
from xcorpus_models.teaching.places import places_of, same_clip

NAMES = np.array([*FOUR, "frustration"])


@pytest.mark.parametrize("count", [9, 40])
def test_the_correction_is_the_mode_of_the_stated_posterior(count, monkeypatch):
    monkeypatch.setattr(correction, "_SHARPENING", 1)
    features, scores, speakers, truth = World(0, speakers=3).clips(200)
    features = 100 + 30 * features[:, :12]
    corrector = Corrector.of(features, scores)
    fitted, shares = corrector.fit(
        Examples(features, scores, speakers, truth).take(range(count)), 4
    )

    centred = scores - scores.mean(axis=0)
    centred -= centred.mean(axis=1, keepdims=True)
    centred, points = centred / centred.std(), corrector.place(features).astype(float)

    def logits(x):
        return x[0] * centred + points @ x[1:49].reshape(12, 4) + x[49:53]

    def misfit(x):
        own = (logits(x) + x[53:].reshape(3, 4)[speakers])[:count]
        prior = ((x[0] - 1.5) / 0.5) ** 2 + x[1:49] @ x[1:49] / 60 + x[49:] @ x[49:] / 6
        return (
            prior / 2
            - np.log(special.softmax(own, axis=1)[range(count), truth[:count]] + 0.1).sum()
        )

    expected = special.softmax(logits(optimize.minimize(misfit, np.zeros(65)).x), axis=1)
    given = special.softmax(fitted.logits(features, scores) + np.log(shares), axis=1)
    assert np.square(points).sum(axis=1).mean() == pytest.approx(1, abs=1e-3)
    assert given == pytest.approx(expected, abs=2e-3)
    assert shares == pytest.approx(expected.mean(axis=0), abs=0.01)


def test_choosing_beats_a_random_draw_and_a_few_slips_do_little_harm():
    accuracies = []
    for seed in range(12):
        world = World(seed)
        lesson, truth = world.lesson(400)
        chosen = answered(lesson, NAMES[truth], [20, 20])
        slips = [label._replace(emotion=FOUR[FOUR.index(label.emotion) - 1]) for label in chosen]
        ways = chosen, at_random(lesson, NAMES[truth], 40, world.random), chosen[:-2] + slips[-2:]
        before = np.mean(lesson.collection.lone.argmax(axis=1) == truth)
        accuracies.append([before, *(world.accuracy(taught(lesson, way)) for way in ways)])
    before, chosen, drawn, slipped = np.mean(accuracies, axis=0)
    assert before + 0.05 < drawn < chosen < slipped + 0.04


def test_rare_classes_are_sought_and_yet_the_shares_are_the_collections():
    among_labels, priors = [], []
    for seed in range(8):
        lesson, truth = World(seed, CALLS).lesson(600)
        labels = answered(lesson, NAMES[truth], [20] * 4)
        among_labels.append(np.mean([label.emotion == "neutral" for label in labels]))
        priors.append(taught(lesson, labels).card.priors["neutral"])
    assert np.mean(among_labels) < 0.72
    assert np.mean(priors) == pytest.approx(0.8, abs=0.04)


def test_a_class_that_the_parent_lacks_is_learnt():
    world = World(1, [0.2] * 5)
    lesson, truth = world.lesson(400)
    model = taught(lesson, answered(lesson, NAMES[truth], [20] * 4))
    features, scores, _, truth = world.clips(1000)
    said = model.taught.logits(features, scores, np.zeros(1000)).argmax(axis=1)
    assert model.card.classes == tuple(NAMES)
    assert np.mean(said[truth == 4] == 4) > 0.6 > 0.1 > np.mean(said[truth < 4] == 4)


def test_the_choice_spreads_over_speakers():
    lesson, _ = World(0, speakers=10).lesson(1500)
    assert len({label.speaker for label in lesson.ask([], 20)}) >= 9


def test_every_clip_is_asked_about_once_and_checks_start_after_forty():
    lesson, truth = World(0).lesson(150)
    labels = answered(lesson, NAMES[truth], [7, 40, 1, 1, 500])
    assert sorted(int(label.stretch.file) for label in labels) == list(range(150))
    checks = [at for at, label in enumerate(labels) if label.purpose == "check"]
    assert checks == list(range(40, 150, 3))
    assert lesson.ask(labels, 5) == []
    assert choosing.check_places(200, 0, 30)[:20].all()


def test_no_label_decides_the_checks_and_no_check_decides_the_choice():
    lesson, truth = World(0).lesson(300)
    labels = answered(lesson, NAMES[truth], [40, 30])
    others = answered(lesson, NAMES[truth - 1], [40, 30])
    assert [x.stretch for x in labels[40::3]] == [x.stretch for x in others[40::3]]
    changed = [x._replace(emotion="joy") if x.purpose == "check" else x for x in labels]
    assert lesson.ask(labels, 20) == lesson.ask(changed, 20)


def test_checks_are_never_judged_by_a_model_that_learnt_them():
    """In many dimensions random labels are learnt by heart, by an earlier lesson too."""
    lesson, _ = World(0).lesson(200)
    random = np.random.default_rng(0)
    wide = lesson.collection._replace(features=random.standard_normal((200, 3072), np.float32))
    lesson = type(lesson)(lesson.model, wide)
    labels = answered(lesson, random.choice(FOUR, 200), [160])
    again = type(lesson)(taught(lesson, labels), wide)
    for each in (lesson, again):
        checks, accuracy, _ = each.trust(each.known(labels))
        assert checks == 40
        assert accuracy.loc["after", "low"] < 0.25 < accuracy.loc["after", "high"]


def test_nor_by_one_that_learnt_their_audio_under_other_cuts(tmp_path):
    """The labels are random, and an earlier cut of a clip has features like the clip's own."""
    lesson, _ = World(0).lesson(80)
    random, files = np.random.default_rng(0), [tmp_path / f"{at}.wav" for at in range(80)]
    for file in files:
        file.write_bytes(random.bytes(9))
    features, emotions = random.standard_normal((80, 3072), np.float32), random.choice(FOUR, 80)

    def cut(start, end, purpose):
        stretches = [Stretch(str(file), start, end) for file in files]
        noisy = features + random.standard_normal(features.shape, np.float32) / 4
        labels = [Label(stretches[at], None, emotions[at], purpose) for at in range(80)]
        return lesson.collection._replace(stretches=stretches, features=noisy), labels

    def accuracy(again, labels):
        checks, table, _ = again.trust(again.known(labels))
        assert checks == 80
        return table.loc["after", "value"]

    (earlier, lessons), (now, checks) = cut(0, 2, "teach"), cut(1, 3, "check")
    assert accuracy(Lesson(lesson.model, now, elsewhere=earlier), lessons + checks) < 0.4
    save_model(taught(Lesson(lesson.model, earlier), lessons), tmp_path / "model")
    files = [file.rename(file.with_suffix(".moved")) for file in files]
    for times, learnt in (((1, 3), False), ((2, 3), True)):
        now, checks = cut(*times, "check")
        score = accuracy(Lesson(load_model(tmp_path / "model"), now), checks)
        assert score > 0.6 if learnt else score < 0.4


def test_audio_with_a_label_under_other_cuts_is_chosen_last_and_may_be_a_check():
    lesson, truth = World(0).lesson(300)
    features = np.random.default_rng(0).standard_normal((2, 300, 3072), np.float32)
    lesson = Lesson(lesson.model, lesson.collection._replace(features=features[0]))
    labels = answered(lesson, NAMES[truth], [100])
    clips = lesson.collection
    parts = [Stretch(each.file, 0, 1) for each in clips.stretches]
    again = Lesson(taught(lesson, labels), clips._replace(stretches=parts, features=features[1]))
    asked, old = again.ask([], 70), {label.stretch.file for label in labels}
    assert {label.purpose for label in asked if label.stretch.file in old} == {"check"}
    assert len(again.ask([], 999)) == 300


def test_a_label_replaces_none_of_another_channel_or_of_another_padded_clip(tmp_path):
    one, other = tmp_path / "one", tmp_path / "other"
    for file in (one, other):
        file.write_bytes(file.name.encode().ljust(10**6, b"\0"))
    sides = [(one, "left"), (one, "mix"), (one, "right"), (other, "left")]
    places = places_of([Stretch(str(file), 0, 1, channel) for file, channel in sides])
    assert same_clip(places, places[:1]).tolist() == [True, True, False, False]


@pytest.mark.parametrize("right", [0, 13, 20])
def test_the_accuracy_has_wilsons_interval(right):
    expected = stats.binomtest(right, 20).proportion_ci(method="wilson")
    assert estimates.accuracy(np.arange(20) < right) == pytest.approx((right / 20, *expected))


def test_shares_are_corrected_for_the_models_errors_and_exact_when_all_is_labelled():
    labels = np.repeat([0, 1], [30, 70])
    errors = np.eye(2)[labels] - [0.9, 0.1]
    first, _ = estimates.shares(labels, np.tile([0.9, 0.1], (10**5, 1)), errors)
    assert first.value == pytest.approx(0.3)
    assert first[1:] == pytest.approx(
        stats.binomtest(30, 100).proportion_ci(method="wilson"), abs=0.006
    )
    assert estimates.shares(labels, np.zeros((0, 2)), errors) == [(0.3,) * 3, (0.7,) * 3]


@pytest.mark.parametrize(("missed", "checks"), [(0, 20), (1, 20), (3, 30), (200, 1000)])
def test_a_sure_models_misses_have_the_binomials_likelihood_interval(missed, checks):
    """The model never says the first class, and the checks may hold none of it."""
    labels = np.repeat([0, 1], [missed, checks - missed])
    first, second = estimates.shares(
        labels, np.tile([0, 1], (10**6, 1)), np.eye(2)[labels] - [0, 1]
    )
    best, there = stats.binom.logpmf(missed, checks, [missed / checks, first.high])
    assert 2 * (best - there) == pytest.approx(stats.t.ppf(0.975, checks - 1) ** 2, rel=0.01)
    assert first.high > missed / checks
    assert second.low == pytest.approx(1 - first.high)


def test_the_shares_of_a_model_that_errs_rarely_and_surely_are_covered():
    assert coverage(range(25), CALLS, [130], 200, apart=1.2, odd=0.04)[2:].min() >= 0.92


def test_the_intervals_cover_the_truth():
    """tests/benchmarks/teaching.py has enough draws for narrower limits."""
    assert (coverage(range(30), CALLS, [115], 180) >= 0.85).all()


@pytest.mark.usefixtures("toys")
def test_shots_help_a_run_and_random_labels_score_chance(tmp_path):
    source = write_corpus(tmp_path, "a", labels=("anger", "joy"), takes=6)
    target = write_corpus(tmp_path, "b", speakers=6, labels=("anger", "joy"), takes=7)
    rows, flags = read_rows(target), dict(train=source, test=target, features="bands", jobs=1)

    def uars(emotions):
        write_rows(target, [row | {"emotion": e} for row, e in zip(rows, emotions, strict=True)])
        return xcorpus.run(**flags, shots="0,30").scores.groupby("shots")["uar"].mean()

    swapped = uars([{"anger": "joy", "joy": "anger"}[row["emotion"]] for row in rows])
    assert swapped[0] == xcorpus.run(**flags).scores["uar"].item() < 0.2 < 0.8 < swapped[30]
    shuffled = uars(np.random.default_rng(0).permutation([row["emotion"] for row in rows]))
    assert shuffled[30] == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("seed", range(4))
def test_few_labels_keep_the_parents_answer_and_neutral_ones_raise_no_emotion(seed):
    lesson, truth = World(seed, CALLS).lesson(300)
    clips, everyday = lesson.collection, np.array([1, 1, 4, 1]) / 7
    neutral = [Label(clips.stretches[at], None, "neutral") for at in np.flatnonzero(truth == 2)]
    before = special.softmax(clips.lone + np.log(everyday), axis=1)
    for count in (0, 1, 3, 10):
        model = taught(lesson, neutral[:count])
        priors = np.array(list(model.card.priors.values()))
        logits = model.taught.logits(clips.features, clips.lone, clips.trust)
        after = special.softmax(logits + np.log(priors), axis=1)
        if not count:
            assert after == pytest.approx(before)
            assert priors == pytest.approx(everyday)
        assert (after[:, 2] > before[:, 2] - 1e-9).all()
        assert priors[2] > everyday[2] - 1e-9
