"""What is worked out around a search: its time beforehand, its worth afterwards, and the learning curve."""

from dataclasses import replace

import numpy as np
import pytest

import cancerdash
from cancerdash.report.text.gains import verdict
from cancerdash.study.analyses import gains
from cancerdash.study.analyses.gains import against
from cancerdash.study.analyses.learning_curve import learning_curve
from cancerdash.study.folds import search_time
from cancerdash.study.recipe import Recipe
from cancerdash.workspace import analyses
from cancerdash.workspace.folder import StudyFolder
from tests import cohorts

WOLVES = Recipe(select="gwo:wolves=5,iterations=4", models="knn", folds=3)


def test_before_is_the_same_study_without_the_wolves(tmp_path):
    cohort, stored = cohorts.table(signal=0), StudyFolder(tmp_path / "study")
    after = cancerdash.run(cohort, WOLVES, out=stored.path, workers=1).summary.models["knn"]["auc"]
    before = cancerdash.run(cohort, WOLVES.changed(select=()), workers=1).summary.models["knn"]["auc"]
    assert analyses.read(stored, against, "without") is None
    analyses.make(str(stored.path), against, ["without"], {})
    [gain] = analyses.read(stored, against, "without")
    assert (gain.before["auc"], gain.after["auc"]) == (before, after)
    assert gain.difference["auc"].value == pytest.approx(after.value - before.value)
    assert "gained nothing" in verdict([gain], cohort.outcome, "the wolves", "none")


def test_random_search_gets_as_many_evaluations_as_the_wolves_made():
    cohort = cohorts.table(columns=40)  # so wide that no wolf repeats another
    study = cancerdash.run(cohort, WOLVES.changed(models="logistic", tune="gwo:wolves=3,iterations=1"), workers=1)
    rival = study.recipe.changed(select="random:evaluations=20", tune="random:evaluations=3")
    expected = cancerdash.run(cohort, rival, workers=1).summary.models.values()
    assert [gain.before["auc"] for gain in gains.against(study, "random")] == [scores["auc"] for scores in expected]


def test_a_real_gain_from_tuning_is_called_one():
    cohort = cohorts.table(rows=200, signal=1.5)
    cohort = replace(cohort, values=cohort.values * np.r_[1, 1, 1, 1, 1, 500])
    study = cancerdash.run(cohort, Recipe(prepare=(), models="knn", tune="gwo:features=true", folds=3), workers=1)
    assert "raised the held-out AUC" in verdict(gains.from_tuning(study), cohort.outcome, "tuning", "none")


def test_a_learning_curve_rises_to_the_studys_own_score(tmp_path):
    stored, recipe = StudyFolder(tmp_path / "study"), Recipe(models=("logistic", "knn"), folds=3)
    study = cancerdash.run(cohorts.table(rows=150, columns=30), recipe, out=stored.path, workers=1)
    analyses.make(str(stored.path), learning_curve, ["logistic"], {})
    curve = analyses.read(stored, learning_curve, "logistic")
    assert curve.x == pytest.approx([10, 25, 50, 75, 100], abs=1)
    assert curve.lines["Held out"][0] < curve.lines["Held out"][-1] == study.summary.models["logistic"]["auc"].value


@pytest.mark.parametrize(
    ("fields", "filtered_trials", "trials"),
    [
        ({"select": "taguchi"}, 128, 1024),
        ({"select": "gwo:wolves=10,iterations=7"}, 70, 70),
        ({"select": (), "tune": "random:evaluations=9"}, 18, 18),
        ({"select": "fisher"}, 0, 0),
    ],
)
def test_the_estimate_counts_every_trial_of_every_fold(monkeypatch, fields, filtered_trials, trials):
    monkeypatch.setattr(search_time, "_seconds", lambda work: (work(), 1.0)[1])
    monkeypatch.setattr(search_time, "cpu_count", lambda: 2)
    cohort, recipe = cohorts.table(columns=600, messy=True), Recipe(models="knn", folds=5, **fields)
    assert search_time.search_seconds(cohort, recipe) == 3 * trials
    assert search_time.search_seconds(cohort, search_time.with_filter(cohort, recipe)) == 3 * filtered_trials
    assert bool(search_time.warning(cohort, recipe)) == bool(trials)
