import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as some

from cancerdash.errors import InputError
from cancerdash.scan.case.case import Case
from cancerdash.scan.case.change import Change, Pairing
from cancerdash.scan.case.compare import Comparison
from cancerdash.scan.case.guidelines import GUIDELINES
from cancerdash.scan.case.nodule import Nodule
from cancerdash.scan.case.terms import PatientTerms, checked
from cancerdash.scan.spot import Spot
from cancerdash.scan.volume import Place, Volume

VOLUME = Volume(np.zeros((1, 16, 16), np.int16), np.ones(2), np.zeros(1))


def spot(mm, type="solid", **more):
    return Spot(Place(0, 0, 0), long_mm=mm, short_mm=mm, type=type, **more)


def case_of(guideline, *spots, pairing=None, days=None, state="accepted", **answers):
    answers = checked(answers)
    patient = {name: answers.pop(name) for name in PatientTerms.model_fields if name in answers}
    marks = [Nodule(each, state, answers=answers, pairing=pairing) for each in spots]
    return Case(VOLUME, marks, patient, guideline, pairing and Comparison(VOLUME, VOLUME, days, None))


def case_in(row):
    def number(name):
        return float(row[name]) if row[name] else None

    other = dict((item.split("=") + ["yes"])[:2] for item in row["other"].split(";") if item)  # noqa: RUF005
    if other.pop("clinician-confirms-slow-growth", None):
        other["slow_growth"] = "yes"
    kind, pairing = row["type"].replace("ground-glass", "ground glass"), None
    if row["history"] == "new":
        pairing = Pairing()
    elif row["history"] != "baseline":
        solid = float(other.pop("prior-solid-mm")) if "prior-solid-mm" in other else None
        pairing = Pairing(spot(number("prior_diameter_mm") or 0, solid_mm=solid, volume_mm3=number("prior_volume_mm3")))
    now = spot(number("diameter_mm") or 0, kind, solid_mm=number("solid_mm"), volume_mm3=number("volume_mm3"))
    answers = other | {name: row[name] for name in ("age", "risk") if row[name]}
    spots = [now, now] if row["count"] == "multiple" else [now]
    return case_of(row["guideline"], *spots, pairing=pairing, days=number("days"), **answers)


def test_all_the_published_cases(shared):
    with (shared / "guidelines/cases.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 68
    assert [(row["note"], case_in(row).follow_up.code) for row in rows] == [
        (row["note"], row["expected"]) for row in rows
    ]


def test_what_is_needed_is_asked_and_what_is_unanswered_is_stated():
    assert case_of("fleischner", spot(5)).follow_up.needs == ("“Age”", "“Risk of lung cancer”")
    advice = case_of("fleischner", spot(5), age=60, risk="low", screening="no").follow_up.advice
    assert ("provided that the patient has no known cancer" in advice, "screening" in advice) == (True, False)


def test_the_worst_nodule_governs_and_a_lesser_one_holds_nothing_up():
    follow_up = case_of("fleischner", spot(4), spot(9), age=60).follow_up
    assert (follow_up.code, follow_up.nodule) == ("ct-3-6", 2)


@pytest.mark.parametrize(("mm", "age", "code"), [(25, 70, "pet-ct"), (12, 60, None)])
def test_bts_asks_for_brocks_terms_only_if_they_could_change_the_step(mm, age, code):
    assert case_of("bts", spot(mm), age=age).follow_up.code == code


def test_on_screen_only_accepted_nodules_count():
    case = case_of("lung-rads", spot(20), spot(7), state="suggested")
    assert case.follow_up.code is None
    case.marks[1].state = "accepted"
    assert case.follow_up.code == "3"
    case.is_reviewed = False
    assert case.follow_up.code == "4B"


@pytest.mark.parametrize("guideline", GUIDELINES)
def test_no_mark_is_never_called_clear(guideline):
    assert "not thereby clear" in case_of(guideline, age=60).follow_up.advice


SPOTS = some.builds(
    spot,
    some.floats(1, 60),
    some.sampled_from(["solid", "part-solid", "ground glass", None]),
    solid_mm=some.none() | some.floats(0, 12),
    volume_mm3=some.none() | some.floats(1, 9000),
)
PAIRINGS = some.sampled_from([None, Pairing(), Pairing(unknown="not covered")]) | some.builds(Pairing, SPOTS)


@given(some.sampled_from(list(GUIDELINES)), SPOTS, PAIRINGS, some.none() | some.integers(1, 2000))
def test_any_nodule_gets_a_step_with_its_rule_or_a_request(guideline, now, pairing, days):
    follow_up = case_of(guideline, now, pairing=pairing, days=days, age=60).follow_up
    assert follow_up.needs or (follow_up.code in GUIDELINES[guideline].actions and follow_up.rule)


@pytest.mark.parametrize(
    ("before", "now", "status", "doubling"),
    [(500, 1000, "grown", 90), (500, 620, "stable", None), (500, 380, "smaller", None), (30, 40, "stable", None)],
)
def test_a_change_within_measurement_error_is_stable(before, now, status, doubling):
    change = Change.of(spot(9, volume_mm3=now), Pairing(spot(9, volume_mm3=before)), 90)
    assert (change.status, change.doubling_days) == (status, doubling)


@pytest.mark.parametrize(
    ("answer", "said"), [({"agee": 1}, "mean “age”"), ({"age": "old"}, "Age cannot be"), ({"female": "2"}, "yes or no")]
)
def test_a_bad_answer_is_named(answer, said):
    with pytest.raises(InputError, match=said):
        checked(answer)
