"""Cross-corpus speech emotion recognition.

The public API is what `__init__.pyi` lists. Each name is imported when it is first used, so that a
plugin can import this package without paying for pandas or scikit-learn. Plugins add names through
the entry-point group `xcorpus.api`.
"""

import functools
import re
from pathlib import Path
from typing import Any

import lazy_loader

_names: dict[str, list[str]] = {}
for _module, _name in re.findall(
    r"(?m)^from \.(\S*) import (\w+)", Path(__file__).with_suffix(".pyi").read_text("utf-8")
):
    _names.setdefault(_module, []).append(_name)
_from_core, _, _CORE = lazy_loader.attach(__name__, _names.pop(""), _names)


@functools.cache
def _added() -> dict[str, Any]:
    """The registry is not asked, since plugins use these names while it is loading them."""
    from importlib import metadata

    return {point.name: point for point in metadata.entry_points(group="xcorpus.api")}


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return __dir__()
    if name in _CORE or name.startswith("_") or name not in _added():
        return _from_core(name)
    return globals().setdefault(name, _added()[name].load())


def __dir__() -> list[str]:
    return sorted({*_CORE, *_added()})
