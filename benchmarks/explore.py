"""A sweep beside one study and GridSearchCV, and Explore in Chromium. python -m benchmarks.explore DATA_FOLDER"""

import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.dashboard import until
from benchmarks.timing import alternating, ours, print_table, process
from tests.browser import driver

KS = (2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000)
MODELS = ("logistic", "svm", "random-forest")
GRID_SEARCH = f"""
import sys
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

table = pd.read_csv(sys.argv[1], low_memory=False)
X, y = table.drop(columns=["metastasis", "sample"]).to_numpy(), table["metastasis"]
steps = [("fill", SimpleImputer()), ("scale", StandardScaler()), ("select", SelectKBest()), ("model", None)]
grid = {{"select__k": {KS}, "model": [LogisticRegression(max_iter=1000), SVC(), RandomForestClassifier()]}}
GridSearchCV(Pipeline(steps), grid, scoring="roc_auc", cv=10, n_jobs=2, return_train_score=True).fit(X, y)
"""
POINT = ".mark-symbol.role-mark path, [class*=st-key-sweep] .scatterlayer .point"  # live, or finished
# Until the surface on the page has changed.
MOVED = """async (slider, key) => {
    const images = () => document.querySelectorAll(".st-key-surface .heatmaplayer image");
    const said = () => [...images()].map(each => each.href.baseVal).join();
    const before = said(), started = performance.now();
    for (const type of ["keydown", "keyup"]) slider.dispatchEvent(new KeyboardEvent(type, {key, bubbles: true}));
    while (said() === before) await new Promise(done => setTimeout(done, 5));
    return (performance.now() - started) / 1000;
}"""


def sweep(data: Path) -> Iterator[list[object]]:
    path = data / "genes/breast_vantveer.csv.gz"
    train = ("train", path, "--prepare=standardize", *(f"--model={model}" for model in MODELS))
    vary = f"--vary=anova:k={','.join(map(str, KS))}"
    swept, one = alternating(
        lambda: ours(*train, vary).seconds, lambda: ours(*train, "--select=anova:k=50").seconds, runs=3
    )
    yield ["Ten values of `anova:k` with three models on van 't Veer, whole process", swept]
    yield [f"One value (the sweep takes {swept / one:.1f} times as long)", one]
    peer = process(sys.executable, "-c", GRID_SEARCH, path).seconds
    yield [f"`GridSearchCV` on both cores ({peer / swept:.1f} times as long)", peer]


def screen(workspace: Path) -> Iterator[list[object]]:
    with driver.chromium() as browser, driver.serving(workspace) as server:
        page = driver.new_page(browser)
        page.goto(f"{server.url}/explore")
        page.locator(".st-key-surface .heatmaplayer image").first.wait_for()
        time.sleep(6)
        moves = []
        for key in ("ArrowRight", "ArrowLeft") * 4:
            driver.settled(page)
            moves.append(page.get_by_role("slider").first.evaluate(MOVED, key))
        yield ["The surface follows a slider on WDBC", median(moves)]
        for question in ("When does a tree overfit?", "How many genes are enough?"):
            page.get_by_role("radio", name="See a model decide").click()
            driver.settled(page, 1500)
            first = until(page.get_by_role("button", name=question), POINT)
            yield [f"“{question}”, to its first point", first]
            page.get_by_text("Take a point to Train").wait_for()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["Explore", "s"], [*screen(Path(scratch)), *sweep(Path(sys.argv[1]))])
