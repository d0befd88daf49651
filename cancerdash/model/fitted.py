"""What a model holds, and the arithmetic from a row's values to a prediction."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from cancerdash.arrays import Array
from cancerdash.data.columns import Columns
from cancerdash.data.inputs import Input, input_of
from cancerdash.data.roles import Roles
from cancerdash.methods.chain import through
from cancerdash.metrics.score import Score
from cancerdash.model.image_statistics import MahalanobisRegion
from cancerdash.model.lineage import Lineage
from cancerdash.model.profile import Profile
from cancerdash.outcomes.base import Outcome
from cancerdash.outcomes.estimand import Estimand
from cancerdash.study.recipe import Recipe


@dataclass(frozen=True, eq=False, repr=False)
class FittedModel:
    """The part of a `Model` that is stored. `Model` describes the fields."""

    name: str
    recipe: Recipe
    columns: Columns
    outcome: Outcome
    scores: dict[str, Score]
    steps: list[Any]
    estimator: Any
    shape: tuple[int, ...]
    profile: Profile
    image_region: MahalanobisRegion | None
    conformal_cutoffs: Array
    cautions: tuple[str, ...]
    title: str = ""
    validation: str = ""
    roles: Roles = field(default_factory=Roles)
    missing_codes: dict[str, list[str]] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Model {self.name!r} of {self.outcome.name!r}>"

    def predict_values(self, values: Array) -> Array:
        """The outcome's predictions, one record a row, for (rows, *shape) values laid out as in training."""
        return self.outcome.predict(self.estimator, through(self.steps, values))

    def predict_prepared(self, prepared: Array) -> Array:
        """The same for rows of a table as `lineage.prepared` gives them."""
        return self.outcome.predict(self.estimator, through(self.lineage.mixing, prepared))

    @property
    def input(self) -> Input:
        return input_of(self.shape)

    @property
    def has_features(self) -> bool:
        """A model of follow-up alone has none, and gives everyone the same answer."""
        return 0 not in self.shape

    @cached_property
    def lineage(self) -> Lineage:
        return Lineage(self.steps if self.columns else (), len(self.columns))

    @cached_property
    def needs(self) -> Columns:
        """The columns that a prediction depends on. A model of images has none."""
        return self.columns.take(self.lineage.needed)

    @property
    def label(self) -> str:
        return self.recipe.contenders[self.name].label

    @property
    def full_label(self) -> str:
        """Its label, and its study's title where that has one."""
        return f"{self.label} from “{self.title}”" if self.title else self.label

    @cached_property
    def estimand(self) -> Estimand:
        return self.outcome.estimand

    @property
    def beats_baseline(self) -> bool:
        metric = self.outcome.ranking_metric
        return bool(self.scores[metric].low > self.outcome.baseline()[metric])

    @property
    def all_cautions(self) -> list[str]:
        """What must be read with every answer: of its score, its study and its outcome."""
        found = [*self.cautions, *self.estimand.cautions()]
        if not self.beats_baseline:
            metric = self.outcome.metrics[self.outcome.ranking_metric]
            score = metric.show_score(self.scores[self.outcome.ranking_metric])
            found.insert(0, f"This model did not clearly beat the baseline of guessing: {metric.label} {score}.")
        return found
