"""Training with the defaults on 60,000 genes by 1,000 samples of made-up counts. python -m benchmarks.counts"""

import tempfile
from pathlib import Path

import numpy as np
from pyarrow import Table, csv

from benchmarks.timing import ours, print_table


def made_up(folder: Path, genes: int = 60_000, samples: int = 1_000) -> list[Path]:
    """A matrix with genes in rows, and its sheet. As in a tissue, under half of the genes are often seen."""
    rng = np.random.default_rng(0)
    means, is_tumour = rng.lognormal(1, 3, genes), rng.random(samples) < 0.5
    effect = np.where(rng.random(genes) < 0.005, 1.3, 1)
    names = [f"S{sample}" for sample in range(samples)]
    columns = [
        rng.poisson(means * effect**tumour * rng.lognormal(0, 0.4) * rng.gamma(5, 0.2, genes)).astype(np.int32)
        for tumour in is_tumour
    ]
    paths = [folder / "counts.csv", folder / "sheet.csv"]
    csv.write_csv(
        Table.from_arrays([[f"ENSG{gene:011d}" for gene in range(genes)], *columns], ["gene", *names]), paths[0]
    )
    csv.write_csv(Table.from_pydict({"sample": names, "condition": np.where(is_tumour, "tumor", "normal")}), paths[1])
    return paths


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        files = made_up(Path(folder))
        runs = {command: ours(command, *files, memory=True) for command in ("inspect", "train")}
    rows = ([f"`{command}`", run.seconds, run.peak_bytes / 1e9] for command, run in runs.items())
    print_table(["60,000 × 1,000 counts", "Seconds", "Peak memory, GB"], rows)
