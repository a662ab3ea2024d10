"""How much more memory this process and its workers may use."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

_OWN_GROUPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")

# By version of Linux's control groups: the folder, the limit, the use, and what can be reclaimed
_VERSIONS = {
    "": ("", "memory.max", "memory.current", "inactive_file"),
    "memory": ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


def free_memory() -> int:
    """Give the bytes that are left on the machine, in its container and in its SLURM job."""
    import psutil

    job = (limit - psutil.Process().memory_info().rss for limit in _job_limit())
    return int(max(0, min([psutil.virtual_memory().available, *_left_in_groups(), *job])))


def _left_in_groups() -> Iterator[int]:
    """A limit may be set on any group above this one. A container shows its own at the root."""
    lines = _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.is_file() else []
    for _, controllers, path in (line.split(":", 2) for line in lines):
        for version in set(controllers.split(",")) & set(_VERSIONS):
            root, limit, used, idle = _VERSIONS[version]
            for group in (Path(path.lstrip("/")), *Path(path.lstrip("/")).parents):
                folder = _GROUPS / root / group
                with contextlib.suppress(OSError, ValueError):  # not mounted here, or "max"
                    left = int((folder / limit).read_text()) - int((folder / used).read_text())
                    stat = folder / "memory.stat"
                    files = stat.is_file() and re.search(rf"(?m)^{idle} (\d+)", stat.read_text())
                    yield left + (int(files[1]) if files else 0)


def _job_limit() -> Iterator[int]:
    """SLURM gives megabytes, and 0 for all of a node."""
    node, core, cores = (
        int(value) if (value := os.environ.get(f"SLURM_{name}", "")).isdecimal() else 0
        for name in ("MEM_PER_NODE", "MEM_PER_CPU", "CPUS_ON_NODE")
    )
    if megabytes := node or core * max(cores, 1):
        yield megabytes * 2**20
