"""The labelling page's server. It listens on loopback, and answers only to its token."""

import contextlib
import io
import json
import secrets
import sys
import threading
import webbrowser
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

import numpy as np
import soundfile

import xcorpus
from xcorpus import UnusableAudio, XcError, screen
from xcorpus_models.teaching.label_file import Stretch
from xcorpus_models.teaching.lesson import Lesson
from xcorpus_models.teaching.sitting import Sitting

_PAGE = Path(__file__).parents[1] / "templates" / "teach.html"
_POLICY = (
    "default-src 'none'; script-src 'nonce-{0}'; style-src 'nonce-{0}'; connect-src 'self'; "
    "media-src blob:; img-src data:; form-action 'none'; base-uri 'none'; frame-ancestors 'none'"
)


class Server(ThreadingHTTPServer):
    """Serves one sitting, on a free port."""

    def __init__(self, sitting: Sitting) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.sitting, self.token = sitting, secrets.token_urlsafe(24)
        self.address = f"http://127.0.0.1:{self.server_port}/?token={self.token}"


def serve(lesson: Lesson, labels: Path) -> None:
    """Serve the page until its Finish button, or Ctrl-C."""
    with contextlib.closing(Sitting(lesson, labels)) as sitting, Server(sitting) as server:
        screen.say(f"Label at {server.address}", "bold")
        screen.say(f"Each answer is saved in {labels}. Press Finish there, or Ctrl-C here.")
        if sys.stdout.isatty():
            threading.Thread(target=_open, args=[server.address], daemon=True).start()
        with contextlib.suppress(KeyboardInterrupt):
            server.serve_forever(0.1)


def _open(address: str) -> None:
    """A text browser would take over the terminal."""
    with contextlib.suppress(webbrowser.Error):
        if type(browser := webbrowser.get()) not in (webbrowser.GenericBrowser, webbrowser.Elinks):
            browser.open(address)


def _wav(stretch: Stretch) -> bytes:
    clip = xcorpus.examine_audio(stretch.file, stretch.start, stretch.end, stretch.channel_index())
    stream = io.BytesIO()
    soundfile.write(
        stream, clip.samples / max(np.abs(clip.samples).max(), 1), clip.rate, format="WAV"
    )
    return stream.getvalue()


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 30

    def do_GET(self) -> None:
        self._respond()

    def do_POST(self) -> None:
        self._respond()

    def log_message(self, *_: Any) -> None:
        """Keep the token out of the terminal's log."""

    def _respond(self) -> None:
        address = urlsplit(self.path)
        query = {name: values[0] for name, values in parse_qs(address.query).items()}
        if not secrets.compare_digest(query.get("token", "").encode(), self.server.token.encode()):
            self._send(
                b"Open the address that xc teach printed.", "text/plain", HTTPStatus.FORBIDDEN
            )
            return
        try:
            self._route(address.path, query)
        except (XcError, UnusableAudio) as error:
            self._send(str(error).encode(errors="replace"), "text/plain", HTTPStatus.CONFLICT)

    def _route(self, path: str, query: dict[str, str]) -> None:
        sitting, clip = self.server.sitting, query.get("clip", "")
        match self.command, path:
            case "GET", "/":
                page = _PAGE.read_text("utf-8")
                nonce = secrets.token_urlsafe()
                self._send(page.replace("NONCE", nonce).encode(), "text/html", nonce=nonce)
                return
            case "GET", "/audio" if stretch := sitting.shown(clip):
                self._send(_wav(stretch), "audio/wav")
                return
            case "GET", "/state":
                pass
            case "POST", "/answer":
                sitting.answer(clip, query.get("emotion", ""))
            case "POST", "/undo":
                sitting.undo()
            case "POST", "/finish":
                self._send(b"{}", "application/json")
                self.server.shutdown()
                return
            case _:
                self._send(b"There is no such thing here.", "text/plain", HTTPStatus.NOT_FOUND)
                return
        self._send(json.dumps(sitting.state()).encode(), "application/json")

    def _send(self, body: bytes, kind: str, status: int = HTTPStatus.OK, nonce: str = "-") -> None:
        headers = {
            "Content-Type": f"{kind}; charset=utf-8" if kind.startswith("text") else kind,
            "Content-Length": str(len(body)),
            "Content-Security-Policy": _POLICY.format(nonce),
            "Cache-Control": "no-store",
            "Referrer-Policy": "no-referrer",
            "X-Content-Type-Options": "nosniff",
        }
        with contextlib.suppress(ConnectionError):  # the page has moved on
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)
