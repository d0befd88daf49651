"""How soon a scan shows, is swept and answers, in a real browser: python -m benchmarks.scan DATA_FOLDER"""

import io
import sys
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from statistics import median
from time import perf_counter

import pydicom
from playwright.sync_api import Page

from tests.browser import driver

WHEEL_MS, NOTCHES = 30, 60
SCROLL = """async (canvas, [notches, pause]) => {
  let behind = 0;
  for (let notch = 0; notch < notches; notch++) {
    canvas.dispatchEvent(new WheelEvent("wheel", { deltaY: 100 }));
    await new Promise(done => setTimeout(done, pause));
    behind = Math.max(behind, canvas.pane.viewer.slice - canvas.pane.shown);
  }
  return behind;
}"""
# Asking from outside every few milliseconds would take half a core from the search.
ASSESSED = """async () => {
  while (!document.querySelector(".st-key-assessment")) await new Promise(done => setTimeout(done, 20));
}"""
CLICK = """(canvas, [row, col]) => {
  const { pane } = canvas, [, down, across] = pane.scan.spacing, box = canvas.getBoundingClientRect();
  const [x, y] = pane.toScreen([0, row * down, col * across]);
  return [box.left + x, box.top + y];
}"""


def thinned(scan: Path, out: Path, times: int = 5) -> Path:
    """The same scan with each slice repeated, at as many times finer a step."""
    with zipfile.ZipFile(scan) as source, zipfile.ZipFile(out, "w") as made:
        for name in source.namelist():
            file = pydicom.dcmread(io.BytesIO(source.read(name)))
            file.SliceThickness /= times
            for copy in range(times):
                file.ImagePositionPatient[2] += file.SliceThickness
                file.save_as(written := io.BytesIO())
                made.writestr(f"{name}.{copy}", written.getvalue())
    return out


def until(page: Page, condition: Callable[[], object]) -> float:
    while not condition():
        page.wait_for_timeout(10)
    return perf_counter()


def timed(page: Page, scan: Path) -> list[str]:
    page.goto("/scan")
    page.get_by_text("Open a synthetic phantom").wait_for()
    driver.settled(page)
    canvas = page.locator("canvas").first
    driver.upload(page, scan)
    start = perf_counter()
    shown = until(page, lambda: canvas.evaluate("canvas => canvas.pane.shown >= 0")) - start
    page.evaluate(ASSESSED)
    swept = perf_counter() - start
    driver.settled(page)
    clicks, selected = [], "canvas => canvas.pane.viewer.choices"
    for offset in range(5):
        before, start = canvas.evaluate(selected), perf_counter()
        page.mouse.click(*canvas.evaluate(CLICK, [352 + offset, 364]))
        clicks.append(until(page, lambda before=before: canvas.evaluate(selected) != before) - start)
        driver.settled(page)
    behind = canvas.evaluate(SCROLL, [NOTCHES, WHEEL_MS])
    return [f"{shown:.1f} s", f"{swept:.1f} s", f"{median(clicks):.2f} s", str(behind)]


def main(folder: Path) -> None:
    print(f"| Scan | Shown | Suggestions | Click | Most slices behind a wheel notch every {WHEEL_MS} ms |")
    print("|---|---|---|---|---|\n| Target, 140 slices | 3 s | 5 s | 0.3 s | |")
    scan = folder / "ct/lidc_0003.zip"
    with tempfile.TemporaryDirectory() as scratch, driver.serving(scratch) as server, driver.chromium() as browser:
        for name, file in {"140 slices": scan, "700 slices": thinned(scan, Path(scratch) / "thin.zip")}.items():
            page = driver.new_page(browser, base_url=server.url)
            print(f"| {name} | {' | '.join(timed(page, file))} |", flush=True)
            page.context.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
