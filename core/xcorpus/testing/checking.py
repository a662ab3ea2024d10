"""Runs the checks that apply to a component."""

import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from xcorpus.errors import XcError
from xcorpus.hooks.registry import Entry, plugins
from xcorpus.hooks.settings import Components
from xcorpus.system.argument_types import typed
from xcorpus.system.folders import data_folder
from xcorpus.testing import (
    corpus_checks,
    evaluator_checks,
    feature_checks,
    format_checks,
    method_checks,
    output_checks,
    segmenter_checks,
    step_checks,
)


class Finding(NamedTuple):
    """How one check of one component ended."""

    kind: str
    name: str
    check: str
    status: Literal["passed", "failed", "skipped"]
    message: str = ""


@typed
def examine(
    name: str,
    data: str | os.PathLike[str] | None = None,
    settings: Mapping[str, Any] | None = None,
) -> list[Finding]:
    """Check every component with this name, or else every one of the distribution with it.

    A corpus is also checked on the folder `data`, or on `$XC_DATA/NAME` if that exists.
    """
    entries = plugins().entries()
    chosen = [e for e in entries if e.name == name] or [
        e for e in entries if e.distribution == name
    ]
    if not chosen:
        raise XcError(f"No plugin is called '{name}'. Install it, and see `xc list-plugins`.")
    components = Components(settings)
    return [finding for entry in chosen for finding in _examine(entry, components, data)]


def check_plugin(
    name: str,
    data: str | os.PathLike[str] | None = None,
    settings: Mapping[str, Any] | None = None,
) -> None:
    """Raise `AssertionError` with every check that `examine` finds failing."""
    failed = [finding for finding in examine(name, data, settings) if finding.status == "failed"]
    if failed:
        raise AssertionError("\n".join(f"{f.kind} {f.name}: {f.check} {f.message}" for f in failed))


def _examine(
    entry: Entry, components: Components, data: str | os.PathLike[str] | None
) -> list[Finding]:
    if entry.error:
        return [Finding(entry.kind, entry.name, "It loads.", "failed", entry.error)]
    component = components.get(entry.kind, entry.name)
    folder = data_folder() / entry.name if data is None else Path(data)
    findings = []
    for check in (_has_a_summary, *_checks(entry.kind)):
        finding = Finding(entry.kind, entry.name, inspect.getdoc(check) or "", "passed")
        needs_data = "folder" in inspect.signature(check).parameters
        try:
            if needs_data and data is None and not folder.exists():
                finding = finding._replace(status="skipped", message="Give --data FOLDER.")
            else:
                check(component, *([folder] if needs_data else []))
        except (AssertionError, XcError) as error:
            finding = finding._replace(status="failed", message=str(error) or repr(error))
        except Exception as error:
            finding = finding._replace(status="failed", message=f"It raised {error!r}.")
        findings.append(finding)
    return findings


def _has_a_summary(component: Any) -> None:
    """It has a summary."""
    if not component.__doc__ or component.__doc__.startswith(f"{type(component).__name__}("):
        raise AssertionError("Give the class a docstring; `xc list-plugins` shows its first line.")


def _checks(kind: str) -> Sequence[Callable[..., None]]:
    checks: dict[str, Sequence[Callable[..., None]]] = {
        "corpus": corpus_checks.CORPUS,
        "mapping": corpus_checks.MAPPING,
        "features": feature_checks.FEATURES,
        "normalizer": method_checks.NORMALIZER,
        "evaluator": evaluator_checks.EVALUATOR,
        "adapter": method_checks.ADAPTER,
        "method": method_checks.METHOD,
        "format": format_checks.FORMAT,
        "segmenter": segmenter_checks.SEGMENTER,
        "task": step_checks.TASK,
        "classifier": step_checks.CLASSIFIER,
        "selector": step_checks.SELECTOR,
        "degradation": step_checks.DEGRADATION,
        "reporter": output_checks.REPORTER,
        "study": output_checks.STUDY,
        "command": output_checks.COMMAND,
    }
    return checks[kind]
