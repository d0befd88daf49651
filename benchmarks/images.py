"""Training on images: the default recipe, and the CNN's grey wolf search against a plain loop.

python -m benchmarks.images DATA_FOLDER [--seeds N] [--only-defaults | --only-search]
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

import cancerdash
from benchmarks.timing import process
from cancerdash.api import load_study
from cancerdash.data.cohort import Cohort
from cancerdash.data.splits import Split
from cancerdash.methods.catalogue import Step
from cancerdash.methods.search.tune import Choice
from cancerdash.methods.vision import weights
from cancerdash.methods.vision.cnn import set_aside
from cancerdash.study.folds.fold import Fold
from cancerdash.study.folds.plan import Plan

# Few training rows keep the plain loop short, and many held-out rows make the accuracies comparable.
HELD_OUT = 0.7
FIRST_POINT = """
import sys, cancerdash
from cancerdash.progress import listening
def stop(event):
    if event.series.quantity == "Fitness":
        sys.exit()
with listening(stop):
    cancerdash.run(cancerdash.read(*sys.argv[1:]), cancerdash.Recipe(models="cnn", tune="gwo"))
"""


def seconds(*words: object) -> float:
    return process(sys.executable, *words).seconds


def ours(cohort: Cohort, split: Split, seed: int) -> float:
    recipe = cancerdash.Recipe(models="cnn", tune="gwo", seed=seed).for_cohort(cohort)
    model = Fold(Plan.of(cohort, recipe, {}), split, 1, {}).fitted("cnn+gwo")
    return model.model.score(cohort.values[split.test], cohort.outcome.y[split.test])


def plain(cohort: Cohort, split: Split, seed: int) -> float:
    """The same pack, network and ranges, with every wolf trained as the final model is."""
    cnn, search = Step.parse("model", "cnn"), Step.parse("tune", "gwo").method.build({}, seed)
    images, y, groups = cnn.method.build({}, seed).prepared(cohort.values), cohort.outcome.y, cohort.groups
    inner = set_aside(y[split.train], groups[split.train], 4, seed)
    teaching, judging = split.train[inner.train], split.train[inner.test]

    def trained(choice: Choice, rows: np.ndarray):  # noqa: ANN202
        return cnn.method.build(dict(choice.settings), seed).fit(images[rows], y[rows], groups[rows])

    def losses(choices: Sequence[Choice]) -> list[float]:
        probabilities = (trained(choice, teaching).predict_proba(images[judging]) for choice in choices)
        return [-np.log(each[np.arange(len(judging)), y[judging]] + 1e-12).mean() for each in probabilities]

    return trained(search.run(losses, cnn.open_settings, 0, seed), split.train).score(images[split.test], y[split.test])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=1, help="splits on which to compare the searches")
    parser.add_argument("--only-defaults", action="store_true")
    parser.add_argument("--only-search", action="store_true")
    args = parser.parse_args()
    files = [next(args.data.rglob(name)) for name in ("lc25000_lung.zip", "lc25000_tiles.csv")]
    print("| Images | Seconds | Held-out accuracy |\n|---|---|---|")
    if not args.only_search:
        weights.load()
        for name, given in {"IQ-OTH/NCCD": [next(args.data.rglob("iq_othnccd.zip"))], "LC25000 by tile": files}.items():
            with tempfile.TemporaryDirectory() as out:
                taken = seconds("-m", "cancerdash", "train", *given, "--out", out)
                accuracy = load_study(out).summary.overall["accuracy"].value
            print(f"| {name}: `train` with the defaults | {taken:.1f} | {accuracy:.1%} |")
        if args.only_defaults:
            return
        print(f"| `cnn` with `gwo`, to the first convergence point | {seconds('-c', FIRST_POINT, *files):.1f} | |")
    cohort = cancerdash.read(*files)
    Step.parse("model", "cnn").method.build({"epochs": 1}, 0).fit(
        cohort.values[::50], cohort.outcome.y[::50]
    )  # imports
    for label, search in (("short trials", ours), ("plain loop", plain)):
        started, cpu = time.perf_counter(), time.process_time()
        splits = [cancerdash.Recipe(holdout=HELD_OUT, seed=seed).splits(cohort)[0] for seed in range(args.seeds)]
        scores = [search(cohort, split, seed) for seed, split in enumerate(splits)]
        taken, cpu = (time.perf_counter() - started) / args.seeds, (time.process_time() - cpu) / args.seeds
        each = ", ".join(f"{score:.1%}" for score in scores)
        row = f"| Search and final fit, {label} | {taken:.1f} (CPU {cpu:.1f}) | {np.mean(scores):.1%} ({each}) |"
        print(row, flush=True)


if __name__ == "__main__":
    main()
