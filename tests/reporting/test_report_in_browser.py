"""The report in headless Chromium."""

import shutil

import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on PATH, as from Debian's chromium package")


@pytest.fixture
def page():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        yield browser.new_page()
        browser.close()


def test_it_loads_nothing_else_and_its_table_sorts_and_filters(results_of, page):
    results, requests, errors = results_of("emotional"), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.goto(address := (results.folder / "report.html").as_uri())
    table, ranking = page.locator("#all-systems"), results.ranking

    def column(number):
        return table.locator(f"tbody tr:visible td:nth-child({number})").all_inner_texts()

    assert column(2) == ranking["system"].tolist()
    table.get_by_role("button", name="SIA (%)").click()
    assert column(5) == [f"{sia:.1f}" for sia in sorted(ranking["sia"])]
    page.keyboard.press("Enter")
    assert column(5) == [f"{sia:.1f}" for sia in ranking["sia"]]
    assert table.locator("th[aria-sort=descending]").inner_text() == "SIA (%)"

    table.get_by_role("searchbox").fill("VOTE tuned")
    assert column(2) == ["mfcc.lsf.tesbcc-gmm-vote-tuned"] * 2
    assert table.locator("output").inner_text() == f"2 of {len(ranking)} rows"

    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    assert [url for url in requests if not url.startswith("data:")] == [address] and errors == []
