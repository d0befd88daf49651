import numpy as np
import pandas as pd
import pytest

import cancerdash
from cancerdash import InputError, Model
from cancerdash.data.source import Source
from cancerdash.model.rows import Recoding
from tests.patients import PATIENT, WOMAN, clinic, cox, follow_up_model, followed, model, study_of


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"age": 999}, "“age” is 999 (training had 30 to 79)"),
        ({"age": 150}, "“age” is 150"),
        ({"size": -50}, "“size” is -50"),
        ({"nodes": -1}, "“nodes” is -1"),
        ({"meno": 0.5}, "“meno” is 0.5 (training had only 0 and 1)"),
        ({"meno": 2}, "“meno” is 2"),
        ({"grade": 4}, "“grade” is 4 (training had only 1, 2 and 3)"),
    ],
)
def test_a_value_that_cannot_be_is_refused_by_name(change, named):
    (prediction,) = cox().predict(WOMAN | change)
    assert named in prediction.refused
    assert prediction.probabilities == {}


@pytest.mark.parametrize("change", [{"age": 83}, {"age": 19}, {"nodes": 0}, {"nodes": 45}, {"size": 140}])
def test_a_value_that_is_only_unusual_gets_a_caution(change):
    ((column, value),) = change.items()
    (caution,) = cox().predict(WOMAN | change)[0].cautions
    assert f"“{column}” is {value} (training had" in caution


def test_ordinary_patients_are_never_refused():
    frame = followed().assign(births=np.random.default_rng(0).poisson(0.6, 400), year=np.arange(400) % 10 + 1975)
    new = followed(5000, seed=1).assign(births=np.random.default_rng(1).poisson(0.6, 5000), year=1994)
    trained = follow_up_model(frame.replace({"grade": {1: 2}}))
    assert {"births", "year", "grade"} <= set(trained.needs.names)
    assert trained.predict(new).refused == {}


def test_a_grade_below_those_in_training_is_taken_at_its_value():
    trained = follow_up_model(followed().replace({"grade": {1: 3, 2: 3, 3: 4}}))
    risks = [trained.predict(WOMAN | {"grade": grade})[0].describe()["risk"] for grade in (1, 2, 3)]
    assert risks[1] - risks[0] == pytest.approx(risks[2] - risks[1]) and risks[0] < risks[1]


def test_a_number_in_another_unit_is_not_taken_at_face_value():
    rows = [f"55,1,{size},2,3" for size in ("6 cm", 60, "", 25)]
    in_cm, _, empty, _ = cox().predict(Source("new.csv", "\n".join([",".join(WOMAN), *rows]).encode()))
    (alone,), (in_mm,) = (cox().predict(WOMAN | {"size": size}) for size in ("6 cm", "25 mm"))
    for prediction in (in_cm, alone):
        assert prediction.probabilities == empty.probabilities
        assert "“size” is “6 cm”" in prediction.cautions[0]
    assert in_mm.probabilities == cox().predict(WOMAN)[0].probabilities
    assert "“size” is given in mm" in in_mm.cautions[0]


def test_gaps_that_training_also_had_are_scored_with_a_caution():
    frame = clinic().assign(a=clinic(seed=1).noise, b=clinic(seed=2).noise)
    frame.loc[:40, ["Tumour size", "noise", "a", "b"]] = None
    trained = Model.of(study_of(frame))
    (prediction,) = trained.predict({"grade": "High", "age": 55})
    assert prediction.cautions[0].startswith("Missing, and imputed from the training data: “Tumour size”")
    assert "relies mostly on what is missing" in prediction.cautions[1]
    assert "5 of 6 values" in trained.predict({"age": 55})[0].refused


def test_the_training_files_code_for_a_gap_stays_a_gap(tmp_path):
    frame = followed()
    frame.loc[:20, "age"] = 999
    cancerdash.save_model(follow_up_model(frame), tmp_path / "model.zip")
    trained = cancerdash.load_model(tmp_path / "model.zip")
    (coded,), (empty,) = (trained.predict(WOMAN | {"age": age}) for age in (999, None))
    assert (coded.probabilities, coded.cautions) == (empty.probabilities, empty.cautions)
    assert "“age” is 888" in trained.predict(WOMAN | {"age": 888})[0].refused


def test_a_model_that_takes_gaps_does_not_claim_to_impute_them():
    (caution,) = model("c50").predict(PATIENT | {"age": None})[0].cautions
    assert caution == "Missing, and left to the model's own rule for gaps: “age”."


def test_a_column_coded_otherwise_is_left_out_whole_and_can_be_mapped():
    new = followed(100, seed=1)
    expected, other = cox().predict(new).probability, new.assign(meno=new.meno + 1)
    predictions = cox().predict(other)
    assert predictions.probability == pytest.approx(cox().predict(new.drop(columns="meno")).probability)
    assert predictions[0].cautions[0].startswith("“meno” was not used")
    assert predictions.rows.unmatched == ["meno"]
    other = other.assign(size=new["size"] / 10).rename(columns={"size": "cm"})
    recoding = Recoding(columns={"Size": "cm"}, factors={"size": 10}, values={"meno": {1: 0, 2: 1}})
    mapped = cox().predict(other, recoding=recoding)
    assert (mapped.probability, mapped.rows.warnings) == (pytest.approx(expected), ())
    with pytest.raises(InputError, match="Did you mean “size”"):
        cox().predict(other, recoding=Recoding(columns={"sise": "cm"}))


def test_the_command_maps_numbers_into_bands(command, refusal, tmp_path):
    cancerdash.save_model(model(), file := tmp_path / "model.zip")
    new = pd.DataFrame([PATIENT] * 3).assign(grade=["Low", "Middle", "High"])
    new.rename(columns={"grade": "score"}).assign(score=[20, 20.5, 51]).to_csv(tmp_path / "new.csv", index=False)
    bands = ["grade:<=20=Low", "grade:20-50=Middle", "grade:>50=High"]
    found = command("predict", file, tmp_path / "new.csv", "--map", "grade=score", "--map-value", *bands)
    assert [each["probabilities"] for each in found["predictions"]] == [p.probabilities for p in model().predict(new)]
    assert "COL:OLD=NEW" in refusal("predict", file, tmp_path / "new.csv", "--map-value", "grade")
