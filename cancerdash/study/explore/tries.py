"""The best of everything that was tried on one cohort, corrected for all the tries."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from cancerdash.data.cohort import Cohort
from cancerdash.metrics.score import Score
from cancerdash.study.intervals import Repeats, Resampling
from cancerdash.study.stages import digest
from cancerdash.study.study import Study
from cancerdash.study.summary import summarise


@dataclass(frozen=True, eq=False)
class Try:
    """One model of one study. Its scores are of the outcome's ranking metric."""

    study: str  # its title
    model: str
    score: float
    training: float
    features: float  # that reach the model, as a mean over the folds
    seconds: float  # to fit it in one fold, with its steps
    held_out: Repeats

    @classmethod
    def all_of(cls, study: Study, title: str) -> list["Try"]:
        metric = study.cohort.outcome.ranking_metric
        shared = float(np.mean([sum(stage.seconds for stage in fold.steps) for fold in study.folds]))
        return [
            cls(
                title,
                study.labels[name],
                scores[metric].value,
                study.training(name)[metric],
                study.features(name),
                study.seconds(name) + shared,
                study.repeats(name),
            )
            for name, scores in study.summary.models.items()
        ]


@dataclass(frozen=True)
class Tries:
    tries: list[Try]  # each once, however often it was run
    studies: int
    corrected: Score

    @classmethod
    def of(cls, cohort: Cohort, by_study: Sequence[Sequence[Try]]) -> "Tries":
        """Every model of every study joins one bootstrap bias correction, as one study's models do."""
        distinct = {_identity(each): each for tries in by_study for each in tries}
        held_out = {name: each.held_out for name, each in distinct.items()}
        resampling = replace(Resampling.of(cohort, seed=0), ranking_only=True)
        with threadpool_limits(1):
            summary = summarise(resampling, held_out, {name: each.training for name, each in distinct.items()})
        return cls(list(distinct.values()), len(by_study), summary.overall[cohort.outcome.ranking_metric])

    @property
    def best(self) -> Try:
        return max(self.tries, key=lambda each: np.nan_to_num(each.score))

    def describe(self) -> dict[str, object]:
        return {"studies": self.studies, "models": len(self.tries), "corrected": self.corrected.model_dump()}


def _identity(one: Try) -> str:
    return digest(part for rows, predictions in one.held_out for part in (rows, predictions.tobytes()))


def pareto_front(scores: Sequence[float], costs: Sequence[float]) -> list[int]:
    """The positions of those that nothing beats on both, cheapest first."""
    front: list[int] = []
    for position in sorted(range(len(scores)), key=lambda position: (costs[position], -scores[position])):
        if not front or scores[position] > scores[front[-1]]:
            front.append(position)
    return front
