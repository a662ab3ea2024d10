"""Runs work on a Dask cluster. Workers need the audio and the plugins, but no cache."""

import contextlib
import itertools
import os
import socket
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from typing import Any, TypeVar

from xcorpus import XcError

Item = TypeVar("Item")
Result = TypeVar("Result")

_PATIENCE = 10  # seconds to reach the scheduler
_ATTEMPTS = 3
_LOOK_AGAIN = 2  # seconds


class Cluster:
    """A connection to a scheduler, as a pool for `Workers`."""

    def __init__(self, client: Any, most_jobs: Callable[[], int | None] | None) -> None:
        from distributed import KilledWorker

        self._client, self._most_jobs = client, most_jobs
        self._executor = client.get_executor(pure=False)
        self._limits: dict[str, tuple[str, int | None]] = {}
        self._chosen: list[str] = []
        self._choosing = threading.Lock()
        self.death: type[BaseException] = KilledWorker

    @property
    def width(self) -> int:
        """The workers' threads just now: a batch system adds workers as it finds room."""
        return max(1, len(self._allowed() or ()) or int(sum(self._client.nthreads().values())))

    def submit(self, function: Callable[..., Result], *arguments: Any) -> "futures.Future[Result]":
        """Start a call on any worker that may take it."""
        future: futures.Future[Result] = futures.Future()
        parcel = _Parcel(function, *arguments)
        if self._allowed() is None:
            future = self._executor.submit(_call, parcel)
        else:
            threading.Thread(target=self._see_through, args=[parcel, future], daemon=True).start()
        return future

    def _allowed(self) -> list[str] | None:
        """Choose `most_jobs` workers for each machine and set of GPUs. None means no limit."""
        with self._choosing:
            if not self._most_jobs:
                return None
            alive = sorted(self._client.nthreads())
            if new := [worker for worker in alive if worker not in self._limits]:
                self._limits |= self._client.run(_limit, _Parcel(self._most_jobs), workers=new)
            if alive and not any(self._limits[worker][1] for worker in alive):
                self._most_jobs = None
                return None
            self._chosen = [worker for worker in self._chosen if worker in alive]
            for worker in alive:
                place, most = self._limits[worker]
                taken = sum(self._limits[other][0] == place for other in self._chosen)
                if worker not in self._chosen and taken < (most or len(alive)):
                    self._chosen.append(worker)
            return list(self._chosen)

    def _see_through(self, parcel: "_Parcel", outcome: "futures.Future[Any]") -> None:
        """Dask would wait for ever for named workers that have died, so name others then."""
        try:
            started, named = None, set[str]()
            while True:
                if (allowed := self._allowed()) and named.isdisjoint(allowed):
                    named = set(allowed)
                    started = self._client.submit(_call, parcel, workers=allowed, pure=False)
                with contextlib.suppress(TimeoutError):
                    if started:
                        return outcome.set_result(started.result(_LOOK_AGAIN))
                    time.sleep(_LOOK_AGAIN)
        except BaseException as error:
            outcome.set_exception(error)

    def map(
        self, work: Callable[[Any, Item], Result], shared: Any, items: Sequence[Item]
    ) -> Iterator[Result]:
        """Yield `work(shared, item)` in order.

        An item with `own_part(shared)` travels with that alone, and few are under way at
        once. What a dying worker loses is sent again.
        """
        done = 0
        for _ in range(_ATTEMPTS):
            with contextlib.suppress(futures.CancelledError, self.death):
                starting = (self._start(work, shared, item) for item in items[done:])
                started = deque(itertools.islice(starting, 2 * self.width))
                while started:
                    yield started.popleft().result()
                    done += 1
                    started.extend(
                        itertools.islice(starting, max(0, 2 * self.width - len(started)))
                    )
                return
        raise XcError("The cluster's workers keep dying during evaluation. Give them more memory.")

    def _start(self, work: Callable[[Any, Any], Any], shared: Any, item: Any) -> Any:
        if hasattr(item, "own_part"):
            shared, item = item.own_part(shared)
        sent = self._client.scatter([shared], hash=False)[0]
        return self._client.submit(_call, _Parcel(work, item), sent, pure=False)


@contextlib.contextmanager
def connect(address: str, most_jobs: Callable[[], int | None] | None = None) -> Iterator[Cluster]:
    """Connect to a scheduler, and wait for its first worker."""
    try:
        from distributed import Client
    except ImportError as error:
        raise XcError('--scheduler needs Dask: run pip install ".[cluster]" in a clone.') from error
    try:
        client = Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise XcError(f"No Dask scheduler answers at {address}. Start `dask scheduler`.") from error
    with client:
        if not client.nthreads():
            from xcorpus import screen

            screen.say(f"Waiting for a worker to join {address} ...", stderr=True)
            client.wait_for_workers(1)
        try:
            yield Cluster(client, most_jobs)
        except Exception as error:
            if client.status == "running" and not isinstance(error, futures.CancelledError):
                raise
            raise XcError(f"Lost the scheduler at {address}. Run again to resume.") from error


class _Parcel:
    """A call that only a worker unpacks, so that the scheduler needs none of the plugins."""

    def __init__(self, *call: Any) -> None:
        import cloudpickle

        self._packed = cloudpickle.dumps(call)

    def open(self) -> Any:
        import cloudpickle

        try:
            return cloudpickle.loads(self._packed)
        except (ImportError, AttributeError) as error:
            raise XcError(f"A worker lacks a plugin ({error}). Install it there too.") from error


def _limit(parcel: _Parcel) -> tuple[str, int | None]:
    (most_jobs,) = parcel.open()
    return f"{socket.gethostname()} {os.environ.get('CUDA_VISIBLE_DEVICES')}", most_jobs()


def _call(parcel: _Parcel, *first: Any) -> Any:
    from threadpoolctl import threadpool_limits

    function, *arguments = parcel.open()
    threadpool_limits(1)  # for good: other threads of this worker are in the middle of their sums
    return function(*first, *arguments)
