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
import scipy.ndimage
import soxr

import xcorpus
from xcorpus import SAMPLE_RATE, Condition, Floats, Ids
from xcorpus_recordings.voices import grouping
from xcorpus_recordings.voices.voiceprints import STORED, VoiceModel, activations, spectra_of

sys.path.insert(0, str(Path(__file__).parents[3] / "tests"))
import everyday_speech  # type: ignore[import-not-found]
import real_corpora  # type: ignore[import-not-found]

ACTED = ("emodb", "banglaser", "cremad")
PATTERNS, DIMENSIONS = 1536, 128
WHITENING = 0.35  # the power of the bands' covariance that is taken out; 0.5 would be all
SHRINKAGE = 0.05
MOODS = 6  # further weight on the differences between a speaker's emotions
WEIGHTS = {"emodb": 3}  # it has few speakers, and the strongest emotions
RECORDINGS = 300  # from each corpus
LIMITS = np.arange(0.16, 0.4, 0.01), np.arange(0.1, 0.9, 0.01)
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
    """Find common spectra by spherical k-means (Coates and Ng 2012), each scaled to unit spread."""
    frames = np.vstack([each[::11] for name in ("noisy", "telephone") for each in copies[name]])
    frames = frames[frames[:, -1] > 0, :-1]
    centred = frames - frames.mean(axis=0)
    variances, axes = np.linalg.eigh(np.cov(centred.T))
    whitening = (axes * (variances + 0.01) ** -WHITENING).astype(np.float32)
    white = centred @ whitening
    patterns = np.random.default_rng(0).choice(white, PATTERNS, replace=False)
    patterns /= np.linalg.norm(patterns, axis=1, keepdims=True)
    for _ in range(4):
        np.add.at(patterns, (white @ patterns.T).argmax(axis=1), white)
        patterns /= np.linalg.norm(patterns, axis=1, keepdims=True)
    weights = whitening @ patterns.T
    weights /= (centred @ weights).std(axis=0)
    return np.vstack([weights, -frames.mean(axis=0) @ weights]).astype(np.float16).astype("f4")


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
    """Join clips of one to four voices. Some have one main emotion, and some turns no pause."""
    random = np.random.default_rng(0)
    voices = [
        (rows.index.to_numpy(), rows["emotion"].factorize()[0])
        for _, rows in clips.groupby("voice")
    ]
    for _ in range(count):
        heard = []
        usual = np.exp(random.uniform(np.log(8), np.log(30)))
        for number, at in enumerate(random.permutation(len(voices))[: random.integers(1, 5)]):
            rows, emotions = voices[at]
            odds = random.gamma(random.choice([0.3, 10]), size=emotions.max() + 1)[emotions] + 1e-9
            turns = min(len(rows), round(usual * random.uniform(0.5, 1.5)))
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


def fit_limits(examples: Sequence[Conversation]) -> list[float]:
    """Choose the two limits that count the voices right most often."""
    right = np.zeros([len(values) for values in LIMITS])
    for stretches, voices in examples:
        pieces = grouping.pieces_of(stretches)
        groups = (grouping.leaks(pieces)[:, None] < LIMITS[0]).sum(axis=0)
        for count in set(groups):
            found = [
                len(level.centres) * (level.distance > LIMITS[1])
                for level in grouping.levels(pieces, count)
            ]
            right[groups == count] += np.max(found, axis=0) == np.concatenate(voices).max() + 1
    right = scipy.ndimage.uniform_filter(right / len(examples), 3)
    print(f"Recordings with the right number: {right.max():.3f}")
    best = np.unravel_index(right.argmax(), right.shape)
    return [float(values[at]) for values, at in zip(LIMITS, best, strict=True)]


def fit_change_cost(examples: Sequence[Conversation]) -> float:
    """Choose the cost that gives most steps the voice that they should have."""
    right = np.zeros(len(CHANGE_COSTS))
    for stretches, voices in examples:
        truth = np.concatenate(voices)
        centres = grouping.levels(grouping.pieces_of(stretches), truth.max() + 1)[0].centres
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
    fitted = *fit_limits(examples), fit_change_cost(examples[::8])
    return VoiceModel(patterns, fit_projection(clips, means), *fitted)


def save(model: VoiceModel) -> None:
    arrays = {name: np.float16(values) for name, values in model._asdict().items()}
    np.savez(STORED, allow_pickle=False, **arrays)


if __name__ == "__main__":
    table = clips_in(Path(sys.argv[1]))
    save(fit(table, copies_of(table)))
