"""A cached run trusts unchanged stamps only where no change can hide behind them."""

import hashlib
import os
import time

import numpy as np
import pytest

import xcorpus
from tones import write_rows, write_tone
from xcorpus.audio.decoding import seen_files
from xcorpus.system import digests
from xcorpus_formats.audio import stamps

pytestmark = [
    pytest.mark.usefixtures("empty_cache"),
    pytest.mark.skipif(os.name == "nt", reason="Windows has no time of change"),
]


@pytest.fixture
def reads(tmp_path, monkeypatch):
    """List the files that are hashed, on a trusted disk where files settle in 30 ms."""
    hashed = []
    monkeypatch.setattr(digests, "_COARSEST_CLOCK", 30_000_000)
    monkeypatch.setattr(stamps, "_trusted_devices", lambda: {tmp_path.stat().st_dev})
    monkeypatch.setattr(stamps, "file_digest", lambda f: hashed.append(f) or digests.file_digest(f))
    return hashed


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "a.wav").write_bytes(b"first")
    return path


def is_right(file):
    time.sleep(0.04)
    return seen_files([str(file)])[0].digest == hashlib.sha256(file.read_bytes()).hexdigest()


def rewrite(file, replacing=False):
    """Change the content, but neither the size nor the time of modification."""
    before, written = file.stat(), file.with_name("new") if replacing else file
    written.write_bytes(file.read_bytes()[::-1])
    os.utime(written, ns=(before.st_atime_ns, before.st_mtime_ns))
    if replacing:
        written.replace(file)


@pytest.mark.parametrize("replacing", [False, True])
def test_a_file_is_read_again_only_after_a_change(file, reads, replacing):
    assert is_right(file)
    assert is_right(file)
    assert len(reads) == 1
    rewrite(file, replacing)
    assert is_right(file)
    assert is_right(file)
    assert len(reads) == 2


def test_a_file_that_may_change_within_its_clock_s_tick_is_not_trusted(file, reads, monkeypatch):
    monkeypatch.setattr(digests, "_COARSEST_CLOCK", 10**12)
    assert is_right(file)
    assert is_right(file)
    assert len(reads) == 2


def test_other_file_systems_are_not_trusted(file, reads, monkeypatch):
    assert is_right(file)
    monkeypatch.setattr(stamps, "_trusted_devices", set)
    assert is_right(file)
    assert is_right(file)
    assert len(reads) == 3


@pytest.mark.parametrize("kind", ["ext4", "nfs4", "vfat", "fuse.s3fs", "NTFS", "tmpfs", "overlay"])
def test_the_latest_mount_decides(tmp_path, monkeypatch, kind):
    mounts = [type("Mount", (), dict(mountpoint=str(tmp_path), fstype=k)) for k in ("xfs", kind)]
    monkeypatch.setattr("psutil.disk_partitions", lambda all: mounts)
    assert bool(stamps._trusted_devices.__wrapped__()) == (kind == "ext4")


def test_another_host_s_stamps_are_not_trusted(file, reads, monkeypatch):
    assert is_right(file)
    monkeypatch.setattr("platform.node", lambda: "elsewhere")
    assert is_right(file)
    assert len(reads) == 2


def test_a_damaged_entry_is_not_used(file, reads, empty_cache):
    assert is_right(file)
    [entry] = (empty_cache / "remembered" / "digests").glob("*/*")
    for damaged in (entry.read_bytes()[:-1] + b"x", entry.read_bytes()[:30], b""):
        entry.write_bytes(damaged)
        assert is_right(file)
    assert len(reads) == 4


def test_a_link_that_is_moved_while_it_is_read_leaves_no_entry(file, reads, monkeypatch):
    (other := file.with_name("b.wav")).write_bytes(b"other")
    (link := file.with_name("link.wav")).symlink_to(file)

    def point(target):
        link.unlink()
        link.symlink_to(target)

    with monkeypatch.context() as patch:
        patch.setattr(stamps, "file_digest", lambda f: point(other) or digests.file_digest(f))
        assert is_right(link)
    point(file)
    assert is_right(link)


@pytest.mark.usefixtures("toys")
def test_features_follow_a_change_that_keeps_size_and_time(tmp_path, reads):
    file, table = write_tone(tmp_path / "a.wav", "joy"), tmp_path / "table.csv"
    write_rows(table, [{"file": "a.wav", "speaker": "s", "emotion": "joy"}])

    def extract():
        time.sleep(0.04)
        return xcorpus.extract(table, features="bands", jobs=1)

    first, before = extract(), file.stat()
    assert (extract().extracted, len(reads)) == (0, 1)
    write_tone(file, "anger")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert file.stat().st_size == before.st_size
    assert not np.array_equal(extract().matrix, first.matrix)
