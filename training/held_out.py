"""Each nodule as read by the networks that never saw its patient: python -m training.held_out DATA.npz OUT

The ratings are made by the product's own code.
"""

import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import ndimage
from skimage.draw import polygon2mask

from cancerdash.arrays import Array
from cancerdash.scan.detect.slice_nodules import FAINTEST, LEAST_WEIGHTED_MM, weighted_diameter
from cancerdash.scan.networks import weights
from cancerdash.scan.networks.inference import segmented
from cancerdash.scan.networks.planar import FINDER_MM, Finder
from cancerdash.scan.outline import outline_near
from cancerdash.scan.rate import Ensemble, rate_nodule, square
from training.patches import CLEAR_MM

OFF_CENTRE_MM = 2
VIEW_SIDE = 48
SCALE_ERROR = 0.08  # the standard deviation of the log of a picture's estimated scale


def is_marked(finder: Finder, hu: Array, mask: Array, mm: float) -> bool:
    """Whether the finder marks a spot on the nodule that is large enough to be suggested."""
    pixel_mm, middle = np.full(2, mm), np.full(2, len(hu) // 2 * mm)
    view, inside = (square(image, pixel_mm, middle, VIEW_SIDE, FINDER_MM) for image in (hu, mask.astype(float)))
    chance = segmented(finder, view[None])[0]
    marked = ndimage.binary_propagation((inside > 0.5) & (chance > FAINTEST), mask=chance > FAINTEST)
    return weighted_diameter(chance * marked) >= LEAST_WEIGHTED_MM


def ratings_of(networks: Ensemble, data: Mapping[str, Array], row: int) -> Iterator[dict[str, Any]]:
    """A click on the nodule in the scan, the same in a lung-window picture, and a click on the lung beside it."""
    random = np.random.default_rng(row)
    hu, mask, mm = data["hu"][row], data["mask"][row], float(data["pixel_mm"][row])
    truth = outline_near(mask.astype(float), np.full(2, len(hu) // 2), mm)
    angle, distance = random.uniform(0, 2 * np.pi), OFF_CENTRE_MM * np.sqrt(random.uniform())
    click = np.argwhere(mask).mean(axis=0) + distance / mm * np.array([np.sin(angle), np.cos(angle)])
    picture = np.round((np.clip(hu, -1350, 150) + 1350) / 1500 * 255) / 255 * 1500 - 1350
    cases = {"scan": (hu, mm, click), "picture": (picture, mm * np.exp(random.normal(0, SCALE_ERROR)), click)}
    beside = np.argwhere((ndimage.distance_transform_edt(~mask) * mm > CLEAR_MM) & (hu < -400))
    if len(beside):
        cases["beside"] = (hu, mm, random.choice(beside))
    for kind, (image, believed_mm, at) in cases.items():
        outline, ratings = rate_nodule(networks, image, np.full(2, believed_mm), at * believed_mm)
        drawn = polygon2mask(mask.shape, outline.points / believed_mm)
        dice = 2 * (drawn & mask).sum() / (drawn.sum() + mask.sum())
        yield {"row": row, "kind": kind, "dice": dice, "true_mm": truth.mean_mm, **ratings}


def main(path: Path, out: Path) -> None:
    data = dict(np.load(path))
    for fold in np.unique(data["fold"]):
        networks, rows = weights.ensemble(out, str(fold)), np.flatnonzero(data["fold"] == fold)
        read = pd.DataFrame([rating for row in rows for rating in ratings_of(networks, data, row)])
        finder = weights.finder(out / f"finder-{fold}.safetensors")
        marked = {row: is_marked(finder, *(data[name][row] for name in ("hu", "mask", "pixel_mm"))) for row in rows}
        read.assign(marked=read.row.map(marked)).to_csv(out / f"held-out-{fold}.csv", index=False)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
