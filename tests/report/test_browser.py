import shutil
import subprocess
from collections import Counter

import pytest

from report.made_up import evaluation, results_of
from xcorpus_report import write_report

CUT_OFF = """[...document.querySelectorAll('svg')].flatMap(svg => {
    const frame = svg.getBoundingClientRect();
    return [...svg.querySelectorAll('text')].filter(text => {
        const box = text.getBoundingClientRect();
        return box.left < frame.left - 2 || box.right > frame.right + 2
            || box.top < frame.top - 2 || box.bottom > frame.bottom + 2;
    }).map(text => text.textContent);
})"""


@pytest.mark.parametrize("report", ["awkward_report", "large_report"])
def test_the_page_is_quiet_offline_and_fits_the_screen(browser, report, request):
    address = (request.getfixturevalue(report) / "report.html").as_uri()
    page, requests, complaints = browser.new_page(), [], []
    page.on("request", lambda sent: requests.append(sent.url))
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda complaint: complaints.append(str(complaint)))
    page.goto(address)
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    for width in (1280, 360):
        page.set_viewport_size({"width": width, "height": 740})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate(CUT_OFF) == []
    assert page.locator("h1").bounding_box()["y"] < 300
    assert requests == [address]
    assert complaints == []
    page.close()


def test_on_paper_no_table_is_folded_away_or_cut_off(browser, tmp_path):
    if not shutil.which("pdftotext"):
        pytest.skip("needs pdftotext")
    corpora = "a-corpus-with-a-long-name", "another_corpus_named_at_length", "third"
    methods = "speaker", "quite-another-normaliser-of-ours"
    evaluations = [
        evaluation(train, test, normalizer=name, split="development-set", chosen="C=0.000123")
        for name in methods
        for train in corpora
        for test in corpora
    ]
    write_report(results_of(evaluations), tmp_path)
    page = browser.new_page()
    page.goto((tmp_path / "report.html").as_uri())
    scores = page.locator(".folded", has_text="tables/scores.tex")
    assert not scores.is_visible()
    words = " ".join(page.locator("td.n, th").all_text_contents()).split()
    page.pdf(path=tmp_path / "printed.pdf", format="A4", margin={"left": "2cm", "right": "2cm"})
    page.get_by_text("Scores in % (18 evaluations)").click()
    assert scores.is_visible()
    page.close()
    command = ["pdftotext", "-raw", tmp_path / "printed.pdf", "-"]
    printed = subprocess.check_output(command, encoding="utf-8")
    assert len(words) > 18 * 7  # the full scores alone have so many
    # A line may break after a hyphen, and a mark may be set apart from its number.
    missing = Counter(w.rstrip("↑↓") for w in words if "-" not in w)
    assert [word for word, count in missing.items() if printed.count(word) < count] == []
    assert printed.count("C=0.000123") == 18
