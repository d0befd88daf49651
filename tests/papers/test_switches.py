"""On outcomes that are pure noise an honest score is chance, so whatever a switch adds is flattery."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from cancerdash import InputError, Recipe, read
from cancerdash.data.cohort import Cohort
from cancerdash.data.columns import Columns
from cancerdash.model.model import Model
from cancerdash.outcomes.classes import Classes
from cancerdash.papers.runs import studies_of
from cancerdash.papers.switches import SWITCHES, Design, redesigned, resummarised
from cancerdash.study.executors.base import Processes


def noise(rows=80, columns=2000, copies=1):
    rng = np.random.default_rng(0)
    patient = np.repeat(np.arange(rows), copies)
    values = rng.normal(size=(rows, columns))[patient]
    outcome = Classes("class", patient % 2, ("a", "b"))
    return Cohort("noise", values, Columns(tuple(map(str, range(columns)))), outcome, patient)


def study(cohort, *on, **recipe):
    recipe = Recipe(**{"prepare": (), "select": (), "models": "knn:k=1", "folds": 5} | recipe)
    design = redesigned(Design.of(cohort, recipe), on)
    return resummarised(studies_of([design], Processes(1))[design], on)


def accuracy(study):
    return study.summary.models[study.best]["accuracy"].value


def test_features_chosen_on_all_rows_find_skill_in_noise():
    recipe = {"select": "anova:k=30", "models": "logistic"}
    assert accuracy(study(noise(), **recipe)) < 0.65
    assert accuracy(study(noise(), "all-rows", **recipe)) > 0.85


def test_a_random_split_rewards_remembering_copies():
    cohort = noise(columns=10, copies=4)
    assert accuracy(study(cohort)) < 0.65
    assert accuracy(study(cohort, "random-split")) > 0.95


def test_follow_up_time_is_a_feature_only_when_switched_on():
    cohort = read("wpbc")
    y = cohort.outcome.y.copy()
    y["time"] = np.where(y["event"], 10, 60)
    cohort = replace(cohort, outcome=replace(cohort.outcome, y=y))
    assert accuracy(study(cohort, models="decision-tree")) < 0.8
    assert accuracy(study(cohort, "follow-up", models="decision-tree")) == 1


def test_the_summaries_match_scikit_learn_fold_by_fold():
    cohort = noise(columns=5)
    X, y = cohort.values, cohort.outcome.y
    splits = study(cohort).splits
    models = [KNeighborsClassifier(5).fit(X[s.train], y[s.train]) for s in splits]
    test = np.array([model.score(X[s.test], y[s.test]) for model, s in zip(models, splits, strict=True)])
    training = np.array([model.score(X[s.train], y[s.train]) for model, s in zip(models, splits, strict=True)])
    for on, expected in {
        (): test.mean(),
        ("best-split",): test.max(),
        ("with-training",): (test + training).mean() / 2,
        ("best-split", "with-training"): (test + training).max() / 2,
    }.items():
        assert accuracy(study(cohort, *on, models="knn")) == pytest.approx(expected)


@pytest.mark.parametrize("switch", SWITCHES)
def test_a_switch_marks_its_study_which_then_yields_no_model(switch):
    flattered = study(read("wpbc"), switch, select="anova:k=3")
    assert flattered.caveats == (SWITCHES[switch].caveat,)
    with pytest.raises(InputError, match="yields no model"):
        Model.of(flattered)


def test_among_uneven_classes_the_likeliest_is_called():
    _, predictions = study(read("wpbc"), models="knn").once_each("knn")
    assert (predictions["called"] == predictions["probability"].argmax(axis=1)).all()
