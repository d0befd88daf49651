import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve

from cancerdash.metrics.calibration import fit_scaling, reliability
from cancerdash.metrics.classification import at_threshold, cut_counts, measure
from cancerdash.outcomes.classes import Classes
from cancerdash.study.analyses.compare import paired_difference
from cancerdash.study.intervals import HeldOut, Resampling


@given(seed=st.integers(0, 10_000), classes=st.integers(2, 4))
def test_weighted_scores_agree_with_scikit_learn(seed, classes):
    rng = np.random.default_rng(seed)
    truth, called, weights = np.arange(40) % classes, rng.integers(classes, size=40), rng.random(40)
    votes = rng.integers(1, 4, (40, classes))  # few values, so that scores tie
    probability = votes / votes.sum(axis=1, keepdims=True)
    scores = {name: value[0] for name, value in measure(truth, probability, called, weights[:, None]).items()}
    given = {"y_true": truth, "y_pred": called, "sample_weight": weights}
    of_class = {**given, "average": "binary" if classes == 2 else "macro", "zero_division": 0}
    shown = probability[:, 1] if classes == 2 else probability
    expected = {
        "auc": sk.roc_auc_score(truth, shown, sample_weight=weights, multi_class="ovr"),
        "accuracy": sk.accuracy_score(**given),
        "balanced_accuracy": sk.balanced_accuracy_score(**given),
        "precision": sk.precision_score(**of_class),
        "recall": sk.recall_score(**of_class),
        "f1": sk.f1_score(**of_class),
        "f1@macro": sk.f1_score(**given, average="macro"),
        "precision@0": sk.precision_score(**given, average=None, zero_division=0)[0],
        "false_negative_rate": 1 - sk.recall_score(**of_class),
        "false_positive_rate@1": np.average(called[truth != 1] == 1, weights=weights[truth != 1]),
        "mcc": sk.matthews_corrcoef(**given),
        "kappa": sk.cohen_kappa_score(truth, called, sample_weight=weights),
        "brier": sk.brier_score_loss(truth, shown, sample_weight=weights),
    }
    assert {name: scores[name] for name in expected} == pytest.approx(expected)


def test_curves_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    score = rng.random(300)
    positive = rng.random(300) < score
    found, false = cut_counts(positive, score.round(1))
    fpr, tpr, _ = sk.roc_curve(positive, score.round(1), drop_intermediate=False)
    np.testing.assert_allclose([found / found[-1], false / false[-1]], [tpr[1:], fpr[1:]])
    observed, predicted = calibration_curve(positive, score, n_bins=10, strategy="quantile")
    np.testing.assert_allclose(reliability(positive, score)[:2], [predicted, observed])


def test_predictive_values_follow_the_prevalence():
    positive, probability = np.arange(20) < 10, np.r_[[0.9] * 9, 0.1, [0.9] * 2, [0.1] * 8]
    assert at_threshold(positive, probability, 0.5, prevalence=0.01) == pytest.approx(
        {"sensitivity": 0.9, "specificity": 0.8, "ppv": 9 / 207, "npv": 792 / 793}
    )


def test_scaling_recovers_an_overconfident_models_slope():
    rng = np.random.default_rng(0)
    log_odds = rng.normal(0, 2, 20_000)
    truth = (rng.random(20_000) < 1 / (1 + np.exp(-log_odds))).astype(int)
    slope, offsets = fit_scaling(np.c_[0 * log_odds, 4 * log_odds + 2], truth)
    assert (slope, offsets[1] - offsets[0]) == pytest.approx((0.25, -0.5), abs=0.03)


@pytest.fixture
def wdbc(shared):
    frame = pd.read_csv(shared / "data/tables/wdbc_kaggle.csv")
    return frame, Classes("diagnosis", (frame["diagnosis"] == "M").to_numpy(int), ("B", "M"))


def test_errors_agree_with_weka(shared, wdbc):
    weka, outcome = json.loads((shared / "reference/weka.json").read_text())["errors"], wdbc[1]
    malignant = np.array(weka["probability_of_M"])
    scores = outcome.score(outcome.call(np.c_[1 - malignant, malignant]))
    ours = [scores[name] for name in ("kappa", "mae", "rmse", "rae", "rrse")]
    assert ours == pytest.approx(
        [weka["kappa"], weka["mae"], weka["rmse"], weka["rae_percent"] / 100, weka["rrse_percent"] / 100], abs=1e-4
    )


def test_intervals_for_a_fixed_score_agree_with_delongs_in_r(shared, wdbc):
    frame, outcome = wdbc
    delong = json.loads((shared / "reference/r.json").read_text())["wdbc_delong"]
    rows, repeats = np.arange(len(frame)), []
    resampling = Resampling(outcome, rows, inflation=1)
    for column in ("texture_mean", "smoothness_worst"):
        score = frame[column] / frame[column].max()
        repeats.append([HeldOut(rows, outcome.call(np.c_[1 - score, score]))])
        auc = resampling.scores(repeats[-1])["auc"]
        assert auc.value == pytest.approx(delong[column]["value"], abs=1e-8)
        assert auc.model_dump() == pytest.approx(delong[column], abs=0.005)
    difference = paired_difference(resampling, *repeats)["auc"]
    z = 0.726  # of R's paired p, 0.468
    assert abs(difference.value) / ((difference.high - difference.low) / 3.92) == pytest.approx(z, rel=0.08)


def test_two_rows_do_not_show_that_one_model_is_better():
    outcome, rows = Classes("y", np.arange(200) % 2, ("a", "b")), np.arange(200)
    right = np.eye(2)[outcome.y]
    worse, better = ([HeldOut(rows, outcome.call(each))] for each in (np.r_[1 - right[:2], right[2:]], right))
    gain = paired_difference(Resampling(outcome, rows), worse, better)["accuracy"]
    assert gain.low < 0 < gain.value == pytest.approx(0.01)
