"""The methods for a time to an event, alone and through the engine."""

from dataclasses import replace

import numpy as np
import pytest

import cancerdash
from cancerdash import Recipe
from cancerdash.data.columns import Columns
from cancerdash.methods.models.survival.boosting import SurvivalBoosting
from cancerdash.methods.models.survival.cox import Cox
from cancerdash.methods.select.cox_score import CoxScore
from cancerdash.metrics.survival import follow_up
from cancerdash.model.model import Model
from tests.cohorts_table_time_to_event import cohort, followed, outcome_of


def test_cox_recovers_the_hazard_ratios_and_the_curve():
    made = cohort(rows=20_000, messy=False)
    model = Cox().fit(made.values, made.outcome.y)
    assert model.coefficients_ == pytest.approx([0.5, 0.5, 0.5, 0, 0, 0], abs=0.04)
    years = np.array([1, 5, 8])
    assert model.predict_outlook(np.zeros((1, 6)), years)[1][0] == pytest.approx(np.exp(-years / 6), abs=0.02)


def test_the_penalty_is_stronger_on_noise():
    noise, signal = (cohort(rows=300, signal=each, messy=False) for each in (0, 1))
    assert Cox().fit(noise.values, noise.outcome.y).penalty_ > 30 * Cox().fit(signal.values, signal.outcome.y).penalty_


def test_more_columns_than_rows_give_the_same_fit():
    made = cohort(rows=40, columns=30, messy=False)
    twice = np.hstack([made.values, made.values])  # sharing a coefficient between two copies halves its penalty
    narrow = Cox(penalty=5).fit(made.values, made.outcome.y).predict(made.values)
    np.testing.assert_allclose(Cox(penalty=10).fit(twice, made.outcome.y).predict(twice), narrow, atol=1e-6)


@pytest.mark.parametrize("model", [Cox(splines=True), SurvivalBoosting(random_state=0)])
def test_a_bent_effect_is_found(model):
    rng = np.random.default_rng(0)
    values = rng.uniform(-2, 2, (1000, 2))
    low, middle, high = model.fit(values, followed(np.abs(values[:, 0]), rng)).predict([[-1.8, 0], [0, 0], [1.8, 0]])
    assert min(low, high) > middle + 1


def test_a_year_without_events_does_not_get_a_chance_of_none():
    y = follow_up(np.r_[np.linspace(0.1, 2, 20), np.linspace(3.1, 4, 10), np.full(70, 6)], np.arange(100) < 30)
    _, survival = Cox().fit(np.zeros((100, 1)), y).predict_outlook(np.zeros((1, 1)), np.arange(7))
    assert (-np.diff(survival[0]) > 0.005).all()
    assert survival[0, -1] == pytest.approx(0.7, abs=0.01)


def test_the_screen_is_rs_score_test(shared):
    gbsg = cancerdash.read(shared / "data/tables/gbsg.csv")
    screen = CoxScore(k=1).fit(gbsg.values, gbsg.outcome.y)
    assert screen.scores_[screen.get_support()] == pytest.approx([78.459375])  # coxph(~nodes)$score


def test_wide_data_is_screened_by_default():
    study = cancerdash.run(cohort(rows=150, columns=1000, signal=1), Recipe(models="cox", folds=3), workers=1)
    assert study.recipe.select == ("cox-score:k=200",)
    assert [study.chosen()[name] for name in ("x0", "x1", "x2")] == [1, 1, 1]


def test_gwo_tunes_a_survival_model(command):
    printed = command("train", "gbsg2", "--model", "cox", "--tune", "gwo:wolves=4,iterations=3", "--folds", 3)
    assert printed["models"]["cox+gwo"]["c_index"]["low"] > 0.58


def test_a_method_for_classes_is_refused(refusal):
    assert "cox, survival-boosting and elastic-net" in refusal("train", "wpbc", "--model", "svm")


@pytest.mark.parametrize(("file", "least"), [("gbsg.csv", 0.67), ("wpbc.data", 0.6)])
def test_defaults_on_public_files(command, shared, file, least):
    printed = command("train", shared / "data/tables" / file)
    assert printed["models"][printed["best"]]["c_index"]["value"] > least
    assert printed["overall"]["brier"]["value"] < printed["baseline"]["brier"]


def test_shuffled_outcomes_give_chance_and_a_flat_model():
    gbsg = cancerdash.read("gbsg2")
    shuffled = replace(gbsg, outcome=gbsg.outcome.take(np.random.default_rng(0).permutation(len(gbsg))))
    study = cancerdash.run(shuffled, Recipe(folds=5), workers=1)
    assert study.summary.overall["c_index"].low < 0.5 < study.summary.overall["c_index"].high
    survival = Model.of(study, "survival-boosting").predict_values(gbsg.values)["survival"]
    assert survival[:, gbsg.outcome.horizons()[5]].std() < 0.04


def test_a_held_out_patients_long_follow_up_changes_no_prediction():
    made, recipe = cohort(), Recipe(folds=2, tune="random:evaluations=2")
    splits, y = recipe.splits(made)[:1], made.outcome.y.copy()
    y["time"][splits[0].test[0]] = 25  # this makes the times coarser
    longer = replace(made, outcome=outcome_of(y))
    before, after = (cancerdash.study.engine.run(each, recipe, splits).folds[0].models for each in (made, longer))
    own, other = (np.isin(a.outcome.times, b.outcome.times) for a, b in ((made, longer), (longer, made)))
    assert 5 < own.sum() < len(own)
    for name, stage in before.items():
        assert np.array_equal(stage.output["survival"][:, own], after[name].output["survival"][:, other])


@pytest.mark.parametrize(
    "y",
    [
        follow_up(np.arange(90.0), np.ones(90, bool)),
        follow_up(np.arange(90) % 2, np.arange(90) % 3 == 0),
        follow_up(np.arange(90) / 9000, np.arange(90) > 84),
    ],
    ids=["nobody censored", "two times", "five late events within days"],
)
def test_odd_follow_up_trains(y):
    study = cancerdash.run(replace(cohort(), outcome=outcome_of(y)), workers=1)
    assert not study.failed
    assert 0 < study.summary.overall["c_index"].value < 1


def test_without_features_everyone_gets_the_cohorts_curve():
    made = cohort()
    study = cancerdash.run(replace(made, values=made.values[:, :0], columns=Columns()), workers=1)
    assert (study.failed, study.summary.overall["c_index"].value) == ({}, 0.5)


def test_genes_do_not_spoil_what_forced_columns_know(shared):
    forced = ["age_at_diagnosis", "tumor_size", "neoplasm_histologic_grade", "lymph_nodes_examined_positive"]
    genes = cancerdash.read(shared / "data/cohorts/metabric_genes.csv.gz")
    study = cancerdash.run(genes, Recipe(models="cox", force=forced, folds=5), workers=1)
    assert study.appraisal.added_value.gain["c_index"].value > -0.03
    assert study.summary.overall["brier_skill"].value > 0.1
