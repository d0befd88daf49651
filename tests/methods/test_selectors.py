import json
from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics import mutual_info_score

import cancerdash
from cancerdash.errors import InputError
from cancerdash.methods.search.taguchi import main_effects, orthogonal_array
from cancerdash.methods.select.discretise import discretise
from cancerdash.methods.select.information import BestFirst, InfoGain
from cancerdash.methods.select.taguchi import Taguchi
from cancerdash.study import engine
from cancerdash.study.executors.base import Processes
from cancerdash.study.recipe import Recipe
from tests import cohorts


def test_gains_and_the_best_first_set_are_wekas(shared):
    cohort = cancerdash.read(shared / "data/tables/wdbc_kaggle.csv")
    weka = json.loads((shared / "reference/weka.json").read_text())
    names = np.array([name.replace(" ", "_") for name in cohort.columns.names])
    gain, search = (selector.fit(cohort.values, cohort.outcome.y) for selector in (InfoGain(), BestFirst()))
    assert dict(zip(names, gain.scores_, strict=True)) == pytest.approx(weka["info_gain_mdl_bits"], abs=1e-4)
    assert gain.get_support().sum() == 27
    assert names[search.get_support()].tolist() == weka["cfs_best_first"]["selected"]
    assert search.merit_ == pytest.approx(weka["cfs_best_first"]["merit"], abs=5e-4)


def test_intervals_follow_the_classes_and_noise_gets_none():
    steps = np.arange(90.0)
    X = np.c_[steps, np.random.default_rng(0).normal(size=90), np.ones(90), np.full(90, np.nan)]
    assert discretise(X, steps.astype(int) // 30 % 2).tolist() == [(steps // 30).tolist(), *[[0] * 90] * 3]


def test_a_category_gains_its_mutual_information():
    code, y = np.random.default_rng(0).integers([[5], [3]], size=(2, 200))
    gain = InfoGain().fit(code[:, None], y, np.array([True])).scores_
    assert gain == pytest.approx([mutual_info_score(code, y) / np.log(2)])


def test_best_first_leaves_out_a_copy():
    X = np.random.default_rng(0).normal(size=(300, 4))
    X[:, 1] = X[:, 0]
    assert BestFirst().fit(X, X[:, 0] + X[:, 2] > 0).get_support(True).tolist() == [0, 2]


@pytest.mark.parametrize(("factors", "trials"), [(1, 2), (3, 4), (4, 8), (29, 32), (70, 128)])
def test_the_array_is_orthogonal_and_recovers_additive_effects(factors, trials):
    array = np.vstack(list(orthogonal_array(factors)))
    assert array.shape == (trials, factors)
    for first, second in combinations(array.T, 2):
        assert np.bincount(2 * first + second).tolist() == [trials // 4] * 4
    effects = np.random.default_rng(0).normal(size=factors)
    np.testing.assert_allclose(main_effects(factors, 5 + array @ effects), effects, atol=1e-9)


@pytest.mark.parametrize("model", ["knn", "ann"])
def test_taguchi_finds_the_features_that_matter(model):
    cohort = cohorts.table(rows=200, columns=12, signal=1.5)
    assert set(Taguchi(model, 0).fit(cohort.values, cohort.outcome.y).effects_.argsort()[-3:]) == {0, 1, 2}


def test_an_array_too_large_is_refused_with_a_remedy():
    with pytest.raises(InputError, match="filter before it"):
        Taguchi().fit(np.zeros((6, 40_000)), np.arange(6) % 2)


@pytest.mark.parametrize("step", ["c50", "taguchi", "best-first", "gwo", "info-gain"])
def test_on_wide_noise_it_scores_at_chance(step):
    recipe = Recipe(select=step, models=("logistic", "c50"), folds=5)
    study = engine.run(cohorts.table(rows=100, columns=500, signal=0), recipe, executor=Processes(1))
    for scores in study.summary.models.values():
        assert scores["auc"].low < 0.5 < scores["auc"].high


@pytest.mark.parametrize("step", ["c50:leaf=60", "best-first", "info-gain", "anova:p=1e-9"])
def test_a_selector_that_would_keep_nothing_keeps_one_and_says_so(step):
    recipe = Recipe(select=step, models="logistic", folds=2)
    study = engine.run(cohorts.table(columns=4, signal=0), recipe, executor=Processes(1))
    assert study.final.steps[-1].width == 1
    assert "kept its best feature" in study.notes[0]
