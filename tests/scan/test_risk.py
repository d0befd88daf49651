import pytest

from cancerdash.scan.case.risk import brock, herder_probability, mayo
from cancerdash.scan.case.terms import LABELS, NO_CANCER, OLD_CANCER, RECENT_CANCER, Terms

NO = dict.fromkeys(["family_history", "emphysema", "spiculated", "benign_calcification", "perifissural"], False)
WOMAN = Terms(
    age=70, female=True, ever_smoked=True, earlier_cancer=NO_CANCER, count=1, upper_lobe=True, type="solid", **NO
)


def replace(terms, **changes):
    return terms.model_copy(update=changes)


def both(terms, mm=12):
    return brock(terms, mm, mm).probability, mayo(terms, mm).probability


def test_worked_examples_of_public_calculators():
    assert brock(WOMAN, 4, 4).probability == pytest.approx(0.00635, abs=5e-6)
    assert mayo(replace(WOMAN, age=51, spiculated=True), 12).probability == pytest.approx(0.334, abs=5e-4)
    assert [herder_probability(0.3, uptake) for uptake in ("faint", "moderate")] == pytest.approx(
        [0.213, 0.728], abs=5e-4
    )


@pytest.mark.parametrize("name", sorted(WOMAN.model_fields_set))
def test_no_term_has_a_default(name):
    terms = replace(WOMAN, **{name: None})
    lacking = [risk for risk in (brock(terms, 12, 12), mayo(terms, 12)) if risk.probability is None]
    assert lacking
    assert all(LABELS[name].lower() in risk.note for risk in lacking)


@pytest.mark.parametrize(
    ("change", "mm", "given"),
    [
        ({"count": 2}, 12, [True, False]),
        ({"earlier_cancer": RECENT_CANCER}, 12, [True, False]),
        ({"earlier_cancer": OLD_CANCER}, 12, [True, True]),
        ({"benign_calcification": True}, 12, [False, False]),
        ({"perifissural": True}, 12, [False, False]),
        ({"age": 16}, 12, [False, False]),
        ({}, 3.5, [True, False]),
        ({}, 31, [False, False]),
    ],
)
def test_each_is_withheld_outside_what_it_was_made_for(change, mm, given):
    assert [probability is not None for probability in both(replace(WOMAN, **change), mm)] == given
