"""Small corpora of synthetic tones in the publishers' layouts and containers.

Each builder fills a folder and returns it. `BUILDERS` has those of the papers' eight corpora.
"""

import numpy as np
import soundfile

from corpora.containers import encode
from tones import tone, write_rows, write_tone

EMODB_LETTERS = dict(
    W="anger", L="boredom", E="disgust", A="fear", F="joy", T="sadness", N="neutral"
)
ENTERFACE_FOLDERS = dict(
    anger="anger", disgust="disgust", fear="fear", happiness="joy", sadness="sadness",
    surprise="surprise",
)  # fmt: skip
SUSAS_FOLDERS = dict(
    neutral="neutral", medst="medium stress", hist="high stress", scream="fear", freefall="fear"
)
SMARTKOM_STATES = {
    "Neutral": "neutral",
    "Freude/Erfolg": "joy",
    '"Arger/Mi"serfolg': "anger",
    '"Uberraschung/Verwunderung': "surprise",
    "Ratlosigkeit": "helplessness",
    '"Uberlegen/Nachdenken': "pondering",
    "Restklasse": "unidentifiable",
}
PARTITUR_HEADER = "LHD: Partitur 1.2\nREP: Muenchen\nSNB: 2\nSAM: 16000\nNCH: 1\nSPN: AAA\nLBD:\n"


def write_sphere(path, signal):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, signal, 8000, format="NIST", subtype="PCM_16")
    return path


def write_avi(path, signal):
    return encode(path, signal, 48_000, "pcm_s16le", video=True)


def write_text(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def emodb(folder, speakers=("03", "08", "09"), takes=2):
    for speaker in speakers:
        for letter, emotion in EMODB_LETTERS.items():
            for take in range(takes):
                file = folder / "wav" / f"{speaker}a07{letter}{chr(ord('a') + take)}.wav"
                write_tone(file, emotion, f"emodb{speaker}", take)
    return folder


def enterface(folder, subjects=(1, 11, 12), takes=2):
    for subject in subjects:
        for name, emotion in ENTERFACE_FOLDERS.items():
            for take in range(1, takes + 1):
                place = f"enterface database/subject {subject}/{name}/sentence {take}"
                file = f"s{12 if subject == 11 else subject}_{name[:2]}_{take}.avi"
                write_avi(
                    folder / place / file, tone(emotion, f"enterface{subject}", take, rate=48_000)
                )
    return folder


def susas(folder, speakers=("f1", "m1", "m2"), takes=2):
    for speaker in speakers:
        for condition, emotion in SUSAS_FOLDERS.items():
            for take in range(1, takes + 1):
                file = folder / f"speech/actual/roller/{speaker}/{condition}/break{take}.sph"
                write_sphere(file, tone(emotion, f"susas{speaker}{condition}", take, rate=8000))
    return folder


def smartkom(folder, speakers=("AAA", "AAB", "AAC"), takes=2):
    """Each turn lasts 0.3 s, after 0.2 s of another sound. Its state begins 50 ms into it."""
    for number, speaker in enumerate(speakers, start=1):
        name, parts, lines = f"w{number:03}_pk", [], []
        for take in range(takes):
            for state, emotion in SMARTKOM_STATES.items():
                begin = sum(map(len, parts)) + 3200
                parts += [tone("pause", seconds=0.2), tone(emotion, f"smartkom{speaker}", take)]
                lines.append(f"TRN:\t{begin}\t4799\t0,1\t{name}_{len(parts):03}\n")
                lines.append(f"USH:\t{begin + 800}\t7999\t{state}\tschwach\n")
        place = folder / "SK-Public" / name
        write_text(place / f"{name}_{speaker}.par", PARTITUR_HEADER + "".join(sorted(lines)))
        write_text(place / f"{name}_SMA.par", PARTITUR_HEADER + "TRN: 0 3199 0 a\nUSH: 0 9 Neutral")
        soundfile.write(place / f"{name}d.wav", np.concatenate(parts), 16_000)
    return folder


def aibo(folder, children=("Ohm_01", "Mont_01", "Mont_02"), takes=7):
    """With 7 takes or more, every child is in the subset `marchi`."""
    lines = []
    for child in children:
        for letter, emotion in dict(
            A="anger", E="emphatic", N="neutral", P="joy", R="rest"
        ).items():
            for take in range(takes if letter in "AN" else 2):
                name = f"{child}_{len(lines):03}_00"
                write_tone(folder / "wav" / f"{name}.wav", emotion, child, take)
                lines.append(f"{name} {letter} {1 if letter == 'N' else 0.8}\n")
    write_text(folder / "labels/IS2009EmotionChallenge/chunk_labels_5cl_corpus.txt", "".join(lines))
    return folder


def des(folder, speakers=("DHC", "HO", "JZB"), takes=2):
    labels = dict(anger="anger", happiness="joy", neutral="neutral", sadness="sadness")
    labels["surprise"] = "surprise"
    return _described(folder, "des", {speaker: {} for speaker in speakers}, labels, takes, 20_000)


def avic(folder, speakers=("vp1", "vp2", "vp3"), takes=2):
    labels = dict(loi1="boredom", loi2="neutral", loi3="joy")
    return _described(folder, "avic", {speaker: {} for speaker in speakers}, labels, takes, 44_100)


def ascdb(folder, children=3, takes=2):
    """`children` counts those of each group."""
    labels = dict(angry="anger", neutral="neutral", afraid="fear", proud="proud")
    cast = {f"{g}{n}": {"group": g} for g in ("control", "focus") for n in range(children)}
    return _described(folder, "ascdb", cast, labels, takes, 16_000)


def _described(folder, name, cast, labels, takes, rate):
    rows = []
    for speaker, extra in cast.items():
        for label, emotion in labels.items():
            for take in range(takes):
                file = f"audio/{len(rows)}.wav"
                write_tone(folder / file, emotion, name + speaker, take, rate=rate)
                rows.append(dict(file=file, speaker=speaker, emotion=label, **extra))
    write_rows(folder / f"{name}.csv", rows)
    return folder


BUILDERS = {
    build.__name__: build for build in (emodb, des, enterface, susas, avic, smartkom, aibo, ascdb)
}
