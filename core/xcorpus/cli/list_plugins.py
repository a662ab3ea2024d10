"""`xc list-plugins`."""

import json

from xcorpus import options, screen
from xcorpus.hooks.registry import plugins
from xcorpus.hooks.settings import settings_of

_FIELDS = ("kind", "name", "distribution", "version", "summary", "error")


def list_plugins(as_json: options.Json = False) -> None:
    """List the installed corpora, feature sets and other components, with their settings."""
    entries = plugins().entries()
    if as_json:
        print(json.dumps([{key: getattr(e, key) for key in _FIELDS} for e in entries], indent=1))
        return
    rows = []
    for entry in entries:
        settings = [
            f"{entry.name}.{key}={value}" for key, value in settings_of(entry.component).items()
        ]
        about = f"ERROR: {entry.error}" if entry.error else "\n".join([entry.summary, *settings])
        rows.append((entry.kind, entry.name, f"{entry.distribution} {entry.version}", about))
    screen.show_table("Plugins", ["kind", "name", "from", "summary and settings"], rows)
