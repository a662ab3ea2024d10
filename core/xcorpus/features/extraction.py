"""From an utterance table to a feature matrix, through the cache."""

import functools
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import pandas as pd

from xcorpus.audio.cues import CUES
from xcorpus.audio.decoding import decoder_for, seen_files
from xcorpus.audio.fingerprints import recordings
from xcorpus.corpus.utterances import Corpora, clip_names, clip_places
from xcorpus.errors import XcError, blaming
from xcorpus.features.cache import FeatureCache, Outcome, clip_key, identity
from xcorpus.features.extractor_calls import CHANGED, Request, describe_clips
from xcorpus.features.sets import FeatureSet
from xcorpus.hooks.component import Floats, Rows
from xcorpus.hooks.feature_extractor import FeatureExtractor
from xcorpus.hooks.normalizer import Side
from xcorpus.system.matrices import new_matrix
from xcorpus.system.text_columns import TEXT
from xcorpus.system.workers import Workers

MOST_UNREADABLE = 0.05
"""The share of a corpus that may be unreadable or too long before a run stops."""

_BATCH = 32
_ATTEMPTS = 3  # at files that change while they are read
_MOST_CRASHES_IN_A_ROW = 8
_LASTING_FAULTS = (None, "silent", "too short")  # the others may be the machine's, so are retried
_CRASH = Outcome(None, fault="unreadable", detail="it crashed the process that analysed it")


@dataclass(frozen=True)
class Features:
    """A matrix, as clips × features, with a row for each usable clip of `corpora`.

    The utterances gain `clip` (an id made from the content), `digest` (of the file), `recording`
    (the same for copies), `seconds` and the `CUES`.

    ```python
    features = xcorpus.extract(table, features="pros")
    assert features.matrix.shape == (36, 15)
    ```
    """

    corpora: Corpora
    feature_set: FeatureSet
    matrix: Floats
    extracted: int
    """How many clips were not in the cache."""
    kept: Rows
    """Each row's place in the utterance table before unusable clips were skipped."""
    audio: pd.DataFrame | None = None
    """For each clip of that table, what decoding found: its `fault` and `detail`, or else its
    `rate`, `saved_seconds`, and `flaw_details` as pairs of kind and detail. Clips that an older
    release cached lack those three."""

    def only(self, columns: Rows) -> "Features":
        """Keep some columns."""
        numbers = np.array(self.feature_set.columns or range(self.matrix.shape[1]))[columns]
        chosen = replace(self.feature_set, columns=tuple(numbers.tolist()))
        return replace(self, feature_set=chosen, matrix=self.matrix[:, columns])

    def side(self) -> Side:
        """Give the matrix with a number for each row's person and corpus, as methods take it."""
        utterances = self.corpora.utterances
        return Side(self.matrix, *(utterances[key].factorize()[0] for key in ("person", "corpus")))

    def about(self) -> pd.DataFrame:
        """Give the columns file, speaker and emotion."""
        utterances = self.corpora.utterances
        return utterances[["file", "speaker", "emotion"]].assign(file=clip_names(utterances))

    def frame(self) -> pd.DataFrame:
        """Give the columns file, speaker and emotion, then the features."""
        values = pd.DataFrame(self.matrix, columns=self.feature_set.names(), copy=False)
        return pd.concat([self.about(), values], axis=1)


def extract_features(
    corpora: Corpora,
    feature_set: FeatureSet,
    workers: Workers,
    *,
    lenient: bool = False,
    beside: Sequence[FeatureExtractor] = (),
) -> Features:
    """Describe every clip. Unusable ones are skipped; unless `lenient`, too many are an error.

    `beside` has the extractors that the same run will ask for, with which work may be shared.
    """
    if feature_set.columns:
        whole = replace(feature_set, columns=None)
        features = extract_features(corpora, whole, workers, lenient=lenient, beside=beside)
        return features.only(np.array(feature_set.columns))
    utterances = corpora.utterances
    matrix = new_matrix(len(utterances), len(feature_set.names()))
    stops, extracted = np.cumsum([len(part.names()) for part in feature_set.parts])[:-1], set[int]()
    for _ in range(_ATTEMPTS):
        requests = _requests(utterances, workers)
        outcomes: dict[int, Outcome] = {}
        for part, block in zip(feature_set.parts, np.split(matrix, stops, axis=1), strict=True):
            with blaming("feature set", part.name):
                wider = part.covering([other for other in beside if other.name == part.name])
            extracted |= _fill(
                block, outcomes, part, wider, feature_set.keep_pauses, requests, workers
            )
        changed = [row for row, outcome in outcomes.items() if outcome.fault == CHANGED.fault]
        if not changed:
            break
    else:
        file = requests[changed[0]].file
        raise XcError(
            f"A worker does not find {file}, or finds other content there. Every worker needs the "
            "same audio at the same path."
            if workers.scheduler
            else f"{file} keeps changing while it is read. Run again when it is complete."
        )

    rows = (outcomes[row][2:] for row in range(len(requests)))  # pandas would copy fingerprints
    found = pd.DataFrame(rows, columns=Outcome._fields[2:])
    digests = [request.seen.digest for request in requests]
    fingerprints = [outcomes[row].fingerprint for row in range(len(requests))]
    described = utterances.assign(
        clip=_clip_ids(utterances["corpus"], requests),
        digest=pd.array(digests, TEXT),
        recording=pd.array(recordings(fingerprints, digests), TEXT),
        seconds=found["seconds"],
        **dict(zip(CUES, np.reshape(found["cues"].tolist(), (-1, len(CUES))).T, strict=True)),
    )
    faulty = described.assign(reason=found["fault"], detail=found["detail"])[found["fault"].notna()]
    if not lenient:
        _check_losses(described, faulty)
    notes = dict.fromkeys([*corpora.notes, *_flaw_notes(utterances["corpus"], found["flaws"])])
    usable = replace(corpora, notes=list(notes)).with_recordings(described).without(faulty)
    kept = np.delete(np.arange(len(matrix)), faulty.index)
    audio = found[["fault", "detail", "rate", "saved_seconds", "flaw_details"]]
    matrix = _close_gaps(matrix, kept)
    for part, block in zip(feature_set.parts, np.split(matrix, stops, axis=1), strict=True):
        if (vectors := part.look_up(usable.utterances)) is not None:
            block[:] = vectors
    return Features(usable, feature_set, matrix, len(extracted), kept, audio)


def _requests(utterances: pd.DataFrame, workers: Workers) -> list[Request]:
    files = utterances["file"].unique().tolist()
    with ThreadPoolExecutor(workers.cores) as threads:
        shares = (files[at : at + _BATCH] for at in range(0, len(files), _BATCH))
        seen = dict(zip(files, chain.from_iterable(threads.map(seen_files, shares)), strict=True))
    requests, decoders = [], {file: decoder_for(file) for file in files}
    for file, start, end, channel in clip_places(utterances):
        key = clip_key(seen[file].digest or file, start, end, channel, decoders[file].key)
        requests.append(Request(key, file, start, end, seen[file], channel, decoders[file]))
    return requests


def _fill(
    block: Floats,
    outcomes: dict[int, Outcome],
    wanted: FeatureExtractor,
    extractor: FeatureExtractor,
    keep_pauses: bool,
    requests: list[Request],
    workers: Workers,
) -> set[int]:
    """Write one extractor's vectors into `block`. Returns the rows that were not in the cache."""
    rows_of = defaultdict(list)
    columns: Rows | slice = slice(None)
    if extractor is not wanted:
        columns = pd.Index(extractor.names()).get_indexer(pd.Index(wanted.names()))
    for row, request in enumerate(requests):
        rows_of[request.key].append(row)

    def take(key: str, outcome: Outcome) -> None:
        for row in rows_of[key]:
            if outcome.vector is not None:
                block[row] = outcome.vector[columns]
            if row not in outcomes or (outcome.fault and outcomes[row] != CHANGED):
                outcomes[row] = outcome._replace(vector=None)

    cache, missing = FeatureCache(extractor, keep_pauses), []
    for key, rows in rows_of.items():
        if stored := cache.get(key):
            take(key, stored)
        else:
            missing.append(requests[rows[0]])
    if any(request.start for request in missing):  # so that a worker stays with one file
        missing.sort(key=lambda request: (request.file, request.start or 0))

    with blaming("feature set", extractor.name):
        if missing and not workers.scheduler:
            extractor.set_up(workers)
    most_jobs = functools.partial(_most_jobs, extractor)
    work = functools.partial(
        describe_clips, extractor, keep_pauses, identity(extractor, keep_pauses)
    )
    finished = workers.in_processes(work, missing, max(_BATCH, extractor.batch_size), most_jobs)
    extracted, crashes = set[int](), 0
    for request, outcome in workers.track(finished, len(missing), f"Extracting {extractor.name}"):
        crashes = 0 if outcome else crashes + 1
        if crashes == _MOST_CRASHES_IN_A_ROW:
            raise XcError(
                f"Extracting '{extractor.name}' crashed on {crashes} files in a row, last on "
                f"{request.file}. If memory ran out, try fewer --jobs."
            )
        outcome = outcome or _CRASH
        take(request.key, outcome)
        if outcome.fault in _LASTING_FAULTS:
            cache.put(request.key, outcome)
        if not outcome.fault:
            extracted.update(rows_of[request.key])
    return extracted


def _clip_ids(corpora: "pd.Series[str]", requests: list[Request]) -> "pd.Series[str]":
    """Name clips by their content and segment. Identical ones of a corpus are numbered."""
    ids = pd.Series([request.key[:20] for request in requests], corpora.index, TEXT)
    repeats = ids.groupby([corpora, ids]).cumcount()
    return ids.where(repeats == 0, ids + "-" + (repeats + 1).astype(TEXT))


def _most_jobs(extractor: FeatureExtractor) -> int | None:
    with blaming("feature set", extractor.name):
        return extractor.most_jobs()


def _flaw_notes(corpora: Iterable[str], flaws: Iterable[Iterable[str]]) -> list[str]:
    counts = Counter((c, flaw) for c, own in zip(corpora, flaws, strict=True) for flaw in own)
    return [f"Clips of {corpus} that {flaw}: {count}." for (corpus, flaw), count in counts.items()]


def _check_losses(utterances: pd.DataFrame, faulty: pd.DataFrame) -> None:
    for corpus, total in utterances["corpus"].value_counts().items():
        lost = faulty[faulty["corpus"] == corpus]
        broken = lost[lost["reason"].isin(["unreadable", "too long"])]
        if len(broken) > MOST_UNREADABLE * total or len(lost) == total:
            worst = lost if len(lost) == total else broken
            first = worst.iloc[0]
            raise XcError(
                f"{len(worst)} of the {total} clips of {corpus} cannot be used, which is more than "
                f"{MOST_UNREADABLE:.0%}. The first is {first['file']} ({first['reason']}: "
                f"{first['detail']}). Mend or remove them; `xc inspect` lists them."
            )


def _close_gaps(matrix: Floats, kept: Rows) -> Floats:
    """Drop rows in place: a second copy of a large matrix may not fit."""
    for new, old in enumerate(kept):
        if new != old:
            matrix[new] = matrix[old]
    return matrix[: len(kept)]
