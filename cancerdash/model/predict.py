"""A model's answers for new rows: probabilities with their cautions, or refusals."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from cancerdash.arrays import Array
from cancerdash.errors import InputError
from cancerdash.model.explain import Reasons
from cancerdash.model.fitted import FittedModel
from cancerdash.model.intake.base import Intake
from cancerdash.model.rows import Rows
from cancerdash.outcomes.estimand import CONFIDENCES, reweighted
from cancerdash.words import count, listing

if TYPE_CHECKING:
    from pandas import DataFrame

NOTICE = "Research and teaching software, not a medical device. It cannot diagnose or rule out a disease."
MOST_REASONS = 10
MOST_IN_A_BLOCK = 100  # rows that are explained together, and never over a hundredth of the file


@dataclass(frozen=True, eq=False)
class Predictions(Sequence["Prediction"]):
    """A model's answers: a sequence with one `Prediction` for each row, in order.

    The arrays have a first axis of rows. In them a refused row holds NaN or a stand-in.

    Attributes:
        rows: The rows as the model read them, with its `notes` and `warnings` on the file.
        raw: The outcome's own predictions, at the training cohort's prevalence.
        shares: (answers,) how common each answer is taken to be. They sum to 1.
        confidence: The probability that a class must reach to be more than uncertain.
        refused: The reason for each row that has no answer. Rows count from 0.
    """

    intake: Intake
    rows: Rows
    raw: Array
    shares: Array
    confidence: float
    refused: dict[int, str]

    @classmethod
    def of(cls, intake: Intake, rows: Rows, prevalence: float | None, confidence: float) -> "Predictions":
        if confidence not in CONFIDENCES:
            raise InputError(f"The confidence must be one of {listing(CONFIDENCES)}, not {confidence}.", "confidence")
        estimand = intake.model.estimand
        shares = estimand.shares if prevalence is None else estimand.shares_at(prevalence)
        with np.errstate(all="ignore"):
            raw = intake.predict(rows.values)
        lost = np.flatnonzero(~np.isfinite(estimand.probability(raw)).all(axis=1)).tolist()
        refused = dict.fromkeys(lost, "Its values are too far from the training data for the model to give a number.")
        return cls(intake, rows, raw, shares, confidence, {**refused, **intake.refusals(rows), **rows.refused})

    @property
    def model(self) -> FittedModel:
        return self.intake.model

    def __repr__(self) -> str:
        return f"<Predictions for {count(len(self), 'row')}, {len(self.refused):,} refused>"

    def __len__(self) -> int:
        return len(self.rows)

    @overload
    def __getitem__(self, row: int) -> "Prediction": ...
    @overload
    def __getitem__(self, row: slice) -> list["Prediction"]: ...
    def __getitem__(self, row: int | slice) -> "Prediction | list[Prediction]":
        rows = range(len(self))[row]
        return Prediction(self, rows) if isinstance(rows, int) else [Prediction(self, each) for each in rows]

    @cached_property
    def probability(self) -> Array:
        """(rows, answers), and NaN for a refused row."""
        estimand = self.model.estimand
        probability = reweighted(estimand.probability(self.raw), estimand.shares, self.shares)
        probability[list(self.refused)] = np.nan
        return probability

    @cached_property
    def details(self) -> dict[str, Array]:
        return self.model.estimand.details(self.raw)

    @cached_property
    def called(self) -> Array:
        return (self.probability / self.model.estimand.thresholds).argmax(axis=1)

    @cached_property
    def uncertain(self) -> Array:
        """Whether the class called is less likely than the confidence, or the held-out results leave another open."""
        if not self.model.conformal_cutoffs.size:
            return np.zeros(len(self), bool)
        conformal_cutoffs = self.model.conformal_cutoffs[CONFIDENCES.index(self.confidence)]
        possible = self.model.estimand.probability(self.raw) >= conformal_cutoffs - 1e-9
        called = np.eye(len(conformal_cutoffs), dtype=bool)[self.called]
        return (self.probability[called] < self.confidence) | (possible & ~called).any(axis=1)

    @cached_property
    def cautions(self) -> list[list[str]]:
        """For each row, what must be read with its answer."""
        shared = [*self.model.all_cautions, *self.rows.warnings]
        return [shared + own for own in self.intake.cautions(self.rows)]

    @cached_property
    def subjects(self) -> Array:
        """The answer that is spoken of and explained: of two the positive one, and of more the one called."""
        return np.ones(len(self), int) if len(self.shares) == 2 else self.called

    def reasons(self, row: int) -> Reasons | None:
        """One row's reasons. In a long file they are worked out a block at a time, which is much faster."""
        if row in self.refused:
            return None
        if row not in self._reasons:
            block = range(len(self))[row : row + min(1 + len(self) // 100, MOST_IN_A_BLOCK)]
            rows = [each for each in block if each not in self.refused]
            found = self.intake.reasons(self.rows.values[rows], self.subjects[rows], self.shares, len(self))
            self._reasons.update(zip(rows, found, strict=True))
        return self._reasons[row]

    @cached_property
    def _reasons(self) -> dict[int, Reasons | None]:
        return {}

    def describe(self, explained: int = 0) -> dict[str, Any]:
        """What `cancerdash predict --json` prints, with reasons for the first rows."""
        return {
            "model": self.model.name,
            "prevalence": dict(zip(self.model.estimand.labels, self.shares.tolist(), strict=True)),
            "confidence": self.confidence,
            "notes": [*self.rows.warnings, *self.rows.notes],
            "notice": NOTICE,
            "predictions": [prediction.describe(prediction.row < explained) for prediction in self],
        }

    def to_frame(self) -> "DataFrame":
        """A row for each row, under its id, with the model and the prevalence that its answer comes from."""
        from pandas import DataFrame

        labels, rows = self.model.estimand.labels, range(len(self))
        refused = np.isin(rows, list(self.refused))
        own: dict[str, Any] = {
            "row": np.arange(len(self)) + 1,
            "label": np.where(refused, "", np.array(labels, object)[self.called]),
            **{f"probability of {label}": self.probability[:, each] for each, label in enumerate(labels)},
            **{name: np.where(refused, np.nan, each) for name, each in self.details.items()},
            "uncertain": np.where(refused, "", np.where(self.uncertain, "yes", "no")),
            "cautions": ["" if row in self.refused else " ".join(self.cautions[row]) for row in rows],
            "refused": [self.refused.get(row, "") for row in rows],
        }
        if not self.model.conformal_cutoffs.size:
            del own["uncertain"]
        own["model"] = self.model.full_label
        if self.model.estimand.takes_prevalence:
            own["prevalence"] = self.shares[1]
        id_name = f"{self.rows.id_name} (given)" if self.rows.id_name in own else self.rows.id_name
        return DataFrame(({id_name: self.rows.ids} if self.rows.ids else {}) | own)


@dataclass(frozen=True, eq=False)
class Prediction:
    """One row's answer. A refused row has no label, probabilities or reasons.

    Attributes:
        row: Its position in the data, counted from 0.
        id: Its id in the data, or "".
        refused: Why it has no answer, or "".
        label: The class called. For a time to an event, whether the event is the likelier by the model's horizon.
        probabilities: Each label's probability, between 0 and 1. They sum to 1.
        uncertain: Whether the held-out results fail to support the label at the confidence asked for.
        cautions: What must be read with the answer, in sentences.
        reasons: For a row of a table, each column's effect on the probability, as SHAP values.
        image: For an image, the (height, width, channels) bytes that the model got.
        heat: For an image and a model with a network, Grad-CAM as (height, width) from 0 to 1.
    """

    batch: Predictions
    row: int

    def __repr__(self) -> str:
        return f"Prediction({self.describe()})"

    @property
    def id(self) -> str:
        return self.batch.rows.ids[self.row] if self.batch.rows.ids else ""

    @property
    def refused(self) -> str:
        return self.batch.refused.get(self.row, "")

    @property
    def label(self) -> str | None:
        return None if self.refused else self.batch.model.estimand.labels[self.batch.called[self.row]]

    @property
    def probabilities(self) -> dict[str, float]:
        labels = self.batch.model.estimand.labels
        return {} if self.refused else dict(zip(labels, self.batch.probability[self.row].tolist(), strict=True))

    @property
    def uncertain(self) -> bool:
        return bool(self.refused or self.batch.uncertain[self.row])

    @property
    def cautions(self) -> list[str]:
        return [] if self.refused else self.batch.cautions[self.row]

    @property
    def subject(self) -> int:
        return int(self.batch.subjects[self.row])

    @property
    def reasons(self) -> Reasons | None:
        """How far each value moved this prediction, or None where the model has no such values."""
        return self.batch.reasons(self.row)

    @property
    def image(self) -> Array | None:
        return self.batch.intake.image(self._values)

    @cached_property
    def heat(self) -> Array | None:
        return None if self.refused else self.batch.intake.heat(self._values, self.batch.called[self.row])

    def leading_values(self, most: int) -> dict[str, str]:
        """Its values as text, for at most so many of the columns that matter most. An image has none."""
        return self.batch.intake.leading_values(self._values, most)

    @property
    def _values(self) -> Array:
        return self.batch.rows.values[self.row]

    def describe(self, explained: bool = False) -> dict[str, Any]:
        described: dict[str, Any] = {"row": self.row + 1} | ({"id": self.id} if self.batch.rows.ids else {})
        if self.refused:
            return described | {"refused": self.refused}
        described |= {"label": self.label, "probabilities": self.probabilities, "cautions": self.cautions}
        described |= {"uncertain": self.uncertain} if self.batch.model.conformal_cutoffs.size else {}
        described |= {name: float(each[self.row]) for name, each in self.batch.details.items()}
        if explained and (reasons := self.reasons):
            leading = [vars(reason) for reason in reasons.leading(MOST_REASONS)]
            described["reasons"] = {"label": reasons.label, "base": reasons.base, "effects": leading}
        return described
