"""Runs work on a Dask cluster. Workers need the audio and the plugins, but no cache."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from typing import Any, TypeVar

from xcorpus.errors import XcError

Item = TypeVar("Item")
Result = TypeVar("Result")

_PATIENCE = 10  # seconds to reach the scheduler
_ATTEMPTS = 3


class Cluster:
    """A connection to a scheduler, as a pool for `Workers`."""

    def __init__(self, client: Any) -> None:
        from distributed import KilledWorker

        self._client = client
        self._executor = client.get_executor(pure=False)
        self.death: type[BaseException] = KilledWorker

    @property
    def width(self) -> int:
        """The workers' threads just now: a batch system adds workers as it finds room."""
        return max(1, int(sum(self._client.nthreads().values())))

    def submit(self, function: Callable[..., Result], *arguments: Any) -> "futures.Future[Result]":
        """Start a call on any worker."""
        future: futures.Future[Result] = self._executor.submit(_call, _Parcel(function, *arguments))
        return future

    def map(
        self, work: Callable[[Any, Item], Result], shared: Any, items: Sequence[Item]
    ) -> Iterator[Result]:
        """Yield `work(shared, item)` in order. `shared` travels once, and again if it is lost."""
        done = 0
        for _ in range(_ATTEMPTS):
            with contextlib.suppress(futures.CancelledError, self.death):
                sent = self._client.scatter([shared], hash=False, broadcast=True)[0]
                started = [
                    self._client.submit(_call, _Parcel(work, item), sent, pure=False)
                    for item in items[done:]
                ]
                for future in started:
                    yield future.result()
                    done += 1
                return
        raise XcError("The cluster's workers keep dying during evaluation. Give them more memory.")


@contextlib.contextmanager
def connect(address: str) -> Iterator[Cluster]:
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
            from xcorpus.screen import say

            say(f"Waiting for a worker to join {address} ...", stderr=True)
            client.wait_for_workers(1)
        try:
            yield Cluster(client)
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


def _call(parcel: _Parcel, *first: Any) -> Any:
    from threadpoolctl import threadpool_limits

    function, *arguments = parcel.open()
    threadpool_limits(1)  # for good: other threads of this worker are in the middle of their sums
    return function(*first, *arguments)
