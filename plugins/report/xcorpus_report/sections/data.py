"""The sections on the data: the corpora, what was left out, and the two sides' class shares."""

from collections.abc import Iterator
from pathlib import PurePath

import numpy as np

from xcorpus import Results
from xcorpus_report.sections.blocks import Block, Section
from xcorpus_report.statistics.contrasts import Digest
from xcorpus_report.wording import MISSING, counted, number
from xcorpus_report.writers.tables import Table

_MISMATCH = 0.1  # the share of one side's clips that would have to change class


def left_out(results: Results) -> Iterator[Section]:
    """The corpora, the run's notes, and the clips that were skipped or kept from training."""
    corpora = dict.fromkeys(
        (c.name, str(c.clips), str(c.speakers or MISSING), c.licence or MISSING)
        for c in results.record.corpora
    )
    table = Table(["corpus", "clips", "speakers", "licence"], list(corpora))
    blocks = [Block("corpora", "Corpora", "Before any class is left out.", table=table)]
    skipped = results.skipped
    text = "No clip was skipped."
    if len(skipped):
        text = f"{counted(len(skipped), 'clip was', 'clips were')} skipped."
        rows = []
        for (corpus, reason), clips in skipped.groupby(["corpus", "reason"], sort=False):
            counts = clips["emotion"].fillna("no label").value_counts().sort_index()
            by_class = ", ".join(f"{name} ({count})" for name, count in counts.items())
            rows.append((str(corpus), str(reason), str(len(clips)), by_class))
        table = Table(["corpus", "reason", "clips", "by class"], rows)
        blocks.append(Block("skipped", "Skipped clips", table=table))
        files = skipped.assign(file=[PurePath(file).name for file in skipped["file"]])
        table = Table.of(files[["corpus", "file", "reason", "detail"]])
        blocks.append(Block("", "Each skipped clip", "skipped.csv has them all.", (), table, True))

    counts_of = ["left_out_speaker", "left_out_recording"]
    most = results.scores.groupby(["train", "test"], sort=False)[counts_of].max()
    most = most[most.any(axis=1)].set_axis(["same speaker", "same audio"], axis=1)
    if len(most):
        caption = (
            "Clips that share a speaker or their audio with the test side. With several tasks, "
            "the largest count."
        )
        table = Table.of(most.reset_index())
        blocks.append(Block("left-out", "Left out of training", caption, table=table))
    else:
        text += " No training clip's speaker or audio was found on the test side."
    yield Section("data", "Data and notes", [text], blocks, results.record.notes)


def class_shares(digest: Digest) -> Iterator[Section]:
    """Where training and test sides hold the classes in different proportions."""
    settings = {
        (e.train, e.question): e
        for v in digest.views
        for e in v.evaluations
        if e.kind in ("pairwise", "pooled")
    }
    mismatches = []
    for e in settings.values():
        names, confusion = digest.confusion(e.evaluation)
        counts = np.array([e.train_counts, confusion.sum(axis=1)])
        train, test = counts / counts.sum(axis=1, keepdims=True)
        shares = ", ".join(
            f"{name} {100 * a:.0f} → {100 * b:.0f}"
            for name, a, b in zip(names, train, test, strict=True)
        )
        mismatches.append(
            (round(float(np.abs(train - test).sum()) / 2, 9), e.train, e.test, shares)
        )
    if not mismatches:
        return
    mismatches.sort(key=lambda row: -row[0])
    uneven = sum(mismatch >= _MISMATCH for mismatch, *_ in mismatches)
    limit = f"{100 * _MISMATCH:.0f} points"
    if uneven:
        text = (
            f"The two sides' class shares differ by {limit} or more in {uneven} of "
            f"{counted(len(mismatches), 'setting')} across corpora. UAR weighs classes equally, "
            "so this does not bias it directly, as it does WAR. But the statistics of a speaker or "
            "a corpus depend on its mix of emotions, so normalising by them can shift the test "
            "side against the training side."
        )
    else:
        text = f"The two sides' class shares differ by less than {limit} across corpora."
    rows = [(train, test, number(mismatch), shares) for mismatch, train, test, shares in mismatches]
    caption = (
        "The mismatch is the percentage of one side's clips that would have to change class to "
        "match the other's shares. Only the task's classes are counted."
    )
    table = Table(["train", "test", "mismatch", "share in %, training → test"], rows)
    folded = not uneven or len(rows) > 16
    title = "Class shares, largest mismatch first"
    block = Block("class-shares", title, caption, table=table, folded=folded)
    yield Section("shares", "Class shares", [text], [block])
