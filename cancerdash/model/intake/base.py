"""What a model of tables and a model of images each do in their own way."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.cohort import Cohort
from cancerdash.data.columns import Columns
from cancerdash.data.read import Data
from cancerdash.data.roles import Layout, Roles
from cancerdash.model.explain import Effects, Reasons
from cancerdash.model.external.cohort import ExternalCohort
from cancerdash.model.fitted import FittedModel
from cancerdash.model.image_statistics import MahalanobisRegion
from cancerdash.model.profile import Profile
from cancerdash.model.rows import Recoding, Rows

CELLS_AT_ONCE = 10_000_000


@dataclass(frozen=True, eq=False)
class Intake(ABC):
    """`values` are always those of a `Rows`, and a `row` is one of them."""

    model: FittedModel

    @staticmethod
    @abstractmethod
    def profile_of(cohort: Cohort, steps: Sequence[Any], order: Array) -> tuple[Profile, MahalanobisRegion | None]:
        """What a model with these steps remembers of its cohort. `order` lists the rows by their prediction."""

    @abstractmethod
    def read(self, data: Sequence[Data], layout: Layout | None = None, recoding: Recoding | None = None) -> Rows:
        """Every row of the data, in order."""

    @abstractmethod
    def read_external(self, data: Sequence[Data], roles: Roles, layout: Layout, recoding: Recoding) -> ExternalCohort:
        """The rows that have an outcome, with it."""

    @abstractmethod
    def as_rows(self, values: Array) -> Rows:
        """Rows from values that are laid out as in training."""

    @abstractmethod
    def blank(self) -> Array:
        """One row of zeros laid out as in training, to try a model on. Raises ValueError if it has no such shape."""

    @abstractmethod
    def refusals(self, rows: Rows) -> dict[int, str]:
        """Why a row gets no prediction."""

    @abstractmethod
    def cautions(self, rows: Rows) -> list[list[str]]:
        """What must be read with each row's prediction."""

    @abstractmethod
    def profiled(self, values: Array) -> tuple[Array, Columns]:
        """The (rows, columns) numbers that the model's profile describes, and their names."""

    @abstractmethod
    def _predict_batch(self, values: Array) -> Array: ...

    def predict(self, values: Array) -> Array:
        """The outcome's predictions, one record a row."""
        size = max(1, CELLS_AT_ONCE // max(1, int(np.prod(self.model.shape))))
        return np.concatenate([self._predict_batch(values[at : at + size]) for at in range(0, len(values), size)])

    def reasons(self, values: Array, answers: Array, shares: Array, among: int) -> Sequence[Reasons | None]:
        """For each row, what moves the probability of its answer, where the answers are as common as `shares`.

        The rows are some of `among` that are to be explained.
        """
        return [None] * len(values)

    def cohort_effects(self, values: Array) -> list[Effects]:
        """For each answer, the SHAP values of a sample of the training rows. Empty where there are no columns."""
        return []

    @property
    def leading_columns(self) -> Array:
        """The positions among `model.needs` of the columns that matter most, the weightiest first."""
        return np.arange(0)

    def leading_values(self, row: Array, most: int) -> dict[str, str]:
        """The row's values as text, for the columns that matter most, in the columns' own order."""
        return {}

    def image(self, row: Array) -> Array | None:
        """The (height, width, channels) bytes that the model got."""
        return None

    def heat(self, row: Array, answer: int) -> Array | None:
        """Grad-CAM, as (height, width) from 0 to 1."""
        return None
