"""How a saved model does on patients from elsewhere."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.columns import Columns
from cancerdash.data.read import Data
from cancerdash.data.roles import Layout, Roles
from cancerdash.errors import InputError
from cancerdash.metrics.score import Score
from cancerdash.metrics.usefulness import slope_and_intercept
from cancerdash.model.external.cohort import ExternalCohort
from cancerdash.model.model import Model
from cancerdash.model.rows import Recoding
from cancerdash.outcomes.base import Outcome
from cancerdash.outcomes.estimand import Estimand
from cancerdash.study.intervals import HeldOut, Resampling
from cancerdash.study.subgroups import Subgroup, scores_within, subgroup_rows
from cancerdash.words import count

SHIFTED, MOST_SHIFTS = 0.25, 20  # in training standard deviations
MATCH_ODDS = 2  # another mix of patients may so much raise the odds that a stranger equals a training row
# Calibration has failed when it is off by this much, and by more than chance.
LEAST_SLOPE, MOST_SLOPE, MOST_INTERCEPT = 0.7, 1.5, 0.5
LEAST_RECALL = 0.5  # calls have failed when fewer of a class are found


@dataclass(frozen=True, eq=False)
class ExternalValidation:
    """A model's scores on an outside cohort. Every score has a 95% interval from a bootstrap over patients.

    Attributes:
        model: The model, which validation leaves as it was.
        external: The cohort's rows and outcome, in the model's own columns, classes and unit of time.
        scored: (rows,) positions of the rows that were not refused. All else is of those rows.
        predictions: The outcome's own predictions, one record for each of them.
        refusal: Why the first of the other rows was refused.
        scores: Each metric's value and interval.
        development: The model's held-out scores, for those metrics that can be set beside `scores`.
        calibration: For a label, the slope and the intercept on the log odds scale. 1 and 0 are perfect.
        failures: How the calls or the calibration failed, in sentences. Empty where neither did.
        warnings: What else must be read with the scores.
        shifts: For each column that moved, the difference of means in training standard deviations.
        seen: How many rows were also in the training data, beyond those that are equal by chance.
    """

    model: Model
    external: ExternalCohort
    scored: Array
    predictions: Array
    refusal: str = ""

    @classmethod
    def of(cls, model: Model, external: ExternalCohort) -> "ExternalValidation":
        answers = model.predict(external.rows)
        scored = np.setdiff1d(np.arange(len(answers)), list(answers.refused))
        why = answers.refused[min(answers.refused)] if answers.refused else ""
        if len(scored) < 2 or (answers.refused and not external.truth.outcome.take(scored).is_scorable):
            too_few = f"Too few rows of “{external.name}” can be predicted for a score."
            raise InputError(" ".join([too_few, *external.rows.warnings, why]).strip())
        return cls(model, external, scored, answers.raw[scored], why)

    def __repr__(self) -> str:
        return f"<Validation of {self.model.name!r} on {count(len(self.scored), 'row')}>"

    @cached_property
    def outcome(self) -> Outcome:
        return self.external.truth.outcome.take(self.scored)

    @cached_property
    def estimand(self) -> Estimand:
        return self.outcome.estimand

    @cached_property
    def scores(self) -> dict[str, Score]:
        """Each metric on the rows that were scored, with its 95% interval."""
        scores = self._resampling.scores([self.held_out])
        return {metric: scores[metric] for metric in self.outcome.metrics}

    @property
    def held_out(self) -> HeldOut:
        """The predictions, as charts take them."""
        return HeldOut(np.arange(len(self.scored)), self.predictions)

    @property
    def _resampling(self) -> Resampling:
        return Resampling(self.outcome, self.external.groups[self.scored], inflation=1)

    @property
    def refused(self) -> int:
        return len(self.external.rows) - len(self.scored)

    @property
    def development(self) -> dict[str, Score]:
        """Development refused nobody. Rows that are refused are the hard ones, so the rest are not like its rows."""
        scores = {} if self.refused else self.external.truth.development
        return {metric: scores[metric] for metric in self.outcome.metrics if metric in scores}

    @cached_property
    def calibration(self) -> dict[str, tuple[Score, Score]]:
        """The slope and intercept for the positive answer or, of many, for each against the rest."""
        labels, probability = self.estimand.labels, self.estimand.probability(self.predictions)
        (truth, sample_weight), groups = self.estimand.truth(), self.external.groups[self.scored]
        answers = [1] if len(labels) == 2 else range(len(labels))
        return {
            labels[each]: slope_and_intercept(truth == each, probability[:, each], sample_weight, groups)
            for each in answers
        }

    @cached_property
    def failures(self) -> list[str]:
        return [*self._failed_calls(), *self._failed_calibration()]

    def _failed_calls(self) -> Iterator[str]:
        if not self.model.conformal_cutoffs.size:  # a time to an event has no call
            return
        truth, labels = self.estimand.truth()[0], self.estimand.labels
        called = (self.estimand.probability(self.predictions) / self.model.estimand.thresholds).argmax(axis=1)
        if not np.ptp(called):
            yield f"The model calls every row “{labels[called[0]]}”."
            return
        for answer in np.unique(truth):
            found, of = int((called[truth == answer] == answer).sum()), int((truth == answer).sum())
            if found < LEAST_RECALL * of:
                yield f"Of the {count(of, 'row')} of “{labels[answer]}”, the model finds only {found:,}."

    def _failed_calibration(self) -> Iterator[str]:
        (truth, weight), probability = self.estimand.truth(), self.estimand.probability(self.predictions)
        if not weight.any():  # nobody was followed to the horizon
            return
        for label, (slope, intercept) in self.calibration.items():
            answer = self.estimand.labels.index(label)
            stated, observed = probability[:, answer].mean(), np.average(truth == answer, weights=weight)
            faults = []
            if abs(intercept.value) > MOST_INTERCEPT and not intercept.low < 0 < intercept.high:
                way = "low" if intercept.value > 0 else "high"
                faults.append(f"too {way} ({stated:.0%} on average, where {observed:.0%} was observed)")
            if (slope.value < LEAST_SLOPE and slope.high < 1) or (slope.value > MOST_SLOPE and slope.low > 1):
                way = "extreme" if slope.value < 1 else "cautious"
                faults.append(f"too {way} (calibration slope {slope.value:.2f}, where 1 is right)")
            if faults:
                yield f"The probabilities of “{label}” are {' and '.join(faults)}."

    def subgroups(self, column: str) -> dict[str, Subgroup]:
        """Scores for each value of a column or, where it has many numbers, for each third of the rows."""
        if not self.external.table:
            raise InputError("Subgroups need a table with a column to split by.")
        table = self.external.table.take(self.scored)
        return scores_within(subgroup_rows(table, table.find(column)), self._resampling, self.held_out)

    @cached_property
    def shifts(self) -> dict[str, float]:
        """The columns whose means moved from training by more than a little, and more than chance, furthest first."""
        values, columns = self._profiled
        shift = np.nan_to_num(self.model.profile.shift(values))
        error = np.sqrt(1 / len(self.scored) + 1 / len(self.model.outcome.y))
        least = max(SHIFTED, error * np.sqrt(2 * np.log(len(shift)) + 4))  # among many columns, chance reaches further
        order = np.argsort(-np.abs(shift), kind="stable")[:MOST_SHIFTS]
        return {columns.names[each]: float(shift[each]) for each in order if abs(shift[each]) > least}

    @cached_property
    def seen(self) -> int:
        from scipy.special import bdtrc

        profile, rows = self.model.profile, len(self.scored)
        equal, chance = int(profile.seen(self._profiled[0]).sum()), profile.chance_of_match
        at_most = MATCH_ODDS * chance / (1 + (MATCH_ODDS - 1) * chance)
        if bdtrc(equal - 1, rows, at_most) > 0.001:
            return 0
        return round((equal - chance * rows) / (1 - chance))

    @cached_property
    def _profiled(self) -> tuple[Array, Columns]:
        return self.model.intake.profiled(self.external.rows.values[self.scored])

    @property
    def warnings(self) -> list[str]:
        found = []
        if self.seen:
            about = "About " if self.model.profile.chance_of_match else ""
            found.append(
                f"{about}{self.seen:,} of {count(len(self.scored), 'row')} were also in the model's training data, so "
                "these scores flatter it and are no outside validation."
            )
        if self.refused:
            found.append(
                f"The model refused {count(self.refused, 'row')}. The scores are of the others, who may be easier to "
                f"predict, so they are not set beside those in development. The first was refused so: {self.refusal}"
            )
        return [*found, *self.external.rows.warnings, *self.external.truth.warnings, *self.estimand.cautions()]

    def describe(self, subgroup: str | None = None) -> dict[str, Any]:
        """What `cancerdash validate --json` prints."""
        groups = self.subgroups(subgroup) if subgroup else {}
        return {
            "model": self.model.name,
            "rows": len(self.scored),
            **self.outcome.counts(),
            "refused": self.refused,
            "seen_in_training": self.seen,
            "scores": _plain(self.scores),
            "baseline": self.outcome.baseline(),
            "development_scores": _plain(self.development),
            "horizon": self.external.truth.horizon or None,
            "calibration": {
                label: _plain({"slope": slope, "intercept": intercept})
                for label, (slope, intercept) in self.calibration.items()
            },
            "subgroups": {label: each.model_dump() for label, each in groups.items()},
            "shifted": self.shifts,
            "warnings": [*self.failures, *self.warnings],
            "notes": self.external.notes,
        }


def validate(
    model: Model, data: Sequence[Data], roles: Roles, layout: Layout, recoding: Recoding | None = None
) -> ExternalValidation:
    """Score a model on files, a DataFrame or a Table whose rows have their true outcomes."""
    return ExternalValidation.of(model, model.intake.read_external(data, roles, layout, recoding or Recoding()))


def _plain(scores: dict[str, Score]) -> dict[str, dict[str, float]]:
    return {name: score.model_dump() for name, score in scores.items()}
