"""Made-up cohorts."""

from importlib import import_module
from pathlib import Path

import numpy as np

from cancerdash.data.cohort import Cohort
from cancerdash.data.columns import Columns
from cancerdash.outcomes.classes import Classes


def table(rows=90, columns=6, signal=1.0, classes=2, seed=0, messy=False):
    """Normal noise whose first three columns shift with the class. A messy one has gaps and a column of categories."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(rows) % classes)
    values = rng.normal(size=(rows, columns))
    values[:, :3] += signal * y[:, None]
    names = tuple(f"x{number}" for number in range(columns))
    if messy:
        values[:, -1] = rng.integers(3, size=rows)
        values[rng.random(values.shape) < 0.05] = np.nan
    levels = {names[-1]: ("a", "b", "c")} if messy else {}
    outcome = Classes("class", y, tuple(f"class {number}" for number in range(classes)))
    return Cohort("made up", values, Columns(names, levels), outcome, np.arange(rows))


def can_make(given, outcome):
    return (given, outcome) == ("table", "classes") or _maker(given, outcome).exists()


def make(given, outcome, seed):
    """A small cohort of any kind. Kinds other than a table of classes have a module of their own, with `cohort`."""
    if (given, outcome) == ("table", "classes"):
        return table(seed=seed, messy=True)
    return import_module(f"tests.{_maker(given, outcome).stem}").cohort(seed=seed)


def _maker(given, outcome):
    return Path(__file__).with_name(f"cohorts_{given}_{outcome.replace('-', '_')}.py")
