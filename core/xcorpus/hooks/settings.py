"""Components from the registry with the user's settings applied, and a record of those in use."""

import dataclasses
import typing
from collections.abc import Mapping
from typing import Any

from xcorpus.errors import XcError, blaming
from xcorpus.hooks.registry import Entry, plugins


class Components:
    """Hands out components, configured by settings such as `{"speaker.shrinkage": 0}`."""

    def __init__(self, settings: Mapping[str, Any] | None = None) -> None:
        self._settings = dict(settings or {})
        self._used: dict[tuple[str, str], Entry] = {}
        for setting in self._settings:
            _check_exists(setting)

    def get(self, kind: str, name: str) -> Any:
        """Return the component of this kind and name."""
        if (kind, name) not in self._used:
            entry = plugins().entry(kind, name)
            changes = {
                key: _converted(entry.component, key, self._settings[f"{name}.{key}"])
                for key in settings_of(entry.component)
                if f"{name}.{key}" in self._settings
            }
            if changes:
                configured = dataclasses.replace(entry.component, **changes)
                entry = dataclasses.replace(entry, component=configured)
            self._used[kind, name] = entry
        return self._used[kind, name].component

    def for_version(self, name: str, version: str) -> dict[str, Any]:
        """Give the settings under which a feature set has a version that was stored."""
        with blaming("feature set", name):
            own = self.get("features", name).settings_for(version)
        return {f"{name}.{key}": value for key, value in own.items()}

    def used(self) -> list[Entry]:
        """List what has been handed out."""
        return list(self._used.values())

    def settings(self) -> dict[str, Any]:
        """Give every setting of the components in use, defaults included."""
        return {
            f"{entry.name}.{key}": value
            for entry in self.used()
            for key, value in settings_of(entry.component).items()
            if value is not None
        }

    def check_all_used(self) -> None:
        """Refuse a setting that would have no effect."""
        for setting in self._settings:
            name, _, key = setting.rpartition(".")
            if not any(e.name == name and key in settings_of(e.component) for e in self.used()):
                raise XcError(f"--set {setting} has no effect, as '{name}' is not in use here.")


def settings_of(component: Any) -> dict[str, Any]:
    """Give a component's settings: its dataclass fields, other than its name and version."""
    fields = dataclasses.fields(component) if dataclasses.is_dataclass(component) else ()
    return {
        field.name: getattr(component, field.name)
        for field in fields
        if field.init and field.name not in ("name", "version")
    }


def changed_settings(kind: str, component: Any) -> dict[str, Any]:
    """Give the settings in which a component differs from the registry's."""
    if component.name not in plugins().names(kind):
        return {}
    usual = plugins().get(kind, component.name)
    return {k: v for k, v in settings_of(component).items() if v != getattr(usual, k, v)}


def _check_exists(setting: str) -> None:
    name, _, key = setting.rpartition(".")
    namesakes = [entry for entry in plugins().entries() if entry.name == name]
    if not namesakes:
        if hint := plugins().install_hint(name):
            raise XcError(hint)
        raise XcError(
            f"--set takes PLUGIN.KEY=VALUE, and '{setting}' names no plugin. See `xc list-plugins`."
        )
    known = [known for entry in namesakes for known in settings_of(entry.component)]
    if key not in known:
        raise XcError(f"'{name}' has no setting '{key}'. It has: {', '.join(known) or 'none'}.")


def _converted(component: Any, key: str, value: Any) -> Any:
    import pydantic

    wanted = typing.get_type_hints(type(component))[key]
    written, hint = value, ""
    if isinstance(value, str) and typing.get_origin(wanted) in (tuple, list):
        value = [item.strip() for item in value.split(",") if item.strip()]
        hint = " Separate its values with commas."
    try:
        adapter = pydantic.TypeAdapter(tuple[wanted], config={"allow_inf_nan": False})  # type: ignore[valid-type]
        return adapter.validate_python([value])[0]
    except pydantic.ValidationError as error:
        reason = error.errors()[0]["msg"]
        raise XcError(f"--set {component.name}.{key}={written}: {reason}.{hint}") from error
