import pytest

from xcorpus import XcError
from xcorpus_models.teaching import label_file
from xcorpus_models.teaching.label_file import Label, Stretch

CLASSES = ["anger", "neutral"]


def test_a_stray_quote_never_swallows_the_rows_below_it(tmp_path):
    text = 'file\temotion\ttext\na.wav\tanger\t"well\nb.wav\tneutral\tso\nc.wav\tanger\tno\n'
    (path := tmp_path / "labels.tsv").write_text(text)
    assert len(label_file.read(path, CLASSES, [])) == 3
    with pytest.raises(XcError, match="It is unchanged"):
        label_file.write(path, [Label(Stretch(str(tmp_path / "d.wav")))])
    assert path.read_text() == text
    assert not list(tmp_path.glob(".*draft*"))


def test_a_quoted_cell_after_a_space_stays_one_cell(tmp_path):
    (path := tmp_path / "labels.csv").write_text('file, emotion, text\na.wav, anger, "a, b"\n')
    label_file.write(path, [Label(Stretch(str(tmp_path / "d.wav")))])
    assert '"a, b"' in path.read_text()
    assert [label.emotion for label in label_file.read(path, CLASSES, [])] == ["anger", ""]
