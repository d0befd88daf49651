import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import cancerdash
from cancerdash import InputError
from cancerdash.metrics.usefulness import net_benefit, slope_and_intercept
from cancerdash.report.text import external
from tests import cohorts
from tests.patients import clinic, cox, follow_up_model, followed, model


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
    for names in (("BENIGN", "Malignant"), ("B", "M"), (0, 1), (1, 2)):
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


@pytest.mark.slow
def test_a_model_from_rotterdam_reaches_the_published_concordance_on_gbsg(shared):
    """The worked example of docs/predict.md. R's linear Cox model gets 0.663."""
    rotterdam, gbsg = (pd.read_csv(shared / "data" / "tables" / f"{name}.csv") for name in ("rotterdam", "gbsg"))
    rotterdam["status"] = rotterdam.recur | rotterdam.death
    rotterdam["rfstime"] = rotterdam.rtime.where(rotterdam.recur == 1, rotterdam.dtime)
    gbsg["size"] = pd.cut(gbsg["size"], [0, 20, 50, np.inf], labels=["<=20", "20-50", ">50"])
    study = cancerdash.run(cancerdash.read(rotterdam[gbsg.columns], time="rfstime", event="status"), workers=1)
    best, linear = (cancerdash.validate(cancerdash.Model.of(study, name), gbsg) for name in (study.best, "cox"))
    assert len(best.scored) == 686  # though Rotterdam has no grade 1
    assert round(best.scores["c_index"].value, 2) >= 0.68
    assert linear.scores["c_index"].value == pytest.approx(0.663, abs=0.002)
    in_months = gbsg.assign(rfstime=gbsg.rfstime * 12 / 365.25).rename(columns={"rfstime": "rfs_months"})
    again = cancerdash.validate(best.model, in_months, time="rfs_months")
    assert again.scores["brier"].value == pytest.approx(best.scores["brier"].value)


def test_an_event_coded_1_and_2_is_read_as_in_any_cohort():
    new = followed(seed=1)
    expected = cancerdash.validate(cox(), new)
    for names in ((1, 2), ("censored", "recurrence")):
        validation = cancerdash.validate(cox(), new.assign(status=new.status.map(dict(enumerate(names)))))
        assert (validation.outcome.events, validation.scores) == (new.status.sum(), expected.scores)


def test_an_event_keeps_the_direction_that_training_was_told():
    def turned(frame):
        return frame.assign(status=1 - frame.status).drop(columns="died")

    cohort = cancerdash.read(turned(followed()), time="rfstime", event="status", positive="0")
    trained = cancerdash.Model.of(cancerdash.run(cohort, cancerdash.Recipe(models="cox", folds=2), workers=1))
    assert cancerdash.validate(trained, turned(followed(seed=1))).outcome.events == followed(seed=1).status.sum()


def test_a_cohort_that_shows_the_other_direction_is_asked_about():
    new = followed(seed=1).drop(columns="died")
    turned = new.assign(status=1 - new.status, vital=np.where(new.status, "Died of disease", "Living"))
    with pytest.raises(InputError, match="is the event “0” or “1”"):
        cancerdash.validate(cox(), turned)
    assert cancerdash.validate(cox(), turned, positive="0").outcome.events == new.status.sum()


def test_a_value_that_training_lacked_is_not_censored_in_silence():
    new = followed(seed=1)
    warning = cancerdash.validate(cox(), new.assign(status=new.status + 2 * new.died)).warnings[-1]
    assert "“0” and “2” all count as censored" in warning


def test_a_unit_that_is_open_is_asked_for():
    new = followed(seed=1)
    in_months = new.assign(rfstime=new.rfstime * 12 / 365.25)
    with pytest.raises(InputError, match="What is the unit of “rfstime”") as asked:
        cancerdash.validate(cox(), in_months)
    assert asked.value.option == "unit"
    brier = cancerdash.validate(cox(), in_months, unit="months").scores["brier"]
    assert brier.value == pytest.approx(cancerdash.validate(cox(), new).scores["brier"].value)


def test_a_short_follow_up_is_set_beside_development_at_one_named_horizon():
    def cut_short(frame):
        return frame.assign(status=frame.status * (frame.rfstime <= 800), rfstime=frame.rfstime.clip(upper=800))

    validation = cancerdash.validate(cox(), cut_short(followed(1000, seed=1)))
    described = validation.describe()
    assert described["horizon"] == "2 years" and "up to 2 years" in external.about_scores(validation)
    here, development = (described[key]["brier"]["value"] for key in ("scores", "development_scores"))
    assert here == pytest.approx(development, abs=0.015)
    assert cox().scores["brier"].value > development + 0.02
    assert "uno_c" not in described["development_scores"]


def test_strangers_who_match_by_chance_are_no_overlap_but_the_training_rows_are():
    def coarse(frame):
        return frame.drop(columns=["size", "nodes"])

    trained = follow_up_model(coarse(followed(600)))
    assert 0.7 < trained.profile.chance_of_match < 0.95
    assert cancerdash.validate(trained, coarse(followed(1000, seed=1))).warnings == []
    assert cancerdash.validate(trained, coarse(followed(600))).seen == 600


def test_scores_of_the_rows_that_were_not_refused_do_not_stand_beside_development():
    new = followed(seed=1)
    new.loc[:4, "age"] = 999
    validation = cancerdash.validate(cox(), new)
    headline = external.about_validation(validation)
    assert headline.startswith("On the 395 of 400 rows") and "development" not in headline
    assert "“age” is 999" in validation.warnings[0]
    assert validation.describe()["development_scores"] == {}
    assert "In development" not in external.validation_scores(validation)[0]


def test_missing_inputs_and_another_endpoint_are_warnings():
    new = (
        followed(seed=1).drop(columns=["meno", "age", "died"]).rename(columns={"status": "dead", "rfstime": "os_days"})
    )
    validation = cancerdash.validate(cox(), new, time="os_days", event="dead")
    absent, endpoint = validation.warnings
    assert absent == "2 of the model's 5 inputs are missing in every row: “age” and “meno”."
    assert "this cohort's event is death" in endpoint
    assert validation.external.rows.unmatched == ["age", "meno"]


def numbered(seed, event, rival):
    """Follow-up in which 0 is censoring. A third of the events are the rival's."""
    rng = np.random.default_rng(seed)
    comes, ends = rng.exponential(1500, 300), rng.uniform(1500, 2500, 300)
    status = np.where(comes < ends, rng.choice([event, event, rival], 300), 0)
    return pd.DataFrame({"age": rng.integers(40, 80, 300), "days": np.minimum(comes, ends).round(), "status": status})


def cox_of(frame, **roles):
    study = cancerdash.run(cancerdash.read(frame, **roles), cancerdash.Recipe(models=["cox"], folds=2), workers=1)
    return cancerdash.Model.of(study)


def test_a_third_number_that_competed_in_training_competes_outside():
    trained, new = cox_of(numbered(0, 2, 1), positive="2", competing="status"), numbered(1, 2, 1)
    assert cancerdash.validate(trained, new).outcome.y["competing"].tolist() == (new.status == 1).tolist()


def test_the_training_numbers_the_other_way_round_are_asked_about():
    trained, new = cox_of(numbered(0, 1, 1)), numbered(1, 1, 1)
    reverse = new.assign(status=1 - new.status)
    with pytest.raises(InputError, match="is the event “1” or “0”"):
        cancerdash.validate(trained, reverse)
    assert cancerdash.validate(trained, reverse, positive="0").outcome.events == new.status.sum()


def test_a_competing_event_is_found_under_its_training_name_or_missed_aloud():
    trained, new = follow_up_model(competing="died"), followed(seed=1)
    validation = cancerdash.validate(trained, new)
    assert (validation.outcome.y["competing"].sum(), validation.warnings) == (new.died.sum(), [])
    assert "which this cohort does not mark" in cancerdash.validate(trained, new.drop(columns="died")).warnings[0]


def test_rows_can_be_chosen_by_a_condition():
    new = followed(seed=1)
    assert len(cancerdash.validate(cox(), new, where="age>=50").scored) == (new.age >= 50).sum()


def test_a_good_auc_never_stands_alone_when_the_calls_have_failed():
    new = clinic(600, seed=1)
    validation = cancerdash.validate(model(), new.assign(**{"Tumour size": new["Tumour size"] * 0.25}))
    headline = external.about_validation(validation)
    assert validation.scores["auc"].value > 0.7
    assert "The model calls every row “benign”." in headline and "are too low" in headline
    assert cancerdash.validate(model(), new).failures == []


def test_images_are_scored_by_their_folders(tmp_path):
    cohort, new = (cohorts.make("images", "classes", seed) for seed in (0, 1))
    recipe = cancerdash.Recipe(prepare="pixels", models="logistic", folds=2)
    trained = cancerdash.Model.of(cancerdash.run(cohort, recipe, workers=1))
    for number, (image, answer) in enumerate(zip(new.values, new.outcome.y, strict=True)):
        (folder := tmp_path / "new" / new.outcome.labels[answer]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image.squeeze()).save(folder / f"{number}.png")
    validation = cancerdash.validate(trained, tmp_path / "new")
    expected = roc_auc_score(new.outcome.y, trained.predict_values(new.values)["probability"][:, 1])
    assert validation.scores["auc"].value == pytest.approx(expected)
    assert external.about_validation(validation).startswith(f"On {len(new)} images")
