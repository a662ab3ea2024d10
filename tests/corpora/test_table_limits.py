"""Small files that stand for huge tables, read under caps on memory and time."""

import subprocess
import sys
import zipfile

import pyarrow as pa
import pytest
from pyarrow import parquet

from xcorpus_corpora.folders import piecewise
from xcorpus_corpora.folders.name_patterns import Pattern

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
resource.setrlimit(resource.RLIMIT_CPU, (15, 15))
import xcorpus
pattern = {"folder.pattern": "_".join("{%s}" % c for c in "abcdefghi") + "_z"}
for path in sys.argv[1:]:
    try:
        print(len(xcorpus.load_corpora([path], None, xcorpus.Components(pattern)).utterances))
    except xcorpus.XcError as error:
        print(error)
"""
ODS = """<c xmlns:t="urn:oasis:names:tc:opendocument:xmlns:table:1.0"><t:table t:name="S">
<t:table-row t:number-rows-repeated="1000000"><t:table-cell><p>{}</p></t:table-cell></t:table-row>
</t:table></c>"""
TEXTGRID = (
    'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n1\n<exists>\n1\n'
    '"IntervalTier"\n"emotion"\n0\n1\n1\n0\n1\n"joy"'
)


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
def test_each_is_read_or_refused_within_the_caps(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("content.xml", ODS.format("x" * 5000))
    notes = pa.DictionaryArray.from_arrays([0] * 300_000, ["x" * 50_000])
    parquet.write_table(pa.table({"file": notes}), tmp_path / "a.parquet", store_schema=False)
    (tmp_path / "a.csv").write_text("file," + ",".join(f"c{n}" for n in range(30_000)))
    (tmp_path / "a.TextGrid").write_text(TEXTGRID + "\n" * 100_000)
    (tmp_path / "a.wav").touch()
    (tmp_path / "f").mkdir()
    (tmp_path / "f" / ("_".join("a" * 60) + ".wav")).touch()
    words = {"a.ods": "500 MB", "a.parquet": "500 MB", "a.csv": "10,000 columns", "f": "fits 0"}
    command = [sys.executable, "-c", CAPPED, *words, "a.TextGrid"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    *refusals, clips = done.stdout.splitlines()
    assert clips == "1"
    for word, refusal in zip(words.values(), refusals, strict=True):
        assert word in refusal


@pytest.mark.parametrize("text", ["{speaker}_{emotion}_*", "*_{speaker:2}{emotion}_{#}"])
@pytest.mark.parametrize("name", ["a_b_sad_1.wav", "x_03sad_12.wav", "a_joy_b_c.wav", "a.wav"])
def test_matching_piece_by_piece_agrees_with_one_expression(monkeypatch, text, name):
    expected = Pattern(text).match(name)
    monkeypatch.setattr(piecewise, "_FEW_WAYS", 0)
    assert Pattern(text).match(name) == expected
