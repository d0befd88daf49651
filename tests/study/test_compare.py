import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import cancerdash
from cancerdash import InputError, Recipe
from cancerdash.study.analyses.compare import clinic_predictions
from cancerdash.study.analyses.permutation import shuffled_rows
from cancerdash.study.executors.base import Processes
from tests import cohorts
from tests.patients import clinic, study_of


def test_two_studies_of_the_same_patients_are_paired_and_others_are_not():
    whole, weak = study_of(clinic()), study_of(clinic().drop(columns="Tumour size"))
    difference = cancerdash.compare(weak, whole)["auc"]
    assert difference.value == pytest.approx(whole.summary.overall["auc"].value - weak.summary.overall["auc"].value)
    assert difference.low > 0
    same = cancerdash.compare(whole, whole)["auc"]
    own = whole.summary.overall["auc"]
    assert same.low < same.value == 0 < same.high
    assert same.high - same.low < (own.high - own.low) / 2
    strangers = clinic(seed=1).assign(diagnosis=clinic().diagnosis)
    for other in (strangers, strangers.drop(columns="patient id")):
        with pytest.raises(InputError, match="same patients"):
            cancerdash.compare(whole, study_of(other))


def test_the_clinics_score_keeps_its_own_auc():
    frame = clinic()
    study = study_of(frame)
    own = roc_auc_score(frame.diagnosis == "malignant", frame["Tumour size"])
    assert study.resampling.values(clinic_predictions(study, ["Tumour size"]))["auc"] == pytest.approx(own)
    assert study.resampling.values(clinic_predictions(study, ["age", "noise"]))["auc"] < 0.58


def test_shuffled_runs_pick_their_own_best_model_and_select_inside_their_folds():
    recipe = Recipe(select="anova:k=5", models=("logistic", "knn", "naive-bayes", "decision-tree"), folds=2)
    study = cancerdash.run(cohorts.table(rows=60, columns=150, signal=0), recipe, workers=1)
    test = cancerdash.permutation_test(study, 30, Processes(1))
    assert 0.5 < np.mean(test.shuffled) < 0.62
    assert test.p_value > 0.05
    assert cancerdash.permutation_test(study, 4, Processes(2)).shuffled == test.shuffled[:4]


def test_train_gives_a_p_value_that_the_report_repeats(command, refusal, tmp_path):
    clinic(120).to_csv(file := tmp_path / "clinic.csv", index=False)
    train = ("train", file, "--model", "logistic", "--folds", 3, "--workers", 1, "--out", tmp_path / "study")
    assert command(*train, "--permutations", 19)["permutations"]["p_value"] == 0.05
    command("report", tmp_path / "study", "--out", report := tmp_path / "report.html")
    assert "p = 0.05" in report.read_text("utf-8")
    command(*train, "--seed", 1)
    command("report", tmp_path / "study", "--out", report)
    assert "p = 0.05" not in report.read_text("utf-8")
    assert "1 to 10,000" in refusal(*train, "--permutations", -1)


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 1)), min_size=1), st.booleans())
def test_a_shuffle_moves_whole_patients(rows, one_outcome_each):
    groups, y = np.array(rows).T
    y = groups % 2 if one_outcome_each else y
    drawn = shuffled_rows(y, groups, np.random.default_rng(0))
    donors = [set(groups[drawn[groups == each]]) for each in np.unique(groups)]
    assert sorted(donor for (donor,) in donors) == np.unique(groups).tolist()
