"""Made-up patients on which R's regressions were run. `frame().to_csv("sim.csv", index=False)` is R's `d`."""

from functools import cache

import numpy as np
import pandas as pd

from cancerdash.data.cohort import Cohort
from cancerdash.data.columns import Columns
from cancerdash.metrics.survival import follow_up
from cancerdash.outcomes.classes import Classes
from tests.cohorts_table_time_to_event import outcome_of

NUMBERS = ["age", "size", "marker", "treated"]


@cache
def frame():
    """400 rows of 200 patients. `status` is 0 for censored, 1 for the event and 2 for a competing one."""
    rng = np.random.RandomState(0)  # its stream never changes
    age, size = rng.normal(60, 10, 400).round(), rng.lognormal(3, 0.5, 400).round(1)
    marker, treated = (rng.normal(size=400) + size / 30).round(2), rng.randint(0, 2, 400)
    stage = rng.choice(3, 400, p=[0.3, 0.5, 0.2])
    risk = 0.02 * (age - 60) + np.log(size / 20) - 0.5 * treated + 0.4 * stage + rng.normal(0, 0.5, 200).repeat(2)
    ends = [rng.uniform(1, 14, 400), rng.exponential(12 * np.exp(-risk)), rng.exponential(15 * np.exp(6 - age / 10))]
    return pd.DataFrame(
        {
            "id": np.arange(400) // 2,
            **dict(zip(NUMBERS, (age, size, marker, treated), strict=True)),
            "stage": np.array(["I", "II", "III"])[stage],
            "time": np.min(ends, axis=0).round(2),  # rounding makes ties
            "status": np.argmin(ends, axis=0),
            "sick": (risk + rng.logistic(size=400) > 0.5).astype(int),
        }
    )


def numbers():
    return frame()[NUMBERS].to_numpy(float)


def followed():
    made = frame()
    return follow_up(made.time, made.status == 1, made.status == 2)


def cohort(outcome="time", repeated=False):
    made = frame()
    values = np.c_[numbers(), made.stage.str.len() - 1]
    outcomes = {
        "time": outcome_of(follow_up(made.time, made.status == 1)),
        "competing": outcome_of(followed(), competing="death"),
        "classes": Classes("sick", made.sick.to_numpy(), ("no", "yes")),
    }
    groups = made.id.to_numpy() if repeated else np.arange(len(made))
    return Cohort(
        "made up", values, Columns((*NUMBERS, "stage"), {"stage": ("I", "II", "III")}), outcomes[outcome], groups
    )
