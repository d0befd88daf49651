"""A model's answers for new rows: probabilities with their cautions, or refusals."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from cancerdash.arrays import Array
from cancerdash.errors import InputError
from cancerdash.model.cautions import cautions, refusals
from cancerdash.model.explain import Reasons
from cancerdash.model.model import Model
from cancerdash.model.rows import Rows
from cancerdash.outcomes.estimand import CONFIDENCES, reweighted
from cancerdash.words import count, listing

if TYPE_CHECKING:
    from pandas import DataFrame

NOTICE = "Research and teaching software, not a medical device. It cannot diagnose or rule out a disease."
MOST_REASONS = 10


@dataclass(frozen=True, eq=False)
class Predictions(Sequence["Prediction"]):
    """One for each row, in order. In the arrays, a refused row holds a stand-in."""

    model: Model
    rows: Rows
    raw: Array  # the outcome's own predictions, at the training cohort's prevalence
    shares: Array  # how common each answer is taken to be
    confidence: float
    refused: dict[int, str]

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
        return cautions(self.model, self.rows)

    def describe(self, explained: int = 0) -> dict[str, Any]:
        """What `cancerdash predict --json` prints, with reasons for the first rows."""
        return {
            "model": self.model.name,
            "prevalence": dict(zip(self.model.estimand.labels, self.shares.tolist(), strict=True)),
            "confidence": self.confidence,
            "notes": list(self.rows.notes),
            "notice": NOTICE,
            "predictions": [prediction.describe(prediction.row < explained) for prediction in self],
        }

    def to_frame(self) -> "DataFrame":
        """A row for each row, under its id."""
        from pandas import DataFrame

        labels, rows = self.model.estimand.labels, range(len(self))
        refused = np.isin(rows, list(self.refused))
        own = {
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
        id_name = f"{self.rows.id_name} (given)" if self.rows.id_name in own else self.rows.id_name
        return DataFrame(({id_name: self.rows.ids} if self.rows.ids else {}) | own)


@dataclass(frozen=True, eq=False)
class Prediction:
    """One row's answer. A refused row has no label, probabilities or reasons."""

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
        """The answer that is spoken of and explained: of two the positive one, and of more the one called."""
        return 1 if len(self.batch.shares) == 2 else int(self.batch.called[self.row])

    @cached_property
    def reasons(self) -> Reasons | None:
        """SHAP values, for a row of a table."""
        batch, model = self.batch, self.batch.model
        if self.refused or model.takes_images:
            return None
        return model.explainer.reasons(batch.rows.values[self.row], self.subject, batch.shares)

    @cached_property
    def heat(self) -> Array | None:
        """Grad-CAM, for an image and a model with a network in it: (height, width) from 0 to 1."""
        model = self.batch.model
        if self.refused or not model.takes_images:
            return None
        from cancerdash.methods.vision.gradcam import grad_cam

        heat = grad_cam(model.steps, model.estimator, self.batch.rows.values[[self.row]], self.batch.called[[self.row]])
        return None if heat is None else heat[0]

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


def predict(model: Model, rows: Rows, prevalence: float | None = None, confidence: float = 0.9) -> Predictions:
    if confidence not in CONFIDENCES:
        raise InputError(f"The confidence must be one of {listing(CONFIDENCES)}, not {confidence}.")
    shares = model.estimand.shares if prevalence is None else model.estimand.shares_at(prevalence)
    with np.errstate(all="ignore"):
        raw = model.predict_needed(rows.values)
    lost = np.flatnonzero(~np.isfinite(model.estimand.probability(raw)).all(axis=1)).tolist()
    refused = dict.fromkeys(lost, "Its values are too far from the training data for the model to give a number.")
    return Predictions(model, rows, raw, shares, confidence, refused | refusals(model, rows))
