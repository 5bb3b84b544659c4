import json
import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import pytest

from benchmark.errors import InputError
from benchmark.tracking import server
from benchmark.tracking.search import Archive
from benchmark.tracking.view import save_view

OFFLINE = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
OFFLINE += ["--disable-component-update", "--disable-sync"]


@contextmanager
def ui(stop):
    """Yields the link. After the signal `stop`, the command must have ended well and freed its port."""
    command = [sys.executable, "-m", "benchmark", "ui", "--port", str(server.free_port(0))]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            link = next(line.strip() for line in process.stdout if line.startswith("http://127.0.0.1:"))
            yield link
        finally:
            process.send_signal(stop)
            status = process.wait(30)
    assert status == 0
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", urlsplit(link).port))


def parents_in_view(client, results):
    path, _ = save_view(Archive(), results)
    state = client.get_experiment("0").tags[f"mlflow.sharedViewState.{path.rpartition('=')[2]}"]
    return {run.data.tags["mlflow.parentRunId"] for run in client.search_runs(["0"], json.loads(state)["searchFilter"])}


def test_the_view_holds_one_group_without_repeated_deleted_or_unfinished_runs(client, history, id_of):
    first, again, tweaked = map(id_of, (history.first, history.again, history.tweaked))
    assert parents_in_view(client, history.noisy) == {id_of(history.noisy)}
    assert parents_in_view(client, history.tweaked) == {first, tweaked}
    client.delete_run(first)
    assert parents_in_view(client, history.tweaked) == {again, tweaked}
    client.update_run(again, status="RUNNING")
    assert parents_in_view(client, history.tweaked) == {tweaked}
    with pytest.raises(InputError, match="deleted or did not finish"):
        save_view(Archive(), history.again)


def test_a_taken_port(monkeypatch):
    with socket.create_server((server.HOST, 0)) as taken:
        monkeypatch.setattr(server, "USUAL_PORT", port := taken.getsockname()[1])
        assert server.free_port() != port
        with pytest.raises(InputError, match=f"Port {port} is taken"):
            server.free_port(port)
    assert server.free_port() == port


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_sigterm_stops_the_server(client):
    with ui(signal.SIGTERM):
        pass


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_the_link_opens_on_ranked_systems(client, history):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on PATH")
    expected = sorted([*history.first.ranking["sia"], *history.tweaked.ranking["sia"]], reverse=True)
    with ui(signal.SIGINT) as link, playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=OFFLINE)
        page, origin = browser.new_page(viewport={"width": 1800, "height": 1100}), link.partition("#")[0]
        page.route(lambda url: not url.startswith(origin), lambda route: route.abort())
        page.goto(link)
        cells = page.locator('.ag-cell[col-id*="primary_sia"]')
        with suppress(AssertionError):  # the figures below say more
            playwright.expect(cells).to_have_count(len(expected), timeout=60_000)
        shown = sorted((cell.bounding_box()["y"], float(cell.inner_text())) for cell in cells.all())
        text = page.inner_text("body")
        browser.close()
    assert [sia for _, sia in shown] == pytest.approx(expected, abs=0.01)
    assert len(re.findall(r"-gmm\S*, cms o", text)) == len(expected)
    assert "sia/anger/" in text
