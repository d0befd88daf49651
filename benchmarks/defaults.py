"""Whether offering the average of three models makes the default pick better.

    python -m benchmarks.defaults FOLDER

FOLDER holds CSV tables, each with its classes in a column called `class`. In each of five outer folds, a default study
is run on the other rows, and the model that it picks is scored on the fold.
"""

import sys
from pathlib import Path

import numpy as np

import cancerdash
from cancerdash.study.engine import refit

OUTER_FOLDS = INNER_FOLDS = 5
CHOICES = ("Without the average", "With it")


def picked_auc(cohort: cancerdash.Cohort) -> np.ndarray:
    """The mean AUC of the picked model, for each of `CHOICES`."""
    scores = []
    for split in cancerdash.Recipe(folds=OUTER_FOLDS, seed=1).splits(cohort):
        study = cancerdash.run(cohort.take(split.train), cancerdash.Recipe(folds=INNER_FOLDS), workers=1)
        picks, test = [next(name for name in study.ranked if name != "average"), study.best], cohort.take(split.test)
        auc = {
            name: test.outcome.score(study.cohort.outcome.predict(refit(study, name), test.values))["auc"]
            for name in set(picks)
        }
        scores.append([auc[name] for name in picks])
    return np.mean(scores, axis=0)


def main() -> None:
    print("| Table | {} | {} |\n|---|---|---|".format(*CHOICES))
    results = []
    for file in sorted(Path(sys.argv[1]).glob("*.csv")):
        results.append(picked_auc(cancerdash.read(file, target="class")))
        print("| {} | {:.3f} | {:.3f} |".format(file.stem, *results[-1]), flush=True)
    gains = np.diff(results).ravel()
    print("| Mean | {:.3f} | {:.3f} |".format(*np.mean(results, axis=0)))
    print(
        f"\nMean gain {gains.mean():+.4f}, standard error {gains.std(ddof=1) / len(gains) ** 0.5:.4f}; "
        f"better on {(gains > 0).sum()} and worse on {(gains < 0).sum()} of {len(gains)} tables."
    )


if __name__ == "__main__":
    main()
