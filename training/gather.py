"""Gather what training needs into one file: python -m training.gather DATA_FOLDER DATA.npz"""

import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import ndimage
from sklearn.model_selection import StratifiedGroupKFold

from cancerdash.arrays import Array
from cancerdash.data.source import Source
from cancerdash.errors import InputError
from cancerdash.scan.detect.slice_masses import chest_view
from cancerdash.scan.formats.read import best_chest, series_in
from cancerdash.scan.lungs import lungs_in
from cancerdash.scan.networks.planar import MASS_PIXEL_MM, TRAITS
from cancerdash.scan.rate import square
from cancerdash.scan.volume import Volume
from training.scans.chests import for_training, marks_of, read_scan, scan_files
from training.train import FOLDS

NEAR_LUNG_MM = 14
PICTURE_SIDE, PICTURE_MM = 272, 1.4
# No patch may hold a part of a known nodule, nor the unlisted ground glass 30 mm below the largest.
AWAY_PIXELS, AWAY_MM = 55, 45


def nodules(folder: Path) -> dict[str, Array]:
    table, patches = pd.read_csv(folder / "nodules/nodules.csv"), np.load(folder / "nodules/patches.npz")
    table["has_chest"] = table.patient.str.replace("LIDC-IDRI-", "lidc_").isin(
        [file.stem for file in scan_files(folder)]
    )
    fold = np.zeros(len(table), int)
    splits = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=0).split(table, table.label, table.patient)
    for number, (_, test) in enumerate(splits):
        fold[test] = number
    table["in_patient"] = table.groupby("patient").label.transform("size")
    numbers = {
        name: table[name].to_numpy()
        for name in ("pixel_mm", "diameter_mm", "readers", "in_patient", "has_chest", *TRAITS)
    }
    return {"hu": patches["hu"], "mask": patches["mask"], "label": table.label.to_numpy(str), "fold": fold, **numbers}


def normal_lung(scan: Volume, spots: pd.DataFrame) -> dict[str, Array]:
    """Every other slice of a scan, and places in and beside its lungs that are well away from its nodules."""
    numbers = range(0, len(scan.hu), 2)
    pixels = np.indices(scan.hu.shape[1:]).T
    near = np.stack([scan.lungs(n).distances_mm()[scan.lungs(n).cells_of(pixels)] < NEAR_LUNG_MM for n in numbers])
    for spot in spots.itertuples():
        level = np.abs(scan.z_mm[numbers] - spot.z_mm) < AWAY_MM
        near[level, *(slice(at - AWAY_PIXELS, at + AWAY_PIXELS) for at in (spot.row, spot.col))] = False
    box = ndimage.find_objects(ndimage.maximum_filter(near, (1, 21, 21)).astype(int))[0]
    centres = np.random.default_rng(0).choice(np.argwhere(near[box]), 50_000).astype(np.int16)
    return {"normal_hu": _rounded(scan.hu[numbers][box]), "normal_centres": centres, "normal_mm": scan.pixel_mm[0]}


def normal_pictures(path: Path) -> list[Volume]:
    pictures = []
    for file in Source(path.name, path).unpacked():
        with suppress(InputError):
            if file.name.startswith("Normal"):
                pictures.append(best_chest(series_in([file]))[1])
    return pictures


def many_lungs(pictures: Sequence[Volume]) -> dict[str, Array]:
    """Coarse, but of many people: what a hilum, an aorta and a vessel look like in others than the one scan."""
    hu = np.stack(
        [square(p.hu[0], p.pixel_mm, p.hu.shape[1:] * p.pixel_mm / 2, PICTURE_SIDE, PICTURE_MM) for p in pictures]
    )
    pixels = np.indices(hu.shape[1:]).T
    lungs = (lungs_in(view, np.full(2, PICTURE_MM)) for view in hu)
    near = np.stack([each.distances_mm()[each.cells_of(pixels)] < NEAR_LUNG_MM / 2 for each in lungs])
    centres = np.random.default_rng(0).choice(np.argwhere(near), 50_000).astype(np.int16)
    return {"picture_hu": _rounded(hu), "picture_centres": centres, "picture_mm": np.array(PICTURE_MM)}


def normal_chests(scan: Volume, spots: pd.DataFrame, pictures: Sequence[Volume]) -> dict[str, Array]:
    """Whole slices with no mass. The scan brings the apex and the diaphragm, and the pictures many more people."""
    large = spots[spots.diameter_mm > 15].z_mm.to_numpy()
    clear = [n for n, z in enumerate(scan.z_mm) if scan.lungs(n).is_chest and np.abs(large - z).min() > AWAY_MM]
    hu = np.stack([*(chest_view(scan, n)[0] for n in clear), *(chest_view(picture, 0)[0] for picture in pictures)])
    return {"chest_hu": _rounded(hu), "chest_lungs": np.stack([_lungs_with_vessels(view) for view in hu])}


def _lungs_with_vessels(hu: Array) -> Array:
    lungs = ndimage.binary_opening(lungs_in(hu, np.full(2, MASS_PIXEL_MM)).mask)
    return ndimage.binary_fill_holes(ndimage.binary_closing(lungs, iterations=2))


def whole_scans(folder: Path) -> dict[str, Array]:
    return {
        f"scans/{file.stem}/{name}": values
        for file in scan_files(folder)
        for name, values in for_training(read_scan(file), marks_of(folder, file.stem)).items()
    }


def _rounded(hu: Array) -> Array:
    """To well within a scanner's noise, which makes the file far smaller."""
    return (np.round(hu / 8) * 8).astype(np.int16)


def main(folder: Path, out: Path) -> None:
    scan = read_scan(folder / "ct/lidc_0003.zip")
    spots = pd.read_csv(folder / "ct/lidc_0003_spots.csv")
    pictures = normal_pictures(folder / "images/iq_othnccd.zip")
    normal = normal_lung(scan, spots) | many_lungs(pictures) | normal_chests(scan, spots, pictures)
    np.savez_compressed(out, **nodules(folder), **normal, **whole_scans(folder))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
