"""Odds and hazard ratios against R's survival 3.8, sandwich 3.1 and rms 8.1, on `tests.regressions.frame` as `d`."""

import json
from dataclasses import replace

import numpy as np
import pytest

import cancerdash
from cancerdash.data.columns import Columns
from cancerdash.errors import InputError
from cancerdash.metrics.survival.curves import Z
from cancerdash.report.charts.effects import charts
from cancerdash.report.text.effects import methods_sentence, tables
from cancerdash.study.effects import Effects
from tests import cohorts, regressions

# coxph(Surv(time, status == 1) ~ age + size + marker + treated + stage), and glm(sick ~ the same, binomial), with II
# as the reference. Repeated patients: cluster = id, and vcovCL(fit, d$id, cadjust = FALSE).
COX = [0.01725838, 0.03317881, 0.001638042, -0.5042696, -0.4740312, -0.1681242]
GLM = [0.01201118, 0.03503134, 0.3245545, -0.2076204, -0.2882856, 0.5145559]
IN_R = [
    ("time", False, COX, [0.008583504, 0.006734867, 0.08548777, 0.1712384, 0.1954524, 0.2213831]),
    ("competing", True, COX, [0.008649874, 0.005032991, 0.0854763, 0.175478, 0.2022379, 0.209405]),
    ("classes", False, GLM, [0.01118652, 0.01079743, 0.1204563, 0.2216757, 0.2620703, 0.2818422]),
    ("classes", True, GLM, [0.01030549, 0.01179157, 0.1196033, 0.2165736, 0.2634163, 0.2705101]),
]


def per_unit(estimates):
    """Coefficients and standard errors, as R prints them."""
    logs = np.array([np.log([each.ratio.value, each.ratio.high]) / (key.per or 1) for key, each in estimates.items()])
    return logs[:, 0], (logs[:, 1] - logs[:, 0]) / Z


def with_column(cohort, name, values, levels=()):
    columns = Columns((*cohort.columns.names, name), {**cohort.columns.levels, **({name: levels} if levels else {})})
    return replace(cohort, values=np.c_[cohort.values, values], columns=columns)


def forcing(cohort, *names):
    return cancerdash.Recipe(force=names).arranged(cohort)


def reasons(effects):
    return {(key.column, key.level): each.why for key, each in effects.adjusted.items() if each.why}


@pytest.mark.parametrize(("outcome", "repeated", "coefficients", "errors"), IN_R)
def test_adjusted_ratios_agree_with_r(outcome, repeated, coefficients, errors):
    effects = Effects(regressions.cohort(outcome, repeated))
    np.testing.assert_allclose(per_unit(effects.adjusted), [coefficients, errors], rtol=1e-5)
    assert ("sandwich" in methods_sentence(effects)) == repeated


def test_ratios_alone_agree_with_r():
    coefficients, errors = per_unit(Effects(regressions.cohort()).alone)
    assert [*coefficients[4:], *errors[4:]] == pytest.approx([-0.3573379, -0.1910244, 0.1935856, 0.2200303], rel=1e-5)


def test_the_check_of_proportional_hazards_is_cox_zph():
    in_r = {
        "age": 0.3282718,
        "size": 0.0490816,
        "marker": 0.3214406,
        "treated": 0.051605,
        "stage": 0.2967926,
        "": 0.0950606,
    }
    assert {name: each.p for name, each in Effects(regressions.cohort()).drift.items()} == pytest.approx(in_r, rel=1e-4)
    assert not Effects(regressions.cohort("classes")).drift


def test_a_spline_and_its_test_of_linearity_agree_with_rms():
    curve = Effects(regressions.cohort()).spline("size")
    assert curve.p_linear == pytest.approx(0.0192459, rel=1e-4)  # anova(cph(… + rcs(size, the same knots)))
    knot = np.quantile(regressions.frame()["size"], 0.95)
    ratio, high = (np.log(np.interp(knot, curve.values, each)) for each in (curve.ratio, curve.high))
    assert (ratio, (high - ratio) / Z) == pytest.approx((0.5735321, 0.2166055), rel=1e-3)  # contrast()


def test_a_reference_level_can_be_chosen():
    described = Effects(regressions.cohort(), ["stage=I"]).describe()["effects"]
    assert [(each["level"], each["per"], each["contrast"]) for each in described[3:]] == [
        (None, 1, "1 against 0"),
        ("II", None, "II against I"),
        ("III", None, "III against I"),
    ]
    assert np.log([each["ratio"]["value"] for each in described[4:]]) == pytest.approx([-COX[4], COX[5] - COX[4]], 1e-5)


@pytest.mark.parametrize(
    ("typed", "said"), [("stage=IV", "I, II and III"), ("age=50", "a number"), ("stag=I", "stage")]
)
def test_a_wrong_reference_is_explained(typed, said):
    with pytest.raises(InputError, match=said):
        Effects(regressions.cohort(), [typed])


@pytest.mark.parametrize("outcome", ["time", "classes"])
@pytest.mark.parametrize("rare", [1, 6])
def test_a_separated_level_gets_no_interval_and_spoils_no_other(outcome, rare):
    cohort = regressions.cohort(outcome)
    flagged = np.isin(np.arange(400), np.flatnonzero(cohort.outcome.strata == 0)[:rare])
    effects = Effects(with_column(cohort, "flag", flagged, ("no", "yes")))
    assert list(reasons(effects)) == [("flag", "yes")]
    assert "“flag = yes”, since some values go with one outcome only" in tables(effects)[0].note
    without = Effects(cohort.take(np.flatnonzero(~flagged)))
    np.testing.assert_allclose(np.array(per_unit(effects.adjusted))[:, :6], per_unit(without.adjusted), rtol=1e-4)
    assert json.loads(json.dumps(effects.describe(), allow_nan=False))["effects"][-1]["ratio"]["low"] is None


@pytest.mark.parametrize("outcome", ["time", "classes"])
def test_a_number_that_gives_the_outcome_away_gets_no_interval(outcome):
    cohort = regressions.cohort(outcome)
    telling = -cohort.outcome.y["time"] if outcome == "time" else cohort.outcome.y + np.arange(400) / 500
    effects = Effects(with_column(cohort, "leak", telling))
    assert "separation" in reasons(effects)["leak", None]
    assert "separation" in list(effects.alone.values())[-1].why


def test_a_column_that_follows_from_others_is_left_out_of_the_adjusted_model():
    cohort = regressions.cohort()
    cohort = with_column(cohort, "months", cohort.values[:, 0] * 12 + np.arange(400) % 12)
    effects = Effects(cohort)
    assert list(reasons(effects)) == [("months", None)]
    assert per_unit(effects.adjusted)[0][:6] == pytest.approx(COX, rel=1e-4)
    assert "“months”, which other columns all but determine" in effects.notes[0]
    assert list(reasons(Effects(forcing(cohort, "months")))) == [("age", None)]


def test_columns_that_are_much_alike_are_named():
    cohort = regressions.cohort()
    assert not Effects(cohort).notes
    assert "“age” and “born”" in Effects(with_column(cohort, "born", np.arange(400) % 5 - cohort.values[:, 0])).notes[0]


def test_categories_that_partly_coincide_get_no_interval_where_they_do():
    cohort = regressions.cohort()
    spread = np.where(cohort.values[:, 4] == 2, 2, np.arange(400) % 2)
    effects = Effects(with_column(cohort, "spread", spread, ("none", "local", "distant")))
    assert set(reasons(effects)) == {("stage", "III"), ("spread", "distant")}


def test_gaps_cost_their_rows_and_a_nearly_empty_column_is_left_out():
    cohort = with_column(regressions.cohort(), "rare", np.r_[np.arange(100), np.full(300, np.nan)])
    cohort.values[:40, 0] = np.nan
    effects = Effects(cohort)
    complete = Effects(regressions.cohort().take(np.arange(40, 400)))
    np.testing.assert_allclose(np.array(per_unit(effects.adjusted))[:, :6], per_unit(complete.adjusted), rtol=1e-6)
    assert all(said in tables(effects)[0].note for said in ("360 of 400 rows", "leaves out “rare”"))


def test_too_many_terms_get_no_adjusted_ratio_unless_some_were_forced():
    cohort = cohorts.table(rows=80, columns=30, messy=False)
    assert set(reasons(Effects(cohort)).values()) == {
        "there are too few events: 40 for 30 terms, and each term needs 2"
    }
    assert len(reasons(Effects(forcing(cohort, "x0", "x1")))) == 28


def test_among_genes_only_forced_columns_get_ratios():
    effects = Effects(forcing(cohorts.table(rows=80, columns=500, messy=False), "x7"))
    assert [each["column"] for each in effects.describe()["effects"]] == ["x7"]
    assert "selected genes" in effects.notes[0]


def test_the_charts_hold_the_ratios():
    forest, *splines = charts(Effects(regressions.cohort()))
    assert forest.figure.data[-1].x[3] == pytest.approx(np.exp(COX[3]))
    assert [each.title for each in splines] == ["Effect of size", "Effect of age", "Effect of marker"]
    assert "bends" in splines[0].note
    assert "p = 0.019" in splines[0].note


@pytest.mark.parametrize(
    ("file", "column", "level", "in_r"),
    [
        ("colon_deaths.csv", "perfor", None, (1.171196, 0.6998109, 1.9601)),
        ("gbsg_grade_twice.csv", "grade", "I", (0.529, 0.325, 0.863)),
    ],
)
def test_public_files_agree_with_r(shared, file, column, level, in_r):
    twice = ["grade_label"] if column == "grade" else []
    described = Effects(cancerdash.read(shared / "cases" / file, drop=twice)).describe()["effects"]
    (found,) = [each["ratio"] for each in described if (each["column"], each["level"]) == (column, level)]
    assert tuple(found.values()) == pytest.approx(in_r, abs=5e-4)
