from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import cancerdash
from cancerdash import InputError, Model
from cancerdash.data.source import Source
from cancerdash.model.names import matching
from cancerdash.report.documents.patient import patient_page
from cancerdash.report.text import answer
from tests import cohorts
from tests.patients import PATIENT, clinic, model, study_of


def csv(*lines):
    return Source("new.csv", "\n".join(lines).encode())


def malignant(prediction):
    return prediction.probabilities["malignant"]


def test_columns_and_categories_match_whatever_their_order_case_or_spacing():
    (clean,) = model().predict(PATIENT)
    (messy,) = model().predict(csv("NOISE,Age,extra,ID,Grade, tumour_size ", "0.1,55,x,007,HIGH,24"))
    assert (messy.probabilities, messy.cautions, messy.id) == (clean.probabilities, [], "007")


def test_a_sign_tells_columns_apart_and_two_alike_are_an_error():
    assert matching(["CD4+", "CD4-"], ["cd4 -", "cd_4+"]) == {"CD4+": "cd_4+", "CD4-": "cd4 -"}
    assert matching(["CD4+"], ["CD4-"]) == {}
    with pytest.raises(InputError, match="could each be “age”"):
        matching(["age"], ["Age", "AGE"])


def test_a_stray_word_or_an_empty_row_costs_only_its_own_row():
    header = "id,Tumour size,grade,age,noise"
    good, stray, empty, big = model().predict(
        csv(header, "a,24,High,55,0.1", "b,24,High,old,0.1", "c,,,,", "d,1e300,High,55,0.1")
    )
    assert good.probabilities == pytest.approx(model().predict(PATIENT)[0].probabilities)
    assert good.cautions == []
    assert "“age” is “old”" in stray.cautions[0]
    assert empty.describe() == {"row": 3, "id": "c", "refused": empty.refused}
    assert "4 of 4" in empty.refused
    assert "“Tumour size” is 1e+300" in big.refused


def test_a_row_is_refused_without_what_matters_but_not_without_what_does_not():
    assert "“Tumour size”" in model().predict(PATIENT | {"Tumour size": None})[0].refused
    (imputed,) = model().predict({"Tumour size": 24, "grade": "High"})
    assert imputed.cautions == ["Missing, and imputed from the training data: “age” and “noise”."]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"age": 110}, "Outside the training range: “age” is 110"),
        ({"Tumour size": 2.0}, "Check the unit: “Tumour size” is 2 "),
        ({"grade": "Extreme"}, "Unseen category: “grade” is “Extreme”"),
    ],
)
def test_cautions(change, said):
    assert model().predict(PATIENT | change)[0].cautions[0].startswith(said)


def test_a_change_of_unit_shows_in_a_batch_even_within_the_training_range():
    frame = clinic().assign(marker=np.random.default_rng(0).lognormal(3, 1, 300))
    frame.loc[0, "marker"] = 0
    trained = Model.of(study_of(frame))
    assert not any(each.cautions for each in trained.predict(frame))
    assert (
        "unit of the whole column: “marker”" in trained.predict(frame.assign(marker=frame.marker / 10))[1].cautions[0]
    )


def test_a_model_of_noise_says_so_and_is_uncertain():
    guessing = Model.of(study_of(clinic().drop(columns=["Tumour size", "grade"])))
    predictions = guessing.predict(clinic(seed=1))
    assert "did not clearly beat the baseline" in predictions[0].cautions[0]
    assert predictions.uncertain.all()


@pytest.mark.parametrize("confidence", [0.8, 0.95])
def test_few_of_a_class_are_confidently_called_wrong(confidence):
    new = clinic(4000, seed=1)
    predictions = model().predict(new, confidence=confidence)
    truth = (new.diagnosis == "malignant").to_numpy()
    wrong = (predictions.called != truth) & ~predictions.uncertain
    assert max(wrong[truth].mean(), wrong[~truth].mean()) < 1 - confidence + 0.03
    assert predictions.uncertain.mean() < 0.9


def test_a_prevalence_moves_the_odds_by_bayes_rule_and_the_reasons_with_them():
    trained = (clinic().diagnosis == "malignant").mean()
    before, (after,) = malignant(model().predict(PATIENT)[0]), model().predict(PATIENT, prevalence=0.02)
    odds = before / (1 - before) * (0.02 / 0.98) / (trained / (1 - trained))
    assert malignant(after) == pytest.approx(odds / (1 + odds))
    assert after.reasons.base + sum(each.effect for each in after.reasons.each) == pytest.approx(malignant(after))
    with pytest.raises(InputError, match="between 0 and 1"):
        model().predict(PATIENT, prevalence=5)


def test_a_file_of_other_columns_is_bad_input():
    with pytest.raises(InputError, match="none of the columns"):
        model().predict(csv("height,weight", "1.5,60", "1.7,70"))


def test_only_the_columns_that_survive_selection_are_needed():
    selected = Model.of(study_of(clinic(), select="anova:k=1"))
    assert selected.needs.names == ("Tumour size",)
    (alone,), (whole,) = selected.predict({"tumour size": 30}), selected.predict(PATIENT | {"Tumour size": 30})
    assert (alone.probabilities, alone.cautions) == (whole.probabilities, [])


def test_the_command_prints_a_prediction_a_row_and_writes_them_under_their_ids(command, refusal, tmp_path):
    cancerdash.save_model(model(), tmp_path / "model.zip")
    new = clinic(3, seed=1)
    new.loc[1, ["Tumour size", "grade", "age", "noise"]] = None
    new.to_csv(file := tmp_path / "new.csv", index=False)
    first, second, _ = command("predict", tmp_path / "model.zip", file, "--out", tmp_path / "out.csv")["predictions"]
    assert first["label"] == max(first["probabilities"], key=first["probabilities"].get)
    assert first["reasons"]["effects"][0]["column"] in ("Tumour size", "grade")
    assert second.keys() == {"row", "id", "refused"}
    assert (tmp_path / "out.csv").read_text("utf-8").splitlines()[2].startswith("P1-000001,2,,,,")
    assert "is the data itself" in refusal("predict", tmp_path / "model.zip", file, "--out", file)
    assert "There is no model" in refusal("predict", tmp_path / "nothing", file)
    assert "not a cancerdash model" in refusal("predict", file, file)


def test_a_time_to_an_event_gets_its_chance_by_year():
    cohort = cancerdash.read("gbsg2")
    trained = Model.of(cancerdash.run(cohort, cancerdash.Recipe(models="cox", folds=3), workers=1))
    predictions = trained.predict("gbsg2")
    described = predictions[0].describe()
    assert described["probabilities"]["recurrence or death within 5 years"] == pytest.approx(described["by_year_5"])
    assert described["by_year_1"] < described["by_year_5"]
    # Kaplan-Meier gives 0.492 free of the event at five years (Sauerbrei and Royston's data, by R's survfit).
    assert predictions.shares[1] == pytest.approx(0.508, abs=0.002)
    assert predictions.probability[:, 1].mean() == pytest.approx(0.508, abs=0.03)


def test_bands_that_look_like_numbers_match_in_a_single_row_and_plain_numbers_do_not():
    banded = Model.of(study_of(clinic().replace({"Low": "<=20", "Middle": "20-50", "High": ">50"})))
    header = "Tumour size,grade,age,noise"
    together = banded.predict(csv(header, "24,<=20,55,0.1", "24,20-50,55,0.1", "24,>50,55,0.1"))
    for band, expected in zip(("<=20", "20-50", ">50"), together, strict=True):
        (alone,) = banded.predict(csv(header, f"24,{band},55,0.1"))
        assert (malignant(alone), alone.cautions) == (pytest.approx(malignant(expected)), [])
    assert "Unseen category" in banded.predict(PATIENT | {"grade": 50})[0].cautions[0]


def test_an_image_is_predicted_and_a_strange_or_broken_one_refused(tmp_path):
    cohort, new = (cohorts.make("images", "classes", seed) for seed in (0, 1))
    trained = Model.of(
        cancerdash.run(cohort, cancerdash.Recipe(prepare="pixels", models="logistic", folds=2), workers=1)
    )
    noise = np.random.default_rng(0).integers(256, size=new.values.shape[1:], dtype=np.uint8)
    for name, image in {"a": new.values[0], "b": noise, "c": 0 * noise}.items():
        Image.fromarray(image.squeeze()).save(tmp_path / f"{name}.png")
    (tmp_path / "d.png").write_bytes(b"\x89PNG, cut off")
    usual, static, blank, broken = trained.predict(tmp_path)
    assert list(usual.probabilities.values()) == pytest.approx(trained.predict_values(new.values)["probability"][0])
    assert "unlike any" in static.refused and "unlike any" in blank.refused
    assert (broken.id, broken.refused[:24]) == ("d.png", "The image cannot be read")
    with pytest.raises(InputError, match="trained on images"):
        trained.predict("wdbc")


def test_one_sample_with_its_genes_in_rows():
    cohort = cohorts.table(columns=40)
    trained = Model.of(cancerdash.run(cohort, cancerdash.Recipe(models="logistic", folds=2), workers=1))
    lines = (f"{name},{value:.9f}" for name, value in zip(cohort.columns.names, cohort.values[0], strict=True))
    (prediction,) = trained.predict(csv("gene,S1", *lines))
    assert prediction.id == "S1"
    assert prediction.batch.probability == pytest.approx(trained.predict_values(cohort.values[:1])["probability"])


def test_a_row_of_empty_cells_is_refused_in_its_place():
    header, row = "Tumour size,grade,age,noise", "24,High,55,0.1"
    assert [bool(each.refused) for each in model().predict(csv(header, row, ",,,", row))] == [False, True, False]
    assert [bool(each.refused) for each in model().predict(csv(header, ",,,"))] == [True]


def test_an_answer_its_table_and_its_page_name_the_model_and_the_prevalence():
    titled = replace(model(), title="Clinic, <2024>")
    predictions = titled.predict(PATIENT, prevalence=0.03)
    (row,) = predictions.to_frame().to_dict("records")
    assert (row["model"], row["prevalence"]) == ("Logistic regression from “Clinic, <2024>”", 0.03)
    context, page = answer.in_context(predictions[0]), patient_page(predictions[0])
    assert "your prevalence of 3%" in context and row["model"] in context
    assert "Clinic, &lt;2024&gt;" in page and "your prevalence of 3%" in page
    assert "training cohort it was" not in page and "%" not in answer.about_reasons(predictions[0].reasons)
