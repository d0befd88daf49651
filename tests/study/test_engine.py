from dataclasses import replace

import numpy as np
import pytest
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from cancerdash.errors import InputError
from cancerdash.methods.models import classifiers
from cancerdash.methods.select import filters
from cancerdash.model.model import Model
from cancerdash.progress import DONE, listening
from cancerdash.study import engine
from cancerdash.study.executors.base import Processes
from cancerdash.study.recipe import Recipe
from tests import cohorts


def run(cohort, store=None, **recipe):
    return engine.run(cohort, Recipe(**recipe), store=store, executor=Processes(1))


def count_fits(monkeypatch, kind):
    fits, fit = [], kind.fit
    monkeypatch.setattr(kind, "fit", lambda self, X, y: fits.append(len(X)) or fit(self, X, y))
    return fits


@pytest.mark.parametrize("classes", [2, 3])
def test_it_predicts_as_a_scikit_learn_pipeline_does_on_the_same_folds(classes):
    cohort = cohorts.table(columns=40, classes=classes)
    cohort.values[np.random.default_rng(0).random(cohort.values.shape) < 0.05] = np.nan
    study = run(cohort, prepare="standardize", select="anova:k=5", models="logistic")
    pipeline = make_pipeline(StandardScaler(), SimpleImputer(), SelectKBest(k=5), LogisticRegression())
    folds = [(split.train, split.test) for split in study.splits]
    expected = cross_val_predict(pipeline, cohort.values, cohort.outcome.y, cv=folds, method="predict_proba")
    np.testing.assert_allclose(study.once_each("logistic").predictions["probability"], expected, atol=1e-6)
    auc = roc_auc_score(cohort.outcome.y, expected[:, 1] if classes == 2 else expected, multi_class="ovr")
    assert study.summary.models["logistic"]["auc"].value == pytest.approx(auc)
    assert list(study.chosen().values())[:3] == [1, 1, 1]
    assert set(list(study.chosen())[:3]) == {"x0", "x1", "x2"}


@pytest.mark.parametrize("executor", [Processes(2), Processes(3), Processes(2, start="spawn")], ids=str)
def test_the_number_of_cores_changes_nothing(executor):
    cohort, recipe = cohorts.table(messy=True), Recipe(models=["random-forest:trees=10", "ann", "svm"], folds=4)
    alone = engine.run(cohort, recipe, executor=Processes(1)).summary
    assert engine.run(cohort, recipe, executor=executor).summary == alone
    assert engine.run(cohort, recipe.changed(seed=1), executor=Processes(1)).summary != alone


def test_a_fold_is_prepared_once_and_a_rerun_fits_only_the_new_model(monkeypatch):
    selections, old_model = count_fits(monkeypatch, filters.Anova), count_fits(monkeypatch, classifiers.NaiveBayes)
    cohort, store = cohorts.table(), {}
    run(cohort, store, select="anova:k=3", models=["naive-bayes", "knn"], folds=5)
    assert len(selections) == len(old_model) == 6  # five folds, and all rows
    more = {"select": "anova:k=3", "models": ["logistic", "naive-bayes", "knn"], "folds": 5}
    again = run(cohort, store, **more)
    assert len(selections) == len(old_model) == 6
    assert again.summary == run(cohort, **more).summary


def test_a_stopped_run_resumes_from_its_finished_folds(monkeypatch):
    def stop_after_two(event):
        if event.series == DONE and event.step == 2:
            raise KeyboardInterrupt

    cohort, store = cohorts.table(), {}
    with listening(stop_after_two), pytest.raises(KeyboardInterrupt):
        run(cohort, store, models="naive-bayes", folds=5)
    fits = count_fits(monkeypatch, classifiers.NaiveBayes)
    resumed = run(cohort, store, models="naive-bayes", folds=5)
    assert len(fits) == 4
    assert resumed.summary == run(cohort, models="naive-bayes", folds=5).summary


def test_a_model_that_fails_does_not_take_the_others_with_it(monkeypatch):
    monkeypatch.setattr(classifiers.NaiveBayes, "fit", lambda self, X, y: 1 / 0)
    study = run(cohorts.table(), models=["naive-bayes", "logistic"])
    assert list(study.summary.models) == ["logistic"]
    assert "ZeroDivisionError" in study.failed["naive-bayes"]
    with pytest.raises(InputError, match="No model could be trained"):
        run(cohorts.table(), models="naive-bayes")


@pytest.mark.parametrize("validation", [{"folds": 3}, {"holdout": 0.4}])
def test_with_repeats_a_score_is_their_mean_and_each_row_counts_once(validation):
    cohort = cohorts.table()
    study = run(cohort, models="knn", repeats=4, **validation)
    each = [(cohort.outcome.y[rows] == predictions["called"]).mean() for rows, predictions in study.repeats("knn")]
    assert len(set(each)) > 1
    assert study.summary.models["knn"]["accuracy"].value == pytest.approx(np.mean(each))
    assert study.once_each("knn").rows.tolist() == sorted({row for split in study.splits for row in split.test})


def test_picking_the_best_of_many_on_noise_is_corrected():
    models = [f"knn:k={k}" for k in (1, 3, 9)] + ["logistic", "decision-tree", "decision-tree:depth=1", "naive-bayes"]
    summaries = [run(cohorts.table(60, signal=0, seed=seed), models=models, folds=4).summary for seed in range(25)]
    best = np.mean([summary.models[summary.best]["auc"].value for summary in summaries])
    corrected = np.mean([summary.overall["auc"].value for summary in summaries])
    assert best - corrected > 0.02
    assert corrected == pytest.approx(0.5, abs=0.03)


def test_wide_noise_scores_at_chance():
    auc = run(cohorts.table(100, 3000, signal=0), select="anova:k=20", models="logistic").summary.overall["auc"]
    assert auc.low < 0.5 < auc.high


def test_a_perfect_score_on_few_rows_is_not_certain():
    accuracy = run(cohorts.table(30, signal=20), models="logistic").summary.overall["accuracy"]
    assert accuracy.value == 1
    assert 0.8 < accuracy.low < 0.97


def test_repeating_each_patients_row_does_not_narrow_the_interval():
    once = cohorts.table(120)
    scores = [run(c, models="naive-bayes").summary.overall["auc"] for c in (once, once.take(np.repeat(range(120), 5)))]
    assert scores[1].high - scores[1].low == pytest.approx(scores[0].high - scores[0].low, rel=0.2)


def test_a_rare_class_is_called_at_a_threshold_from_the_training_rows():
    cohort = cohorts.table(800, signal=0.6)
    rare = cohort.take(np.flatnonzero((cohort.outcome.y == 0) | (np.arange(800) % 10 == 0)))
    predictions = run(rare, models="logistic").once_each("logistic").predictions
    sick = rare.outcome.y == 1
    assert (predictions["probability"][sick, 1] > 0.5).mean() < 0.2
    assert predictions["called"][sick].mean() > 0.55


def test_the_final_model_is_calibrated_on_held_out_predictions():
    cohort, fresh = cohorts.table(600, signal=0.5), cohorts.table(5000, signal=0.5, seed=1)
    study = run(cohort, models="decision-tree")
    brier = fresh.outcome.score(Model.of(study).predict_values(fresh.values))["brier"]
    assert brier < 0.25 < study.summary.overall["brier"].value
    with pytest.raises(InputError, match="yields no model"):
        Model.of(replace(study, caveats=("Features were chosen on all rows.",)))
