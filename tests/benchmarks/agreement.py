"""How closely the acoustic features agree with openSMILE and Praat on EMO-DB.

    XC_TEST_DATA=FOLDER python tests/benchmarks/agreement.py [--columns FILE.csv]

Prints the tables of docs/features.md, and fails if is12 misses its targets. Agreement is the
Spearman correlation over clips, and a constant column counts as 0.
"""

import argparse
import os
import sys
from pathlib import Path

import numpy as np
import opensmile
import pandas as pd
import parselmouth
import soundfile
from parselmouth.praat import call
from scipy.stats import rankdata

import xcorpus_acoustics as acoustics
from xcorpus import SAMPLE_RATE, load_audio
from xcorpus_acoustics.sets.is12 import Is12

DESCRIPTORS = {
    "audspec": "auditory sums",
    "RMSenergy": "RMS energy",
    "zcr": "zero-crossing rate",
    "Rfilt": "RASTA bands",
    "mfcc": "MFCC",
    "spectralEntropy": "spectral entropy",
    "fftMag": "other spectral shape",
    "F0final": "F0",
    "voicing": "voicing",
    "logHNR": "HNR",
    "shimmer": "shimmer",
    "jitter": "jitter",
}
"""A column belongs to the first of these that its name holds."""

GAIN = 0.99


def spearman(ours, theirs):
    a, b = (ranks - ranks.mean(0) for ranks in rankdata([ours, theirs], axis=1))
    scale = np.sqrt((a * a).sum(0) * (b * b).sum(0))
    return np.divide((a * b).sum(0), scale, out=np.zeros_like(scale), where=scale > 0)


def against_opensmile(files):
    """Correlate each column between the two, and in each with itself after a change of gain."""
    smile = opensmile.Smile(opensmile.FeatureSet.IS12, opensmile.FeatureLevel.Functionals)
    extractor = Is12()
    assert list(extractor.names()) == smile.feature_names
    theirs = [smile.process_file(str(file)).to_numpy()[0] for file in files]
    samples = [soundfile.read(file, dtype="float32")[0] for file in files]
    softer = [GAIN * own for own in samples]
    prepared = [extractor.extract(load_audio(file, keep_pauses=True)) for file in files]
    raw = list(map(extractor.extract, samples))
    theirs_softer = [smile.process_signal(own, SAMPLE_RATE).to_numpy()[0] for own in softer]
    columns = {
        "prepared": spearman(prepared, theirs),
        "same_samples": spearman(raw, theirs),
        "opensmile_with_itself": spearman(theirs_softer, theirs),
        "ours_with_itself": spearman(list(map(extractor.extract, softer)), raw),
    }
    return pd.DataFrame(columns, pd.Index(extractor.names(), name="column"))


def print_opensmile(table):
    kinds = table.index.map(lambda name: next(v for k, v in DESCRIPTORS.items() if k in name))
    print(
        "| Descriptors | Columns | Median | ≥ 0.9 | Same samples: median | ≥ 0.9 | openSMILE with itself | `is12` with itself |"
    )
    print("|---" + "|--:" * 7 + "|")
    for kind in (*DESCRIPTORS.values(), "all"):
        part = table if kind == "all" else table[kinds == kind]
        cells = [f"{c.median():.3f} | {(c >= 0.9).mean():.1%}" for _, c in part.iloc[:, :2].items()]
        cells += [f"{median:.3f}" for median in part.iloc[:, 2:].median()]
        print(f"| {kind} | {len(part):,} | {' | '.join(cells)} |")


def against_praat(signal):
    """Ours and Praat's, as frames × (F0, five formants) and as mean jitter, shimmer and HNR."""
    sound = parselmouth.Sound(signal.astype(float), SAMPLE_RATE)
    pitch = acoustics.world_pitch(signal)
    track, formants = sound.to_pitch_ac(0.01, 60, pitch_ceiling=800), sound.to_formant_burg(0.01)
    their_frames = [
        [track.get_value_at_time(t), *(formants.get_value_at_time(i, t) for i in range(1, 6))]
        for t in (np.arange(len(pitch)) + 1) / acoustics.FRAME_RATE
    ]
    our_frames = np.vstack([pitch, acoustics.lpc_formants(signal).frequency]).T
    cycles = acoustics.cycle_perturbation(signal, pitch)
    contours = np.array([cycles.jitter, cycles.shimmer, cycles.hnr])
    pulses = call(sound, "To PointProcess (periodic, cc)", 60, 800)
    their_means = [
        call(pulses, "Get jitter (local)", 0, 0, 1e-4, 0.02, 1.3),
        call([sound, pulses], "Get shimmer (local)", 0, 0, 1e-4, 0.02, 1.3, 1.6),
        call(sound.to_harmonicity_cc(0.01, 60), "Get mean", 0, 0),
    ]
    our_means = acoustics.summarize(contours, ["mean"], skip_zeros=True)[:, 0]
    return our_frames, np.nan_to_num(their_frames), our_means, their_means


def print_praat(results):
    ours, theirs, our_means, their_means = (np.vstack(part) for part in zip(*results, strict=True))
    print(f"\nVoicing differs in {np.mean((ours[:, 0] > 0) != (theirs[:, 0] > 0)):.1%} of frames.")
    print("\n| Per voiced frame | Median difference | Within 10% |\n|---|--:|--:|")
    both = (ours > 0) & (theirs > 0)
    for i, name in enumerate(["F0", "F1", "F2", "F3", "F4", "F5"]):
        frames = both[:, 0] & both[:, i]
        error = np.abs(ours[frames, i] / theirs[frames, i] - 1)
        print(f"| {name} | {np.median(error):.1%} | {np.mean(error < 0.1):.0%} |")
    print("\n| Mean per clip | Ours | Praat | Spearman |\n|---|--:|--:|--:|")
    rows = our_means.mean(0), their_means.mean(0), spearman(our_means, their_means)
    for name, a, b, rho in zip(["jitter", "shimmer", "HNR (dB)"], *rows, strict=True):
        print(f"| {name} | {a:.3g} | {b:.3g} | {rho:.2f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--columns", type=Path, help="save each is12 column's agreement here")
    arguments = parser.parse_args()
    files = sorted(Path(os.environ.get("XC_TEST_DATA", "")).glob("corpora/emodb/wav/*"))
    if not files:
        sys.exit("Set XC_TEST_DATA to the folder that holds corpora/emodb/wav.")
    table = against_opensmile(files)
    if arguments.columns:
        table.to_csv(arguments.columns)
    print_opensmile(table)
    print_praat([against_praat(load_audio(file, keep_pauses=True)) for file in files])
    if table.prepared.median() < 0.95 or (table.prepared >= 0.9).mean() < 0.7:
        sys.exit("is12 must reach a median of 0.95, with 70% of its columns at 0.9 or more.")


if __name__ == "__main__":
    main()
