"""The first five minutes, with no network, and what the server leaves behind."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from cancerdash.data.samples import samples
from tests.browser import driver
from tests.browser.driver import go_to, press, roc_curve, settled, upload
from tests.ct_files import NODULE, chest, dicom

MARKER = "Zq7marker"
# Python reads this at start-up, in the server and its workers.
# Any name or address but this machine's is noted and refused. A temporary file that never has a name is noted too.
CUT_OFF = """
import os, sys

def refuse(event, arguments):
    if event == "open" and arguments[0] == os.environ.get("TMPDIR") and arguments[2] & os.O_RDWR:
        print("a nameless file", file=open(%(log)r, "a"), flush=True)
    address = {"socket.connect": 1, "socket.sendto": 1, "socket.getaddrinfo": 0, "socket.gethostbyname": 0}.get(event)
    if address is not None:
        host = arguments[address][0] if isinstance(arguments[address], tuple) else arguments[address]
        if host not in ("localhost", "127.0.0.1", "::1", None):
            print(host, file=open(%(log)r, "a"), flush=True)
            raise OSError("The network is cut off")

sys.addaudithook(refuse)
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """With no network, no downloaded weights, its own temporary folder and its log in a file."""
    home = tmp_path_factory.mktemp("offline")
    (home / "sitecustomize.py").write_text(CUT_OFF % {"log": str(home / "attempts")})
    (home / "temporary").mkdir()
    settings = {"PYTHONPATH": str(home), "HF_HOME": str(home / "hub"), "TMPDIR": str(home / "temporary")}
    with (
        (home / "log").open("w") as log,
        driver.serving(home / "workspace", settings=settings, stdout=log, stderr=log) as server,
    ):
        server.home = home
        yield server
    assert not (home / "attempts").exists(), (home / "attempts").read_text()


def test_the_cut_notices_an_attempt(tmp_path):
    script = CUT_OFF % {"log": str(tmp_path / "attempts")} + "sys.audit('socket.getaddrinfo', 'example.invalid', 443)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode
    assert (tmp_path / "attempts").read_text() == "example.invalid\n"


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_every_screen_comes_alive_in_one_click_and_axe_finds_nothing_serious(page, server, npm, theme):
    def accessible():
        settled(page)
        expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)
        page.evaluate((npm / "axe-core/axe.min.js").read_text("utf-8"))
        found = page.evaluate("axe.run('[data-testid=stMain]', {resultTypes: ['violations']})")["violations"]
        serious.extend(
            (each["id"], node["html"], node["failureSummary"])
            for each in found
            for node in each["nodes"]
            if each["impact"] in ("serious", "critical")
        )

    serious = []
    page.emulate_media(color_scheme=theme)
    page.goto("/")
    expect(page.get_by_text("Read a scan")).to_be_visible()
    accessible()
    for name in ("drawn-chests", "khan", "wdbc") if theme == "light" else ("wdbc",):
        go_to(page, "Home")
        press(page, samples()[name].label)
        expect(roc_curve(page)).to_be_attached()
    accessible()
    for screen, click, alive in [
        ("Predict", "Fill in an example", "Of 100 patients like this one"),
        ("Scan", "Open a synthetic phantom", "Unconfirmed suggestion"),
        ("Recurrence", samples()["gbsg2"].label, "adds up each patient's held-out chances"),
        ("Data", samples()["drawn-chests"].label, "images"),
        ("Train", None, "Pretrained features"),
        ("Data", samples()["khan"].label, "PCA map"),
        ("Papers", "Check this paper" if theme == "light" else None, "The paper reports"),
    ]:
        go_to(page, screen)
        if click:
            press(page, click)
        expect(page.get_by_text(alive).first).to_be_visible(timeout=3 * driver.PATIENCE_MS)  # a paper is 120 fits
        accessible()
    assert not serious, "\n".join(map(str, serious))


def test_a_sample_can_be_trained_by_keyboard_alone(page):
    page.goto("/")
    sample = driver.button(page, samples()["wdbc"].label)
    expect(sample).to_be_visible()  # Home draws its doors before it has loaded the samples
    settled(page, 0)
    for _ in range(40):
        page.keyboard.press("Tab")
        if sample.evaluate("button => button === document.activeElement"):
            break
    expect(sample).to_be_focused()
    page.keyboard.press("Enter")
    expect(roc_curve(page)).to_be_attached()


def test_patient_data_reaches_no_log_url_or_temporary_file_and_delete_removes_it(page, server, tmp_path):
    def holding(*folders):
        paths = [path for folder in folders for path in (folder, *folder.rglob("*"))]
        return [
            path for path in paths if MARKER in path.name or (path.is_file() and MARKER.encode() in path.read_bytes())
        ]

    urls = []
    page.on("request", lambda request: urls.append(request.url))
    rows = (f"{MARKER}{row},{row % 9}.5,{MARKER}{row % 3},{'BM'[row % 2]}" for row in range(60))
    (table := tmp_path / f"{MARKER}.csv").write_text("\n".join(["id,size,site,diagnosis", *rows]))
    (broken := tmp_path / f"{MARKER}.xlsx").write_bytes(b"PK\x03\x04" + MARKER.encode() * 200_000)
    (scan := tmp_path / f"{MARKER}.dcm").write_bytes(dicom(chest().hu[NODULE[0]], PatientName=MARKER, PatientID=MARKER))
    shutil.rmtree(server.home / "workspace", ignore_errors=True)

    page.goto("/scan")
    upload(page, scan)
    expect(page.get_by_text("Unconfirmed suggestion")).to_be_visible()
    go_to(page, "Data")
    upload(page, broken)
    expect(page.get_by_text("cut off or damaged")).to_be_visible()
    upload(page, table)
    press(page, "Train")
    expect(roc_curve(page)).to_be_attached()
    for tab in driver.tabs(page):
        driver.open_tab(page, tab)
    with page.expect_download() as download:
        press(page, "Download the report")
    assert holding(server.home / "workspace")

    press(page, "Delete")
    page.get_by_role("button", name="Delete for good").click()
    expect(page.get_by_text("There is no study to show yet")).to_be_visible()
    assert holding(Path(server.home)) == []
    assert [url for url in (*urls, page.url, download.value.url) if MARKER in url] == []
