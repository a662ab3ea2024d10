"""Adaptation methods for `--adapt`."""

from xcorpus import Adapter, hookimpl


@hookimpl
def xcorpus_adapters() -> list[Adapter]:
    return []
