"""A user's time at the labelling page: which clip comes next, and what becomes of each answer."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from xcorpus import XcError
from xcorpus_models.teaching import label_file
from xcorpus_models.teaching.label_file import Label, Stretch
from xcorpus_models.teaching.lesson import Lesson

_AHEAD = 20  # clips that are chosen before they are needed
_LONGEST_NAME = 40


class Sitting:
    """Shows the file's empty rows, and then clips that are chosen anew after every answer.

    The choosing runs in the background, so no answer waits for it. Threads may share a sitting.
    """

    def __init__(self, lesson: Lesson, path: Path) -> None:
        self._lesson, self._path, self._lock = lesson, path, threading.RLock()
        self._classes = list(lesson.model.card.classes)
        self._rows: dict[Stretch, Label] = {}
        self._shown: dict[str, Label] = {}
        self._answered, self._plan = list[Label](), list[Label]()
        self._current: Label | None = None
        self._planner = ThreadPoolExecutor(1)
        self._planning: Future[list[Label]] | None = None
        self._read()
        self._advance()

    def close(self) -> None:
        """Stop choosing."""
        self._planner.shutdown(cancel_futures=True)

    def state(self) -> dict[str, Any]:
        """Say what the page shows. Neither the model's guess nor a row's purpose is in it."""
        with self._lock:
            return {
                "clip": self._current and self._id(self._current),
                "classes": self._classes,
                "labels": sum(row.has_class for row in self._rows.values()),
                "last": self._answered[-1].emotion if self._answered else None,
            }

    def shown(self, clip: str) -> Stretch | None:
        """Give the stretch behind an id, if it has been shown."""
        with self._lock:
            return self._shown[clip].stretch if clip in self._shown else None

    def answer(self, clip: str, emotion: str) -> None:
        """Save the present clip's label, and go on."""
        with self._lock:
            if not self._current or clip != self._id(self._current):
                raise XcError("That clip has been answered already, perhaps in another tab.")
            if not (0 < len(emotion.strip()) <= _LONGEST_NAME and emotion.isprintable()):
                raise XcError(f"A class has a name of 1 to {_LONGEST_NAME} characters.")
            name = label_file.class_name(emotion.strip(), self._classes, "The new class")
            label_file.check_spellings(self._classes, [name], "The page")
            label = self._current._replace(emotion=name)
            self._save(label)
            self._answered.append(label)
            self._advance()

    def undo(self) -> None:
        """Empty the last answer's row, and show its clip again."""
        with self._lock:
            if self._answered:
                self._save(label := self._answered[-1]._replace(emotion=""))
                self._answered.pop()
                self._show(label)

    def _save(self, label: Label) -> None:
        label_file.write(self._path, [label])
        self._read()

    def _read(self) -> None:
        """Take the rows from the file, which another program may have changed."""
        known = self._lesson.model.card.classes
        rows = self._lesson.distinct(label_file.read(self._path, known, []))
        self._rows = {self._lesson.key(row.stretch): row for row in rows}
        named = [row.emotion for row in rows if row.has_class]
        self._classes = list(dict.fromkeys([*known, *named]))

    def _advance(self) -> None:
        for row in self._rows.values():
            if not row.emotion and self._lesson.row_of(row.stretch) is not None:
                self._show(row)
                return
        if self._planning and (self._planning.done() or not self._unasked()):
            self._plan, self._planning = self._planning.result(), None
        if not self._unasked():
            self._plan = self._lesson.ask(list(self._rows.values()), _AHEAD)
        self._show(next(iter(self._unasked()), None))

    def _show(self, label: Label | None) -> None:
        self._current = label
        if label:
            self._shown[self._id(label)] = label
            if not self._planning:
                rows = [*self._rows.values(), label]
                self._planning = self._planner.submit(self._lesson.ask, rows, _AHEAD)

    def _unasked(self) -> list[Label]:
        return [label for label in self._plan if label.stretch.key() not in self._rows]

    def _id(self, label: Label) -> str:
        return str(self._lesson.row_of(label.stretch))
