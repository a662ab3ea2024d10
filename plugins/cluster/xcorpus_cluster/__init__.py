"""`--scheduler`: work on a Dask cluster."""

from collections.abc import Callable
from typing import Any

from xcorpus import hookimpl


@hookimpl
def xcorpus_cluster(address: str, most_jobs: Callable[[], int | None] | None) -> Any:
    from xcorpus_cluster.dask_pool import connect

    return connect(address, most_jobs)
