"""How well two scans are aligned, and their nodules paired and called: python -m benchmarks.growth DATA_FOLDER [SCAN…]

No real pair with growth is at hand. So each scan is bent, shifted and made noisier to stand for a later one, and
nodules are inserted into both: a third unchanged, a third doubled in volume, and a third in the later one alone.
"""

import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path
from time import perf_counter, process_time

import numpy as np
from scipy import ndimage

from cancerdash.arrays import Array
from cancerdash.scan.case.align import align
from cancerdash.scan.case.case import Case
from cancerdash.scan.case.compare import centre_of
from cancerdash.scan.case.opening import open_scan
from cancerdash.scan.volume import Volume, hounsfield

SCANS = ("ct/lidc_0003", "chests/lidc_0028", "chests/lidc_0306", "chests/lidc_0007")
NODULES, DIAMETERS_MM, BEND_MM, SHIFT_MM, NOISE_HU = 18, (5, 15), 5, 12, 30
GROWTH = {"stable": 1.0, "grown": 2.0, "new": 1.0}  # in volume


def spacing_of(volume: Volume) -> Array:
    return np.array([volume.step_mm, *volume.pixel_mm])


def bent(volume: Volume, random: np.random.Generator) -> tuple[Volume, Array]:
    """The copy, and the place in the original (3, slices, rows, cols) that each of its voxels shows."""
    places = np.indices(volume.hu.shape, np.float32)
    for axis, mm in enumerate(spacing_of(volume)):
        knots = ndimage.zoom(random.normal(random.uniform(-SHIFT_MM, SHIFT_MM), BEND_MM, (4, 4, 4)), 8, order=3)
        places[axis] += ndimage.zoom(knots.astype(np.float32), np.divide(volume.hu.shape, knots.shape), order=1) / mm
    return replace(volume, hu=ndimage.map_coordinates(volume.hu, places, order=1, mode="nearest")), places


def insert(volume: Volume, place: Array, diameter_mm: float, stretch: Array) -> None:
    """A solid ellipsoid, each voxel of which is as dense as the share of it that is filled."""
    spacing = spacing_of(volume)
    low, high = (np.rint(place + way * diameter_mm / spacing).astype(int) + way for way in (-1, 1))
    fine = np.ogrid[tuple(slice(start - 0.375, end - 0.5, 0.25) for start, end in zip(low, high, strict=True))]
    inside = sum(((axis - at) * mm) ** 2 for axis, at, mm in zip(fine, place, spacing / stretch, strict=True))
    filled = (inside < diameter_mm**2 / 4).reshape(np.insert(high - low, [1, 2, 3], 4)).mean(axis=(1, 3, 5))
    box = volume.hu[tuple(map(slice, low, high))]
    box += (ndimage.gaussian_filter(filled, (0, 0.7, 0.7)) * np.maximum(30 - box, 0)).astype(np.int16)


def places_in_lung(volume: Volume, random: np.random.Generator) -> list[Array]:
    """Within aerated lung, and 35 mm apart."""
    chosen: list[Array] = []
    while len(chosen) < NODULES:
        place = random.uniform(0.15, 0.85, 3) * volume.hu.shape
        lungs, (number, row, col) = volume.lungs(int(place[0])), place.astype(int)
        around = volume.hu[number - 3 : number + 4, row - 8 : row + 9, col - 8 : col + 9]
        is_lung = lungs.mask[lungs.cells_of(place[1:])] and np.mean((around > -990) & (around < -600)) > 0.7
        if is_lung and all(np.linalg.norm((place - other) * spacing_of(volume)) > 35 for other in chosen):
            chosen.append(place)
    return chosen


def trial(scan: Volume, random: np.random.Generator, tally: Counter[tuple[str, str]]) -> str:
    earlier, (later, origins) = replace(scan, hu=scan.hu.copy()), bent(scan, random)
    inserted = []
    for place, truth in zip(places_in_lung(later, random), NODULES * list(GROWTH), strict=False):
        origin = origins[:, *np.rint(place).astype(int)] + place - np.rint(place)
        diameter_mm, stretch = random.uniform(*DIAMETERS_MM), np.exp(random.uniform(-0.15, 0.15, 3))
        insert(later, place, diameter_mm * np.cbrt(GROWTH[truth]), stretch)
        if truth != "new":
            insert(earlier, origin, diameter_mm, stretch)
        inserted.append((place, origin, truth))
    later = replace(later, hu=hounsfield(later.hu + NOISE_HU * random.standard_normal(later.hu.shape, np.float32)))
    case = Case(later)
    marks = [case.mark(later.nearest(place)) for place, _, _ in inserted]
    case.search()
    clock, cpu = perf_counter(), process_time()
    case.compare(earlier, days=180)
    took = f"{perf_counter() - clock:.1f} s ({process_time() - cpu:.0f} s of CPU)"
    for mark, (_, origin, truth) in zip(marks, inserted, strict=True):
        change = case.change(mark)
        tally[truth, change.status if change else "not measured"] += 1
        if change and truth != "new":
            apart = np.inf if not change.before else centre_of(earlier, change.before) - earlier.to_patient(origin)
            tally["paired", "rightly" if np.linalg.norm(apart) < 4 else "wrongly or not"] += 1
    for nodule in case.nodules:
        if nodule not in marks and (change := case.change(nodule)):
            tally["not inserted, but suggested", change.status] += 1
    for _, pairing in case.lost:
        tally["suggested in the earlier scan alone", "unknown" if pairing.unknown else "gone"] += 1
    return took


def main(folder: Path, names: list[str]) -> None:
    earlier, later = (open_scan(folder / f"pair/{name}.mha").volume for name in ("baseline", "later"))
    before, after = np.hsplit(np.loadtxt(folder / "pair/landmarks.csv", delimiter=",", skiprows=1), 2)
    errors = np.linalg.norm(align(later, earlier).to_earlier(after) - before, axis=1)
    print(f"The {len(errors)} landmarks of a real pair land {errors.mean():.2f} mm apart on average (target: 2).\n")
    random, tally = np.random.default_rng(0), Counter[tuple[str, str]]()
    print("| Scan | Slices | Aligned, searched and paired in (target: 15 s) |\n|---|---|---|")
    for name in names or SCANS:
        scan = open_scan(folder / f"{name}.zip").volume
        print(f"| {name} | {len(scan.hu)} | {trial(scan, random, tally)} |", flush=True)
    print("\n| Inserted as | Called | Nodules |\n|---|---|---|")
    for (truth, call), number in sorted(tally.items()):
        print(f"| {truth} | {call} | {number} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
