"""A model fitted to a whole cohort, ready for the next patient."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Self

import numpy as np

from cancerdash.data.read import Data
from cancerdash.data.roles import Layout, Roles
from cancerdash.errors import InputError, unknown
from cancerdash.model.equation import Equation, equation_of
from cancerdash.model.fitted import FittedModel
from cancerdash.model.intake import intake_for
from cancerdash.model.intake.base import Intake
from cancerdash.model.predict import Predictions
from cancerdash.model.rows import Recoding, Rows
from cancerdash.study.engine import refit
from cancerdash.study.study import Study
from cancerdash.words import quoted

_OF_THE_OUTCOME = {"start", "end", "competing", "endpoint", "merge", "omit"}
# The findings' own messages may name rows and files, which a model must not hold.
_FLATTERED = {
    "outcome-leak": "A column almost gave the outcome away in training, so the model may be worse than it scored.",
    "shortcut": "In training, the class could be told from the pictures' borders, sizes or formats. "
    "The model may have learned those, and not the disease.",
    "confounded": "In training, the class could be told from how the samples were handled, such as their depth or "
    "batch. The model may have learned that, and not the disease.",
}


class Model(FittedModel):
    """The steps and estimator of one study, fitted to all its rows. Get one from `Model.of` or `load_model`.

    Attributes:
        name: The model's name in the recipe, such as "logistic".
        title: The title of its study, where that has one.
        recipe: The study's recipe, with every default filled in.
        columns: The training cohort's columns. `needs` has those that survive selection.
        outcome: The training rows' outcomes, sorted so that they name nobody. Times are in `outcome.unit`.
        scores: Each metric's held-out value with its 95% interval, before calibration. A key such as `brier@2`
            is for one class, or one of the times at which the model was scored.
        steps: The fitted preparation and selection.
        estimator: The fitted estimator, calibrated on the held-out predictions.
        shape: That of one row, (columns,), or of one image, (height, width, channels).
        profile: Summaries of the needed columns in training or, for images, of their brightness and detail.
        image_region: The region that the training images fill. None for a table.
        conformal_cutoffs: (confidences, classes) probabilities below which a class is set aside. Empty for times.
        cautions: What the study found that bears on every prediction.
        validation: How the scores were got and what must be read beside them, in sentences.
        roles: How the outcome was read in training, so that an outside cohort's can be read alike.
        missing_codes: For each column that had them in training, the codes that stand for a gap, such as 999.
    """

    @classmethod
    def of(cls, study: Study, name: str | None = None) -> Self:
        """Fit one of a study's models to all its rows, and calibrate it on its held-out predictions.

        Args:
            study: A finished study.
            name: One of the study's models, such as "cox". By default it is the best.

        Raises:
            InputError: If the study has no such model, or its protocol flatters on purpose.
        """
        name = name or study.best
        if study.caveats:
            raise InputError("This study's protocol flatters its scores on purpose, so it yields no model.")
        if name not in study.summary.models:
            raise unknown("model in this study called", name, study.summary.models)
        chain, cohort = refit(study, name), study.cohort
        rows, predictions = study.once_each(name)
        held_out = cohort.outcome.take(rows)
        estimator, estimand = held_out.calibrate(chain.model, predictions), held_out.estimand
        scores = study.summary.models[name] | (study.summary.overall if name == study.best else {})
        probability = estimand.probability(predictions)
        by_prediction = rows[np.lexsort((probability[:, -1], probability.argmax(axis=1)))]
        return cls(
            name,
            study.recipe,
            cohort.columns,
            cohort.outcome.take(cohort.outcome.y.argsort()),
            scores,
            chain.steps,
            estimator,
            cohort.values.shape[1:],
            *intake_for(cohort.input).profile_of(cohort, chain.steps, by_prediction),
            estimand.conformal_cutoffs(estimator, predictions),
            tuple(dict.fromkeys(_cautions_of(study))),
            validation=_validation_of(study, name),
            roles=Roles(**cohort.roles.model_dump(include=_OF_THE_OUTCOME)),
            missing_codes={name: list(codes) for name, codes in cohort.missing_codes.items()},
        )

    def predict(
        self,
        *data: Data | Rows,
        prevalence: float | None = None,
        confidence: float = 0.9,
        layout: Layout | None = None,
        recoding: Recoding | None = None,
    ) -> Predictions:
        """Give each row a prediction or a refusal.

        Args:
            data: Files, images, a DataFrame, or a dict of one patient's values. Numbers are in the training units.
            prevalence: The positive class's share of your patients, between 0 and 1. For two classes only.
            confidence: 0.8, 0.9, 0.95 or 0.99. An answer that falls short of it is marked as uncertain.
            layout: How to read the files, where that is not clear from them.
            recoding: How the files' columns and values answer to the model's, where they differ.

        Returns:
            One `Prediction` for each row, in order.
        """
        if not data:
            raise InputError("Give a file, a DataFrame or a dict of one patient's values.")
        rows = data[0] if isinstance(data[0], Rows) else self.intake.read(data, layout, recoding)
        return Predictions.of(self.intake, rows, prevalence, confidence)

    @cached_property
    def intake(self) -> Intake:
        """All that depends on whether the model takes a table or images."""
        return intake_for(self.input)(self)

    @cached_property
    def equation(self) -> Equation | None:
        """Its linear predictors in the user's own columns. Only logistic, Cox and elastic-net models have them."""
        return equation_of(self)


def _cautions_of(study: Study) -> Iterator[str]:
    yield from (_FLATTERED[each.kind] for each in study.cohort.findings if each.caution and each.kind in _FLATTERED)
    if study.appraisal.protected:
        yield "A protection against leaks was undone in training, so the model may be worse than it scored."


def _validation_of(study: Study, name: str) -> str:
    said, appraisal = [f"It was scored by {study.design}."], study.appraisal
    if where := study.cohort.roles.where:
        said.insert(0, f"Its rows all met {quoted(where)}.")
    if name != study.best:  # the appraisal is of the best model alone
        return " ".join(said)
    ranking = study.cohort.outcome.ranking_metric
    metric = study.cohort.outcome.metrics[ranking]
    if appraisal.protected and not math.isnan(protected := appraisal.protected[ranking].value):
        said.append(f"With the protections that were undone, the {metric.label} is {metric.show(protected)}.")
    if dominant := appraisal.dominant:
        without = metric.show(dominant.without[ranking].value)
        said.append(f"Much of its skill comes from “{dominant.column}”, without which the {metric.label} is {without}.")
    return " ".join(said)
