"""How a saved model does on patients from elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.read import Data
from cancerdash.data.roles import Layout, Roles
from cancerdash.errors import InputError
from cancerdash.metrics.score import Score
from cancerdash.metrics.usefulness import slope_and_intercept
from cancerdash.model.external_cohort import ExternalCohort
from cancerdash.model.model import Model
from cancerdash.model.rows import Recoding
from cancerdash.outcomes.base import Outcome
from cancerdash.outcomes.estimand import Estimand
from cancerdash.study.intervals import HeldOut, Resampling
from cancerdash.words import count

MOST_SUBGROUPS, FEWEST_IN_SUBGROUP = 12, 10
SHIFTED, MOST_SHIFTS = 0.25, 20  # in training standard deviations


@dataclass(frozen=True)
class Subgroup:
    label: str
    rows: int
    scores: dict[str, Score]  # empty where it has too few rows, or only one outcome


@dataclass(frozen=True, eq=False)
class ExternalValidation:
    model: Model
    external: ExternalCohort
    scored: Array  # the rows that were not refused
    predictions: Array  # of those rows

    @classmethod
    def of(cls, model: Model, external: ExternalCohort) -> "ExternalValidation":
        answers = model.predict(external.rows)
        scored = np.setdiff1d(np.arange(len(answers)), list(answers.refused))
        if len(scored) < 2 or (answers.refused and not external.outcome.take(scored).is_scorable):
            why = next(iter(answers.refused.values()), "")
            raise InputError(f"Too few rows of “{external.name}” can be predicted for a score. {why}".strip())
        return cls(model, external, scored, answers.raw[scored])

    def __repr__(self) -> str:
        return f"<Validation of {self.model.name!r} on {count(len(self.scored), 'row')}>"

    @cached_property
    def outcome(self) -> Outcome:
        return self.external.outcome.take(self.scored)

    @cached_property
    def estimand(self) -> Estimand:
        return self.outcome.estimand

    @cached_property
    def scores(self) -> dict[str, Score]:
        return self._scores(np.arange(len(self.scored)))

    def _scores(self, rows: Array) -> dict[str, Score]:
        resampling = Resampling(self.outcome.take(rows), self.external.groups[self.scored[rows]], inflation=1)
        scores = resampling.scores([HeldOut(np.arange(len(rows)), self.predictions[rows])])
        return {metric: scores[metric] for metric in self.outcome.metrics}

    @cached_property
    def calibration(self) -> dict[str, tuple[Score, Score]]:
        """The slope and intercept for the positive answer or, of many, for each against the rest."""
        labels, probability = self.estimand.labels, self.estimand.probability(self.predictions)
        (truth, sample_weight), groups = self.estimand.truth(), self.external.groups[self.scored]
        return {
            labels[each]: slope_and_intercept(truth == each, probability[:, each], sample_weight, groups)
            for each in range(len(labels) == 2, len(labels))
        }

    def subgroups(self, column: str) -> list[Subgroup]:
        """Scores for each value of a column or, where it has many numbers, for each third of the rows."""
        if not self.external.table:
            raise InputError("Subgroups need a table with a column to split by.")
        table = self.external.table.take(self.scored)
        column = table.find(column)
        codes, labels = table.categories(column)
        if len(labels) > MOST_SUBGROUPS and column in table.columns.levels:
            raise InputError(f"“{column}” has {len(labels):,} values. Choose one with at most {MOST_SUBGROUPS}.")
        if len(labels) > MOST_SUBGROUPS:
            codes, labels = _thirds(table[column])
        found = []
        for code, label in (*enumerate(labels), (-1, "missing")):
            if len(rows := np.flatnonzero(codes == code)):
                enough = len(rows) >= FEWEST_IN_SUBGROUP and self.outcome.take(rows).is_scorable
                found.append(Subgroup(label, len(rows), self._scores(rows) if enough else {}))
        return found

    @cached_property
    def shifts(self) -> dict[str, float]:
        """The columns whose means moved from training by more than a little, and more than chance, furthest first."""
        shift = np.nan_to_num(self.model.profile.shift(self._profiled))
        error = np.sqrt(1 / len(self.scored) + 1 / len(self.model.outcome.y))
        least = max(SHIFTED, error * np.sqrt(2 * np.log(len(shift)) + 4))  # among many columns, chance reaches further
        order = np.argsort(-np.abs(shift), kind="stable")[:MOST_SHIFTS]
        names = self.model.intake.profiled(self.external.rows.values[:1])[1].names
        return {names[each]: float(shift[each]) for each in order if abs(shift[each]) > least}

    @cached_property
    def seen(self) -> int:
        """How many rows equal a training row in every column that the model reads."""
        return int(self.model.profile.seen(self._profiled).sum())

    @cached_property
    def _profiled(self) -> Array:
        return self.model.intake.profiled(self.external.rows.values[self.scored])[0]

    @property
    def warnings(self) -> list[str]:
        found = []
        if self.seen:
            hashes = self.model.profile.hashes
            alike = 1 - len(np.unique(hashes)) / len(hashes)
            chance = f" Some may be equal by chance: {alike:.0%} of training rows repeat another." * (alike > 0.05)
            found.append(
                f"{self.seen:,} of {count(len(self.scored), 'row')} were also in the model's training data, so these "
                f"scores flatter it and are no outside validation.{chance}"
            )
        if refused := len(self.external.rows) - len(self.scored):
            found.append(f"The model refused {count(refused, 'row')}, and the scores are of the others.")
        return found + self.estimand.cautions()

    def describe(self, subgroup: str | None = None) -> dict[str, Any]:
        """What `cancerdash validate --json` prints."""
        groups = self.subgroups(subgroup) if subgroup else []
        return {
            "model": self.model.name,
            "rows": len(self.scored),
            "refused": len(self.external.rows) - len(self.scored),
            "seen_in_training": self.seen,
            "scores": _plain(self.scores),
            "baseline": self.outcome.baseline(),
            "development_scores": _plain(self.model.scores),
            "calibration": {
                label: _plain({"slope": slope, "intercept": intercept})
                for label, (slope, intercept) in self.calibration.items()
            },
            "subgroups": {each.label: {"rows": each.rows, "scores": _plain(each.scores)} for each in groups},
            "shifted": self.shifts,
            "warnings": self.warnings,
            "notes": self.external.notes,
        }


def validate(
    model: Model, data: Sequence[Data], roles: Roles, layout: Layout, recoding: Recoding | None = None
) -> ExternalValidation:
    """Score a model on files, a DataFrame or a Table whose rows have their true outcomes."""
    return ExternalValidation.of(model, model.intake.read_external(data, roles, layout, recoding or Recoding()))


def _thirds(values: Array) -> tuple[Array, list[str]]:
    cuts = np.unique(np.nanquantile(values, [1 / 3, 2 / 3], method="lower"))
    labels = [f"up to {cuts[0]:g}", *(f"over {cuts[0]:g}, up to {cut:g}" for cut in cuts[1:]), f"over {cuts[-1]:g}"]
    return np.where(np.isnan(values), -1, np.searchsorted(cuts, values)), labels


def _plain(scores: dict[str, Score]) -> dict[str, dict[str, float]]:
    return {name: score.model_dump() for name, score in scores.items()}
