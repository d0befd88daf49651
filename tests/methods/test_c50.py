import json

import numpy as np
import pytest

import cancerdash
from cancerdash.data.columns import Columns
from cancerdash.methods.models.c50.estimators import C50, C50Selector
from cancerdash.methods.models.c50.prune import pessimistic_errors
from cancerdash.methods.models.c50.tree import Branch


@pytest.mark.parametrize(
    ("file", "reference", "trials", "least"),
    [
        ("wdbc_kaggle.csv", "wdbc_tree", 1, 0.97),
        ("wdbc_kaggle.csv", "wdbc_10_trials", 10, 0.95),
        ("ljubljana.arff", "ljubljana_tree", 1, 0.93),
    ],
)
def test_held_out_predictions_agree_with_rs(shared, file, reference, trials, least):
    cohort = cancerdash.read(shared / "data/tables" / file)
    X, y, fold = cohort.values, cohort.outcome.y, np.arange(len(cohort)) % 10
    called = np.empty(len(y), int)
    for held in (fold == number for number in range(10)):
        called[held] = C50(trials).fit(X[~held], y[~held], cohort.columns.categorical).predict(X[held])
    theirs = json.loads((shared / "reference/r.json").read_text())["c50"][reference]["predicted"]
    assert (np.array(cohort.outcome.labels)[called] == theirs).mean() >= least


# The upper limits of Quinlan's (1993) example of pruning.
@pytest.mark.parametrize(("rows", "rate"), [(6, 0.206), (9, 0.143), (1, 0.75)])
def test_a_pure_leaf_is_feared_to_err(rows, rate):
    assert pessimistic_errors(Branch([rows, 0]), 0.25) / rows == pytest.approx(rate, abs=0.001)


def test_a_case_with_a_gap_goes_down_both_branches():
    X, y = np.r_[np.zeros(30), np.ones(10), [np.nan] * 4][:, None], np.r_[np.zeros(30), np.ones(14)].astype(int)
    model = C50().fit(X, y)
    assert [leaf.counts for leaf in model.trees_[0].leaves()] == [[30, 3], [0, 11]]
    low, high, gap = model.predict_proba([[0], [1], [np.nan]])
    np.testing.assert_allclose(gap, 0.75 * low + 0.25 * high)


def test_categories_are_grouped_whatever_their_order_and_shown_as_rules():
    code = np.arange(80) % 4
    X = np.c_[code, np.random.default_rng(0).normal(size=80)]
    model = C50().fit(X, code % 2, np.array([True, False]))
    tree, rules, usage = model.diagnostics(Columns(("site", "noise"), {"site": tuple("abcd")}), ("no", "yes"), X)
    assert sorted(rules.rows) == [["site in {a, c}", "no", "40", "0"], ["site in {b, d}", "yes", "40", "0"]]
    assert (tree.root.text, usage.names, usage.values) == ("site", ["site"], [1])
    assert model.predict_proba([[7, 0]]).tolist() == [[0.5, 0.5]]  # a category it never saw


def test_boosting_learns_a_slope_that_one_tree_can_only_step_along():
    X = np.random.default_rng(0).normal(size=(900, 5))
    y = (X.sum(axis=1) > 0).astype(int)
    one, ten = (C50(trials).fit(X[:300], y[:300]).score(X[300:], y[300:]) for trials in (1, 10))
    assert ten > one + 0.04


def test_the_selector_keeps_what_the_tree_asks_about():
    X = np.random.default_rng(0).normal(size=(200, 20))
    assert C50Selector().fit(X, (X[:, 3] > 0) & (X[:, 11] > -0.5)).get_support(True).tolist() == [3, 11]
