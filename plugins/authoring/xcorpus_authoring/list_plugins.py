"""`xc list-plugins`."""

import json
from collections import Counter, defaultdict

from xcorpus import options, plugins, screen, settings_of

_FIELDS = ("kind", "name", "distribution", "version", "summary", "error")
_MOST_ROWS = 30  # of one kind from one distribution, beyond which only names are shown


def list_plugins(as_json: options.Json = False) -> None:
    """List the installed corpora, feature sets and other components, with their settings."""
    entries = plugins().entries()
    if as_json:
        print(json.dumps([{key: getattr(e, key) for key in _FIELDS} for e in entries], indent=1))
        return
    rows, sizes = [], Counter((entry.kind, entry.distribution) for entry in entries)
    brief = defaultdict(list)
    for entry in entries:
        origin = f"{entry.distribution} {entry.version}"
        settings = [
            f"{entry.name}.{key}={value}" for key, value in settings_of(entry.component).items()
        ]
        if sizes[entry.kind, entry.distribution] > _MOST_ROWS and not (settings or entry.error):
            brief[entry.kind, origin].append(entry.name)
            continue
        about = f"ERROR: {entry.error}" if entry.error else "\n".join([entry.summary, *settings])
        rows.append((entry.kind, entry.name, origin, about))
    for (kind, origin), names in brief.items():
        last = max((at for at, row in enumerate(rows) if row[0] == kind), default=-1)
        rows.insert(last + 1, (kind, f"{len(names)} more", origin, ", ".join(names)))
    screen.show_table("Plugins", ["kind", "name", "from", "summary and settings"], rows)
