"""Default training on many categories, beside a numeric table of the same size. python -m benchmarks.categories"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import ours, print_table

ROWS, COLUMNS, LEVELS = 10_000, 30, 200

if __name__ == "__main__":
    rng = np.random.default_rng(0)
    codes, effects = rng.integers(LEVELS, size=(ROWS, COLUMNS)), rng.normal(size=LEVELS)
    label = (effects[codes[:, :3]].sum(axis=1) + rng.logistic(size=ROWS) > 0).astype(int)
    tables = {
        f"categories of {LEVELS} levels": pd.DataFrame(codes).map("type {}".format),
        "numbers": pd.DataFrame(effects[codes] + rng.normal(0, 0.1, codes.shape)).round(4),
    }
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, table in tables.items():
            table.add_prefix("x").assign(label=label).to_csv(path := Path(folder, "table.csv"), index=False)
            rows.append([name, ours("train", path).seconds])
    print_table([f"{ROWS:,} rows with {COLUMNS} columns of", "`train`, s"], rows)
