"""Survival statistics against R's survival 3.8, and against their definitions."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cancerdash
from cancerdash.methods.models.survival.cox import Cox
from cancerdash.metrics.survival import at_risk, curves, follow_up, scores
from cancerdash.metrics.survival.risk_sets import RiskSets


@pytest.fixture(scope="module")
def reference(shared):
    return json.loads((shared / "reference/r.json").read_text())


@pytest.fixture(scope="module")
def gbsg(shared):
    return cancerdash.read(shared / "data/tables/gbsg.csv")


def tied(rows, seed):
    rng = np.random.default_rng(seed)
    return follow_up(rng.integers(0, rng.integers(1, 40), rows), rng.random(rows) < rng.random()), rng


@pytest.mark.parametrize("file", ["gbsg.csv", "wpbc.data"])
def test_kaplan_meier_agrees_with_r(shared, reference, file):
    y, expected = cancerdash.read(shared / "data/tables" / file).outcome.y, reference[file[:4]]["kaplan_meier_log_log"]
    _, *curve = curves.kaplan_meier(y).at(np.array(expected["at"]))
    np.testing.assert_allclose(1 - np.array(curve), [expected[k] for k in ("survival", "high", "low")], atol=1e-7)
    assert at_risk(y, expected["at"]).tolist() == expected["at_risk"]


def test_log_rank_agrees_with_r(gbsg, reference):
    hormon, grade = (gbsg.values[:, gbsg.columns.position[name]] for name in ("hormon", "grade"))
    assert curves.log_rank(gbsg.outcome.y, hormon).chi2 == pytest.approx(reference["gbsg"]["log_rank_chi2_hormon"])
    assert curves.log_rank(gbsg.outcome.y, grade)[:2] == pytest.approx((21.094435, 2))  # survdiff


def test_cox_and_its_scores_agree_with_r(gbsg, reference):
    expected, y, times = reference["gbsg"]["cox_efron"], gbsg.outcome.y, np.array([1825.0])
    model = Cox(penalty=0).fit(gbsg.values, y)
    coefficients = dict(zip(gbsg.columns.names, model.coefficients_, strict=True))
    assert coefficients == pytest.approx(expected["coefficients"], abs=1e-7)
    risk = model.predict(gbsg.values)
    survival = np.exp(-np.outer(np.exp(risk), RiskSets(y).hazard(risk, times)))
    measured = scores.measure(y, risk, survival, times, np.ones((len(y), 1)))
    assert [measured[name][0] for name in ("c_index", "uno_c", "brier")] == pytest.approx(
        [expected[name] for name in ("harrell_c", "uno_c_to_1825", "brier_at_1825")], abs=1e-7
    )


def test_splines_agree_with_r(gbsg):
    age, y = gbsg.values[:, :1], gbsg.outcome.y
    risk = Cox(penalty=0, splines=True).fit(age, y).predict(age)
    assert RiskSets(y).log_likelihood(risk) == pytest.approx(-1777.2596, abs=1e-3)  # coxph on ns(age), same knots


def test_cumulative_incidence_agrees_with_r(shared):
    y = cancerdash.read(shared / "data/tables/rotterdam.csv", time="rtime", event="recur", competing="death").outcome.y
    _, chance, low, _ = curves.cumulative_incidence(y).at(np.array([1825, 3650]))
    assert chance == pytest.approx([0.40013885, 0.53912702])  # survfit's multi-state estimate
    errors = np.log(np.log(1 - low) / np.log(1 - chance)) * (1 - chance) * np.log(1 - chance) / curves.Z
    assert errors == pytest.approx([0.0090325, 0.0101781], rel=1e-3)


@given(st.integers(2, 1200), st.integers(0, 1000))
def test_concordance_is_the_weighted_share_of_pairs(rows, seed):
    y, rng = tied(rows, seed)
    risk, weights = rng.integers(0, 30, rows).astype(float), rng.random((rows, 2))
    time, event = y["time"][:, None], y["event"][:, None]
    pair = event & ((time < time.T) | ((time == time.T) & ~event.T))
    credit = pair * ((risk[:, None] > risk) + (risk[:, None] == risk) / 2)
    expected = [w @ credit @ w / (w @ pair @ w) if pair.any() else np.nan for w in weights.T]
    np.testing.assert_allclose(scores.pairs(y, risk, weights).share(), expected)


@given(st.integers(2, 200), st.integers(0, 1000))
def test_censoring_weights_add_up_to_kaplan_meier(rows, seed):
    y, _ = tied(rows, seed)
    times = np.unique(y["time"])[:-1]
    happened, ipcw = scores.known_by(y, times)
    np.testing.assert_allclose((happened * ipcw).mean(axis=1), curves.kaplan_meier(y).at(times).chance, atol=1e-12)


def test_auc_without_censoring_is_the_plain_auc():
    from sklearn.metrics import roc_auc_score

    risk, noise = np.random.default_rng(0).normal(size=(2, 200))
    y = follow_up(np.exp(noise - risk), True)
    areas = scores.over_time(y, risk, np.zeros((200, 1)), np.array([1.0]), np.ones((200, 1)))["time_auc"]
    assert areas[0, 0] == pytest.approx(roc_auc_score(y["time"] <= 1, risk))


def test_the_yearly_chance_counts_only_those_still_at_risk():
    y = follow_up(np.array([0.5, 1, 1, 1.5, 3, 3]), np.array([True, False, False, True, False, False]))
    assert curves.chance_between(y, np.array([0, 1, 2])).chance == pytest.approx([1 / 6, 1 / 3])


def test_no_event_yet_is_not_certainty_of_none():
    assert curves.chance_by(follow_up(np.full(10, 5.0), False), 1) == pytest.approx((0, 0, 0.3084971))  # binom.test
