"""Writing a study's report, as a whole process. python -m benchmarks.report"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import cancerdash
from benchmarks.timing import alternating, ours, print_table


def survival_genes(rows: int = 300, genes: int = 20_000) -> pd.DataFrame:
    """A cohort in which ten genes bear on the time to relapse."""
    rng = np.random.default_rng(0)
    values = rng.normal(8, 1, (rows, genes)).round(3)
    relapse = rng.exponential(60 * np.exp(-0.3 * (values[:, :10] - 8).sum(axis=1)))
    last_visit = rng.uniform(12, 150, rows)
    follow_up = {"months": np.minimum(relapse, last_visit).round(1), "relapse": (relapse <= last_visit).astype(int)}
    return pd.DataFrame(values, columns=[f"GENE{number}" for number in range(genes)]).assign(**follow_up)


def reports(folder: Path) -> Iterator[list[object]]:
    wdbc, genes = cancerdash.read("wdbc"), cancerdash.read(survival_genes(), time="months", event="relapse")
    studies = {"WDBC, defaults": (wdbc, None), "Survival, 300 × 20,000 genes, defaults": (genes, None)}
    studies |= {f"WDBC, {model}": (wdbc, model) for model in ("svm", "random-forest", "boosting")}
    for number, (name, (cohort, model)) in enumerate(studies.items()):
        stored, page = folder / str(number), folder / "report.html"
        cancerdash.run(cohort, cancerdash.Recipe(models=model), out=stored)
        words = ("report", stored, "--out", page)
        (seconds,) = alternating(lambda words=words: ours(*words).seconds, runs=3)
        yield [name, seconds, page.stat().st_size / 1e6]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        print_table(["Study", "`cancerdash report`, s", "MB"], reports(Path(temporary)))
