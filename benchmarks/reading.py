"""Reading and checking: each public file, and how the time grows. python -m benchmarks.reading DATA_FOLDER"""

import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import cancerdash
from benchmarks.timing import alternating, print_table, seconds


def made_up(folder: Path, rows: int, columns: int, classes: int = 2) -> Path:
    """A table in which ten columns tell a little of the class."""
    from pyarrow import Table, csv

    rng = np.random.default_rng(0)
    y = rng.integers(classes, size=rows)
    values = rng.normal(size=(columns, rows))
    values[:10] += rng.normal(0, 0.6, (10, classes))[:, y]
    names = [f"x{number}" for number in range(columns)]
    path = folder / f"{rows}x{columns}x{classes}.csv"
    csv.write_csv(Table.from_arrays([*values.round(4), y], [*names, "class"]), path)
    return path


def registry(folder: Path, rows: int) -> Path:
    """A long table as a clinic exports it: an id, counts, measurements with gaps, and categories."""
    rng = np.random.default_rng(0)
    columns = {
        "patient_id": [f"P{row:06d}" for row in range(rows)],
        "diagnosis": rng.choice(["benign", "malignant"], rows),
    }
    for number in range(8):
        columns[f"count{number}"] = rng.poisson(20, rows)
        columns[f"lab{number}"] = np.where(rng.random(rows) < 0.1, np.nan, rng.lognormal(size=rows).round(2))
        columns[f"kind{number}"] = rng.choice(["ductal", "lobular, mixed", "other", "Unknown"], rows)
    pd.DataFrame(columns).to_csv(path := folder / "registry.csv", index=False)
    return path


def beside_pandas(data: Path) -> Iterator[list[object]]:
    with tempfile.TemporaryDirectory() as folder:
        shapes = [(10_000, 50), (100_000, 50), (100, 5_000), (100, 50_000)]
        files = {"van 't Veer": data / "genes/breast_vantveer.csv.gz"}
        files |= {f"{rows:,} × {columns:,}": made_up(Path(folder), rows, columns) for rows, columns in shapes}
        files["200,000 × 26, with ids and text"] = registry(Path(folder), 200_000)
        for name, path in files.items():
            readers = (cancerdash.read, pd.read_csv, partial(pd.read_csv, low_memory=False))
            own, bare, tuned = alternating(*(partial(seconds, partial(read, path)) for read in readers), runs=3)
            yield [name, own, bare, tuned, own / bare]


def every_format(data: Path) -> Iterator[list[object]]:
    for path in sorted([*data.glob("tables/*"), *data.glob("genes/*")]):
        if path.suffix not in (".names", ".cls"):
            files = [path, path.with_suffix(".cls")] if path.suffix == ".gct" else [path]
            yield [path.name, *alternating(partial(seconds, partial(cancerdash.read, *files)), runs=3)]


if __name__ == "__main__":
    header = ["Table", "Read and checked, s", "`read_csv`, s", "With `low_memory=False`, s", "Against `read_csv`"]
    print_table(header, beside_pandas(Path(sys.argv[1])))
    print_table(["File", "Read and checked, s"], every_format(Path(sys.argv[1])))
