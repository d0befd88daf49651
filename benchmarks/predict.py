"""Predicting: one patient with reasons in a warm dashboard, and a large file.

python -m benchmarks.predict DATA_FOLDER
"""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pandas as pd

import cancerdash
from benchmarks.timing import ours, seconds
from cancerdash.workspace.model_file import model_bytes
from cancerdash.workspace.studies import Workspace, train
from tests.browser import driver

ROWS, EXPLAINED, CHANGES = 100_000, 10_000, 7
GENES = "genes/breast_vantveer.csv.gz"
STUDIES = {
    "WDBC, defaults": ("tables/wdbc_kaggle.csv", {}),
    "WDBC, random forest": ("tables/wdbc_kaggle.csv", {"models": "random-forest"}),
    "GBSG, defaults": ("tables/gbsg.csv", {}),
    "24,481 genes, defaults": (GENES, {}),
    "24,481 genes, all through PCA": (GENES, {"select": "pca", "models": "svm"}),
}


def in_the_dashboard(page: Any, study: str) -> float:
    """From Enter in a field until the chart of reasons has changed."""
    page.goto(f"/predict?study={study}")
    driver.press(page, "Fill in an example")
    chart = page.locator("[class*='st-key-reasons']").first
    chart.locator(".ytick").first.wait_for()
    driver.settled(page)
    times = []
    for _ in range(CHANGES):
        field = _field_in(chart, page)
        value = float(field.input_value())
        field.fill(f"{value + (abs(value) or 1) / 10:.4g}")
        before = [chart.element_handle(), chart.text_content()]
        started = time.perf_counter()
        field.press("Enter")
        page.wait_for_function("([chart, text]) => chart.textContent != text", arg=before)
        times.append(time.perf_counter() - started)
        driver.settled(page)
    return median(times)


def _field_in(chart: Any, page: Any) -> Any:
    """The field of a value that the chart shows, so that a change to it must show too."""
    names = (tick.split(" = ")[0] for tick in chart.locator(".ytick").all_text_contents())
    fields = (page.get_by_test_id("stNumberInput").filter(has=page.get_by_text(name, exact=True)) for name in names)
    boxes = (field.get_by_role("spinbutton") for field in fields if field.count())
    return next(box for box in boxes if float(box.input_value()) not in range(10))  # a changed code would be refused


def one_patient(data: Path, workspace: Workspace) -> None:
    print("| Study | Answer with reasons, in the browser | In Python |")
    print("|---|---|---|")
    with driver.serving(workspace.path) as server, driver.chromium() as browser:
        page = driver.new_page(browser, base_url=server.url)
        for title, (file, recipe) in STUDIES.items():
            cohort = cancerdash.read(data / file)
            stored = workspace.begin(cohort, cancerdash.Recipe(folds=3, **recipe))
            in_python = _in_python(train(stored.path, cohort))
            in_browser = in_the_dashboard(page, stored.path.name)
            print(f"| {title} | {in_browser:.2f} s | {in_python:.2f} s |")


def _in_python(study: Any) -> float:
    model = cancerdash.Model.of(study)
    patient = dict(zip(model.needs.names, model.profile.typical.tolist(), strict=True))
    answering = [seconds(lambda: model.predict(patient)[0].describe(explained=True)) for _ in range(4)]
    return median(answering[1:])


def many_patients(data: Path, folder: Path) -> None:
    wdbc = pd.read_csv(data / "tables/wdbc_kaggle.csv").dropna(axis=1).drop(columns="diagnosis")
    rng = np.random.default_rng(0)
    rows = wdbc.iloc[rng.integers(len(wdbc), size=ROWS)] * rng.normal(1, 0.02, (ROWS, wdbc.shape[1]))
    rows.assign(id=np.arange(ROWS)).to_csv(folder / "many.csv", index=False, float_format="%.5g")
    study = cancerdash.run(cancerdash.read(data / "tables/wdbc_kaggle.csv"), cancerdash.Recipe(folds=3))
    pd.read_csv(folder / "many.csv", nrows=EXPLAINED).to_csv(folder / "explained.csv", index=False)
    print(f"\n| `cancerdash predict --json`, 30 columns | {ROWS:,} rows | {EXPLAINED:,} rows with reasons |")
    print("|---|---|---|")
    for name in study.ranked:
        (folder / "model.zip").write_bytes(model_bytes(cancerdash.Model.of(study, name)))
        run = ours("predict", folder / "model.zip", folder / "many.csv", "--json")
        explained = ours("predict", folder / "model.zip", folder / "explained.csv", "--json", "--reasons", EXPLAINED)
        print(f"| {name} | {run.seconds:.1f} s | {explained.seconds:.1f} s |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds tables/ and genes/")
    data = parser.parse_args().data
    data = data / "data" if (data / "data").is_dir() else data
    with tempfile.TemporaryDirectory() as folder:
        one_patient(data, Workspace(Path(folder)))
        many_patients(data, Path(folder))


if __name__ == "__main__":
    main()
