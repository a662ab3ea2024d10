"""Writes a small working plugin package to start from."""

import importlib.util
import os
import re
from pathlib import Path

import jinja2

from xcorpus import API_VERSION, XcError, plugins, typed

_USAGE = {
    "corpus": "xc run {name}=FOLDER",
    "description": "xc run {name}=FOLDER",
    "features": "xc run CORPUS --features {name}",
    "normalizer": "xc run CORPUS --norm {name}",
    "method": "xc run CORPUS --method {name}",
    "format": "xc run FOLDER",
    "segmenter": "xc predict starter AUDIO --segmenter {name}",
    "evaluator": "xc run CORPUS --evaluator {name}",
    "mapping": "xc run {name}=FOLDER",
    "task": "xc run CORPUS --task {name}",
    "classifier": "xc run CORPUS --classifier {name}",
    "selector": "xc run CORPUS --select 100 --selector {name}",
    "adapter": "xc run CORPUS --adapt {name}",
    "degradation": "xc run CORPUS --degrade {name}:20",
    "reporter": "xc run CORPUS",
    "study": "xc reproduce {name} CORPUS",
    "command": "xc {name} CORPUS",
}


@typed
def new_plugin(name: str, kind: str, out: str | os.PathLike[str]) -> list[Path]:
    """Do what `xc new-plugin` does, and return the files. No existing file is replaced."""
    if kind not in _USAGE:
        raise XcError(f"--kind must be one of {', '.join(_USAGE)}, not '{kind}'.")
    if not re.fullmatch(r"[a-z][a-z0-9]*([-_][a-z0-9]+)*", name):
        raise XcError(
            f"A name is lower-case letters and digits, joined by - or _, unlike '{name}'."
        )
    module = "xcorpus_" + name.replace("-", "_")
    if name in plugins().names(kind) or importlib.util.find_spec(module):
        raise XcError(f"The name '{name}' is taken by a plugin that is installed. Choose another.")
    described = kind == "description"  # a corpus without code, so the module is a package
    code = Path(module, "__init__.py") if described else Path(f"{module}.py")
    files = {
        Path(out, "pyproject.toml"): "pyproject.toml",
        Path(out, "README.md"): "README.md",
        Path(out, code): f"{kind}.py",
        **({Path(out, module, f"{name}.toml"): "description.toml"} if described else {}),
        Path(out, "tests", f"test_{module}.py"): "test.py",
    }
    if taken := [file for file in files if file.exists()]:
        raise XcError(f"{taken[0]} exists, so nothing was written. Choose another --out.")
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("xcorpus_authoring"),
        keep_trailing_newline=True,
        trim_blocks=True,
    )
    title = "My" + "".join(word.capitalize() for word in re.split("[-_]", name))
    values = {"name": name, "module": module, "title": title, "api": API_VERSION}
    values |= {"kind": "corpus" if described else kind, "source": code.parts[0]}
    for file, template in files.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        text = templates.get_template(f"{template}.jinja").render(
            values, usage=_USAGE[kind].format(name=name)
        )
        file.write_text(text, encoding="utf-8")
    return list(files)
