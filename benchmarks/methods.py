"""C5.0 and the elastic net against R's, and the grey wolf optimiser against mealpy's.

    python -m benchmarks.methods DATA_FOLDER [--rscript PATH] [--glmnet PATH] [--mealpy PYTHON]

DATA_FOLDER holds `tables` and `genes`, and lies beside `peers`. A peer that is not given is left out.
"""

import json
import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import cancerdash
from benchmarks.timing import ours, process
from cancerdash.arrays import Array
from cancerdash.methods.models.c50.estimators import C50
from cancerdash.methods.models.elastic_net import ElasticNet
from cancerdash.methods.select.filters import gappy_fisher_score, largest

ROWS, GENES, RUNS = 87, 2_448, 3
WOLVES = ["--prepare", "standardize", "--select", "gwo:wolves=20,iterations=30", "--model", "knn"]
R_FIT = """
library(C50)
d <- read.csv(commandArgs(TRUE)[1], stringsAsFactors = TRUE)
cat(median(replicate(3, system.time(C5.0(d[, -1], d$y))[["elapsed"]])))
"""
R_NET = """
library(glmnet)
d <- read.csv(commandArgs(TRUE)[1], stringsAsFactors = TRUE)
x <- as.matrix(d[, -1])
cat(median(replicate(3, system.time(cv.glmnet(x, d$y, family = "binomial", alpha = 0.5, nfolds = 5))[["elapsed"]])))
"""


def train(*options: object) -> tuple[float, str]:
    runs = [ours("train", *options, "--json") for _ in range(RUNS)]
    result = json.loads(runs[0].printed)
    said = "accuracy {value:.3f} ({low:.3f} to {high:.3f})".format(**result["overall"]["accuracy"])
    return median(run.seconds for run in runs), f"{said} with {sum(result['selected'].values()):.1f} features"


def row(workload: str, own: float, theirs: float | None, remark: str = "") -> None:
    against = f"{theirs:.2f} s | {theirs / own:.1f}×" if theirs else " | "
    print(f"| {workload} | {own:.2f} s | {against} | {remark} |", flush=True)


def one_fit(genes: Path, workload: str, fit: Callable[[Array, Array], object], in_r: str, rscript: str | None) -> None:
    cohort = cancerdash.read(genes).take(np.arange(ROWS))
    y = cohort.outcome.y
    X = cohort.values[:, largest(gappy_fisher_score(cohort.values, y), GENES)]
    X = np.where(np.isnan(X), np.nanmean(X, axis=0), X)  # glmnet takes no gaps
    times, theirs = [], None
    with threadpool_limits(1):
        for _ in range(RUNS):
            started = time.perf_counter()
            fit(X, y)
            times.append(time.perf_counter() - started)
    if rscript:
        with tempfile.TemporaryDirectory() as folder:
            table, script = Path(folder, "genes.csv"), Path(folder, "fit.R")
            pd.DataFrame(X, pd.Index(np.array(["no", "yes"])[y], name="y")).add_prefix("g").to_csv(table)
            script.write_text(in_r)
            theirs = float(process(rscript, script, table).printed)
    row(workload, median(times), theirs)


def wolves(data: Path, mealpy: str | None) -> None:
    wdbc = data / "tables/wdbc_kaggle.csv"
    seconds, said = train(wdbc, *WOLVES)
    theirs, peer = (
        process(mealpy, data.parent / "peers/with_mealpy.py", wdbc, "diagnosis", "id")[:2] if mealpy else (None, "")
    )
    row("GWO on WDBC, whole process, against mealpy", seconds, theirs, said + (peer and f"; mealpy: {peer.strip()}"))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rscript", help="Rscript of an environment with C50")
    parser.add_argument("--glmnet", help="Rscript of an environment with glmnet")
    parser.add_argument("--mealpy", help="python of an environment with mealpy, pandas and scikit-learn")
    args = parser.parse_args()
    genes = args.data / "genes/breast_vantveer.csv.gz"
    print("| Workload | cancerdash | Peer | Ratio | Result |\n|---|---|---|---|---|")
    size = f"{ROWS} × {GENES:,}"
    one_fit(genes, f"C5.0, one fit on {size}, against R's C50", C50().fit, R_FIT, args.rscript)
    one_fit(genes, f"Elastic net on {size}, against cv.glmnet", ElasticNet(random_state=0).fit, R_NET, args.glmnet)
    wolves(args.data.resolve(), args.mealpy)
    seconds, said = train(genes, "--select", f"fisher:k={GENES}", *WOLVES)
    row(f"GWO on {GENES:,} genes, whole process", seconds, None, said)


if __name__ == "__main__":
    main()
