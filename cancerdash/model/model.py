"""A model fitted to a whole cohort, ready for the next patient."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.columns import Columns
from cancerdash.data.read import Data
from cancerdash.data.roles import Layout
from cancerdash.errors import InputError, unknown
from cancerdash.methods.chain import Complete, Keep, through
from cancerdash.metrics.score import Score
from cancerdash.model.image_statistics import IMAGE_STATISTICS, MahalanobisRegion, image_statistics
from cancerdash.model.profile import Profile
from cancerdash.outcomes.base import Outcome
from cancerdash.outcomes.estimand import Estimand
from cancerdash.study.engine import refit
from cancerdash.study.recipe import Recipe
from cancerdash.study.stages import digest
from cancerdash.study.study import Study

if TYPE_CHECKING:
    from cancerdash.model.explain import Explainer
    from cancerdash.model.predict import Predictions

CELLS_AT_ONCE = 10_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    name: str
    recipe: Recipe
    columns: Columns  # of the training cohort; `needs` has those that survive selection
    outcome: Outcome  # of the training rows, in no particular order
    scores: dict[str, Score]  # held out, and before calibration
    steps: list[Any]
    estimator: Any
    shape: tuple[int, ...]  # of one row or image
    profile: Profile  # of the columns that it needs or, for images, of their looks
    image_region: MahalanobisRegion | None  # for images
    conformal_cutoffs: Array  # see `Question.bars`
    cautions: tuple[str, ...]  # of the study, which bear on every prediction

    @classmethod
    def of(cls, study: Study, name: str | None = None) -> "Model":
        """A model of the study, by default its best, calibrated on its held-out predictions."""
        name = name or study.best
        if study.caveats:
            raise InputError("This study's protocol flatters its scores on purpose, so it yields no model.")
        if name not in study.summary.models:
            raise unknown("model in this study called", name, study.summary.models)
        chain, cohort = refit(study, name), study.cohort
        rows, predictions = study.once_each(name)
        held_out = cohort.outcome.take(rows)
        estimator, estimand = held_out.calibrate(chain.model, predictions), held_out.estimand
        scores = study.summary.overall if name == study.best else study.summary.models[name]

        if cohort.input.kind == "table":
            needed = np.unique(traced(chain.steps, len(cohort.columns))[1])
            values, columns = cohort.values.take(needed, axis=1), cohort.columns.take(needed)
        else:
            values, columns = image_statistics(cohort.values), IMAGE_STATISTICS
        levels = {columns.position[column]: len(each) for column, each in columns.levels.items()}
        probability = estimand.probability(predictions)
        order = rows[np.lexsort((probability[:, -1], probability.argmax(axis=1)))]
        return cls(
            name,
            study.recipe,
            cohort.columns,
            cohort.outcome.take(cohort.outcome.y.argsort()),
            {metric: scores[metric] for metric in cohort.outcome.metrics},
            chain.steps,
            estimator,
            cohort.values.shape[1:],
            Profile.of(values, levels, order, salt=digest(["salt", cohort.fingerprint])),
            None if cohort.input.kind == "table" else MahalanobisRegion.of(values),
            estimand.conformal_cutoffs(estimator, predictions),
            tuple(_FLATTERED[f.kind] for f in cohort.findings if f.caution and f.kind in _FLATTERED),
        )

    def __repr__(self) -> str:
        return f"<Model {self.name!r} of {self.outcome.name!r}>"

    def predict(
        self,
        *data: Data,
        prevalence: float | None = None,
        confidence: float = 0.9,
        layout: Layout | None = None,
    ) -> "Predictions":
        """A prediction or a refusal for each row of files, images or a DataFrame, or for one patient's dict of values.

        `prevalence` is the share of the positive class among your patients, where it is not the training cohort's.
        """
        from cancerdash.model.predict import predict
        from cancerdash.model.rows import rows_of

        return predict(self, rows_of(self, data, layout), prevalence, confidence)

    def predict_values(self, values: Array) -> Array:
        """The outcome's predictions for rows laid out as the training cohort's were."""
        return self.outcome.predict(self.estimator, through(self.steps, values))

    def predict_needed(self, values: Array) -> Array:
        """The same for one or more images, or rows that hold only the columns in `needs`."""
        size = max(1, CELLS_AT_ONCE // int(np.prod(self.shape)))
        batches = (self.widened(values[start : start + size]) for start in range(0, len(values), size))
        return np.concatenate([self.predict_values(batch) for batch in batches])

    def widened(self, values: Array) -> Array:
        """Rows of the needed columns, laid out as in training. The other columns reach no estimator."""
        if self.takes_images or len(self.needed) == len(self.columns):
            return values
        wide = np.zeros((len(values), len(self.columns)))
        wide[:, self.needed] = values
        return wide

    @property
    def takes_images(self) -> bool:
        return len(self.shape) > 1

    @property
    def takes_columns(self) -> bool:
        """Follow-up with no features gives a model that takes neither these nor images."""
        return bool(len(self.columns))

    @cached_property
    def needed(self) -> Array:
        return np.unique(traced(self.steps, len(self.columns))[1])

    @cached_property
    def needs(self) -> Columns:
        """The columns that a prediction depends on."""
        return IMAGE_STATISTICS if self.takes_images else self.columns.take(self.needed)

    @property
    def label(self) -> str:
        return self.recipe.contenders[self.name].label

    @cached_property
    def estimand(self) -> Estimand:
        return self.outcome.estimand

    @property
    def beats_baseline(self) -> bool:
        metric = self.outcome.ranking_metric
        return bool(self.scores[metric].low > self.outcome.baseline()[metric])

    @cached_property
    def explainer(self) -> "Explainer":
        from cancerdash.model.explain import Explainer

        return Explainer(self)


# The findings' own messages may name rows and files, which a model must not hold.
_FLATTERED = {
    "outcome-leak": "A column almost gave the outcome away in training, so the model may be worse than it scored.",
    "shortcut": "In training, the class could be told from the pictures' borders, sizes or formats. "
    "The model may have learned those, and not the disease.",
}


def traced(steps: Sequence[Any], width: int) -> tuple[int, Array]:
    """How many leading steps treat each column alone, and the input column behind each column that they hand on."""
    sources = np.arange(width)
    for number, step in enumerate(steps):
        if hasattr(step, "new_columns"):
            return number, sources
        if isinstance(step, Keep | Complete):
            sources = sources[step.positions if isinstance(step, Keep) else step.sources]
    return len(steps), sources
