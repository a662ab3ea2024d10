"""Which of a table's columns holds the file, the speaker, the label, the times and the channel."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from xcorpus import XcError
from xcorpus_formats.tables.reading import Columns
from xcorpus_formats.tables.times import looks_like_times, without_unit

_TIME = "(?:seg(?:ment)?|time|t|utt(?:erance)?|turn|region|interval)?(?:{})(?:time|timestamp|at)?"
_ID = "(?:id|name|no|nr|num|number|code|label)"
_USUAL = {  # in the order of preference; names lose all but their letters and digits first
    "file": [
        "(?:audio|wav|wave|sound|media|clip|relative|rel|full)?(?:file)?(?:file|path|filename)",
        "audio|wav|fname|(?:audio|wav)(?:name|url|uri)",
    ],
    "speaker": [
        f"(?:speaker|spkr?|talker){_ID}?",
        f"(?:actor|participant){_ID}?|subj(?:ect)?{_ID}|clientid",
    ],
    "emotion": [
        "(?:gt|true|gold)?emo(?:tions?)?(?:label|class|name|category)?|labelemotion",
        "labels?|class|category|(?:class|label)name|classlabel",
    ],
    "start": [_TIME.format("start|begin|beg|onset|from") + "|[tx]min"],
    "end": [_TIME.format("end|stop|finish|to|until") + "|[tx]max"],
    "duration": [_TIME.format("dur|duration|length|len")],
    "channel": ["(?:audio)?(?:channel|chan)(?:id|no|nr|num|number|index|idx)?"],
    "rater": [
        f"(?:rater|annotator|label?ler|judge|listener|coder|evaluator|worker){_ID}?",
        "(?:rated|annotated|label?led|completed)by",
    ],
    "gender": ["gender"],
    "group": ["group"],
}
_TIMED = ("start", "end", "duration")
_SUSPECT = {  # too unsure to read, and too likely to pass over
    "speaker": r"^(?:speakers|spks|actors|subjects?|subj|participants|person(?:id)?|sprecher)$",
    "channel": "^(?:audio)?(?:track|side|kanal|canal|spur|leg)(?:id|no|nr|num|number)?$",
    "start": "start|begin|onset|offset|anfang|d[eé]but|inicio|inizio|^(?:t[01]|in|von|tcin)$",
    "end": r"^end|(?<!fri)(?<!tr)(?<!week)(?<!att)(?<![gp])ends?(?:time|pos|$)|stop|finish"
    r"|^(?:t[12]|out|bis|fine?|tcout)$",
}
_SIDES = {"", "0", "1", "2", "a", "b", "l", "r", "left", "right"}
_FITS: dict[str, Callable[[list[str]], bool]] = {
    "speaker": any,
    "channel": lambda cells: {cell.lower() for cell in set(cells)} <= _SIDES,
    "start": looks_like_times,
    "end": looks_like_times,
}
_LARGER_UNIT = re.compile("(.+?)(?:m|mins?|minutes?|h|hrs?|hours?)")
_PLACE = re.compile("time|pos|segment|span|interval|range|^(?:ts?|secs?|seconds)$")
_SPAN = re.compile(r"[\[(]?\s*\d[\d:]*[.:]\d[\d.]*\s*(?:-+>?|–|to|,)\s*\d[\d:.]*\s*[\])]?")


@dataclass
class Roles:
    """The column for each role that has one, and what users should know of the choice."""

    columns: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    label_question: str = ""
    """Why no column was taken for the label. It is an error only where labels are needed."""


def role_of(name: str, settings: Mapping[str, str | None] | None = None) -> str:
    """Say what a column called so may hold, or give back its name."""
    settings = settings or {}
    for role, setting in settings.items():
        if setting and name in _alternatives(setting):
            return role
    usual = (
        role for role in _USUAL if settings.get(role) is None and _rank(name, role) is not None
    )
    return next(usual, name if settings.get(name) is None else "")


def assign_roles(table: Columns, settings: Mapping[str, str | None]) -> Roles:
    """Go by the settings, then by the names. Raises `XcError` to ask where those leave a doubt."""
    roles = Roles()
    for role, setting in settings.items():
        if setting:
            if not (named := [name for name in _alternatives(setting) if name in table.cells]):
                raise XcError(f"--set table.{role}={setting}: {no_column(table, setting)}")
            roles.columns[role] = named[0]
    for role in (role for role in _USUAL if settings.get(role) is None):
        free = [name for name in table.cells if name not in roles.columns.values()]
        if rivals := _best(table, role, free):
            if len(rivals) == 1:
                roles.columns[role] = rivals[0]
                continue
            question = (
                f"{table.path} has several columns that may hold the {role}: {', '.join(rivals)}. "
                f"Say which with --set table.{role}=COLUMN."
            )
            if role == "emotion":
                roles.label_question = question
                roles.notes.append(question)
            elif role == "rater" and not _files_repeat(table, roles):
                continue
            elif role != "duration" or "start" in roles.columns:
                raise XcError(question)
    if not settings.get("rater") and not _files_repeat(table, roles):
        roles.columns.pop("rater", None)
    _settle_times(table, roles, settings)
    _ask_about_the_rest(table, roles, settings)
    guessed = [
        f"'{name}' as the {role}"
        for role, name in roles.columns.items()
        if name != role and role != "file" and not settings.get(role)
    ]
    roles.notes += [f"read {', '.join(guessed)}."] if guessed else []
    return roles


def no_column(table: Columns, name: str) -> str:
    """Say that a column is missing, and which there are."""
    return f"{table.path} has no column '{name}'. Columns found: {some_of(list(table.cells))}."


def some_of(names: Sequence[str]) -> str:
    """List the first dozen names, for a message."""
    shown = ", ".join(name[:40] or "(unnamed)" for name in names[:12])
    return f"{shown}, ..." if names[12:] else shown


def _files_repeat(table: Columns, roles: Roles) -> bool:
    """Only then can a clip have several raters. Otherwise their column is one like any other."""
    files = table.cells.get(roles.columns.get("file", ""), [])
    return len(set(files)) < len(files)


def _alternatives(setting: str) -> list[str]:
    """One setting serves all tables of a run, so it may name a column for each."""
    key = unicodedata.normalize("NFKC", setting).casefold()
    return [name.strip() for name in (key, *key.split(","))]


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name)


def _rank(name: str, role: str) -> int | None:
    if name == role:
        return 0
    word = _bare(without_unit(name)[0] if role in _TIMED else name)
    ranks = (at for at, usual in enumerate(_USUAL[role], start=1) if re.fullmatch(usual, word))
    return next(ranks, None)


def _best(table: Columns, role: str, free: list[str]) -> list[str]:
    """List the columns with the best claim, and of those that say the same only the first."""
    ranks = {name: rank for name in free if (rank := _rank(name, role)) is not None}
    best = [name for name, rank in ranks.items() if rank == min(ranks.values())]
    if len(best) < 2:
        return best
    best = [name for name in best if any(table.cells[name])] or best[:1]
    if role in _TIMED:  # ELAN writes each time in several units
        if len({_bare(without_unit(name)[0]) for name in best}) == 1:
            return [min(best, key=lambda name: without_unit(name)[1] not in ("", "s", "ms"))]
    elif role == "file":  # a path, and the name alone
        longest = max(best, key=lambda name: sum(map(len, table.cells[name])))
        rows = zip(table.cells[longest], *(table.cells[name] for name in best), strict=True)
        return [longest] if all(part in path for path, *parts in rows for part in parts) else best
    elif role in ("speaker", "rater"):  # an id, and a name for it
        rows = zip(*(table.cells[name] for name in best), strict=True)
        if len({len(set(rows)), *(len(set(table.cells[name])) for name in best)}) == 1:
            return best[:1]
    return best


def _settle_times(table: Columns, roles: Roles, settings: Mapping[str, str | None]) -> None:
    """An offset is the end beside an onset, and the start beside a duration or an end."""
    columns = roles.columns
    offsets = [name for name in table.cells if _bare(without_unit(name)[0]) == "offset"]
    if offsets and offsets[0] not in columns.values():
        if "start" not in columns:
            if settings.get("start") is None and columns.keys() & {"duration", "end"}:
                columns["start"] = offsets[0]
        elif "end" not in columns and settings.get("end") is None and "onset" in columns["start"]:
            columns["end"] = offsets[0]
    wanted = "start" in columns and settings.get("end") is None
    if "end" in columns or not (wanted or settings.get("duration")):
        columns.pop("duration", None)


def _ask_about_the_rest(table: Columns, roles: Roles, settings: Mapping[str, str | None]) -> None:
    """Passed over, times would leave whole recordings as segments, and speakers would leak."""
    filled = {*roles.columns, *(["end"] if "duration" in roles.columns else [])}
    unfilled = [role for role in _SUSPECT if role not in filled and settings.get(role) is None]
    for name, cells in table.cells.items():
        if name in roles.columns.values() or not any(cells):
            continue
        word = _bare(without_unit(name)[0])
        larger = _LARGER_UNIT.fullmatch(_bare(name))
        for role in roles.columns.keys() & {"start", "end"} if larger else ():
            if larger and settings.get(role) is None and _rank(larger[1], role) is not None:
                raise XcError(
                    f"{table.path} has both '{name}' and '{roles.columns[role]}'. Put each {role} "
                    "in one column, as in 1:05.2, or name the whole one with --set "
                    f"table.{role}=COLUMN."
                )
        for role in unfilled:
            suspect = re.search(_SUSPECT[role], word) and _FITS[role](cells)
            if role == "start" and not suspect and _PLACE.search(word):
                files = table.cells.get(roles.columns.get("file", ""), [])
                repeats = len(set(files)) < len(set(zip(files, cells, strict=False)))
                spans = _SPAN.fullmatch(next(filter(None, cells)))
                suspect = bool(spans) or (repeats and looks_like_times(cells))
            if suspect:
                raise XcError(
                    f"{table.path} has a column '{name}'. If it holds each clip's {role}, add "
                    f"--set 'table.{role}={name}'; if the table has none, add --set table.{role}="
                )
