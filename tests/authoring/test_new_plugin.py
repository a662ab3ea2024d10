import os
import subprocess
import sys
import tomllib

import pytest

from xcorpus.hooks import specs

KINDS = [*specs.KINDS, "description"]


def test_generated_plugins_pass_their_own_tests(xc, tmp_path):
    for kind in KINDS:
        folder = tmp_path / kind
        xc("new-plugin", f"my-{kind}", "--kind", kind, "--out", folder)
        project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
        (info := folder / f"{kind}-1.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: 1\n")
        points = [
            f"{name} = {module}" for name, module in project["entry-points"]["xcorpus"].items()
        ]
        (info / "entry_points.txt").write_text("\n".join(["[xcorpus]", *points]))
    folders = [str(tmp_path / kind) for kind in KINDS]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": os.pathsep.join([*folders, *sys.path])},
        capture_output=True,
        text=True,
    )
    assert f"{len(KINDS) + 8} passed" in done.stdout, done.stdout


@pytest.mark.parametrize(
    ("name", "kind", "message"),
    [("My Plugin", "corpus", "lower-case"), ("x", "widget", "--kind"),
     ("is12", "features", "taken"), ("report", "corpus", "taken"),
     ("fine", "corpus", "README.md exists")],
)  # fmt: skip
def test_a_bad_request_writes_nothing(xc, tmp_path, name, kind, message):
    (tmp_path / "README.md").write_text("mine")
    assert message in xc("new-plugin", name, "--kind", kind, "--out", tmp_path, status=1).err
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]
