"""What pip would choose on other systems has wheels. It asks the index, so runs only on request."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
SYSTEMS = {  # uv's name, then Python's for the system, the processor and the kernel's release
    "x86_64-apple-darwin": ("darwin", "x86_64", "22.6.0"),
    "aarch64-apple-darwin": ("darwin", "arm64", "22.6.0"),
    "x86_64-pc-windows-msvc": ("win32", "AMD64", "10"),
    "aarch64-manylinux_2_28": ("linux", "aarch64", "6.5.0-1025-azure"),
}

pytestmark = pytest.mark.skipif(
    not os.environ.get("XC_TEST_PYTHONS"), reason="set XC_TEST_PYTHONS (see CONTRIBUTING.md)"
)


@pytest.mark.parametrize("python", ["3.11", "3.13"])
@pytest.mark.parametrize("system", SYSTEMS)
def test_nothing_but_pyworld_must_be_compiled(system, python):
    pytest.importorskip("uv")
    markers = ("sys_platform", "platform_machine", "platform_release")
    facts = dict(zip(markers, SYSTEMS[system], strict=True))
    wanted = "\n".join(
        f"{each.name}{each.specifier}"
        for each in map(Requirement, PROJECT["dependencies"])
        if not each.marker or each.marker.evaluate(facts)
    )

    def chosen(*flags):
        command = [sys.executable, "-m", "uv", "pip", "compile", "-", "--no-header", *flags]
        command += ["--python-platform", system, "--python-version", python]
        variables = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "13.0"}
        return subprocess.check_output(command, input=wanted, text=True, env=variables)

    assert chosen() == chosen("--only-binary", ":all:", "--no-binary", "pyworld")
