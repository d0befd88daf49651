"""Large inputs from the command line, and every method from Python. python -m benchmarks.scale DATA_FOLDER"""

import json
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cancerdash
from benchmarks.reading import made_up
from benchmarks.timing import SEVEN, ours, print_table, seconds
from cancerdash.methods.catalogue import NOUNS, methods_of
from cancerdash.study import engine
from cancerdash.study.recipe import field_of, shape_of


def large(folder: Path) -> Iterator[list[object]]:
    for rows, columns, classes in [(100_000, 50, 2), (1_200, 60_000, 2), (5_000, 300, 2), (2_000, 30, 20)]:
        path, study = made_up(folder, rows, columns, classes), folder / f"study {rows}"
        trained = ours("train", path, "--out", study, "--json", memory=True)
        recipe = json.loads(trained.printed)["recipe"]
        after = [ours("predict", study, path, "--json"), ours("report", study, "--out", folder / "report.html")]
        yield [
            f"{rows:,} × {columns:,}, {classes} classes",
            f"{', '.join(recipe['models'])}; {recipe['folds']} folds",
            trained.seconds,
            trained.peak_bytes / 1e9,
            *(run.seconds for run in after),
        ]
        path.unlink()


def methods(data: Path) -> Iterator[list[object]]:
    """Each with its defaults in ten folds, before or in place of logistic regression."""
    cohorts = [cancerdash.read(data / file) for file in ("tables/wdbc_kaggle.csv", "genes/srbct.tab")]
    for kind in NOUNS:
        for name in methods_of(kind, shape_of(cohorts[0])):
            recipe = cancerdash.Recipe(**{"select": (), "models": "logistic", field_of(kind): name})
            yield [f"--{kind} {name}", *(seconds(partial(cancerdash.run, cohort, recipe)) for cohort in cohorts)]


def rerun(data: Path) -> Iterator[list[object]]:
    cohort, store = cancerdash.read(data / "tables/wdbc_kaggle.csv"), {}
    runs = {
        "GWO selection and seven models": (SEVEN, store),
        "Again, with boosting added": ((*SEVEN, "boosting"), store),
        "GWO selection and boosting, afresh": ("boosting", {}),
    }
    for name, (models, stages) in runs.items():
        yield [name, seconds(partial(engine.run, cohort, cancerdash.Recipe(select="gwo", models=models), store=stages))]


if __name__ == "__main__":
    print_table(["On WDBC", "s"], rerun(Path(sys.argv[1])))
    print_table(["Method", "569 × 30, s", "83 × 2,308, s"], methods(Path(sys.argv[1])))
    with tempfile.TemporaryDirectory() as scratch:
        header = ["Made-up table", "Defaults", "`train`, s", "Peak, GB", "`predict` all rows, s", "`report`, s"]
        print_table(header, large(Path(scratch)))
