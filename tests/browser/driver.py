"""A real server and a real Chromium. The benchmarks and screenshots use these too."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

from playwright.sync_api import TimeoutError, expect, sync_playwright

ROOT = Path(__file__).parents[2]
PATIENCE_MS = int(os.environ.get("CANCERDASH_PATIENCE_MS", 90_000))
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def chromium_path():
    names = (os.environ.get("CANCERDASH_CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(
    workspace,
    *options,
    command=(sys.executable, "-m", "cancerdash"),
    port_option="--port",
    cwd=ROOT,
    port=None,
    settings=(),
    **popen,
):
    """Yields the server's process, with its address as `url`."""
    port = port or free_port()
    environment = os.environ | {"CANCERDASH_WORKSPACE": str(workspace), "STREAMLIT_SERVER_HEADLESS": "true"}
    environment |= {"PYTHONPATH": str(ROOT)} if sys.executable in command else {}
    environment |= {"CANCERDASH_SAMPLES": str(Path(workspace, "downloads")), **dict(settings)}
    popen = {"stdout": subprocess.DEVNULL, **popen}
    server = subprocess.Popen([*command, *options, f"{port_option}={port}"], cwd=cwd, env=environment, **popen)
    server.url = f"http://localhost:{port}"
    try:
        while True:
            assert server.poll() is None, "the server stopped"
            with suppress(OSError), DIRECT.open(f"{server.url}/_stcore/health"):
                break
            time.sleep(0.05)
        yield server
    finally:
        server.terminate()
        server.wait()


@contextmanager
def chromium():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=["--disable-gpu", "--disable-quic"])
        yield browser
        browser.close()


def new_page(browser, width=1280, height=900, **options):
    page = browser.new_context(viewport={"width": width, "height": height}, **options).new_page()
    page.set_default_timeout(PATIENCE_MS)
    return page


def settled(page, starts_within_ms=300):
    """Wait until the script has run and its charts are drawn."""
    page.wait_for_timeout(starts_within_ms)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    expect(page.get_by_test_id("stSkeleton")).to_have_count(0)
    expect(page.locator("[data-testid=stPlotlyChart]:not(:has(.main-svg))")).to_have_count(0)


def go_to(page, screen):
    """Change screen by the navigation bar, which keeps the visitor's state."""
    link = page.get_by_test_id("stTopNavLink").filter(has_text=screen).first
    link.click()
    expect(link).to_have_attribute("aria-current", "page")  # after typing, the link waits for the value
    settled(page)


def upload(page, *paths):
    with page.expect_file_chooser() as chooser:
        page.get_by_test_id("stFileUploaderDropzone").first.locator("button").first.click()
    chooser.value.set_files(paths)


def press(page, label):
    page.get_by_test_id("stMain").get_by_role("button").filter(has=page.get_by_text(label, exact=True)).first.click()


def choose(page, label, option):
    """Pick an option in a select box or a multiselect."""
    settled(page, 0)  # a page that is still growing would close the list
    box = page.get_by_role("combobox", name=label).first
    stays_open = box.evaluate("box => !!box.closest('[data-testid=stMultiSelect]')")
    wanted = page.get_by_role("option", name=option).first
    for patience in (3000, 3000, PATIENCE_MS):  # the list closes if the page scrolls, as it does while a part unfolds
        box.click()
        box.fill(option)
        try:
            wanted.click(timeout=patience)
            break
        except TimeoutError:
            if patience == PATIENCE_MS:
                raise
            box.blur()
    if stays_open:  # in a select box, Escape would undo the choice
        page.keyboard.press("Escape")
    settled(page)


def tabs(page):
    settled(page)
    return page.get_by_role("tab").all_text_contents()


def open_tab(page, title):
    settled(page, 0)  # until then, the last run's tabs may still be there
    page.get_by_role("tab", name=title, exact=True).click()
    settled(page)


def roc_curve(page):
    return page.locator(".st-key-roc .scatterlayer .trace").nth(1)


def button(page, label):
    """In the page or in a popover."""
    return page.get_by_role("button").filter(has=page.get_by_text(label, exact=True)).filter(visible=True).first


def chips(page, label):
    """What is chosen in a multiselect."""
    box = page.get_by_test_id("stMultiSelect").filter(has=page.get_by_text(label, exact=True)).first
    return box.locator("[data-tag]")


def unfold(page, label):
    settled(page, 0)
    page.locator("details:not([open]) > summary").filter(has_text=label).first.click()


def downloaded(page, label, folder):
    """The file that a button saves."""
    with page.expect_download() as download:
        button(page, label).click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def upload_to(page, box, *paths):
    """To the box that `handing_over` has this name for."""
    settled(page, 0)
    page.locator(f"[class*='st-key-{box}-upload'] input[type=file]").set_input_files(paths)
