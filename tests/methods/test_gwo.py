from dataclasses import replace

import numpy as np
import pytest
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from cancerdash.methods.catalogue.method import Setting
from cancerdash.methods.search.gwo import hunt
from cancerdash.methods.search.taguchi import TaguchiSearch
from cancerdash.methods.search.tune import Choice, RandomSearch, WolfSearch
from cancerdash.methods.select.subsets import NeighbourLoss, WolfSubset
from cancerdash.progress import listening
from cancerdash.study import engine
from cancerdash.study.executors.base import Processes
from cancerdash.study.recipe import Recipe
from tests import cohorts

SETTINGS = [
    Setting("real", float, 0, "", search=(-2, 2)),
    Setting("log", float, 1, "", search=(1e-4, 100), log=True),
    Setting("whole", int, 1, "", search=(1, 9)),
    Setting("word", str, "a", "", search=("a", "b", "c")),
]


def distance_from_ideal(choice):
    real, log, whole, word = (value for _, value in choice.settings)
    return 0.01 + (real - 0.7) ** 2 + (np.log10(log) + 2) ** 2 + abs(whole - 7) + (word != "c")


@pytest.mark.parametrize("seed", range(3))
def test_the_sphere_falls_below_1e_20(seed):
    rng = np.random.default_rng(seed)
    *_, last = hunt(lambda pack: ((100 * pack) ** 2).sum(axis=1), rng.uniform(-1, 1, (30, 30)), 500, rng)
    assert last.fitness[0] < 1e-20


def test_a_displaced_alpha_becomes_beta():
    scores, rng = iter([[2.0, 3, 4], [1.0, 9, 9]]), np.random.default_rng(0)
    first, second = hunt(lambda pack: np.array(next(scores)), rng.uniform(-1, 1, (3, 5)), 2, rng)
    assert second.fitness.tolist() == [1, 2, 3]
    np.testing.assert_array_equal(second.leaders[1:], first.leaders[:2])


def test_a_wolf_with_no_features_neither_wins_nor_crashes():
    sizes = []

    def the_fewer_the_better(choices):
        sizes.extend(len(choice.kept) for choice in choices)
        return sizes[-len(choices) :]

    assert len(WolfSearch(10, 30, True).run(the_fewer_the_better, [], 3, 0).kept) == 1
    assert min(sizes) == 1


def test_a_pack_is_scored_in_one_batch_and_no_candidate_twice():
    batches = []

    def judge(choices):
        batches.append(choices)
        return [len(choice.kept) for choice in choices]

    WolfSearch(8, 20, True).run(judge, [], 5, 0)
    judged = [choice for batch in batches for choice in batch]
    assert len(batches) <= 20 and len(batches[0]) > 1
    assert len(judged) == len(set(judged)) < 2**5


def test_settings_of_every_type_and_a_mask_are_found_together():
    wanted = np.array([True, False, True, False])

    def judge(choices):
        return [distance_from_ideal(c) + (np.frombuffer(c.mask, bool) != wanted).sum() for c in choices]

    best = WolfSearch(30, 60, True).run(judge, SETTINGS, 4, 0)
    real, log, whole, word = (value for _, value in best.settings)
    assert (real, log) == pytest.approx((0.7, 0.01), rel=0.2)
    assert (whole, word, best.kept.tolist()) == (7, "c", [0, 2])


@pytest.mark.parametrize("search", [RandomSearch(300, False), TaguchiSearch(4, False)], ids=["random", "taguchi"])
def test_the_other_searches_come_close_within_their_budget(search):
    judged = []
    best = search.run(lambda choices: judged.extend(choices) or list(map(distance_from_ideal, choices)), SETTINGS, 0, 0)
    assert distance_from_ideal(best) < 1
    assert len(judged) <= search.trials(len(SETTINGS))


def test_the_fitness_is_scikit_learns_with_each_patient_left_out():
    cohort, patient = cohorts.table(rows=60, classes=3), np.arange(60) // 3
    y, mask = cohort.outcome.y, np.array([1, 0, 1, 1, 0, 1], bool)
    scaled = StandardScaler().fit_transform(cohort.values)[:, mask]
    shares = cross_val_predict(
        KNeighborsClassifier(), scaled, y, groups=patient, cv=LeaveOneGroupOut(), method="predict_proba"
    )
    loss = NeighbourLoss(cohort.values, y, patient, 0)([Choice((), mask.tobytes())])
    assert loss == pytest.approx([((shares - np.eye(3)[y]) ** 2).sum(axis=1).mean() / 2])


def test_the_selector_finds_the_signal_and_reports_its_convergence():
    cohort, events = cohorts.table(rows=1200, columns=12), []
    with listening(events.append):
        kept = WolfSubset(10, 15, 0).fit(cohort.values, cohort.outcome.y).get_support(True)
    assert {0, 1, 2} <= set(kept) and len(kept) < 10
    alpha, beta, delta = ([e.value for e in events if e.series.line.startswith(n)] for n in ("Alpha", "Beta", "Delta"))
    assert alpha == sorted(alpha, reverse=True) and len(alpha) == 15
    assert (np.diff([alpha, beta, delta], axis=0) >= 0).all()
    assert [event.value for event in events if event.series.quantity == "Features kept"][-1] == len(kept)


def test_with_one_patient_a_class_the_search_fails_in_words_and_the_plain_model_stands():
    study = engine.run(
        cohorts.table(rows=6, classes=3), Recipe(models="knn", tune="gwo", folds=2), executor=Processes(1)
    )
    assert "too few patients" in study.failed["knn+gwo"] and study.best == "knn"


def test_tuning_rescues_a_model_from_bad_defaults_and_leaves_given_settings_alone():
    cohort = cohorts.table(rows=150, columns=8)
    noisy = replace(cohort, values=cohort.values * np.r_[1, 1, 1, 1, 1, 1, 50, 50])
    recipe = Recipe(prepare=(), models="knn:k=9", tune="gwo:wolves=8,iterations=6,features=true", folds=3)
    study = engine.run(noisy, recipe, executor=Processes(1))
    plain, tuned = (scores["auc"].value for scores in study.summary.models.values())
    assert tuned > plain + 0.15
    assert list(study.final.models["knn:k=9+gwo"].settings) == ["weights"]
