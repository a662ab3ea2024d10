"""`xc teach --page`, in a real browser and over plain HTTP."""

import contextlib
import http.client
import io
import json
import queue
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import numpy as np
import pytest
import soundfile

import xcorpus_models
from tones import read_rows, write_rows
from xcorpus_models.teaching import page as page_server

MARKUP = "<b>wry</b> &amp;"


@pytest.fixture
def serving(parent, collection, tmp_path, monkeypatch):
    """Runs `teach` in a thread, and yields its address and its future."""

    @contextlib.contextmanager
    def serving(**flags):
        servers, serve = queue.Queue(), page_server.Server.serve_forever
        with monkeypatch.context() as patch, ThreadPoolExecutor(1) as thread:
            patch.setattr(
                page_server.Server, "serve_forever", lambda *x: servers.put(x[0]) or serve(*x)
            )
            flags |= dict(labels=tmp_path / "labels.csv", page=True, jobs=1)
            future = thread.submit(xcorpus_models.teach, parent, collection[0], **flags)
            future.add_done_callback(servers.put)
            server = servers.get()
            assert server is not future, future.exception()
            try:
                assert server.server_address[0] == "127.0.0.1"
                yield server.address, future
            finally:
                server.shutdown()

    return serving


def request(address, method, target):
    parts = urlsplit(address)
    with contextlib.closing(http.client.HTTPConnection(parts.netloc)) as connection:
        connection.request(method, target.replace("TOKEN", parts.query))
        reply = connection.getresponse()
        return reply.status, reply.read()


def test_only_the_token_opens_it_and_only_shown_clips_are_served(serving, collection, tmp_path):
    with serving() as (address, _):
        state = json.loads(request(address, "GET", "/state?TOKEN")[1])
        assert set(state) == {"clip", "classes", "labels", "last"}
        clip = state["clip"]
        for token in ("", "token=", "token=wrong", "token=%C3%A9"):
            for method, path in [("GET", "/"), ("GET", "/audio"), ("POST", "/answer")]:
                assert request(address, method, f"{path}?clip={clip}&emotion=joy&{token}")[0] == 403
        for target in (f"/audio?clip={int(clip) ^ 1}&", "/labels.csv?", "/answer?", "/finish?"):
            assert request(address, "GET", f"{target}TOKEN")[0] == 404
        for emotion in ("", "nuetral", "a%0Ab"):
            assert (
                request(address, "POST", f"/answer?clip={clip}&emotion={emotion}&TOKEN")[0] == 409
            )
        assert not (tmp_path / "labels.csv").exists()

        sound = request(address, "GET", f"/audio?clip={clip}&TOKEN")[1]
        answer = f"/answer?clip={clip}&emotion=anger&TOKEN"
        assert [request(address, "POST", answer)[0] for _ in range(2)] == [200, 409]
        (row,) = read_rows(tmp_path / "labels.csv")
        served, saved = (soundfile.read(each)[0] for each in (io.BytesIO(sound), row["file"]))
        np.testing.assert_allclose(served, saved, atol=1e-4)


def test_a_restart_resumes_and_every_clip_comes_once(serving, collection, tmp_path):
    truth, labels = collection[1], tmp_path / "labels.csv"
    files = list(truth)
    pending = {"file": files[9], "emotion": "", "purpose": "teach"}
    write_rows(labels, [{"file": files[5], "emotion": "joy", "purpose": ""}, pending])
    for count in (3, 68):
        with serving() as (address, _):
            state = json.loads(request(address, "GET", "/state?TOKEN")[1])
            for _ in range(count):
                target = f"/answer?clip={state['clip']}&emotion={truth[files[int(state['clip'])]]}"
                state = json.loads(request(address, "POST", f"{target}&TOKEN")[1])
        rows = read_rows(labels)
        assert state["labels"] == len(rows)
        assert all(row["emotion"] == truth[row["file"]] for row in rows[1:])
    assert state["clip"] is None
    assert sorted(row["file"] for row in rows) == sorted(files)
    assert "check" in {row["purpose"] for row in rows[40:]} - {row["purpose"] for row in rows[:40]}


def test_labelling_by_keyboard_and_on_a_phone(serving, tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on the PATH")

    def saved():
        return [row["emotion"] for row in read_rows(tmp_path / "labels.csv")]

    with playwright.sync_playwright() as driver, serving(out=tmp_path / "mine") as (address, done):
        tab, complaints = driver.chromium.launch(executable_path=path).new_page(has_touch=True), []
        for event in ("console", "pageerror", "dialog"):
            tab.on(event, lambda complaint: complaints.append(str(complaint)))

        def shows(text):
            playwright.expect(tab.locator("#progress")).to_have_text(text, timeout=30_000)
            tab.locator("body[aria-busy=false]").wait_for()

        tab.goto(address)
        shows("0 labelled")
        for key, text in (("1", "1 labelled · last: anger"), ("u", "1 labelled · last: unsure")):
            tab.keyboard.press(key)
            shows(text)
        playwright.expect(tab.locator("audio")).to_have_js_property("readyState", 4, timeout=30_000)
        assert tab.evaluate("document.querySelector('audio').duration") > 0.3
        assert saved() == ["anger", "unsure"]
        tab.keyboard.press("z")
        shows("1 labelled · last: anger")
        assert saved() == ["anger", ""]
        tab.keyboard.press("n")
        tab.keyboard.type(f"{MARKUP}\n")
        shows(f"2 labelled · last: {MARKUP}")
        tab.keyboard.press("4")
        shows(re.compile("^3 labelled"))

        tab.set_viewport_size({"width": 360, "height": 640})
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360
        for button in tab.locator("main button").all():
            assert button.bounding_box()["height"] >= 44
        assert tab.locator("#undo").bounding_box()["y"] < 640 - 44
        tab.get_by_role("button", name="sadness").tap()
        shows("4 labelled · last: sadness")
        assert saved() == ["anger", MARKUP, MARKUP, "sadness"]
        tab.get_by_role("button", name="Finish").tap()
        playwright.expect(tab.locator("h1")).to_have_text("Finished")
        assert done.result().model.card.teaching.labels == {"anger": 1, "sadness": 1, MARKUP: 2}
        assert (tmp_path / "mine").exists()
        assert complaints == []
