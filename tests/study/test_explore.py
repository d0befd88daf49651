"""Sweeps, the best of many tries, the surface and the hunt."""

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import cancerdash
from cancerdash import InputError, Model, Recipe
from cancerdash.methods.catalogue import methods_of
from cancerdash.methods.prepare.scale import Standardize
from cancerdash.report.text.explore import about_sweep
from cancerdash.study.explore.hunt import ITERATIONS, WOLVES, Ground
from cancerdash.study.explore.surface import Plane
from cancerdash.study.explore.tries import Tries, Try, pareto_front
from cancerdash.workspace.studies import Workspace, train
from cancerdash.workspace.tries import studies_of, tries_of
from tests import cohorts


def run(cohort=None, **recipe):
    return cancerdash.run(cohort or cohorts.table(messy=True), Recipe(**{"folds": 3} | recipe), workers=1)


@pytest.mark.parametrize(
    ("recipe", "value", "plain"),
    [
        ({"models": "knn", "vary": "anova:k=1,4"}, 4, {"models": "knn", "select": "anova:k=4"}),
        (
            {"models": "knn", "select": "anova:p=0.1", "vary": "anova:k=1,4"},
            1,
            {"models": "knn", "select": "anova:k=1"},
        ),
        ({"vary": "knn:k=1,9"}, 9, {"models": "knn:k=9"}),
        ({"models": "svm", "vary": "select=none,pca:k=2"}, "pca:k=2", {"models": "svm", "select": "pca:k=2"}),
        ({"models": "knn", "vary": "prepare=none,min-max"}, "none", {"models": "knn", "prepare": ()}),
        (
            {"models": "knn", "vary": "random:evaluations=2,4", "tune": "random"},
            4,
            {"models": "knn", "tune": "random:evaluations=4"},
        ),
    ],
)
def test_each_point_of_a_sweep_is_what_a_study_of_it_alone_gives(recipe, value, plain):
    swept, alone = run(**recipe), run(**plain)
    (point,) = (each for each in swept.describe()["sweep"] if each["value"] == value)
    assert point["models"].keys() == alone.summary.models.keys()
    for own, name in swept.sweep()[value].items():
        assert point["models"][own]["auc"]["value"] == alone.summary.models[own]["auc"].value
        assert point["training"][own] == alone.describe()["training"][own]
        ours, theirs = (Model.of(*each).predict_values(swept.cohort.values) for each in ((swept, name), (alone, own)))
        np.testing.assert_allclose(ours["probability"], theirs["probability"])


def test_the_variants_share_their_common_steps(monkeypatch):
    fits, fit = [], Standardize._learn
    monkeypatch.setattr(Standardize, "_learn", lambda *given: fits.append(1) or fit(*given))
    run(cohorts.table(signal=0), models=("knn", "naive-bayes"), vary="anova:k=1,2,3,4")
    assert len(fits) == 3 + 1


@pytest.mark.parametrize(
    ("vary", "said"),
    [
        ("anova:k=5", "2 to 30 values"),
        ("anova=1,2", "STEP:KEY"),
        ("anova:j=1,2", "no anova option"),
        ("anova:k=1,x", "whole number"),
    ],
)
def test_a_sweep_that_is_mistyped_says_how(vary, said):
    with pytest.raises(InputError, match=said):
        Recipe(vary=vary)


def test_the_sentence_claims_only_what_the_intervals_support():
    signal = cohorts.table(rows=600, signal=0.9)
    assert "rises up to k=3" in about_sweep(run(signal, models="logistic", vary="anova:k=1,3,4"))
    assert "overfitting" in about_sweep(run(signal, vary="decision-tree:depth=3,30"))
    assert about_sweep(run(cohorts.table(signal=0), vary="knn:k=3,9,20")).startswith("No value is clearly better")


def test_the_best_of_many_tries_on_noise_is_corrected_towards_chance():
    raw, corrected = [], []
    for seed in range(4):
        cohort = cohorts.table(rows=80, columns=12, signal=0, seed=seed)
        studies = [run(cohort, models=("knn", "naive-bayes"), vary="anova:k=1,3,6", seed=each) for each in range(2)]
        tries = Tries.of(cohort, [Try.all_of(study, "") for study in studies])
        raw.append(tries.best.score)
        corrected.append(tries.corrected.value)
    assert abs(np.mean(corrected) - 0.5) < 0.06
    assert np.mean(raw) > np.mean(corrected) + 0.02


def test_tries_span_studies_with_other_columns_but_not_other_patients():
    cohort, workspace, recipe = cohorts.table(), Workspace.at(), Recipe(models="knn", folds=2)
    for each in (cohort, cohort, cohort.without(["x0"]), cohorts.table(seed=1)):
        train(workspace.begin(each, recipe).path)
    tries = tries_of(studies_of(workspace, cohort), cohort)
    assert (tries.studies, sorted(each.features for each in tries.tries)) == (3, [5, 6])


def test_the_front_holds_what_nothing_beats_on_both():
    assert pareto_front(scores=[0.7, 0.9, 0.8, 0.6, 0.9], costs=[1, 10, 20, 2, 30]) == [0, 1]


def test_the_surface_is_that_of_a_model_of_the_training_rows_alone():
    plane = Plane.of(cohorts.table()).on_features(["x0", "x1"])
    fitted, (X, y), train = plane.surface("knn:k=7"), (plane.cohort.values, plane.cohort.outcome.y), plane.split.train
    expected = make_pipeline(StandardScaler(), KNeighborsClassifier(7)).fit(X[train], y[train])
    np.testing.assert_allclose(fitted.probability[9, 40], expected.predict_proba([[fitted.x[40], fitted.y[9]]])[0])
    assert fitted.held_out == expected.score(X[plane.split.test], y[plane.split.test])


def test_both_searches_of_a_hunt_get_the_same_budget_and_their_best_never_worsens():
    ground = Ground.of(cohorts.table(messy=True))
    for hunt in (ground.hunt_settings(methods_of("model")["decision-tree"], 0), ground.hunt_features(0)):
        for moments in (hunt.wolves, hunt.random):
            assert sum(len(moment.pack) for moment in moments) == WOLVES * ITERATIONS
            assert (np.diff([moment.losses[0] for moment in moments]) <= 0).all()
            assert moments[-1].leaders[0] in [choice for moment in moments for choice in moment.pack]
