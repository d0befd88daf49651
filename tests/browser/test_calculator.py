"""The exported calculator, opened from a file with no network, against `predict`."""

import numpy as np
import pytest

import cancerdash
from cancerdash import Model
from cancerdash.report.text import answer
from tests.browser import driver
from tests.patients import (
    HOSTILE,
    PATIENT,
    WOMAN,
    clinic,
    expression,
    follow_up_model,
    followed,
    hostile,
    model,
    study_of,
)

FILL = """values => document.querySelectorAll("#patient [name]").forEach((field) => {
    field.value = values[field.name] ?? "";
    field.dispatchEvent(new Event("input", { bubbles: true }));
})"""
PATIENT_CHANGES = [
    *({"age": value} for value in (None, 110, 999, "old", "55,5")),
    *({"Tumour size": value} for value in (None, 2, 100, -3)),
    {"grade": None, "noise": None},
    {"grade": None, "noise": None, "age": None},
]
WOMAN_CHANGES = [{"age": 83}, {"meno": 0.5}, {"grade": 9, "size": -1, "age": 999, "nodes": -2}, {"size": None}]


@pytest.fixture
def opened(browser, tmp_path):
    page, problems = driver.new_page(browser, offline=True), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("dialog", lambda dialog: problems.append(dialog))
    page.on("request", lambda request: request.url.startswith("file:") or problems.append(request.url))

    def open_for(trained):
        cancerdash.save_calculator(trained, tmp_path / "calculator.html")
        page.goto((tmp_path / "calculator.html").as_uri())
        return page

    yield open_for
    page.context.close()
    assert problems == []


def agrees(page, trained, patient, **settings):
    page.evaluate(FILL, patient)
    (expected,) = trained.predict(patient, **settings)
    shown = page.locator("#answer")
    assert shown.locator(".caution").all_text_contents() == (
        [expected.refused] if expected.refused else expected.cautions
    )
    numbers = [float(text) for text in shown.locator("td:nth-child(2)").all_text_contents()]
    by_time = [value for key, value in expected.describe().items() if key.startswith("by_")]
    assert numbers == pytest.approx([*expected.probabilities.values(), *by_time], abs=0.51e-4)
    if not expected.refused:
        assert shown.locator(".lead").text_content() == answer.in_words(expected)
        assert answer.in_context(expected).startswith(shown.locator(".context").text_content() + " Model:")
    return expected


def patients(frame, trained, number=6):
    return frame[list(trained.needs.names)][:number].to_dict("records")


def test_two_classes_with_a_prevalence_and_a_confidence(opened):
    page = opened(model())
    found = [
        agrees(page, model(), each)
        for each in (*patients(clinic(seed=1), model()), *(PATIENT | c for c in PATIENT_CHANGES))
    ]
    assert sum(bool(each.refused) for each in found) == 4
    assert {each.uncertain for each in found if not each.refused} == {True, False}
    page.get_by_label("Your prevalence").fill("3")
    page.get_by_label("uncertain").select_option("80%")
    agrees(page, model(), PATIENT, prevalence=0.03, confidence=0.8)
    page.get_by_role("button", name="Clear").click()
    assert "Enter the patient's values" in page.locator("#answer").text_content()


def test_three_classes_by_the_elastic_net_on_logs(opened):
    frame = clinic().assign(diagnosis=lambda rows: np.where(rows.age > 66, "other", rows.diagnosis))
    trained = Model.of(study_of(frame, "elastic-net", prepare=["log", "standardize"]))
    page = opened(trained)
    for patient in (*patients(clinic(seed=1), trained), PATIENT | {"age": 110, "noise": -2}):
        agrees(page, trained, patient)


@pytest.mark.parametrize(("name", "competing"), [("cox:splines=true", ""), ("cox", "died"), ("elastic-net", "died")])
def test_a_time_to_an_event(opened, name, competing):
    frame = followed()
    frame.loc[:30, "nodes"] = -9
    trained = follow_up_model(frame, name, competing)
    page = opened(trained)
    for patient in (*patients(followed(seed=1), trained), *(WOMAN | c for c in (*WOMAN_CHANGES, {"nodes": -9}))):
        agrees(page, trained, patient)


def test_a_sample_on_another_scale_is_refused(opened):
    trained = Model.of(study_of(expression(), select="anova:k=12"))
    page, (sample,) = opened(trained), patients(expression(seed=1), trained, 1)
    assert not agrees(page, trained, sample).refused
    assert "another scale" in agrees(page, trained, {gene: value - 8 for gene, value in sample.items()}).refused


def test_names_and_labels_stay_text(opened):
    trained = Model.of(study_of(hostile()))
    page = opened(trained)
    agrees(page, trained, dict(zip(HOSTILE, (24, "<b>Low", 110), strict=True)))
    assert page.locator("img, b").count() == 0
    assert HOSTILE[0] in page.locator("#patient").text_content()
