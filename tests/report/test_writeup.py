"""What is written of a study must be what the study did."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import cancerdash
from cancerdash.report import sections
from cancerdash.report.text import comparisons, sentences, tables
from cancerdash.report.text.outcomes import wording_of
from cancerdash.report.text.writeup import methods, tripod
from cancerdash.report.text.writeup.cohort import table_one
from tests import cohorts_images_classes, cohorts_table_time_to_event
from tests.patients import clinic, study_of


def answers(study):
    return {item.number: item.known for item in tripod.items(study)}


def with_gaps():
    frame = clinic()
    frame.loc[:9, "age"] = np.nan
    frame.loc[5:11, "Tumour size"] = np.nan
    return frame


def test_the_checklist_has_every_entry_of_the_guideline_in_order():
    parts = {
        3: "abc",
        5: "ab",
        6: "abc",
        8: "abc",
        9: "abc",
        12: "abcdefg",
        18: "abcdef",
        20: "abc",
        23: "ab",
        27: "abc",
    }
    expected = [f"{number}{part}" for number in range(1, 28) for part in parts.get(number, [""])]
    items = tripod.items(study_of(clinic()))
    assert [item.number for item in items] == expected
    assert all(item.known or item.asked for item in items)


def test_no_imputation_is_reported_where_only_outcomes_were_missing():
    frame = clinic()
    frame.loc[:4, "diagnosis"] = None
    said = answers(study_of(frame))["11"]
    assert "No value of any feature was missing" in said and "mean" not in said


@pytest.mark.parametrize(
    ("recipe", "expected"),
    [
        ({"models": "logistic"}, "Each was replaced by its column's mean"),
        ({"models": "c50"}, "None was imputed"),
        ({"models": "c50", "select": "anova:k=3"}, "Each was replaced by its column's mean"),
        ({"models": ("logistic", "c50")}, "For Logistic regression, each was replaced"),
    ],
)
def test_gaps_are_said_to_be_filled_only_for_the_models_that_got_them_filled(recipe, expected):
    said = methods.missing_values(study_of(with_gaps(), **recipe))
    assert "2 features and 12 rows, 17 values in all" in said and expected in said


def test_only_known_patients_are_called_patients():
    assert "held-out patients" in sentences.how_measured(study_of(clinic()))
    nameless = study_of(clinic().drop(columns="patient id"))
    assert "held-out rows" in sentences.how_measured(nameless)
    assert "did not say whose each row was" in methods.splits(nameless)
    recipe = cancerdash.Recipe(prepare="pixels", models="logistic", folds=2)
    images = cancerdash.run(cohorts_images_classes.cohort(rows=20), recipe, workers=1)
    assert "held-out images" in sentences.how_measured(images)
    assert "over images" in methods.measures(images)


def test_the_thresholds_say_how_they_were_chosen():
    frame = clinic()
    assert "The class called is the likeliest" in answers(study_of(frame))["15"]
    rare = frame.drop(frame.index[frame.diagnosis == "malignant"][30:])
    assert f"“malignant” {30 / len(rare):.2f}" in answers(study_of(rare))["15"]


def test_table_one_counts_as_pandas_does():
    frame = with_gaps()
    study = study_of(frame)
    high = (frame.grade == "High").to_numpy()
    lines = {
        row["Characteristic"]: row
        for row in table_one(study, {"High": np.flatnonzero(high), "Not": np.flatnonzero(~high)}, "grade").rows
    }
    assert lines["Rows"]["High"] == str(high.sum())
    assert lines["“malignant”"]["Not"].startswith(f"{(frame.diagnosis[~high] == 'malignant').sum()} (")
    assert lines["age"]["High"] == "{:.3g} ({:.3g} to {:.3g})".format(*frame.age[high].quantile([0.5, 0.25, 0.75]))
    assert lines["age"]["Gaps"] == "10"
    assert not any(name.startswith("grade") for name in lines)


def test_the_median_follow_up_is_that_of_the_reverse_kaplan_meier_curve():
    from scipy.stats import CensoredData, ecdf

    outcome = cohorts_table_time_to_event.cohort(rows=200).outcome
    curve = ecdf(CensoredData.right_censored(outcome.y["time"], outcome.y["event"])).cdf
    assert f"was {curve.quantiles[curve.probabilities >= 0.5][0]:.4g} years" in wording_of(outcome).follow_up()


def test_a_difference_is_called_paired_only_on_the_same_held_out_rows():
    cohort = cancerdash.read(clinic())

    def run(**recipe):
        return cancerdash.run(cohort, cancerdash.Recipe(models="logistic", **recipe), workers=1)

    first, reseeded, folded = run(holdout=0.3), run(holdout=0.3, seed=1), run(folds=3)
    assert "is paired: both scored the same rows, on the same splits" in comparisons.about_pairing(first, first)
    assert "not paired" in comparisons.about_pairing(first, reseeded)
    assert "not paired" in comparisons.about_pairing(first, folded)
    assert "on different splits" in comparisons.about_pairing(folded, run(folds=4))
    assert comparisons.what_differs(first, reseeded).rows == [{"Option": "Seed", "This study": "0", "The other": "1"}]


def test_the_first_sentence_gives_the_gain_over_the_forced_columns():
    weak = study_of(clinic(), force="age")
    gain = weak.appraisal.added_value.gain["auc"]
    assert sentences.answer(weak).startswith(
        f"The other features add to “age”: the gain in AUC is +{gain.value:.3f} (+"
    )
    strong = study_of(clinic(), force=("Tumour size", "grade"))
    assert sentences.answer(strong).startswith("The other features add nothing clear to “Tumour size” and “grade”")


def test_the_headline_names_a_dominant_column_with_both_scores():
    study = study_of(clinic().drop(columns="grade"))
    own, without = study.summary.overall["auc"].value, study.appraisal.dominant.without["auc"].value
    assert own > 0.75 > 0.6 > without
    assert f"AUC {own:.3f}" in sentences.answer(study)
    assert f"rests on “Tumour size”: without it, the AUC is {without:.3f}" in sentences.answer(study)


def test_a_score_with_a_patient_on_both_sides_stands_beside_the_protected_one():
    rng = np.random.default_rng(0)
    patients = pd.DataFrame(rng.normal(size=(60, 8))).add_prefix("x")
    patients = patients.assign(patient=[f"P{n:03}" for n in range(60)], diagnosis=["benign", "malignant"] * 30)
    visits = pd.concat([patients] * 4, ignore_index=True)
    visits.iloc[:, :8] += rng.normal(0, 0.01, (240, 8))
    recipe = cancerdash.Recipe(models="knn:k=1", folds=4)
    study = cancerdash.run(cancerdash.read(visits, patient=""), recipe, workers=1)
    protected = study.appraisal.protected["auc"].value
    assert study.summary.overall["auc"].value > 0.9 > 0.7 > protected
    assert "one patient's rows are on both sides" in sentences.answer(study)
    assert f"the AUC is {protected:.3f}" in sentences.answer(study)
    everything = " ".join([*answers(study).values(), *methods.paragraphs(study)])
    assert "held-out patients" not in everything and "stayed on one side" not in everything


def test_validation_by_site_is_written_up_as_that_and_a_tiny_site_has_no_score():
    frame = clinic().assign(hospital=["North"] * 120 + ["South"] * 100 + ["West"] * 77 + ["Tiny"] * 3)
    study = cancerdash.run(
        cancerdash.read(frame), cancerdash.Recipe(models="logistic", validate_by="hospital"), workers=1
    )
    said = answers(study)
    assert "fold" not in " ".join(said.values()) and "stratified" not in said["12a"]
    assert "random effects" in said["12d"] and "Pooled over 3 sites" in said["23b"] and "new site" in said["23b"]
    assert "tested on 3 to 120 rows" in said["21"]
    _, forest, table, *_ = sections.sites(study)
    rows, predictions = study.once_each("logistic")
    north = roc_auc_score(frame.diagnosis[:120] == "malignant", predictions["probability"][rows < 120, 1])
    assert [(row["hospital"], row["AUC"][:5]) for row in table.rows][::2] == [("North", f"{north:.3f}"), ("Tiny", "–")]
    assert forest.figure.data[1].x[0] == pytest.approx(north)
    assert list(forest.figure.layout.yaxis.ticktext[-2:]) == ["Pooled", "A new site"]


def test_the_baseline_is_that_of_the_rows_that_were_scored():
    frame = clinic().sort_values("Tumour size").assign(year=[2001] * 200 + [2002] * 100)
    recipe = cancerdash.Recipe(models="logistic", validate_from="year=2002")
    study = cancerdash.run(cancerdash.read(frame), recipe, workers=1)
    commonest = frame.diagnosis[200:].value_counts(normalize=True).max()
    assert tables.leaderboard(study)[-1]["Accuracy"] == f"{commonest:.1%}"
