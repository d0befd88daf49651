"""How often the 95% intervals hold the true score: python -m benchmarks.coverage [RUNS [SEED]].

The true score is that of the model fitted to all rows, on fresh rows from the same source.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from itertools import product

import numpy as np

from cancerdash.data.cohort import Cohort
from cancerdash.data.columns import Columns
from cancerdash.outcomes.classes import Classes
from cancerdash.study import engine
from cancerdash.study.executors.base import Processes
from cancerdash.study.recipe import Recipe

MODELS = ("logistic", "knn", "naive-bayes", "decision-tree")
METRICS = ("auc", "accuracy", "balanced_accuracy")
SIGNALS = {"none": 0, "weak": 0.5, "strong": 1.2}  # how far the classes differ in each of five columns, in SDs
SETTINGS = list(product((60, 150, 500), (10, 500), SIGNALS))
FRESH_ROWS = 3_000


def draw(rows: int, columns: int, signal: str, rng: np.random.Generator) -> Cohort:
    y = (np.arange(rows) < 0.4 * rows).astype(int)
    values = rng.standard_normal((rows, columns), np.float32)
    values[:, :5] += SIGNALS[signal] * y[:, None]
    names = tuple(map(str, range(columns)))
    return Cohort("simulated", values, Columns(names), Classes("class", y, ("no", "yes")), np.arange(rows))


def one_run(setting: tuple[int, int, str], seed: int) -> np.ndarray:
    """(models and then `overall`, metrics, [value, low, high, true])"""
    rows, columns, signal = setting
    rng = np.random.default_rng([seed, SETTINGS.index(setting)])
    cohort, fresh = draw(rows, columns, signal, rng), draw(FRESH_ROWS, columns, signal, rng)
    recipe = Recipe(prepare=(), select="anova:k=20" if columns > 20 else (), models=MODELS, seed=seed)
    study = engine.run(cohort, recipe, executor=Processes(1))
    true = {m: fresh.outcome.score(cohort.outcome.predict(engine.refit(study, m), fresh.values)) for m in MODELS}
    claims = [*((study.summary.models[m], true[m]) for m in MODELS), (study.summary.overall, true[study.best])]
    return np.array([[[s[m].value, s[m].low, s[m].high, truth[m]] for m in METRICS] for s, truth in claims])


def summary(runs: np.ndarray) -> list[str]:
    value, low, high, true = np.moveaxis(runs, -1, 0)
    held = (low <= true) & (true <= high)
    # The narrowest interval of fixed width that would have held the truth 95% of the time.
    needed = 2 * np.quantile(np.abs(value - true), 0.95, axis=0)
    return [
        *(f"{held[:, :-1, metric].mean():.0%} / {held[:, -1, metric].mean():.0%}" for metric in range(len(METRICS))),
        f"{((high - low).mean(axis=0) / needed).mean():.2f}",
        f"{(value - true)[:, -1, 0].mean():+.3f}",
    ]


def main(runs: int = 200, seed: int = 1000) -> None:
    print("| Rows | Columns | Signal | AUC | Accuracy | Balanced accuracy | Width / needed | Bias of overall AUC |")
    print("|---" * 8 + "|")
    with ProcessPoolExecutor() as pool:
        for setting in SETTINGS:
            results = np.array(list(pool.map(one_run, [setting] * runs, range(seed, seed + runs))))
            print("|", " | ".join([*map(str, setting), *summary(results)]), "|", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
