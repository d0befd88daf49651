from itertools import permutations

import numpy as np
import pytest

import cancerdash
from cancerdash import Model, Recipe
from tests import cohorts
from tests.patients import PATIENT, clinic, study_of


@pytest.mark.parametrize("select", [(), "pca:k=3"])
def test_reasons_are_shapley_values_of_the_users_own_columns(select):
    """By the definition: the mean gain of each column over every order, on rows mixed before any step."""
    model = Model.of(study_of(clinic(), "svm", select=select))
    (prediction,) = model.predict(PATIENT)
    row, centroids = prediction.batch.rows.values[0], model.profile.centroids

    def coalition_value(columns):
        return model.predict_values(np.where(np.isin(range(4), columns), row, centroids))["probability"][:, 1].mean()

    gains = np.zeros(4)
    for order in permutations(range(4)):
        for place, column in enumerate(order):
            gains[column] += (coalition_value(order[: place + 1]) - coalition_value(order[:place])) / 24
    effects = {each.column: each.effect for each in prediction.reasons.each}
    assert effects == pytest.approx(dict(zip(PATIENT, gains, strict=True)), abs=1e-9)
    assert {each.value for each in prediction.reasons.each} == {"24", "High", "55", "0.1"}


@pytest.mark.parametrize("name", ["logistic", "decision-tree:depth=2"])
def test_of_many_columns_the_leading_ones_are_named_and_the_rest_are_one(name):
    cohort = cohorts.table(columns=600, signal=2.5)
    model = Model.of(cancerdash.run(cohort, Recipe(models=name, select=(), folds=3), workers=1))
    row = cohort.values[cohort.outcome.y.argmax()]
    (prediction,) = model.predict(dict(zip(cohort.columns.names, row.tolist(), strict=True)))
    reasons = prediction.reasons
    assert len(reasons.each) == 31
    assert reasons.leading(1)[0].column in ("x0", "x1", "x2")
    assert reasons.base + sum(r.effect for r in reasons.leading(5)) == pytest.approx(
        prediction.probabilities["class 1"]
    )


def test_the_same_patient_gets_the_same_reasons_and_the_global_generator_is_left_alone():
    cohort = cohorts.table(columns=25)
    model = Model.of(cancerdash.run(cohort, Recipe(models="svm", folds=2), workers=1))
    before = np.random.get_state()[1].copy()  # noqa: NPY002
    patient = dict(zip(cohort.columns.names, cohort.values[0].tolist(), strict=True))
    first, second = (model.predict(patient)[0].reasons for _ in range(2))
    assert first == second
    assert np.array_equal(np.random.get_state()[1], before)  # noqa: NPY002
