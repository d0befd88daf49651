import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import cancerdash
from cancerdash import InputError
from cancerdash.metrics.usefulness import net_benefit, slope_and_intercept
from tests.patients import clinic, model


def test_scores_slope_and_subgroups_agree_with_scikit_learn(command, tmp_path):
    new = clinic(600, seed=1)
    new.to_csv(tmp_path / "new.csv", index=False)
    cancerdash.save_model(model(), tmp_path / "model.zip")
    result = command("validate", tmp_path / "model.zip", tmp_path / "new.csv", "--subgroup", "GRADE")
    truth, probability = new.diagnosis == "malignant", model().predict(new).probability[:, 1]
    auc, low = result["scores"]["auc"], new.grade == "Low"
    assert auc["low"] < auc["value"] == pytest.approx(roc_auc_score(truth, probability))
    assert result["subgroups"]["Low"]["scores"]["auc"]["value"] == pytest.approx(
        roc_auc_score(truth[low], probability[low])
    )
    slope = LogisticRegression(C=np.inf, tol=1e-9).fit(logit(probability)[:, None], truth).coef_[0, 0]
    assert result["calibration"]["malignant"]["slope"]["value"] == pytest.approx(slope, abs=1e-3)
    assert (result["seen_in_training"], result["shifted"], result["warnings"]) == (0, {}, [])


def test_training_rows_and_shifted_columns_are_found():
    new = clinic(200, seed=1)
    validation = cancerdash.validate(model(), pd.concat([clinic()[:7], new.assign(age=new.age + 8)]))
    assert validation.warnings[0].startswith("7 of 207 rows were also in the model's training data")
    assert validation.shifts == {"age": pytest.approx(1, abs=0.2)}


def test_classes_match_by_text_or_by_which_is_the_disease():
    new = clinic(seed=1)
    expected = cancerdash.validate(model(), new).scores
    for names in (("BENIGN", "Malignant"), ("B", "M"), (0, 1)):
        renamed = new.assign(diagnosis=new.diagnosis.map(dict(zip(("benign", "malignant"), names, strict=True))))
        assert cancerdash.validate(model(), renamed).scores == expected
    unclear = new.assign(diagnosis=new.diagnosis.map({"benign": "type Q", "malignant": "type P"}))
    with pytest.raises(InputError, match="the model's classes are"):
        cancerdash.validate(model(), unclear)
    assert cancerdash.validate(model(), unclear, positive="type P").scores == expected
    with pytest.raises(InputError, match="which holds the true class"):
        cancerdash.validate(model(), new.drop(columns="diagnosis"))
    with pytest.raises(InputError, match="Every row is"):
        cancerdash.validate(model(), new[new.diagnosis == "benign"])


def test_a_known_miscalibration_is_recovered_and_separated_rows_have_no_slope():
    rng = np.random.default_rng(0)
    odds, ones = rng.normal(size=20_000), np.ones(20_000)
    for stated, which, expected in ((2 * odds, 0, 0.5), (odds - 0.7, 1, 0.7)):
        happened = rng.random(len(odds)) < expit(odds)
        score = slope_and_intercept(happened, expit(stated), ones, np.arange(len(odds)))[which]
        assert score.low < expected < score.high < score.low + 0.07
    assert np.isnan(slope_and_intercept(odds[:50] > 0, expit(odds[:50]), ones[:50], np.arange(50))[0].value)


def test_net_benefit_by_hand():
    happened, probability = np.array([True, True, False, False, False]), np.array([0.9, 0.3, 0.6, 0.25, 0.1])
    benefit = net_benefit(happened, probability, np.ones(5), np.array([0.2, 0.5]))
    assert benefit == pytest.approx([2 / 5 - 2 / 5 * 0.25, 1 / 5 - 1 / 5])


def test_a_model_from_rotterdam_reaches_the_published_concordance_on_gbsg(shared):
    """The worked example of docs/predict.md. R's linear Cox model gets 0.663."""
    rotterdam, gbsg = (pd.read_csv(shared / "data" / "tables" / f"{name}.csv") for name in ("rotterdam", "gbsg"))
    rotterdam["status"] = rotterdam.recur | rotterdam.death
    rotterdam["rfstime"] = rotterdam.rtime.where(rotterdam.recur == 1, rotterdam.dtime)
    gbsg["size"] = pd.cut(gbsg["size"], [0, 20, 50, np.inf], labels=["<=20", "20-50", ">50"])
    study = cancerdash.run(cancerdash.read(rotterdam[gbsg.columns], time="rfstime", event="status"), workers=1)
    best, cox = (cancerdash.validate(cancerdash.Model.of(study, name), gbsg) for name in (study.best, "cox"))
    assert round(best.scores["c_index"].value, 2) >= 0.68
    assert cox.scores["c_index"].value == pytest.approx(0.663, abs=0.002)
    in_months = gbsg.assign(rfstime=gbsg.rfstime * 12 / 365.25).rename(columns={"rfstime": "rfs_months"})
    again = cancerdash.validate(best.model, in_months, time="rfs_months")
    assert again.scores["brier"].value == pytest.approx(best.scores["brier"].value)
