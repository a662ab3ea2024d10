"""`xc download`, against a server on loopback."""

import hashlib
import http.server
import io
import random
import stat
import threading
import time
import zipfile

import pytest

from corpora.loading import counts, lay_out, load
from xcorpus_corpora import download, download_corpus

CLIPS = ["emodb/wav/03a01Wa.wav", "emodb/wav/08a01Na.wav"]


def zipped(*members, content=b"RIFF"):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for member in members:
            archive.writestr(member, content)
    return stream.getvalue()


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(self.server.body)))
        self.end_headers()
        self.wfile.write(self.server.body[: self.server.stop])

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch, registry):
    """Stands in for every publisher. Its EMO-DB has two clips."""
    monkeypatch.setenv("XC_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(registry.get("corpus", "emodb"), "expected", {None: {"anger": 2}})
    server = http.server.HTTPServer(("127.0.0.1", 0), Handler)

    def publish(body):
        server.body, server.status, server.stop, server.requests = body, 200, None, 0
        url = f"http://127.0.0.1:{server.server_port}/corpus.zip"
        for name in download.ARCHIVES:
            archive = download.Archive(url, len(body), hashlib.md5(body).hexdigest())
            monkeypatch.setitem(download.ARCHIVES, name, archive)

    server.publish = publish
    publish(zipped(*CLIPS))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def test_a_busy_server_is_waited_for_and_a_broken_transfer_resumed(server):
    server.publish(body := zipped(*CLIPS, content=random.Random(0).randbytes(300_000)))
    asked = []

    class Flaky(Handler):
        def do_GET(self):
            start = int(self.headers.get("Range", "bytes=0-")[6:-1])
            asked.append((time.monotonic(), start, self.headers["User-Agent"]))
            self.send_response(429 if len(asked) == 1 else 206 if start else 200)
            self.send_header("Retry-After", "1")
            self.send_header("Content-Length", str((len(body) - start) * (len(asked) > 1)))
            self.end_headers()
            self.wfile.write(body[start : start + 200_000 * (len(asked) > 1)])

    server.RequestHandlerClass = Flaky
    download_corpus("emodb")
    times, starts, agents = zip(*asked, strict=True)
    assert times[1] - times[0] >= 1
    assert starts[-1] > 300_000
    assert all(agent.startswith("xcorpus/") for agent in agents)


def kept(tmp_path):
    return [path for path in tmp_path.rglob("*") if path.name != "data" and path.suffix != ".lock"]


def test_a_download_is_credited_found_by_name_and_not_repeated(xc, server, tmp_path):
    outcome = xc("download", "emodb")
    assert "CC0-1.0" in outcome.out
    assert "Burkhardt" in outcome.out
    assert "Downloading" in outcome.err
    assert counts(load("emodb")) == dict(anger=1, neutral=1)
    assert download_corpus("emodb") == tmp_path / "data/emodb"
    assert server.requests == 1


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


def test_an_interruption_leaves_nothing_and_a_kill_is_cleared_up(tmp_path, monkeypatch):
    def interrupted(self, folder):
        self.extract(CLIPS[0], folder)
        assert not (tmp_path / "data/emodb").exists()
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(zipfile.ZipFile, "extractall", interrupted)
        with pytest.raises(KeyboardInterrupt):
            download_corpus("emodb")
    assert not kept(tmp_path)
    lay_out(tmp_path, ["data/.emodb.partial/content/09a01Wa.wav"])
    download_corpus("emodb")
    assert sorted(path.name for path in tmp_path.rglob("*.wav")) == ["03a01Wa.wav", "08a01Na.wav"]


def test_an_unsafe_archive_is_not_unpacked(xc, server, tmp_path):
    link = zipfile.ZipInfo("link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    for member in ("../../out.wav", str(tmp_path / "out.wav"), "..\\out.wav", link):
        server.publish(zipped(*CLIPS, member))
        assert "could lead outside" in xc("download", "emodb", status=1).err
    server.publish(zipped(*CLIPS, content=bytes(1_000_000)))
    assert "would grow" in xc("download", "emodb", status=1).err
    assert not kept(tmp_path)


def test_a_users_own_folder_is_left_alone(xc, server, tmp_path):
    lay_out(tmp_path, ["data/emodb/notes.txt"])
    assert "holds 0 of the 2 clips" in xc("download", "emodb", status=1).err
    assert [path.name for path in kept(tmp_path)] == ["emodb", "notes.txt"]
    assert not server.requests


def test_a_licensed_corpus_gets_an_address_before_anything_is_fetched(xc, server):
    assert "catalog.ldc.upenn.edu" in xc("download", "emodb", "susas", status=1).err
    assert "Did you mean 'ravdess'" in xc("download", "ravdes", status=1).err
    for name in ("des", "enterface", "avic", "smartkom", "aibo", "ascdb", "nemo"):
        assert "apply to or fetch from" in xc("download", name, status=1).err
    assert not server.requests
