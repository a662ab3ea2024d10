"""Fits the model that tells voices apart.

    python plugins/recordings/scripts/train_voices.py DATA

DATA holds the corpora and the everyday speech of docs/accuracy.md. The model learns only from the
sources that allow any use with credit. tests/benchmarks/voices.py tests it on others.
"""

import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.linalg
import scipy.optimize
import scipy.special
import soxr

import xcorpus
from xcorpus import SAMPLE_RATE, Condition, Doubles, Floats, Ids
from xcorpus_recordings.voices import grouping
from xcorpus_recordings.voices.voiceprints import STORED, VoiceModel, activations, spectra_of

sys.path.insert(0, str(Path(__file__).parents[3] / "tests"))
import everyday_speech  # type: ignore[import-not-found]
import real_corpora  # type: ignore[import-not-found]

ACTED = ("emodb", "banglaser", "cremad")
WINDOWS = [slice(low, low + 16) for low in range(8, 65, 4)]  # lower bands hold mostly the pitch
PATTERNS, DIMENSIONS = 104, 128  # in each window, and in a voiceprint
LENIENCE = 0.5  # spreads by which a match may be below the mean, and still count
WHITENING = 0.35  # the power of the bands' covariance that is taken out; 0.5 would be all
SHRINKAGE = 0.1
MOODS = 6  # further weight on the differences between a speaker's emotions
WEIGHTS = {"emodb": 3}  # it has few speakers, and the strongest emotions
RECORDINGS = 1000  # from each corpus
VOICE_ODDS = np.array([10, 10, 10, 10, 3, 3, 1, 1])  # of one voice, two voices and so on
TURNS = 8, 80  # the range of a recording's usual number for a voice
CHANGE_COSTS = 2.0 ** np.arange(4, 9, 0.5)

Copies = Mapping[str, Sequence[Floats]]
Conversation = tuple[list[Floats], list[Ids]]
"""Its stretches' sums, and each of their steps' true voice."""


def clips_in(data: Path) -> pd.DataFrame:
    tables = {
        name: xcorpus.load_corpora(real_corpora.argument(name, data)).utterances for name in ACTED
    }
    tables["librispeech"] = everyday_speech.pieces(everyday_speech.clips("librispeech", data), 3)
    tables["speechocean"] = everyday_speech.clips("speechocean", data)
    clips = pd.concat([t.assign(corpus=name) for name, t in tables.items()], ignore_index=True)
    return clips.assign(voice=(clips["corpus"] + clips["speaker"]).factorize()[0])


def copies_of(clips: pd.DataFrame) -> Copies:
    """Give the clips' spectra under some conditions. At another speed, a voice is a new one."""
    random, components = np.random.default_rng(0), xcorpus.Components({"noise.colour": "pink"})
    telephone, rooms = (Condition.of(name, components) for name in ("telephone", "rooms"))
    copies: dict[str, list[Floats]] = {}
    for file, start, end in clips[["file", "start", "end"]].itertuples(index=False):
        clip = xcorpus.examine_audio(file, *(None if pd.isna(at) else at for at in (start, end)))
        clean = xcorpus.prepare_audio(clip.samples, clip.rate)
        noisy = Condition.of(f"noise:{random.uniform(15, 45)}", components).apply(clean, 0)
        signals = {
            "clean": clean,
            "noisy": noisy,
            "telephone": telephone.apply(noisy, 0),
            "rooms": rooms.apply(clean, 0),
            "low": soxr.resample(clean, 0.9 * SAMPLE_RATE, SAMPLE_RATE),
            "high": soxr.resample(clean, 1.1 * SAMPLE_RATE, SAMPLE_RATE),
        }
        for name, signal in signals.items():
            copies.setdefault(name, []).append(spectra_of(signal))
    return copies


def fit_patterns(copies: Copies) -> Floats:
    """Give each window of bands its own patterns.

    An emotion changes the pitch and the tilt, and so every match with a whole spectrum. Much of the
    detail within a window stays.
    """
    heard = ("clean", "noisy", "telephone")
    frames = np.vstack([each[::23] for name in heard for each in copies[name]])
    frames = frames[frames[:, -1] > 0, :-1]
    centred, bands = frames - frames.mean(axis=0), np.eye(frames.shape[1])
    weights = np.hstack([bands[:, each] @ common_shapes(centred[:, each]) for each in WINDOWS])
    intercepts = LENIENCE - frames.mean(axis=0) @ weights
    return np.vstack([weights, intercepts]).astype(np.float16).astype(np.float32)


def common_shapes(centred: Floats) -> Floats:
    """Do spherical k-means (Coates and Ng 2012), and scale each shape's matches to unit spread."""
    variances, axes = np.linalg.eigh(np.cov(centred.T))
    whitening = (axes * (variances + 0.01) ** -WHITENING).astype(np.float32)
    white = centred @ whitening
    shapes = np.random.default_rng(0).choice(white, PATTERNS, replace=False)
    shapes /= np.linalg.norm(shapes, axis=1, keepdims=True)
    for _ in range(3):
        np.add.at(shapes, (white @ shapes.T).argmax(axis=1), white)
        shapes /= np.linalg.norm(shapes, axis=1, keepdims=True)
    weights = whitening @ shapes.T
    return np.asarray(weights / (centred @ weights).std(axis=0))


def fit_projection(clips: pd.DataFrame, means: Sequence[Floats]) -> Floats:
    """Do a discriminant analysis of voices, against clips, moods, corpora and conditions."""
    within, between, channels = np.zeros((means[0].shape[1],) * 2), [], []
    voice, corpus, emotion = (clips[name].to_numpy() for name in ("voice", "corpus", "emotion"))
    weights = np.sqrt(clips["corpus"].map(WEIGHTS).fillna(1).to_numpy(np.float32))[:, None]
    for matrix in means:
        frame = pd.DataFrame(matrix)
        voices = frame.groupby(voice).transform("mean")
        moods = (frame - voices).groupby([voice, emotion]).transform("mean")
        for factor, deviations in ((1, frame - voices), (MOODS, moods)):
            rows = deviations.to_numpy() * weights
            within += factor * (rows.T @ rows) / len(rows) / len(means)
        channels.append(frame.groupby(corpus).mean().to_numpy())
        centred = (voices - voices.groupby(corpus).transform("mean")).groupby(voice)
        trust = np.sqrt(centred.size().clip(upper=20).to_numpy())[:, None]
        between.append(centred.first().to_numpy() * trust)
    within += SHRINKAGE * np.diag(np.diag(within)) + np.cov(np.vstack(channels).T)
    rows, size = np.vstack(between), len(within)
    wanted = size - DIMENSIONS, size - 1
    axes = scipy.linalg.eigh(rows.T @ rows, within, subset_by_index=wanted)[1]
    return np.vstack([axes, -means[0].mean(axis=0) @ axes]).astype(np.float32)


def conversations(
    clips: pd.DataFrame, sums: Sequence[Mapping[int, Floats]], count: int
) -> Iterator[Conversation]:
    """Join clips of a few voices. Some have one main emotion or say little; some turns no pause."""
    random = np.random.default_rng(0)
    voices = [
        (rows.index.to_numpy(), rows["emotion"].factorize()[0])
        for _, rows in clips.groupby("voice")
    ]
    for _ in range(count):
        heard = []
        usual, others = np.exp(random.uniform(*np.log(TURNS))), random.choice([1, 1, 1, 0.3])
        present = 1 + random.choice(len(VOICE_ODDS), p=VOICE_ODDS / VOICE_ODDS.sum())
        for number, at in enumerate(random.permutation(len(voices))[:present]):
            rows, emotions = voices[at]
            odds = random.gamma(random.choice([0.3, 10]), size=emotions.max() + 1)[emotions] + 1e-9
            wanted = usual * random.uniform(0.5, 1.5) * (others if number else 1)
            turns = min(len(rows), round(wanted))
            chosen = random.choice(rows, turns, replace=False, p=odds / odds.sum())
            heard += [(row, number) for row in chosen]
        condition, hurry = sums[int(random.integers(len(sums)))], random.uniform(0, 0.3)
        stretches: list[list[tuple[Floats, int]]] = []
        for row, number in random.permutation(heard):
            if not stretches or len(stretches[-1]) > 2 or random.random() > hurry:
                stretches.append([])
            stretches[-1].append((condition[row], number))
        yield (
            [np.vstack([steps for steps, _ in turns]) for turns in stretches],
            [np.concatenate([[n] * len(steps) for steps, n in turns]) for turns in stretches],
        )


def fit_counting(examples: Sequence[Conversation]) -> Floats:
    """Fit a conditional logit, in which the numbers of voices compete by their cues."""
    tables, truths = [], []
    for stretches, voices in examples:
        pieces, truth = grouping.pieces_of(stretches), np.concatenate(voices).max()
        table = grouping.cues(pieces, grouping.levels(pieces))
        if len(table) == grouping.MOST_GUESSED:
            tables.append(table)
            truths.append(truth)
    cues, true = np.array(tables), np.eye(grouping.MOST_GUESSED)[truths]

    def loss(weights: Doubles) -> float:
        surprise = -np.sum(true * scipy.special.log_softmax(cues @ weights, axis=1))
        return float(surprise + weights @ weights / 100) / len(cues)

    weights = scipy.optimize.minimize(loss, np.zeros(cues.shape[2])).x
    print(f"Recordings with the right number: {np.mean((cues @ weights).argmax(1) == truths):.3f}")
    return np.asarray(weights, np.float32)


def fit_change_cost(examples: Sequence[Conversation]) -> float:
    """Choose the cost that gives most steps the voice that they should have."""
    right = np.zeros(len(CHANGE_COSTS))
    for stretches, voices in examples:
        truth = np.concatenate(voices)
        centres = grouping.levels(grouping.pieces_of(stretches))[-truth.max() - 1 :][0].centres
        for at, cost in enumerate(CHANGE_COSTS):
            said = np.concatenate([grouping.voices_over_time(s, centres, cost) for s in stretches])
            right[at] += sum(np.bincount(truth[said == n]).max() for n in set(said)) / len(said)
    print("Steps with the right voice:", np.round(right / len(examples), 3))
    return float(CHANGE_COSTS[right.argmax()])


def fit(clips: pd.DataFrame, copies: Copies) -> VoiceModel:
    """Fit the counting and the cutting on corpora that their projection has not seen."""
    patterns = fit_patterns(copies)
    means = [
        grouping.means_of(np.array([activations(each, patterns).sum(axis=0) for each in spectra]))
        for spectra in copies.values()
    ]
    examples = list[Conversation]()
    for corpus in ACTED:  # the others have few clips of each voice
        unseen = (clips["corpus"] == corpus).to_numpy()
        projection = fit_projection(clips[~unseen], [matrix[~unseen] for matrix in means])
        model = VoiceModel(patterns, projection)
        sums = [
            {row: model.sums(copies[name][row]) for row in clips.index[unseen]}
            for name in ("clean", "noisy", "telephone")
        ]
        examples += conversations(clips[unseen], sums, RECORDINGS)
    fitted = fit_counting(examples), fit_change_cost(examples[::16])
    return VoiceModel(patterns, fit_projection(clips, means), *fitted)


def save(model: VoiceModel) -> None:
    arrays = {name: np.float16(values) for name, values in model._asdict().items()}
    np.savez_compressed(STORED, allow_pickle=False, **arrays)


if __name__ == "__main__":
    table = clips_in(Path(sys.argv[1]))
    save(fit(table, copies_of(table)))
