"""Competing events against R's survival 3.8 and riskRegression 2026.03, on `tests.regressions.frame` as `d`."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

import cancerdash
from cancerdash.data.splits import Split
from cancerdash.methods.models.survival.cox import Cox
from cancerdash.metrics.survival import by_cause, curves, follow_up, scores
from cancerdash.metrics.survival.incidence import predicted_incidence
from cancerdash.metrics.survival.risk_sets import Baseline, RiskSets
from cancerdash.model.model import Model
from cancerdash.outcomes.base import Outcome
from cancerdash.study import engine
from cancerdash.study.executors.base import Processes
from tests import regressions
from tests.cohorts_table_time_to_event import outcome_of

TIMES = np.array([2.0, 5.0])
# predictRisk(CSC(Hist(time, status) ~ age + size + marker + treated, d), d[1:3, ], c(2, 5), 1, product.limit = FALSE)
INCIDENCE_IN_R = np.array([[0.1063816, 0.1688583], [0.09856411, 0.2100671], [0.1664983, 0.2989852]])


def test_predicted_incidence_agrees_with_r():
    X, y = regressions.numbers(), regressions.followed()
    model = Cox(penalty=0).fit(X, y)
    risks, steps = model.predict_causes(X), np.unique(np.r_[0, y["time"]])
    stepped = [
        Baseline(steps, RiskSets(own).hazard(risk, steps)) for own, risk in zip(by_cause(y), risks.T, strict=True)
    ]
    # R takes those at risk at the start of each step, where this lets them fall through it.
    np.testing.assert_allclose(predicted_incidence(stepped, risks[:3], TIMES), INCIDENCE_IN_R, rtol=0.004)
    # The model's own baselines run in straight pieces where R's step.
    np.testing.assert_allclose(predicted_incidence(model.baselines_, risks[:3], TIMES), INCIDENCE_IN_R, atol=0.01)


def test_constant_hazards_give_the_textbook_incidence():
    ends, rates = np.array([0, 3, 9.0]), np.array([[0.1, 0.3], [0.2, 0.0001], [5, 40]])
    overall = rates.sum(axis=1, keepdims=True)
    chance = predicted_incidence([Baseline(ends, ends), Baseline(ends[::2], ends[::2])], np.log(rates), TIMES)
    np.testing.assert_allclose(chance, rates[:, :1] / overall * (1 - np.exp(-overall * TIMES)))


def test_scores_agree_with_r():
    made, y = regressions.frame(), regressions.followed()
    chance = np.outer(expit(made["size"] / 20 - made.age / 40), [0.4, 0.8])
    measured = scores.measure(y, chance[:, 0], 1 - chance, TIMES, np.ones((400, 1)))
    # Score(list(chance), Hist(time, status) ~ 1, d, times = c(2, 5), cause = 1); and concordance, with 2 at time 99
    in_r = {
        "brier": [0.1385874, 0.2146615],
        "brier_baseline": [0.1387115, 0.2222579],
        "time_auc": [0.5792833, 0.6343696],
    }
    for name, expected in in_r.items():
        assert [measured[f"{name}@{at}"][0] for at in (0, 1)] == pytest.approx(
            expected, abs=1e-4 if name == "time_auc" else 1e-6
        )
    assert measured["c_index"][0] == pytest.approx(0.6060497, abs=1e-4)


@given(st.integers(2, 500), st.integers(0, 1000))
def test_the_weights_follow_their_definitions(rows, seed):
    rng = np.random.default_rng(seed)
    time, status, risk = rng.integers(0, 20, rows), rng.integers(0, 3, rows), rng.integers(0, 9, rows)
    y, times, weights = follow_up(time, status == 1, status == 2), np.unique(time)[:-1], rng.random((rows, 1))
    happened, ipcw = scores.known_by(y, times)
    np.testing.assert_allclose(
        (happened * ipcw).mean(axis=1), curves.cumulative_incidence(y).at(times).chance, atol=1e-12
    )

    seen, own = curves.still_followed(y, time, before=True), time[:, None]
    later = (own < time) | ((own == time) & (status != 1))
    pair = (
        ((status == 1) & (time <= 15))[:, None]
        * np.where(later, 1 / seen[:, None], (status == 2) / seen)
        / seen[:, None]
    )
    pair = pair * weights * weights.T
    expected = (pair * (np.sign(risk[:, None] - risk) + 1) / 2).sum() / pair.sum() if pair.any() else np.nan
    np.testing.assert_allclose(scores.uno_c(y, risk, weights, 15, scores.pairs(y, risk, weights)), expected)


@pytest.mark.parametrize("name", ["cox", "survival-boosting", "elastic-net"])
def test_every_model_predicts_cumulative_incidence(name):
    cohort = regressions.cohort("competing")
    study = cancerdash.run(cohort, cancerdash.Recipe(models=name, folds=3), workers=1)
    model = Model.of(study)
    chance = model.estimand.details(model.predict_values(cohort.values))["by_year_5"]
    assert chance.mean() == pytest.approx(0.3334405, abs=0.02)  # survfit's; Kaplan-Meier gives 0.41
    assert model.estimand.shares[1] == pytest.approx(0.3334405)
    assert not model.estimand.cautions()


def test_an_outcome_of_format_1_still_ignores_the_competing_event_and_says_so():
    new, X = regressions.cohort("competing").outcome, regressions.numbers()
    old = Outcome.from_data(new.to_data() | {"kind": "time-to-event"}, new.y)
    censored, model = regressions.cohort("time").outcome, Cox().fit(X, new.y)
    predictions = old.predict(model, X)
    assert np.array_equal(predictions, censored.predict(Cox().fit(X, censored.y), X))
    assert old.score(predictions) == censored.score(predictions)
    assert "This ignores death" in old.estimand.cautions()[0]
    assert type(Outcome.from_data(new.to_data(), new.y)) is type(new)


@pytest.mark.parametrize("rivals", [0, 1])
def test_a_competing_event_that_hardly_comes_changes_little(rivals):
    plain = regressions.cohort("time")
    y = plain.outcome.y.copy()
    y["competing"][np.flatnonzero(~y["event"])[:rivals]] = True
    recipe = cancerdash.Recipe(models=["cox", "elastic-net"], folds=2)
    rare = cancerdash.run(replace(plain, outcome=outcome_of(y, competing="death")), recipe, workers=1)
    without = cancerdash.run(plain, recipe, workers=1)
    assert not rare.failed
    chances = [Model.of(each, "cox").predict_values(plain.values)["survival"][:, 10] for each in (rare, without)]
    np.testing.assert_allclose(*chances, atol=0.01)


@pytest.mark.parametrize("outcome", ["time", "competing"])
def test_a_model_tested_on_short_follow_up_still_predicts_the_later_years(outcome):
    cohort = regressions.cohort(outcome)
    y, rows = cohort.outcome.y.copy(), np.arange(400)
    cut = (rows >= 200) & (y["time"] > 3)
    y[cut] = follow_up(np.full(cut.sum(), 3), False)
    cohort = replace(cohort, outcome=replace(cohort.outcome, y=y))
    study = engine.run(cohort, cancerdash.Recipe(models="cox"), [Split(rows[:200], rows[200:])], executor=Processes(1))
    model = Model.of(study)
    chance = model.estimand.details(model.predict_values(cohort.values))["by_year_7"]
    assert chance.mean() == pytest.approx(curves.chance_by(y, 7)[0], abs=0.05)


def test_rows_that_all_left_before_the_horizon_say_nothing_of_it():
    outcome = regressions.cohort("competing").outcome
    truth, weights = outcome.estimand.truth()
    assert np.average(truth, weights=weights) == pytest.approx(0.3334405)  # survfit's cumulative incidence
    short = follow_up(
        outcome.y["time"].clip(max=3), *(outcome.y[each] & (outcome.y["time"] < 3) for each in ("event", "competing"))
    )
    both = replace(outcome, y=np.r_[outcome.y, short])
    assert not both.estimand.truth(np.arange(400, 800))[1].any()
