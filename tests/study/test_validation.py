"""Splits by site and date, forced columns, and the checks that stand beside a score."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import cancerdash
from cancerdash import InputError, Model, Recipe, Score
from cancerdash.data.splits import Split
from cancerdash.study import engine
from cancerdash.study.executors.base import Processes
from cancerdash.study.subgroups import between_site_variance, heterogeneity
from tests import cohorts


def registry(rows=300, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 4)).round(3), columns=["age", "size", "marker", "noise"])
    frame["hospital"] = ["tiny"] * 3 + list(rng.choice(["north", "south", "west"], rows - 3))
    frame["year"] = rng.integers(2000, 2010, rows)
    frame["ill"] = (frame["age"] + frame["size"] + frame["marker"] + rng.logistic(size=rows) > 0).astype(int)
    return frame


def study_of(frame, reading=(), **recipe):
    cohort = cancerdash.read(frame, target="ill", **dict(reading))
    return cancerdash.run(cohort, Recipe(**{"models": "logistic"} | recipe), workers=1)


def test_each_site_is_scored_by_a_model_of_the_others_and_a_tiny_one_breaks_nothing():
    frame = registry().drop(columns="year")
    study = study_of(frame, validate_by="Hospital")
    assert "hospital" not in study.cohort.columns.names
    assert study.design == "leaving out each of the 4 values of “hospital” in turn"
    by_site = study.describe()["by_site"]
    assert by_site["tiny"] == {}
    X, y = frame[["age", "size", "marker", "noise"]], frame["ill"]
    for site in ("north", "south", "west"):
        own = frame["hospital"] == site
        fitted = make_pipeline(StandardScaler(), LogisticRegression()).fit(X[~own], y[~own])
        assert by_site[site]["auc"]["value"] == pytest.approx(roc_auc_score(y[own], fitted.decision_function(X[own])))


def test_a_patient_seen_at_two_sites_is_never_trained_on_when_tested():
    cohort = cancerdash.read(registry(), target="ill")
    cohort = replace(cohort, groups=np.arange(len(cohort)) // 2)
    for recipe in (Recipe(validate_by="hospital"), Recipe(validate_from="year=2006")):
        for split in recipe.splits(cohort):
            assert not set(cohort.groups[split.train]) & set(cohort.groups[split.test])


def test_later_rows_test_what_earlier_ones_trained(tmp_path):
    frame = registry()
    frame["era"] = np.where(frame["year"] < 2007, "early", "late")
    cohort = cancerdash.read(frame, target="ill")
    study = cancerdash.run(cohort, Recipe(models="logistic", validate_from="year=2007"), out=tmp_path, workers=1)
    (split,) = study.splits
    assert split.test.tolist() == np.flatnonzero(frame["year"] >= 2007).tolist()
    assert split.train.tolist() == np.flatnonzero(frame["year"] < 2007).tolist()
    assert cancerdash.load_model(tmp_path).columns.names == ("age", "size", "marker", "noise", "hospital")
    assert cancerdash.load_study(tmp_path).describe() == study.describe()


@pytest.mark.parametrize(
    ("recipe", "said"),
    [
        ({"validate_from": "year=2050"}, "There are none"),
        ({"validate_from": "hospital=3"}, "neither dates nor numbers"),
        ({"validate_by": "age"}, "needs 2 to 200"),
        ({"validate_by": "hospital", "force": "hospital"}, "cannot be forced"),
        ({"validate_by": "hospital", "folds": 3}, "not several"),
        ({"force": "agge"}, "Did you mean “age”"),
    ],
)
def test_a_validation_that_cannot_work_is_refused(recipe, said):
    with pytest.raises(InputError, match=said):
        study_of(registry(), **recipe)


def test_splits_that_the_caller_made_are_not_called_cross_validation():
    rows = np.arange(90)
    splits = [Split(rows[rows % 3 != site], rows[rows % 3 == site]) for site in range(3)]
    assert engine.run(cohorts.table(), Recipe(models="knn"), splits, executor=Processes(1)).design == "3 given splits"


def test_the_spread_between_sites_agrees_with_a_worked_example():
    # Equal variances of 1: Q is the sum of squares, 8, and tau² is the sample variance less 1.
    assert between_site_variance(np.array([1.0, 3, 5]), np.ones(3)) == pytest.approx((3, 8))
    alike = heterogeneity([Score(value=0.7, low=0.6, high=0.78)] * 4)
    assert (alike.i_squared, alike.pooled.value) == (0, pytest.approx(0.7))


def test_subgroups_are_scored_on_their_held_out_rows():
    frame = registry()
    study = study_of(frame, subgroup="hospital", folds=3)
    rows, predictions = study.once_each(study.best)
    own = (frame["hospital"] == "west").to_numpy()[rows]
    expected = roc_auc_score(frame["ill"].to_numpy()[rows][own], predictions["probability"][own, 1])
    assert study.appraisal.by_subgroup["west"].scores["auc"].value == pytest.approx(expected)


@pytest.mark.parametrize(
    "steps", [{"select": "anova:k=1"}, {"select": "pca:k=1"}, {"tune": "random:evaluations=3,features=true"}]
)
def test_a_forced_column_survives_every_way_of_selecting(steps):
    study = study_of(registry(), force="noise", folds=2, **steps)
    for name in study.ranked:
        model = Model.of(study, name)
        low, high = (model.predict(dict(registry().iloc[5]) | {"noise": value}).probability[0, 1] for value in (-2, 2))
        assert low != high


def test_a_real_marker_adds_value_and_noise_does_not():
    frame = registry(600).drop(columns=["hospital", "year"])
    gain = study_of(frame, force=["age", "size"], folds=3).describe()["added_value"]
    assert gain["low"] > 0
    assert study_of(frame, force=["age", "size", "marker"], folds=3).describe()["added_value"]["low"] < 0


def test_a_bend_in_a_forced_column_is_not_credited_to_the_others():
    frame = registry(500)[["age", "noise"]]
    frame["ill"] = (frame["age"].abs() + np.random.default_rng(1).normal(0, 0.4, 500) > 0.7).astype(int)
    assert study_of(frame, force="age", models="decision-tree:depth=2", folds=3).describe()["added_value"]["low"] <= 0


@pytest.mark.parametrize("columns", [5, 500])
def test_a_column_that_carries_the_skill_is_named_with_the_score_without_it(columns):
    cohort = cohorts.table(rows=150, columns=columns, signal=0)
    cohort.values[:, 4] += 2.5 * cohort.outcome.y
    study = cancerdash.run(cohort, Recipe(select="anova:k=3", models="logistic", folds=3), workers=1)
    assert study.appraisal.dominant.column == "x4"
    assert study.appraisal.dominant.without["auc"].value < 0.62 < 0.9 < study.summary.overall["auc"].value


def test_skill_that_is_spread_over_columns_names_none():
    assert (
        cancerdash.run(cohorts.table(rows=300), Recipe(models="logistic", folds=3), workers=1).appraisal.dominant
        is None
    )


def test_a_user_who_splits_a_patients_rows_gets_the_grouped_score_too():
    rng = np.random.default_rng(0)
    visits = np.repeat(np.arange(60), 4)
    frame = pd.DataFrame(rng.normal(size=(60, 8))[visits] + rng.normal(0, 0.05, (240, 8))).add_prefix("x")
    frame = frame.assign(patient_id=[f"P{each}" for each in visits], ill=rng.integers(2, size=60)[visits])
    study = study_of(frame, {"patient": ""}, models="knn:k=3", folds=5)
    assert study.summary.overall["auc"].value > 0.95
    assert study.appraisal.protected["auc"].value < 0.7


@pytest.mark.parametrize("signal", [0, 1.5])
def test_many_categories_become_one_number_that_learns_their_effect_and_no_noise(signal, tmp_path):
    rng = np.random.default_rng(0)
    codes = rng.integers(100, size=(3000, 4))
    ill = signal * rng.normal(size=100)[codes[:, 0]] + rng.logistic(size=3000) > 0
    frame = pd.DataFrame(codes).map("type {}".format).add_prefix("kind").assign(ill=ill.astype(int))
    study = study_of(frame, folds=2)
    assert study.features("logistic") == 4
    score = study.summary.overall["auc"].value
    assert score > 0.75 if signal else abs(score - 0.5) < 0.04
    assert study.training("logistic")["auc"] < score + 0.15
    cancerdash.save_model(Model.of(study), tmp_path / "model.zip")
    stored = cancerdash.load_model(tmp_path / "model.zip").predict(frame[:5]).probability
    np.testing.assert_allclose(stored, Model.of(study).predict(frame[:5]).probability)
