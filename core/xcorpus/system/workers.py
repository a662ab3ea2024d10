"""Where work runs: in local processes and threads, or on a Dask cluster."""

import atexit
import functools
import gc
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent import futures
from contextlib import AbstractContextManager
from dataclasses import dataclass
from numbers import Integral
from typing import Any, TypeVar

from xcorpus.errors import XcError

Item = TypeVar("Item")
Result = TypeVar("Result")

_ONE_THREAD = dict.fromkeys(
    [f"{library}_NUM_THREADS" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")]
    + ["VECLIB_MAXIMUM_THREADS"],
    "1",
)
_WORKING_MEMORY = 4 * 2**30  # bytes
_NO_LEAK_CHECK = {"LOKY_MAX_MEMORY_LEAK_SIZE": str(2**50)}  # loading a model looks like a leak


@dataclass(frozen=True)
class Workers:
    """How many cores to use (default: all) or which cluster, and whether to show progress."""

    jobs: int | None = None
    scheduler: str | None = None
    progress: bool = False

    def __post_init__(self) -> None:
        if not (self.jobs in (None, -1) or (isinstance(self.jobs, Integral) and self.jobs >= 1)):
            raise XcError(f"--jobs must be 1 or more, or -1 for all cores, not {self.jobs!r}.")

    @property
    def cores(self) -> int:
        """The number of local cores to use."""
        if self.jobs in (None, -1):
            import loky

            return int(loky.cpu_count())
        return self.jobs or 1

    def in_processes(
        self,
        work: Callable[[list[Item]], list[Result]],
        items: Sequence[Item],
        batch: int,
        most_jobs: Callable[[], int | None] | None = None,
    ) -> Iterator[tuple[Item, Result | None]]:
        """Yield each item with its result, in any order, or with None if it kills its process.

        Even one job runs in a process of its own, so that a crash in a decoder or an extractor
        costs one item instead of the run. `most_jobs` is asked on each machine how many of its
        processes may take part.
        """
        waiting = deque(list(items[at : at + batch]) for at in range(0, len(items), batch))
        if not waiting:
            return
        if self.scheduler:
            place = self._cluster(most_jobs)
        else:
            place = Pool(min(self.cores, len(waiting), (most_jobs and most_jobs()) or self.cores))
        with place as pool:
            while waiting:
                suspects: list[Item] = []
                yield from _until_a_death(pool, work, waiting, suspects)
                for item in suspects:  # alone, so that the blame falls on the right one
                    yield next(_until_a_death(pool, work, deque([[item]]), []), (item, None))

    def in_threads(
        self, work: Callable[[Any, Item], Result], shared: Any, items: Sequence[Item], size: int
    ) -> Iterator[Result]:
        """Yield `work(shared, item)` for each item in order.

        Each call may hold two matrices of `size` bytes, which limits how many run at once.
        BLAS gets one thread, so that sums are the same whatever the number of jobs.
        """
        if self.scheduler:
            with self._cluster(None) as cluster:
                yield from cluster.map(work, shared, items)
            return
        from multiprocessing.pool import ThreadPool  # Ctrl-C need not wait for its threads

        from threadpoolctl import threadpool_limits

        with ThreadPool(self.threads(size)) as threads, threadpool_limits(1):
            yield from threads.imap(functools.partial(work, shared), items)

    def threads(self, size: int) -> int:
        """Give the number of calls that `in_threads` runs at once on this machine."""
        return 1 if self.scheduler else max(1, min(self.cores, _WORKING_MEMORY // max(2 * size, 1)))

    def track(self, items: Iterable[Item], total: int, description: str) -> Iterator[Item]:
        """Pass items through, with a progress bar on standard error if that was asked for."""
        if not (self.progress and total):
            yield from items
            return
        from xcorpus.screen import progress_bar

        with progress_bar() as bar:
            yield from bar.track(items, total=total, description=description)

    def _cluster(self, most_jobs: Callable[[], int | None] | None) -> Any:
        import xcorpus

        return xcorpus.plugins().hook.xcorpus_cluster(address=self.scheduler, most_jobs=most_jobs)


class Pool(AbstractContextManager["Pool"]):
    """Local processes from loky, used directly to learn which items a death took with it.

    Every pool, a cluster's too, has `submit`, the `width` of items that run at once, and `death`,
    which is what a future raises when its process died.
    """

    def __init__(self, width: int) -> None:
        import loky

        self.width, self.death = width, loky.BrokenProcessPool
        self._executor: Any = None

    def submit(self, function: Callable[..., object], *arguments: Any) -> Any:
        """Start a call, and give its future."""
        import loky

        self._executor = loky.get_reusable_executor(
            self.width,
            env=_ONE_THREAD | _NO_LEAK_CHECK,
            initializer=_start_worker,
            initargs=(os.getpid(),),
        )
        return self._executor.submit(function, *arguments)

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure and self._executor:
            self._executor.shutdown(kill_workers=True)


def collect_garbage_rarely() -> None:
    """Spare a process of our own the collector's walks through the objects that imports create."""
    gc.set_threshold(1_000_000)  # until the first collection, by when the imports are done
    gc.callbacks.append(lambda *_: gc.set_threshold(100_000))
    atexit.register(gc.freeze)


def _start_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its workers
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()  # unless it is killed
    collect_garbage_rarely()


def _end_with(parent: int) -> None:
    import psutil

    while psutil.pid_exists(parent):
        time.sleep(1)
    os._exit(1)


def _until_a_death(
    pool: Pool, work: Callable[..., list[Result]], waiting: deque[list[Item]], suspects: list[Item]
) -> Iterator[tuple[Item, Result]]:
    """Run batches until a process dies. What was running then is added to `suspects`."""
    running: dict[futures.Future[list[Result]], list[Item]] = {}
    while running or (waiting and not suspects):
        while waiting and not suspects and len(running) < 2 * pool.width:
            batch = waiting.popleft()
            try:
                running[pool.submit(work, batch)] = batch
            except pool.death:
                suspects += batch
        for future in futures.wait(running, return_when=futures.FIRST_COMPLETED).done:
            batch = running.pop(future)
            try:
                yield from zip(batch, future.result(), strict=True)
            except pool.death:
                suspects += batch
