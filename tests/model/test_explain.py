from itertools import permutations

import numpy as np
import pytest

import cancerdash
from cancerdash import Model, Recipe
from cancerdash.methods.portable import portable
from cancerdash.model.explain.scored import scored_model
from cancerdash.model.explain.shapley import Coalitions
from tests import cohorts
from tests.patients import PATIENT, clinic, follow_up_model, followed, study_of


@pytest.mark.parametrize(("name", "select"), [("svm", ()), ("svm", "pca:k=3"), ("logistic", ())])
def test_reasons_are_shapley_values_of_the_users_own_columns(name, select):
    """By the definition: the mean gain of each column over every order, on rows mixed before any step."""
    model = Model.of(study_of(clinic(), name, select=select))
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


def test_sampled_values_are_exact_where_only_pairs_interact():
    rng = np.random.default_rng(0)
    alone, pairs = rng.normal(size=20), np.triu(rng.normal(size=(20, 20)), 1)
    coalitions = Coalitions.within(100, 20, 2)
    present = coalitions.present.astype(float)
    values = present @ alone + ((present @ pairs) * present).sum(axis=2)
    expected = alone + (pairs + pairs.T).sum(axis=1) / 2
    assert coalitions.shapley_values(values[None, :, :, None]).ravel() == pytest.approx(expected)


@pytest.mark.parametrize("name", ["random-forest:trees=5", "boosting:trees=5", "decision-tree", "elastic-net"])
@pytest.mark.parametrize("classes", [2, 3])
def test_effects_on_a_models_scores_are_shapley_values_by_the_definition(name, classes):
    cohort = cohorts.table(columns=4, classes=classes)
    estimator = Model.of(cancerdash.run(cohort, Recipe(models=name, folds=2), workers=1)).estimator.estimator
    scored, (row, background) = scored_model(estimator), cohort.values[:2].astype(float)
    scores = np.hstack([part.scores(cohort.values) for part in scored.parts])
    assert scored.predict_proba(scores) == pytest.approx(estimator.predict_proba(cohort.values), abs=1e-6)
    for part in scored.parts:
        gains = np.zeros((4, part.width))
        for order in permutations(range(4)):
            joined = np.array([np.isin(range(4), order[:size]) for size in range(5)])
            gains[list(order)] += np.diff(part.scores(np.where(joined, row, background)), axis=0) / 24
        assert part.shap_values(row[None], background)[0] == pytest.approx(gains, abs=1e-6)


@pytest.mark.parametrize(
    ("trained", "new"),
    [
        (lambda: Model.of(study_of(clinic(), "average")), clinic),
        (lambda: follow_up_model(models="survival-boosting:trees=20", competing="died"), followed),
        (lambda: follow_up_model(models="cox:splines=true"), followed),
    ],
)
def test_in_a_long_file_the_reasons_add_up_and_are_near_those_from_the_model_itself(trained, new, tmp_path):
    cancerdash.save_model(trained(), tmp_path / "model.zip")
    fast, slow = (cancerdash.load_model(tmp_path / "model.zip") for _ in range(2))
    slow.intake.explainer._scored = None
    frame = new(300, seed=1)
    frame.loc[3, "age"] = np.nan
    for quick, direct in zip(fast.predict(frame)[:8], slow.predict(frame)[:8], strict=True):
        effects = {each.column: each.effect for each in quick.reasons.each}
        assert quick.reasons.base + sum(effects.values()) == pytest.approx(
            quick.batch.probability[quick.row, 1], abs=1e-5
        )
        assert effects == pytest.approx({each.column: each.effect for each in direct.reasons.each}, abs=0.02)
    assert fast.intake.explainer._scored


def test_a_tree_with_a_stray_index_never_reaches_compiled_code():
    forest = portable(Model.of(study_of(clinic(), "random-forest:trees=2")).estimator.estimator)
    assert scored_model(forest)
    forest.trees_[1].children_right[0] = 10**6
    assert scored_model(forest) is None
