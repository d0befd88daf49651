"""Train the networks: python -m training.train DATA.npz OUT [PART…]. The 2D ones use a GPU if they can."""

from argparse import ArgumentParser
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor

from training.classifier import fit_classifier
from training.fit import fit_rating_unet
from training.masses import fit_mass_finder
from training.scans.detector import fit_detector
from training.scans.sections import fit_section_finder
from training.slice_finder import fit_finder

FOLDS = 5
# How to fit each kind, with its steps and, in 2D, how many times the usual batch.
# Long training draws better outlines, but learns the suspicion by heart, so that has networks of its own.
# Likewise it gives the detector fewer false alarms, but a brief one is surer of real lesions.
KINDS: dict[str, tuple[Callable[..., dict[str, Tensor]], *tuple[int, ...]]] = {
    "brief-detector": (fit_detector, 5200),
    "long-detector": (fit_detector, 20_000),
    "section-finder": (fit_section_finder, 5000),
    "finder": (fit_finder, 9000, 1),
    "mass-finder": (fit_mass_finder, 1800, 1),
    "outliner": (fit_rating_unet, 5000, 2),
    "rater": (fit_rating_unet, 2500, 1),
    "classifier": (fit_classifier, 6000, 1),
}
ARTIFACTS = [
    "brief-detector-0",
    "long-detector-0",
    "section-finder-0",
    "finder",
    "mass-finder",
    *(f"{kind}-{n}" for kind in ("finder", "outliner", "rater", "classifier") for n in range(FOLDS)),
]


def train(path: Path, out: Path, part: str) -> str:
    """A numbered part is trained without the patients of that fold."""
    data = dict(np.load(path))
    kind, fold = (part, -1) if part in KINDS else (part[:-2], int(part[-1]))
    fit, *effort = KINDS[kind]
    save_file(fit(data, np.flatnonzero(data["fold"] != fold), max(fold, 0), *effort), out / f"{part}.safetensors")
    return part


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
