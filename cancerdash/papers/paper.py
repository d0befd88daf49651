"""What a paper says. Each is a TOML file in `assets/papers`, and holds no figure but the paper's own."""

import tomllib
from functools import cache
from typing import Any, NamedTuple

from pydantic import BaseModel

from cancerdash.errors import unknown
from cancerdash.papers.presets import ABOUT, PRESETS
from cancerdash.paths import ASSETS
from cancerdash.study.recipe import Recipe


class Facts(BaseModel, extra="forbid"):
    """A misspelt key is an error."""


class Experiment(Facts):
    data: str
    recipe: dict[str, Any] = {}  # how it differs from the paper's preset


class SwitchEvidence(Facts):
    """What the text says of a switch. One that it does not state is our hypothesis."""

    stated: bool = False
    text: str


class Claim(NamedTuple):
    table: str
    source: str
    experiment: str
    model: str
    metric: str
    reported: float  # from 0 to 1


class Figures(Facts):
    title: str
    source: str
    experiment: str
    accuracy: dict[str, float] = {}  # by model
    others: dict[str, dict[str, float]] = {}  # by model and metric

    def claims(self) -> list[Claim]:
        cells = [(model, "accuracy", value) for model, value in self.accuracy.items()]
        cells += [(model, metric, value) for model, own in self.others.items() for metric, value in own.items()]
        return [Claim(self.title, self.source, self.experiment, *cell) for cell in cells]


class Ablation(Facts):
    """Two experiments that differ by one step. Where that is a search, `tuner` ends the names of the models after."""

    step: str
    before: str
    after: str
    tuner: str = ""


class Paper(Facts):
    name: str
    order: int
    authors: str
    doi: str
    question: str
    pipeline: list[tuple[str, str]]
    review: str
    differences: list[str]  # between its data or effort and ours
    guesses: list[str]  # where the text left us to choose
    switches: dict[str, SwitchEvidence]
    experiments: dict[str, Experiment]  # the first is its whole pipeline
    tables: list[Figures]  # the first figure is its headline
    clusters: list[Figures] = []
    ablations: list[Ablation] = []
    genes: list[str] = []  # that it chose
    runs: list[float] = []  # the test accuracy of each

    @property
    def label(self) -> str:
        return ABOUT[self.name][0]

    @property
    def claims(self) -> list[Claim]:
        return [claim for table in (*self.tables, *self.clusters) for claim in table.claims()]

    @property
    def stated(self) -> frozenset[str]:
        return frozenset(name for name, reading in self.switches.items() if reading.stated)

    @property
    def needs(self) -> list[str]:
        """The names of its data sets."""
        return list(dict.fromkeys(experiment.data for experiment in self.experiments.values()))

    @property
    def main(self) -> str:
        return next(iter(self.experiments))

    def recipe(self, experiment: str) -> Recipe:
        changes = self.experiments[experiment].recipe
        return PRESETS[self.name].changed(**changes, **({"folds": None} if "holdout" in changes else {}))

    def model_label(self, claim: Claim) -> str:
        contender = self.recipe(claim.experiment).contenders.get(claim.model)
        return contender.label if contender else claim.model


@cache
def papers() -> dict[str, Paper]:
    found = (Paper(name=path.stem, **tomllib.loads(path.read_text("utf-8"))) for path in ASSETS.glob("papers/*.toml"))
    return {paper.name: paper for paper in sorted(found, key=lambda paper: paper.order)}


def paper_called(name: str) -> Paper:
    if name not in papers():
        raise unknown("paper", name, papers())
    return papers()[name]
