"""The dashboard in Chromium, which shares the cores with it. python -m benchmarks.dashboard DATA_FOLDER"""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

from playwright.sync_api import Locator, Page

from benchmarks.timing import print_table, process
from cancerdash.workspace.studies import Workspace
from tests.browser import driver

# Timed inside the page, since Playwright's own waits grow to half a second.
UNTIL = """async (element, [selector, text, key]) => {
    const started = performance.now();
    key ? element.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true})) : element.click();
    const there = () => [...document.querySelectorAll(selector)].some(each => each.textContent.includes(text));
    while (!there()) await new Promise(done => setTimeout(done, 10));
    return (performance.now() - started) / 1000;
}"""
ROC = ".st-key-roc .scatterlayer .trace"
MORE_MODELS = ("Nearest neighbours", "Naive Bayes", "Decision tree", "Neural network")


def until(control: Locator, selector: str, text: str = "", key: str = "") -> float:
    return control.evaluate(UNTIL, [selector, text, key])


def screen(page: Page, name: str, selector: str, text: str = "") -> float:
    taken = until(page.get_by_test_id("stTopNavLink").filter(has_text=name).first, selector, text)
    driver.settled(page)
    return taken


def train_to_roc(page: Page, workspace: Path, peer: Callable[[], float]) -> tuple[float, float]:
    own, other = [], []
    for _ in range(6):
        for study in Workspace(workspace).studies():  # or its stages would be reused
            study.delete()
        driver.go_to(page, "Train")
        other.append(peer())
        own.append(until(page.get_by_test_id("stBaseButton-primary"), ROC))
        time.sleep(2)  # or the next click would count as half of a double click
    return median(own[1:]), median(other[1:])


def rows(data: Path, workspace: Path) -> Iterator[list[object]]:
    wdbc = data / "tables/wdbc_kaggle.csv"
    with driver.chromium() as browser:
        page, started = driver.new_page(browser), time.perf_counter()
        with driver.serving(workspace) as server:
            page.goto(server.url)
            page.wait_for_function("document.querySelector('h1')", polling=20)
            yield ["Command to first screen", time.perf_counter() - started]
            time.sleep(8)
            driver.go_to(page, "Data")
            for path, said in ((data / "genes/breast_vantveer.csv.gz", "97 rows"), (wdbc, "569 rows")):
                started = time.perf_counter()
                driver.upload(page, path)
                page.wait_for_function(f"document.body.innerText.includes('{said}')", polling=20)
                yield [f"Upload `{path.name}`", time.perf_counter() - started]
                driver.settled(page)
                yield ["… its heat map", until(page.get_by_role("tab", name="Heat map"), ".heatmaplayer image")]
                driver.open_tab(page, "Overview")
            driver.go_to(page, "Train")
            for label in ("Gradient boosting", "Average"):
                page.get_by_role("button", name=label).last.click()
                driver.settled(page)
            for label in MORE_MODELS:
                driver.choose(page, "Models", label)
            by_hand = partial(process, sys.executable, data.parent / "peers/by_hand.py", wdbc, "diagnosis", "id")
            own, other = train_to_roc(page, workspace, lambda: by_hand().seconds)
            assert len(Workspace(workspace).studies()[0].load().ranked) == 7
            yield [f"Train to ROC curve, seven models (by hand: {other:.2f} s, {other / own:.1f} times as long)", own]

            screens = [("Home", "h3", "Recent"), ("Data", ".scatterlayer .point"), ("Train", "label", "Tuning")]
            for name, *drawn in [*screens, ("Predict", "[role=tab]", "Validate"), ("Results", ROC)]:
                yield [f"Change to {name}", screen(page, name, *drawn)]
            for tab, drawn in (("Scores", ".barlayer .point"), ("Threshold", "[data-testid=stMetricValue]")):
                yield [f"Open the {tab} tab", until(page.get_by_role("tab", name=tab), drawn)]
                driver.settled(page)
            slider = page.get_by_role("slider")
            yield ["Move the threshold", until(slider, "[data-testid=stMetricValue]", "37.3%", "Home")]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["In the browser", "s"], rows(Path(sys.argv[1]), Path(scratch)))
