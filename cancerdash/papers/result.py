"""What checking a paper found, as plain data."""

from collections.abc import Collection

from pydantic import BaseModel

from cancerdash.methods.diagnostics import Grid
from cancerdash.metrics.score import Score


class Record(BaseModel, ser_json_inf_nan="constants"):
    """A score that does not exist survives being stored."""


def setting(on: Collection[str]) -> str:
    """The name of a position of the switches."""
    return "+".join(sorted(on)) or "none"


class Checked(Record):
    """A claim beside our runs. All figures are from 0 to 1."""

    name: str
    table: str
    source: str
    model: str
    metric: str
    reported: float
    as_published: Score
    leak_free: Score
    baseline: float  # the accuracy of always giving the commonest answer
    switched: dict[str, Score] = {}  # under the paper's splits, by `setting`; empty where no switch applies

    def under(self, on: Collection[str]) -> Score:
        return self.switched.get(setting(on), self.as_published)


class Gain(Record):
    """The accuracy that one step adds to a model. The interval is paired."""

    step: str
    model: str
    reported: float | None
    as_published: float
    leak_free: Score


class Default(Record):
    """What our default recipe scores on one of the paper's data sets, corrected for picking its best model."""

    data: str
    steps: list[str]  # ending in the best model
    validation: str
    scores: dict[str, Score]
    shown: list[str]  # the same scores, in words


class Reproduction(Record):
    paper: str
    data: list[str]  # a line on each data set that was used
    validation: str  # of the leak-free runs
    caveats: list[str]  # of the as-published runs
    claims: list[Checked]  # the first is the headline
    ablations: list[Gain]
    defaults: list[Default]
    tables: list[Grid]
