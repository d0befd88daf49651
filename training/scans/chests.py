"""The whole scans and their readers' marks, and the form in which the detector is trained on them."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import ndimage

from cancerdash.arrays import Array
from cancerdash.data.source import Source
from cancerdash.scan.chest import chest_of
from cancerdash.scan.formats.read import best_chest, series_in
from cancerdash.scan.grid import Grid, point_of, resampled
from cancerdash.scan.lungs import AERATED
from cancerdash.scan.volume import Volume

SCAN_FOLDS = 2  # `scan_files` are dealt to them in turn
STORED_MM = {"fine": 1.0, "coarse": 3.0}  # a little finer than the detector's grids, since each view is interpolated
MARGIN_MM = {"fine": 20, "coarse": 70}  # round the lungs
WIDE_MM = 45
LUNG, MARKED = 1, -1  # in a map of regions, which is 0 elsewhere
LUNG_DX_MASS = {"scan": "lung_dx_a0001", "kind": "tumour", "diameter_mm": 70, "col": 319, "row": 351, "z_mm": -214}


def scan_files(folder: Path) -> list[Path]:
    """Each is of another patient."""
    return sorted([*folder.glob("chests/*.zip"), *folder.glob("ct/*.zip")], key=lambda file: file.name)


def read_scan(file: Path) -> Volume:
    return best_chest(series_in([Source(file.name, file)]))[1]


def marks_of(folder: Path, name: str) -> pd.DataFrame:
    marks = pd.concat([pd.read_csv(folder / "chests/marks.csv"), pd.DataFrame([LUNG_DX_MASS])], ignore_index=True)
    return marks[marks.scan == name]


def mark_points(volume: Volume, marks: pd.DataFrame) -> Array:
    """(marks, 3), in mm."""
    places = (volume.place(col=mark.col, row=mark.row, z_mm=mark.z_mm) for mark in marks.itertuples())
    return np.array([point_of(volume, place) for place in places]).reshape(-1, 3)


def for_training(volume: Volume, marks: pd.DataFrame) -> dict[str, Array]:
    """Hounsfield units and regions at both scales. Whatever a reader marked is neither lesion nor normal lung."""
    chest = chest_of(volume)
    lung_points = chest.grid.points(np.argwhere(chest.aerated))
    stored = {"thickness_mm": np.array(volume.step_mm), "is_fully_read": np.array("tumour" not in set(marks.kind))}
    for scale, mm in STORED_MM.items():
        grid = Grid.between(lung_points.min(0) - MARGIN_MM[scale], lung_points.max(0) + MARGIN_MM[scale], mm)
        hu = grid.sample(volume)
        air = (resampled(chest.aerated, chest.grid.axes_mm, grid.axes_mm) > 0.1) & (hu < AERATED)
        regions = ndimage.grey_closing(air.astype(np.int8), size=round(4 / mm) * 2 + 1)
        depth, down, across = np.ix_(*grid.axes_mm)
        for point, mark in zip(mark_points(volume, marks), marks.itertuples(), strict=True):
            # A point on something that is no nodule has no size, and may be on a mass or on consolidation.
            is_wide = mark.kind == "other" and np.median(Grid.around(point, (7, 7, 7), 1.5).sample(volume)) > AERATED
            diameter_mm = WIDE_MM if is_wide else mark.diameter_mm
            if scale == "fine" or diameter_mm > 12:
                squared = (depth - point[0]) ** 2 + (down - point[1]) ** 2 + (across - point[2]) ** 2
                regions[squared < (0.75 * diameter_mm + 2) ** 2] = MARKED
        stored |= {f"{scale}_hu": hu.astype(np.int16), f"{scale}_regions": regions}
    return stored
