"""Made-up images."""

import numpy as np

from cancerdash.data.cohort import Cohort
from cancerdash.data.columns import Columns
from cancerdash.outcomes.classes import Classes


def cohort(seed=0, rows=90, side=32, channels=1):
    """Grey noise. The second class has a bright square in its upper half."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(rows) % 2)
    values = rng.integers(40, 120, (rows, side, side, channels), np.uint8)
    for row in np.flatnonzero(y):
        top, left = rng.integers(2, side // 4), rng.integers(2, side * 5 // 8)
        values[row, top : top + side // 4, left : left + side // 4] += 120
    return Cohort("made up", values, Columns(), Classes("class", y, ("plain", "spot")), np.arange(rows))
