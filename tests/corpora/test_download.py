"""`xc download`, against a server on loopback."""

import functools
import hashlib
import http.server
import io
import random
import stat
import tarfile
import threading
import time
import zipfile

import pytest

from corpora.loading import counts, lay_out, load
from xcorpus import Archive, XcError
from xcorpus_corpora import download_corpus
from xcorpus_corpora.download import unpacking

CLIPS = ["emodb/wav/03a01Wa.wav", "emodb/wav/08a01Na.wav"]


def zipped(*members, content=b"RIFF"):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for member in members:
            archive.writestr(member, content)
    return stream.getvalue()


def tarred(members):
    """A member's content may be a one-byte tar type, such as that of a link."""
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode="w:gz") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            if len(content) > 1:
                entry.size = len(content)
            else:
                entry.type, entry.linkname, content = content, "../outside", b""
            archive.addfile(entry, io.BytesIO(content))
    return stream.getvalue()


class Handler(http.server.BaseHTTPRequestHandler):
    """Serves ranges as RFC 9110 says. `stop` cuts each answer short, and `busy` refuses some."""

    def do_GET(self):
        server, body = self.server, self.server.bodies.get(self.path, self.server.body)
        tag = f'"{hashlib.md5(body).hexdigest()}"'
        same = self.headers.get("If-Range", tag) == tag and server.ranges
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) * same
        server.asked.append((time.monotonic(), start, self.headers["User-Agent"]))
        status = 429 if len(server.asked) <= server.busy else server.status
        if status != 200 or start >= len(body):
            self.send_response(416 if status == 200 else status)
            self.send_header("Retry-After", "1")
            self.send_header("Content-Length", "0")
            self.end_headers()
            return
        self.send_response(206 if start else 200)
        self.send_header("ETag", tag)
        self.send_header("Content-Range", f"bytes {start}-{len(body) - 1}/{len(body)}")
        self.send_header("Content-Length", str(len(body) - start))
        self.end_headers()
        part = body[start : server.last][: server.stop]
        for at in range(0, len(part), 1000):
            self.wfile.write(part[at : at + 1000])

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch, registry):
    """Stands in for every publisher. Its EMO-DB has two clips."""
    monkeypatch.setenv("XC_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    emodb = registry.get("corpus", "emodb")
    monkeypatch.setattr(emodb, "expected", {None: {"anger": 1, "neutral": 1}})
    monkeypatch.setattr(emodb, "expected_speakers", {None: 2})
    server = http.server.HTTPServer(("127.0.0.1", 0), Handler)

    url = f"http://127.0.0.1:{server.server_port}"

    def publish(body, checksum=True, **further):
        vars(server).update(body=body, status=200, stop=None, last=None, busy=0, ranges=True)
        server.asked, server.bodies = [], {f"/{name}": own for name, own in further.items()}
        known = (hashlib.md5(body).hexdigest(), len(body)) * checksum
        archives = [Archive(f"{url}/corpus", *known), *(Archive(url + p) for p in server.bodies)]
        monkeypatch.setattr(emodb, "archives", archives)

    server.publish = publish
    publish(zipped(*CLIPS))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def test_a_busy_server_is_waited_for_and_a_broken_transfer_resumed(server):
    server.publish(large())
    server.busy, server.stop = 1, 200_000
    download_corpus("emodb")
    times, starts, agents = zip(*server.asked, strict=True)
    assert times[1] - times[0] >= 1
    assert starts[-1] > 300_000
    assert all(agent.startswith("xcorpus/") for agent in agents)


@functools.cache  # a zip file holds the time
def large(seed=0):
    return zipped(*CLIPS, content=random.Random(seed).randbytes(300_000))


@pytest.mark.parametrize("since", ["nothing", "the file changed", "the server forgot ranges"])
def test_a_later_call_goes_on_unless_the_file_has_changed(server, since):
    server.publish(large(), checksum=False)
    server.last = 400_000
    with pytest.raises(XcError, match="goes on from there"):
        download_corpus("emodb")
    server.publish(body := large(1) if since == "the file changed" else large(), checksum=False)
    server.ranges = since != "the server forgot ranges"
    folder = download_corpus("emodb")
    assert [start > 300_000 for _, start, _ in server.asked] == [since == "nothing"]
    assert (folder / CLIPS[1]).read_bytes() == zipfile.ZipFile(io.BytesIO(body)).read(CLIPS[1])
    assert [path.name for path in folder.parent.iterdir()] == ["emodb"]


def test_several_archives_and_tar_files_in_one_make_one_folder(xc, server):
    nested = tarred({"raw/part.tar.gz": tarred({CLIPS[0]: b"RIFF"}), "raw/._part.tar.gz": b"??"})
    server.publish(nested, checksum=False, second=zipped(CLIPS[1]))
    outcome = xc("download", "emodb")
    assert "Its checksum is not known here, so this is all that was checked" in outcome.out
    assert "2 clips, with the published counts" in outcome.out
    assert counts(load("emodb")) == dict(anger=1, neutral=1)


def test_too_few_clips_do_not_pass_for_the_corpus(xc, server, tmp_path):
    server.publish(zipped(CLIPS[0]), checksum=False)
    assert "0 clips of neutral, against 1 published" in xc("download", "emodb", status=1).err
    (aside,) = (tmp_path / "data").iterdir()
    assert aside.name == "emodb-unchecked"
    assert len(list(aside.rglob("*.wav"))) == 1
    assert "delete it to download again" in xc("download", "emodb", status=1).err
    assert len(server.asked) == 1


def test_a_damaged_archive_without_a_checksum_is_noticed(xc, server, tmp_path):
    content = random.Random(0).randbytes(300_000)
    for whole in (large(), tarred(dict.fromkeys(CLIPS, content))):
        for damaged in (whole[:-50_000], whole[:99_000] + b"!!" + whole[99_002:], b"<html>"):
            server.publish(damaged, checksum=False)
            assert "damaged, or not a zip or tar" in xc("download", "emodb", status=1).err
            assert not kept(tmp_path)


def kept(tmp_path):
    return [path for path in tmp_path.rglob("*") if path.name != "data"]


def test_a_download_is_credited_found_by_name_and_not_repeated(xc, server, tmp_path):
    outcome = xc("download", "emodb")
    assert "CC0-1.0" in outcome.out
    assert "Burkhardt" in outcome.out
    assert "has the published checksum" in outcome.out
    assert "Downloading" in outcome.err
    assert counts(load("emodb")) == dict(anger=1, neutral=1)
    assert download_corpus("emodb") == tmp_path / "data/emodb"
    assert len(server.asked) == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (dict(stop=100), "Could not download"),
        (dict(status=404), "404"),
        (dict(body=b"<html>Please log in</html>"), "published checksum"),
        (dict(body=bytes(3_000_000)), "larger than the published"),
    ],
)
def test_a_failed_download_leaves_nothing(xc, server, tmp_path, change, message):
    vars(server).update(change)
    assert message in xc("download", "emodb", status=1).err
    assert not kept(tmp_path)


def test_an_interruption_leaves_no_corpus_and_costs_no_download(server, tmp_path, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(unpacking.shutil, "copyfileobj", interrupted)
        with pytest.raises(KeyboardInterrupt):
            download_corpus("emodb")
    assert not list(tmp_path.rglob("*.wav"))
    lay_out(tmp_path, ["data/.emodb.partial/content/09a01Wa.wav"])  # as if it had been killed
    download_corpus("emodb")
    assert server.asked[-1][1] == len(server.body)
    assert sorted(path.name for path in tmp_path.rglob("*.wav")) == ["03a01Wa.wav", "08a01Na.wav"]


def test_an_unsafe_archive_is_not_unpacked(xc, server, tmp_path):
    link = zipfile.ZipInfo("link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    for member in ("../../out.wav", str(tmp_path / "out.wav"), "..\\out.wav", link):
        server.publish(zipped(*CLIPS, member))
        assert "could lead outside" in xc("download", "emodb", status=1).err
    kinds = (tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE)
    for members in ({"../out.wav": b"RIFF"}, *({"odd": kind} for kind in kinds)):
        server.publish(tarred(members))
        assert "could lead outside" in xc("download", "emodb", status=1).err
    server.publish(zipped(*CLIPS, content=bytes(1_000_000)))
    assert "would grow" in xc("download", "emodb", status=1).err
    assert not kept(tmp_path)


def test_a_users_own_folder_is_left_alone(xc, server, tmp_path):
    lay_out(tmp_path, ["data/emodb/notes.txt"])
    assert "is left as it is" in xc("download", "emodb", status=1).err
    assert [path.name for path in kept(tmp_path)] == ["emodb", "notes.txt"]
    assert not server.asked


def test_a_licensed_corpus_gets_an_address_before_anything_is_fetched(xc, server):
    assert "catalog.ldc.upenn.edu" in xc("download", "emodb", "susas", status=1).err
    assert "Did you mean 'ravdess'" in xc("download", "ravdes", status=1).err
    for name in ("des", "avic", "smartkom", "aibo", "ascdb"):
        assert "Apply to or fetch from" in xc("download", name, status=1).err
    assert not server.asked
