"""A class on one demo server, and the server's memory after long use. python -m benchmarks.classroom DATA_FOLDER"""

import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser

import cancerdash
from benchmarks.dashboard import ROC, until
from benchmarks.timing import memory_of, print_table
from cancerdash.data.samples import samples
from cancerdash.report.text.sentences import answer
from tests.browser import driver

SAMPLES = ("wdbc", "khan", "gbsg2")
VISITORS, STUDIES, SCANS = 30, 200, 50


def classroom(browser: Browser, workspace: Path, visitors: int) -> Iterator[list[object]]:
    """One more visitor keeps changing screen while the others' studies are run."""
    expected = {name: answer(cancerdash.run(cancerdash.read(name))) for name in SAMPLES}
    with driver.serving(workspace, "--demo") as server:
        onlooker, *pages = (driver.new_page(browser, 800, 600) for _ in range(visitors + 1))
        for page in (onlooker, *pages):
            page.goto(server.url)
            page.get_by_text("Train on a sample").wait_for()
        asked = {page: SAMPLES[number % len(SAMPLES)] for number, page in enumerate(pages)}
        started, waits = time.perf_counter(), []
        for page, name in asked.items():
            page.get_by_text(samples()[name].label).first.dispatch_event("click")
        while len(list(workspace.glob("demo/*/studies/*/study.json"))) < visitors:
            for screen, heading in (("Data", "Data"), ("Home", "Cancer prediction")):
                link = onlooker.get_by_test_id("stTopNavLink").filter(has_text=screen).first
                waits.append(until(link, "h1", heading))
            time.sleep(1)
        yield [f"{visitors} studies, all finished, s", time.perf_counter() - started]
        yield [
            f"Changing screen {len(waits)} times meanwhile, median and worst, s",
            f"{median(waits):.2f}, {max(waits):.2f}",
        ]
        shown = {page: page.locator("h3", has_text="baseline").inner_text().replace("\u2060", "") for page in asked}
        right = sum(shown[page] == expected[name] for page, name in asked.items())
        yield ["Visitors shown the right result", right]
        for page in (onlooker, *pages):
            page.context.close()


def long_use(browser: Browser, workspace: Path, scan: Path) -> Iterator[list[object]]:
    with driver.serving(workspace) as server:
        page, used = driver.new_page(browser), []
        page.goto(server.url)
        for number in range(1, STUDIES + 1):
            driver.press(page, samples()["wdbc"].label)
            page.locator(ROC).first.wait_for(state="attached")
            if number % (STUDIES // SCANS) == 0:
                driver.go_to(page, "Scan")
                if page.get_by_text("Open another scan").count():
                    driver.press(page, "Open another scan")
                driver.upload(page, scan)
                page.get_by_text("Looking for spots").wait_for()
                page.locator(".st-key-assessment").wait_for()
                driver.settled(page)
            page.get_by_test_id("stTopNavLink").first.click()
            if number % (STUDIES // 4) == 0:
                used.append(f"{memory_of(server.pid) / 1e6:,.0f}")
        yield [f"Memory at each quarter of {STUDIES} studies and {SCANS} scans, MB", ", ".join(used)]


if __name__ == "__main__":
    with driver.chromium() as chromium, tempfile.TemporaryDirectory() as scratch:
        print_table(["Classroom", ""], classroom(chromium, Path(scratch, "class"), VISITORS))
        print_table(["Long use", ""], long_use(chromium, Path(scratch, "long"), Path(sys.argv[1], "ct/lidc_0003.zip")))
