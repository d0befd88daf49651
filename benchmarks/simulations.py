"""Whether the corrections and intervals keep their promises. python -m benchmarks.simulations [tries|gain|sites]…"""

import sys
from collections.abc import Iterator

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.metrics import roc_auc_score

import cancerdash
from benchmarks.timing import print_table
from cancerdash import Recipe
from cancerdash.study import engine
from cancerdash.study.executors.base import Processes
from cancerdash.study.explore.tries import Tries, Try
from tests import cohorts

STUDENTS, COHORTS = 50, 200
SELECTIONS = ("none", "anova:k=1", "anova:k=3", "anova:k=10", "pca:k=2", "pca:k=8")
MODELS = ("logistic", "knn", "knn:k=15", "naive-bayes", "decision-tree:depth=3")


def student(seed: int) -> tuple[float, float, bool]:
    """Thirty tries on noise, in six studies with splits of their own."""
    cohort = cohorts.table(rows=100, columns=40, signal=0, seed=seed)
    recipes = (Recipe(select=select, models=MODELS, folds=5, seed=number) for number, select in enumerate(SELECTIONS))
    tries = Tries.of(cohort, [Try.all_of(engine.run(cohort, each, executor=Processes(1)), "") for each in recipes])
    return tries.best.score, tries.corrected.value, tries.corrected.low <= 0.5 <= tries.corrected.high


def tries() -> Iterator[list[object]]:
    best, corrected, holds = np.mean(Parallel(-1)(delayed(student)(seed) for seed in range(STUDENTS)), axis=0)
    yield [f"{STUDENTS} students try 30 things on noise: the best AUC, uncorrected", best]
    yield ["The same, corrected", corrected]
    yield ["Share of its intervals that hold 0.5", holds]


def noise_is_a_gain(seed: int) -> bool:
    cohort = cohorts.table(rows=200, columns=23, signal=0.5, seed=seed)
    recipe = Recipe(
        force=("x0", "x1", "x2"), select="anova:k=3", models=("logistic", "naive-bayes", "knn:k=15"), folds=5
    )
    return cancerdash.run(cohort, recipe, workers=1).appraisal.added_value.gain["auc"].low > 0


def gain() -> Iterator[list[object]]:
    called = Parallel(-1)(delayed(noise_is_a_gain)(seed) for seed in range(COHORTS))
    yield [f"Share of {COHORTS} cohorts in which noise beside forced columns is called a gain", np.mean(called)]


def site(rng: np.random.Generator, strength: float, rows: int) -> pd.DataFrame:
    values = rng.normal(size=(rows, 5))
    ill = strength * values[:, :3].sum(axis=1) + rng.logistic(size=rows) > 0
    return pd.DataFrame(values).add_prefix("x").assign(ill=ill.astype(int))


def sites_hold(seed: int, spread: float) -> tuple[float, bool, bool]:
    """Six sites whose effects differ by `spread`. The truth is each model's score on many more patients."""
    rng = np.random.default_rng(seed)
    strengths = rng.normal(0.6, spread, 6)
    frame = pd.concat([site(rng, each, rng.integers(60, 250)).assign(site=f"S{n}") for n, each in enumerate(strengths)])
    cohort = cancerdash.read(frame, target="ill", patient="")
    study = cancerdash.run(cohort, Recipe(models="logistic", validate_by="site"), workers=1)

    def holds(score: cancerdash.Score, training: np.ndarray, fresh: pd.DataFrame) -> bool:
        chain = engine.fit_on(study.cohort, study.recipe, training)
        truth = roc_auc_score(fresh["ill"], chain.predict_proba(fresh.drop(columns="ill").to_numpy())[:, 1])
        return score.low <= truth <= score.high

    each_site = [
        holds(found.scores["auc"], split.train, site(rng, strength, 20_000))
        for found, split, strength in zip(study.appraisal.by_site.values(), study.splits, strengths, strict=True)
    ]
    everyone, elsewhere = np.arange(len(cohort)), [site(rng, each, 200) for each in rng.normal(0.6, spread, 300)]
    overall = holds(study.summary.overall["auc"], everyone, pd.concat(elsewhere))
    new_site = holds(study.appraisal.heterogeneity.new_site, everyone, site(rng, rng.normal(0.6, spread), 20_000))
    return float(np.mean(each_site)), overall, new_site


def sites() -> Iterator[list[object]]:
    for name, spread in (("alike", 0), ("that differ", 0.2)):
        shares = np.mean(Parallel(-1)(delayed(sites_hold)(seed, spread) for seed in range(COHORTS)), axis=0)
        for what, share in zip(("each site's", "the overall", "a new site's"), shares, strict=True):
            yield [f"Six sites {name}: share of {what} 95% intervals that hold the true AUC", share]


if __name__ == "__main__":
    for simulation in (tries, gain, sites):
        if simulation.__name__ in (sys.argv[1:] or [simulation.__name__]):
            print_table(["Simulation", "Result"], simulation())
