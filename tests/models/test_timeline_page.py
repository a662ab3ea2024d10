"""The timeline page in a real browser, on synthetic speech and on made-up predictions."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import soundfile

import xcorpus
import xcorpus_models
from disguises import RATE
from long_recordings import joined
from synthetic_speech import THREE, utterance, write_corpora
from tones import write_rows
from xcorpus_models import predict
from xcorpus_models.outputs import timeline_page
from xcorpus_models.outputs.turns import Predictions
from xcorpus_recordings import Row

FOUR = ("anger", "joy", "neutral", "sadness")
MARKUP = '</noscript></script><img src=x onerror="alert(1)"> {{ 1 }} &amp;'
AUDIO = "document.querySelector('section:not([hidden]) audio')"


@pytest.fixture(scope="module")
def tab(browser):
    page = browser.new_page(has_touch=True)
    page.set_default_timeout(15_000)
    return page


@pytest.fixture
def visit(tab):
    """Opens a page, which must raise nothing and ask for nothing but local files."""
    complaints = []
    listeners = {
        "pageerror": lambda error: complaints.append(error),
        "dialog": lambda dialog: complaints.append(dialog),
        "request": lambda sent: (
            sent.url.startswith(("file:", "blob:", "data:")) or complaints.append(sent.url)
        ),
    }

    def visit(path, fragment="", width=1000):
        tab.set_viewport_size({"width": width, "height": 700})
        tab.goto(path.as_uri() + fragment)
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield visit
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    tab.emulate_media(media="null", forced_colors="null", color_scheme="null")
    assert complaints == []


@pytest.fixture(scope="module")
def model_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    xcorpus_models.train(*write_corpora(folder), features="pros", out=folder / "mine.npz", jobs=1)
    return folder / "mine.npz"


@pytest.fixture(scope="module")
def call(tmp_path_factory):
    clips = [xcorpus.prepare_audio(utterance(e, 150, n), RATE) for n, e in enumerate(THREE * 2)]
    samples, _ = joined(clips, np.random.default_rng(0), 45, channels=[0, 1] * 3)
    path = tmp_path_factory.mktemp("call") / "a & #1 50%.wav"
    soundfile.write(path, samples, RATE)
    return path


@pytest.fixture(scope="module")
def write_page(model_file):
    """Writes the page for pairs of a row and its emotion, or its ratings."""
    model = xcorpus_models.load_model(model_file)

    def write_page(path, answers, **card):
        rows = [row for row, _ in answers]
        values = [
            [0.7 if name == answer else 0.1 for name in FOUR] if answer in FOUR else answer
            for _, answer in answers
        ]
        table = pd.DataFrame()
        table.attrs["rejected"] = {}
        changed = replace(model, card=replace(model.card, **{"classes": FOUR} | card))
        predictions = Predictions(table, rows, np.array(values), changed, "equal")
        path.parent.mkdir(exist_ok=True, parents=True)
        path.write_text(timeline_page.page(predictions, path.parent), encoding="utf-8")
        return path

    return write_page


def turn(file, start, end, speaker=None, text=None, **more):
    return Row(0, str(file), str(file), start, end, speaker, columns={"text": text}, **more)


def silence(path, seconds):
    path.parent.mkdir(exist_ok=True, parents=True)
    soundfile.write(path, np.zeros(seconds * 8000, np.int16), 8000)
    return path


def plays_from(page, seconds):
    page.wait_for_function(f"() => !{AUDIO}.paused && {AUDIO}.readyState > 2 && !{AUDIO}.seeking")
    page.wait_for_function(f"() => {AUDIO}.played.length")
    return page.evaluate(f"{AUDIO}.played.start(0)") == pytest.approx(seconds, abs=0.05)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.fixture(scope="module")
def hour(write_page, tmp_path_factory):
    """A turn every 4 s, all neutral but for the minute from 40:00 and two more turns."""
    folder = tmp_path_factory.mktemp("hour")
    file = folder / "hour.wav"
    soundfile.write(file, np.zeros(3600 * 3000, np.int16), 3000, "PCM_U8")
    emotions = {4: "joy", 8: "sadness", 600: "anger"} | dict.fromkeys(range(2400, 2460), "anger")
    answers = [
        (turn(file, at, at + 3, "AB"[at // 4 % 2], f"said at {at}"), emotions.get(at, "neutral"))
        for at in range(0, 3600, 4)
    ]
    return write_page(folder / "page.html", answers)


@pytest.fixture(scope="module")
def many(write_page, tmp_path_factory):
    """Recording n of 500 has n seconds of anger in 600, and one more could not be read."""
    folder = tmp_path_factory.mktemp("many")
    answers = [(turn(folder / "broken.wav", None, None, reason=f"unreadable: {MARKUP}"), "joy")]
    for number in range(1, 501):
        file = folder / f"call {number}.wav"
        answers.append((turn(file, 0, number, MARKUP, MARKUP), "anger"))
        answers.append((turn(file, number, 600, "B"), "neutral"))
    return write_page(folder / "page.html", answers)


def test_the_page_plays_the_stretch_that_is_tapped(visit, model_file, call, tmp_path):
    table = predict(model_file, call, out=tmp_path / "page.html")
    page = visit(tmp_path / "page.html", width=360)
    assert page.inner_text("h1") == call.name
    assert "Model: mine.npz." in page.inner_text("section")
    assert "guessed" not in page.inner_text("body")
    assert page.locator(".lane button").count() == len(table) == 6
    page.locator(".lane").nth(1).locator("button").nth(1).tap()
    assert f"right: {table['emotion'][3]}" in page.inner_text(".words")
    assert plays_from(page, table["start"][3])
    assert fits(page)


def test_a_reason_stands_beside_its_file_and_stretches_no_axis(visit, model_file, call, tmp_path):
    (tmp_path / "broken.wav").write_text("not audio")
    silence(tmp_path / "quiet.wav", 1)
    rows = [
        dict(file=call, start=0, end=4),
        dict(file=call, start=9000, end=9001),
        dict(file="broken.wav", start=None, end=None),
        dict(file="quiet.wav", start=None, end=None),
    ]
    table = write_rows(tmp_path / "t.csv", rows)
    predict(model_file, table, out=tmp_path / "page.html", jobs=1)
    html = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert str(tmp_path.parent) not in html
    page = visit(tmp_path / "page.html")
    listed = page.locator("#overview tbody tr")
    assert listed.count() == 3
    assert "unreadable" in listed.filter(has_text="broken.wav").inner_text()
    assert "silent" in listed.filter(has_text="quiet.wav").inner_text()
    page.get_by_role("link", name=call.name).click()
    assert "No emotion for 2:30:00–2:30:01 (" in page.inner_text("section:visible")
    bar, lane = (page.locator(part).bounding_box() for part in (".lane button", ".lane"))
    assert bar["width"] / lane["width"] == pytest.approx(4 / soundfile.info(call).duration, 0.01)


def test_an_hour_is_zoomed_and_its_heated_moments_are_links(visit, hour):
    page = visit(hour, width=360)
    assert page.locator(".heated a").all_inner_texts() == ["40:00–40:59", "10:00–10:59"]
    bar = page.locator("[aria-label$='said at 2400']")
    page.locator("[aria-label='Zoom in']").click(click_count=3)
    assert page.locator(".track").bounding_box()["width"] == pytest.approx(8 * 328, abs=1)
    page.locator(".heated a").first.click()
    assert plays_from(page, 2400)
    box, tick = bar.bounding_box(), page.locator(".axis span", has_text="40:00").bounding_box()
    assert box["width"] > 8
    assert 0 < box["x"] < 360
    assert tick["x"] == pytest.approx(box["x"], abs=1)
    assert page.locator(".speaker").first.bounding_box()["x"] == pytest.approx(16, abs=1)
    assert fits(page)
    for width in (700, 360):  # the place is kept when a phone is turned
        page.set_viewport_size({"width": width, "height": 700})
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        assert "40:30" in page.locator(".axis span").all_inner_texts()
    page.keyboard.press("0")
    assert bar.bounding_box()["width"] < 2
    lane = page.locator(".lane").first
    lane.tap(position={"x": 328 / 4, "y": 2})  # above the bars
    assert int(page.inner_text(".words").split()[-1]) == pytest.approx(900, abs=16)


def test_the_keyboard_reaches_every_turn_in_a_few_stops(visit, hour):
    page = visit(hour)
    assert page.locator("button:not([tabindex='-1'])").count() == 3 + 2 + 1  # zoom, lanes, table
    page.locator("[role=toolbar][aria-label='Turns of B'] button").first.focus()
    page.keyboard.press("End")
    page.keyboard.press("ArrowLeft")
    assert page.inner_text(".words") == "59:48–59:51 B: neutral (70%) said at 3588"
    page.keyboard.press("Enter")
    assert plays_from(page, 3588)
    for paused in (True, False):
        page.keyboard.press("Space")
        assert page.evaluate(f"{AUDIO}.paused") == paused
    page.locator("[aria-label='Zoom in']").focus()
    page.keyboard.press("Space")
    assert page.evaluate(f"{AUDIO}.paused")
    assert page.locator("[aria-label='Zoom out']").is_disabled()
    page.evaluate(f"{AUDIO}.currentTime = 101")
    page.locator(".words", has_text="said at 100").wait_for()


def looks(page):
    return page.evaluate(
        """[0, 1, 2, 3].map(n => getComputedStyle(document.querySelector(`.lane .c${n}`)))
        .map(style => [style.backgroundColor, style.backgroundImage, style.printColorAdjust])"""
    )


def luminance(colour):
    """By WCAG 2."""
    levels = np.array(re.findall(r"\d+", colour), float) / 255
    linear = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    return linear @ [0.2126, 0.7152, 0.0722]


def test_bars_keep_their_looks_in_print_and_forced_colours(visit, hour):
    page = visit(hour, "#r1:2400-2460")
    usual = [colour for colour, *_ in looks(page)]
    assert (luminance(usual[1]) + 0.05) / (luminance(usual[0]) + 0.05) > 3  # joy and anger
    for media in (dict(forced_colors="active"), dict(media="print", forced_colors="none")):
        page.emulate_media(**media)
        colours, textures, printed = zip(*looks(page), strict=True)
        assert list(colours) == usual
        assert len(set(textures)) == 4
        assert set(printed) == {"exact"}
    assert page.locator(".track").bounding_box()["width"] <= 1000
    assert not page.locator("audio").is_visible()
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator(".axis span").all_inner_texts() == ["0:00", *(f"{n}0:00" for n in "12345")]


def test_many_recordings_open_on_an_overview_that_sorts(visit, many):
    page = visit(many, width=360)
    names = page.locator("#overview tbody th")
    assert page.locator("audio, .lane").count() == 0
    assert fits(page)
    ascending = [f"call {number}.wav" for number in range(1, 501)]
    for heading, order in (
        ("Recording", ["broken.wav", *ascending]),
        ("anger", [*ascending[::-1], "broken.wav"]),
        ("anger", [*ascending, "broken.wav"]),
    ):
        page.locator("thead button", has_text=heading).click()
        assert names.all_inner_texts() == order
    cells = page.locator("#overview tbody tr").nth(149).locator("td").all_inner_texts()
    assert cells == ["25%", "0%", "75%", "0%", "0:00–1:00", "10:00", "10:00", "2"]
    page.locator("a", has_text="call 150.wav").click()
    page.locator("[rel=next]").click()
    assert page.evaluate("document.activeElement.textContent") == "call 151.wav"
    assert page.locator("section:visible h3").first.inner_text() == MARKUP
    assert page.locator("section:visible td[dir]").first.inner_text() == MARKUP
    assert page.locator("img").count() == 0
    page.go_back()
    page.go_back()
    assert page.evaluate("document.activeElement.textContent") == "call 150.wav"


def test_guessed_speakers_are_called_so(visit, write_page, tmp_path):
    guessed = turn("a.wav", 0, 2, "voice 1")._replace(columns={"guessed": True})
    answers = [(guessed, "joy"), (turn("b.wav", 0, 2, "Ann"), "joy")]
    page = visit(write_page(tmp_path / "p.html", answers))
    assert page.locator("#overview td:last-child").all_inner_texts() == ["1 guessed", "1"]
    page.locator("a[href='#all']").click()
    said = ["speakers are guessed" in text for text in page.locator("section").all_text_contents()]
    assert said == [True, False]


def test_only_one_recording_plays_at_a_time(visit, write_page, tmp_path):
    files = [silence(tmp_path / side / "a.wav", 30) for side in ("x", "y")]
    page = visit(write_page(tmp_path / "p.html", [(turn(f, 2, 9), "anger") for f in files]), "#all")
    assert page.locator("h2").all_text_contents() == ["x/a.wav", "y/a.wav"]
    paused = "[...document.querySelectorAll('audio')].map(audio => audio.paused).join()"
    page.locator("#r1 .lane button").click()
    page.locator("#r2 .heated a").click()
    page.wait_for_function(f"() => {paused} == 'true,false'")
    page.get_by_role("link", name="Overview").click()
    assert page.evaluate(paused) == "true,true"


@pytest.mark.parametrize("moved_to", ["sent/a.wav", "sent/audio/a.wav"])
def test_audio_is_found_beside_a_page_that_has_moved(visit, write_page, tmp_path, moved_to):
    file = silence(tmp_path / "audio/a.wav", 30)
    written = write_page(tmp_path / "out/p.html", [(turn(file, 20, 25), "joy")])
    (tmp_path / moved_to).parent.mkdir(parents=True)
    file.rename(tmp_path / moved_to)
    page = visit(written.rename(tmp_path / "sent/p.html"))
    page.locator(".lane button").click()
    assert plays_from(page, 20)
    assert not page.locator(".missing").is_visible()


def test_missing_audio_can_be_opened(visit, write_page, tmp_path):
    file = silence(tmp_path / "audio/a.wav", 30)
    written = write_page(tmp_path / "out/p.html", [(turn(file, 20, 25), "joy")])
    file = file.rename(tmp_path / "elsewhere.wav")
    page = visit(written)
    page.locator(".missing").wait_for()
    assert page.locator(".missing li").all_inner_texts() == [
        "../audio/a.wav",
        "audio/a.wav",
        "a.wav",
    ]
    for wrong, words in ((written, "cannot play"), (silence(tmp_path / "b.wav", 5), "lasts 0:05")):
        page.get_by_label("Open the audio").set_input_files(wrong)
        page.get_by_role("status").filter(has_text=words).wait_for()
    page.get_by_label("Open the audio").set_input_files(file)
    page.locator(".missing").wait_for(state="hidden")
    page.locator(".lane button").click()
    assert plays_from(page, 20)


def test_a_path_that_would_be_spelt_out_is_not_shown(tmp_path):
    file = silence(tmp_path / "audio/a.wav", 1)
    far = file.parents[-1] / "elsewhere"
    places = timeline_page._places(str(file), far, "a.wav", len(file.parts) - 2)
    assert [place.shown for place in places] == ["../…/a.wav", "audio/a.wav", "a.wav"]


def test_ratings_are_averaged_over_time_and_read_without_scripts(browser, write_page, tmp_path):
    answers = [
        (turn("a.wav", 0, 1, "A"), [1.0, 5.0]),
        (turn("a.wav", 1, 4, "B"), [5.0, 3.0]),
        (turn("b.wav", 0, 2), [2.0, 2.0]),
    ]
    path = write_page(tmp_path / "p.html", answers, classes=("arousal", "valence"), scale=(1, 5))
    page = browser.new_page(java_script_enabled=False)
    page.goto(path.as_uri())
    cells = page.locator("#overview tbody tr").first.locator("td").all_inner_texts()
    assert cells == ["4.00", "3.50", "0:01–0:04", "0:04", "0:04", "2"]
    assert page.locator(".lane button:visible").count() == 6
    page.close()
