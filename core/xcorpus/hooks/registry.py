"""Finds plugins through the `xcorpus` entry-point group, and their components by name."""

import difflib
import functools
import inspect
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import metadata
from typing import Any

import pluggy

from xcorpus.errors import XcError
from xcorpus.hooks import specs
from xcorpus.hooks.spelling import check_members

API_VERSION = 2
"""Raised when hooks are added or change. A plugin module states its own as `XCORPUS_API`."""


@dataclass(frozen=True)
class Entry:
    """A component and where it came from, or the error that kept a plugin from loading."""

    kind: str
    name: str
    distribution: str
    version: str
    summary: str = ""
    error: str | None = None
    component: Any = None
    origin: str = ""


class Registry:
    """The components of a set of plugins. A broken plugin takes no other down."""

    def __init__(self, entry_points: Iterable[metadata.EntryPoint] = ()) -> None:
        self._manager = pluggy.PluginManager("xcorpus")
        self._manager.add_hookspecs(specs)
        self.hook = self._manager.hook
        self._entries: list[Entry] = []
        origins: dict[int, tuple[str, str]] = {}  # a distribution parses its metadata on each read
        for point in entry_points:
            if id(point.dist) not in origins:
                about = point.dist.metadata if point.dist else {"Name": "", "Version": ""}
                origins[id(point.dist)] = about["Name"], about["Version"]
            origin = origins[id(point.dist)]
            try:
                self.add(point.load(), *origin)
            except (Exception, SystemExit) as error:
                reason = str(error) if isinstance(error, XcError) else repr(error)
                self._entries.append(Entry("plugin", point.name, *origin, error=reason))

    def add(self, plugin: object, distribution: str = "", version: str = "") -> None:
        """Register a module or object whose functions are marked with `hookimpl`."""
        if self._manager.is_registered(plugin):
            return
        needed = getattr(plugin, "XCORPUS_API", API_VERSION)
        if needed > API_VERSION:
            raise XcError(
                f"It needs plugin API {needed}, and this xcorpus has API {API_VERSION}. "
                "Upgrade xcorpus."
            )
        name = self._manager.register(plugin)
        try:
            self._manager.check_pending()
            found = [
                Entry(kind, _checked_name(component, about), distribution, version,
                      _summary(component), None, component, name or "")
                for kind, about in specs.KINDS.items()
                for implementation in getattr(self.hook, about.hook).get_hookimpls()
                if implementation.plugin is plugin
                for component in implementation.function()
            ]  # fmt: skip
            if not self._manager.get_hookcallers(plugin):
                raise XcError("It implements no hook. Mark its functions with @xcorpus.hookimpl.")
        except BaseException as error:
            self._manager.unregister(plugin)
            if isinstance(error, pluggy.PluginValidationError):
                raise XcError(f"{error}. Its name is misspelt.") from error
            raise
        self._entries += found

    def entries(self, kind: str | None = None) -> list[Entry]:
        """List components by kind and name, then the plugins that failed to load."""
        order = [*specs.KINDS, "plugin"]
        chosen = [self._with_clash(entry) for entry in self._entries if kind in (None, entry.kind)]
        return sorted(chosen, key=lambda entry: (order.index(entry.kind), entry.name))

    def entry(self, kind: str, name: str) -> Entry:
        """Look one component up, or raise `XcError` with the reason that it cannot be used."""
        for entry in self._entries:
            if entry.name == name and entry.kind == kind:
                if error := self._with_clash(entry).error:
                    raise XcError(error)
                return entry
        raise XcError(self._why_missing(kind, name))

    def get(self, kind: str, name: str) -> Any:
        """Return a component with its default settings."""
        return self.entry(kind, name).component

    def names(self, kind: str) -> list[str]:
        """List the names of one kind."""
        return sorted({entry.name for entry in self._entries if entry.kind == kind})

    def install_hint(self, name: str, kind: str | None = None) -> str | None:
        """Say how to get a component that is installed separately, if some plugin knows."""
        for hints in self.hook.xcorpus_install_hints():
            for (its_kind, its_name), hint in hints.items():
                if its_name == name and kind in (None, its_kind):
                    return f"'{name}' is installed separately: {hint}"
        return None

    def _with_clash(self, entry: Entry) -> Entry:
        rivals = [e for e in self._entries if e.name == entry.name and e.kind == entry.kind]
        if entry.error or len(rivals) == 1:
            return entry
        who = " and ".join(f"{rival.distribution} ({rival.origin})" for rival in rivals)
        error = f"The {entry.kind} name '{entry.name}' is claimed by {who}. Uninstall one."
        return Entry(
            entry.kind, entry.name, entry.distribution, entry.version, entry.summary, error
        )

    def _why_missing(self, kind: str, name: str) -> str:
        broken = [entry for entry in self._entries if entry.error]
        for entry in broken:
            if entry.name == name:
                return f"The plugin '{name}' of {entry.distribution} failed to load: {entry.error}"
        if hint := self.install_hint(name, kind):
            return hint
        known = self.names(kind)
        close = difflib.get_close_matches(name.lower(), known, n=1)
        return (
            f"No {kind} plugin is called '{name}'."
            + (f" Did you mean '{close[0]}'?" if close else "")
            + f" Installed: {', '.join(known) or 'none'}."
            + (" A plugin failed to load; `xc list-plugins` says why." if broken else "")
        )


@functools.cache
def plugins() -> Registry:
    """Return the registry of everything that is installed."""
    return Registry(metadata.entry_points(group="xcorpus"))


def _checked_name(component: Any, kind: specs.Kind) -> str:
    check_members(component, kind)
    return str(component.name)


def _summary(component: object) -> str:
    return inspect.cleandoc(component.__doc__ or "").partition("\n")[0]
