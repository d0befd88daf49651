"""The server's memory after visitors with scans have left. python -m benchmarks.visitors DATA_FOLDER"""

import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser

from benchmarks.timing import memory_of, print_table
from tests.browser import driver

VISITORS, DRAFT_SECONDS = 20, 2
# Streamlit keeps a closed tab's session for two minutes, in case it comes back.
SETTINGS = {"CANCERDASH_DRAFT_SECONDS": str(DRAFT_SECONDS), "STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "2"}


def visit(browser: Browser, url: str, scan: Path) -> None:
    page = driver.new_page(browser)
    page.goto(f"{url}/scan")
    driver.upload(page, scan)
    page.locator(".st-key-assessment").wait_for()
    page.context.close()


def rows(scan: Path, workspace: str) -> Iterator[list[object]]:
    with driver.chromium() as browser, driver.serving(workspace, "--demo", settings=SETTINGS) as server:
        time.sleep(10)
        yield ["At the start", round(memory_of(server.pid) / 1e6)]
        for visitors, said in ((1, "After one visitor"), (VISITORS, f"After {VISITORS} more")):
            for _ in range(visitors):
                visit(browser, server.url, scan)
            time.sleep(10 * DRAFT_SECONDS)
            yield [said, round(memory_of(server.pid) / 1e6)]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["The server and its workers", "MB"], rows(Path(sys.argv[1], "ct/lidc_0003.zip"), scratch))
