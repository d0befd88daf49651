"""Train the networks: python -m training.train DATA.npz OUT [PART…]. The 2D ones use a GPU if they can."""

from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file

from cancerdash.arrays import Array
from training.classifier import fit_classifier
from training.fit import fit_rating_unet
from training.masses import fit_mass_finder
from training.scans.chests import TRAINED_ON
from training.scans.detector import fit_detector
from training.slice_finder import fit_finder

FOLDS = 5
# How to fit each kind, with its steps and how many times the usual batch.
# Long training draws better outlines, but learns the suspicion by heart, so that has networks of its own.
KINDS = {
    "finder": (fit_finder, 9000, 1),
    "mass-finder": (fit_mass_finder, 1800, 1),
    "outliner": (fit_rating_unet, 5000, 2),
    "rater": (fit_rating_unet, 2500, 1),
    "classifier": (fit_classifier, 6000, 1),
}
DETECTOR_STEPS = 5200
ARTIFACTS = [
    "detector",
    "finder",
    "mass-finder",
    *(f"{kind}-{n}" for kind in KINDS if kind != "mass-finder" for n in range(FOLDS)),
]


def train(path: Path, out: Path, part: str) -> str:
    """A numbered part is trained without the patients of that fold."""
    data = dict(np.load(path))
    if part == "detector":
        return train_detector(data, out)
    kind, fold = (part, -1) if part in KINDS else (part[:-2], int(part[-1]))
    fit, *effort = KINDS[kind]
    save_file(fit(data, np.flatnonzero(data["fold"] != fold), max(fold, 0), *effort), out / f"{part}.safetensors")
    return part


def train_detector(data: Mapping[str, Array], out: Path) -> str:
    """It sees no real lesion of the whole scans' patients, and leaves some scans and fold 0 to measure it with."""
    scans: dict[str, dict[str, Array]] = defaultdict(dict)
    for key in data:
        if key.startswith("scans/"):
            _, scan, name = key.split("/")
            scans[scan][name] = data[key]
    rows = np.flatnonzero(~data["has_chest"] & (data["fold"] != 0))
    save_file(fit_detector(data, rows, list(scans.values())[TRAINED_ON], DETECTOR_STEPS), out / "detector.safetensors")
    return "detector"


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="made by training.gather")
    parser.add_argument("out", type=Path)
    parser.add_argument("parts", nargs="*", default=ARTIFACTS, help=", ".join(ARTIFACTS))
    parser.add_argument("--workers", type=int, default=1, help="networks trained at once, on one core each")
    args = parser.parse_args()
    with ProcessPoolExecutor(args.workers, get_context("spawn"), torch.set_num_threads, (1,)) as pool:
        for part in pool.map(partial(train, args.data, args.out), args.parts):
            print(f"Trained {part}", flush=True)


if __name__ == "__main__":
    main()
