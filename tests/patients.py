"""A made-up clinic, as a DataFrame, and a quick model of it."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit

import cancerdash


def clinic(rows=300, seed=0):
    """The log odds of “malignant” are linear in size and grade. Age and noise say nothing."""
    rng = np.random.default_rng(seed)
    size, grade = rng.lognormal(3, 0.3, rows).round(2), rng.choice(["Low", "Middle", "High"], rows)
    odds = 0.3 * (size - 22) + 1.5 * (grade == "High")
    return pd.DataFrame(
        {
            "patient id": [f"P{seed}-{number:06}" for number in range(rows)],
            "Tumour size": size,
            "grade": grade,
            "age": rng.normal(60, 8, rows).round(1),
            "noise": rng.normal(size=rows).round(3),
            "diagnosis": np.where(rng.random(rows) < expit(odds), "malignant", "benign"),
        }
    )


def study_of(frame, models="logistic", **recipe):
    return cancerdash.run(cancerdash.read(frame), cancerdash.Recipe(models=models, folds=3, **recipe), workers=1)


@cache
def model(name="logistic"):
    return cancerdash.Model.of(study_of(clinic(), name))


PATIENT = {"Tumour size": 24, "grade": "High", "age": 55, "noise": 0.1}
HOSTILE = ("<script>alert(1)</script>", "![](http://example.invalid/a.png)", "=1+1")


def hostile():
    """The clinic, under names and labels that a page or a spreadsheet could take for instructions."""
    frame = clinic().replace({"malignant": "<img src=x onerror=alert(2)> yes", "benign": "=2+2 no", "Low": "<b>Low"})
    return frame.rename(columns=dict(zip(("Tumour size", "grade", "age"), HOSTILE, strict=True)))


def followed(rows=400, seed=0):
    """A made-up trial in days. Nodes and grade bring the recurrence forward, and age another death."""
    rng = np.random.default_rng(seed)
    age, nodes, grade = rng.integers(30, 80, rows), rng.geometric(0.25, rows), rng.integers(1, 4, rows)
    recurs = rng.exponential(6000 * np.exp(-0.1 * nodes - 0.4 * grade))
    dies, leaves = rng.exponential(9000 * np.exp(-0.04 * (age - 55))), rng.uniform(1500, 3000, rows)
    time = np.min([recurs, dies, leaves], axis=0)
    columns = {"age": age, "meno": rng.integers(2, size=rows), "size": rng.lognormal(3.2, 0.4, rows).round()}
    outcome = {"rfstime": np.ceil(time), "status": (time == recurs).astype(int), "died": (time == dies).astype(int)}
    return pd.DataFrame(columns | {"grade": grade, "nodes": nodes} | outcome)


def follow_up_model(frame=None, models="cox", competing=""):
    frame = followed() if frame is None else frame
    cohort = cancerdash.read(
        frame, time="rfstime", event="status", competing=competing, drop=() if competing else "died"
    )
    return cancerdash.Model.of(cancerdash.run(cohort, cancerdash.Recipe(models=models, folds=2), workers=1))


@cache
def cox():
    return follow_up_model()


WOMAN = {"age": 55, "meno": 1, "size": 25, "grade": 2, "nodes": 3}


def expression(rows=80, seed=0, share=0.5, genes=300):
    """Log intensities. The first ten genes are higher in “tumour” than in “normal”."""
    level, rng = np.random.default_rng(99).uniform(6, 12, genes), np.random.default_rng(seed)
    tumour = np.arange(rows) < share * rows
    values = level + rng.normal(0, 0.5, (rows, genes))
    values[tumour, :10] += 1.5
    frame = pd.DataFrame(values, columns=[f"GENE{number}" for number in range(genes)])
    return pd.concat([frame, pd.Series(np.where(tumour, "tumour", "normal"), name="tissue")], axis=1)
