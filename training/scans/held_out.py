"""The detectors on whole scans that they never saw: python -m training.scans.held_out DATA_FOLDER OUT

It prints the model card's figures, for the scans' real lesions and for inserted ones apart.
"""

import sys
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from cancerdash.arrays import Array
from cancerdash.scan.assess.whole_scan import assess, suggest
from cancerdash.scan.chest import chest_of
from cancerdash.scan.grid import FINE_MM, Grid, axes_mm, place_of, point_of, resampled
from cancerdash.scan.networks import weights
from cancerdash.scan.networks.weights import Detectors
from cancerdash.scan.volume import Volume, hounsfield
from training.gather import nodules
from training.scans.chests import SCAN_FOLDS, mark_points, marks_of, read_scan, scan_files
from training.scans.cubes import lattice
from training.scans.lesions import Lesions, inserted

INSERTED, APART_MM, SIDE = 10, 40, 40  # nodules a scan, the least distance between them, and voxels round each
CONFIDENCES = (0.9, 0.7, 0.6, 0.5, 0.4, 0.3, 0.15)
NOISE_HU = 40
SOUGHT = ["nodule", "tumour"]
AXES = ["depth", "down", "across"]


def hits(marks: pd.DataFrame, point: Array) -> pd.DataFrame:
    """The marks that a suggestion is on, by the rule of LUNA16."""
    distances = np.linalg.norm(marks[AXES].to_numpy() - point, axis=1)
    return marks[distances <= marks.diameter_mm / 2 + 2]


def with_nodules(volume: Volume, lesions: Lesions, taken: Array) -> tuple[Volume, pd.DataFrame]:
    """A copy with nodules at random places in the lungs, away from the points that are `taken`."""
    chest, hu, marks = chest_of(volume), volume.hu.copy(), []
    points = np.random.default_rng(0).permutation(chest.grid.points(np.argwhere(chest.aerated)))
    for row in lesions.nodules(INSERTED):
        point = next(at for at in points if np.linalg.norm(taken - at, axis=1).min(initial=np.inf) > APART_MM)
        taken = np.vstack([taken, point])
        diameter_mm = float(lesions.diameter_mm[row])
        offsets = lattice(SIDE)[None] * FINE_MM / (diameter_mm / 2)
        opacity, mask = (part[0].numpy() for part in lesions.render(row[None], offsets, torch.tensor([False])))
        grid = Grid.around(point, (SIDE,) * 3, FINE_MM)
        near = [np.abs(axis - at) < SIDE * FINE_MM / 2 for axis, at in zip(axes_mm(volume), point, strict=True)]
        own = resampled(opacity, grid.axes_mm, [axis[keep] for axis, keep in zip(axes_mm(volume), near, strict=True)])
        hu[np.ix_(*near)] = inserted(torch.tensor(hu[np.ix_(*near)]).float(), torch.tensor(own)).numpy()
        volume_mm3 = (mask * (grid.sample(volume) < -200)).sum() * FINE_MM**3
        marks.append(["inserted", diameter_mm, volume_mm3, *point])
    return replace(volume, hu=hu), pd.DataFrame(marks, columns=["kind", "diameter_mm", "volume_mm3", *AXES])


def disturbed(volume: Volume) -> Iterator[tuple[str, Volume, Array]]:
    """The same scan as another visit might give it, and how far that moves every point."""
    depth, down, across = axes_mm(volume)
    shift = np.array([volume.step_mm, *volume.pixel_mm]) / 2
    moved = resampled(volume.hu, [depth, down, across], [depth + shift[0], down + shift[1], across + shift[2]])
    yield "shifted", replace(volume, hu=hounsfield(moved)), -shift
    noise = NOISE_HU * np.random.default_rng(0).standard_normal(volume.hu.shape, np.float32)
    yield "noisier", replace(volume, hu=hounsfield(volume.hu + noise)), np.zeros(3)
    if volume.step_mm < 1.5:
        pairs = len(volume.hu) // 2 * 2
        hu, z_mm = volume.hu[:pairs:2] // 2 + volume.hu[1:pairs:2] // 2, volume.z_mm[:pairs:2]
        yield "thicker", Volume(hu, volume.pixel_mm, z_mm), np.array([-shift[0], 0, 0])


def searched(volume: Volume, marks: pd.DataFrame, detectors: Detectors) -> pd.DataFrame:
    """A row for each suggestion: the mark that it hit, if any, and what was said of it."""
    rows = []
    for spot in suggest(volume, detectors):
        on = hits(marks, point_of(volume, spot.place))
        on = on.sort_values("kind", key=lambda kinds: kinds.isin(SOUGHT))  # another reader's point must not hide a hit
        said = {"confidence": spot.confidence, "mass": spot.is_mass, "score": spot.score, "mm": spot.diameter_mm}
        rows.append(said | ({"mark": on.index[-1], "kind": on.kind.iloc[-1]} if len(on) else {"kind": "false"}))
    return pd.DataFrame(rows, columns=["confidence", "mass", "score", "mm", "mark", "kind"])


def volumes(volume: Volume, marks: pd.DataFrame, detectors: Detectors, shift: Array) -> list[float | None]:
    points = marks[AXES].to_numpy() + shift
    return [assess(volume, place_of(volume, point), detectors).volume_mm3 for point in points]


def measured(volume: Volume, marks: pd.DataFrame, lesions: Lesions, detectors: Detectors) -> Mapping[str, Any]:
    marks = marks.join(pd.DataFrame(mark_points(volume, marks), marks.index, AXES))
    copy, added = with_nodules(volume, lesions, marks[AXES].to_numpy())
    real = marks[marks.kind.isin(SOUGHT)]
    found, found_added = searched(volume, marks, detectors), searched(copy, added, detectors)
    real = real.join(found.groupby("mark")[["confidence", "mass"]].max())
    added = added.join(found_added.groupby("mark")[["confidence"]].max())
    both = pd.concat([real, added], ignore_index=True)
    both["measured"] = volumes(copy, both, detectors, np.zeros(3))
    for name, other, shift in disturbed(copy):
        both[name] = volumes(other, both, detectors, shift)
    is_fully_read = "tumour" not in set(marks.kind)
    return {"lesions": both, "false": found[(found.kind == "false") & is_fully_read], "is_fully_read": is_fully_read}


def report(scans: list[Mapping[str, Any]]) -> None:
    """False marks are counted only in the scans where readers marked everything."""
    lesions, false = (pd.concat([scan[part] for scan in scans]) for part in ("lesions", "false"))
    fully_read = sum(scan["is_fully_read"] for scan in scans)
    for least in CONFIDENCES:
        found = (lesions.confidence >= least).groupby(lesions.kind).agg(["sum", "size"])
        shares = ", ".join(f"{kind} {row['sum']} of {row['size']}" for kind, row in found.iterrows())
        print(f"Confidence {least}: {(false.confidence >= least).sum() / fully_read:.1f} false a scan; {shares}")
    print(false.round(2).to_string(), lesions[lesions.kind != "inserted"].round(2).to_string(), sep="\n")
    for kind, part in lesions[lesions.kind != "tumour"].groupby("kind"):
        sizes = part.reindex(columns=["measured", "shifted", "noisier", "thicker"]).astype(float)
        print(f"{kind}: {((sizes.measured / part.volume_mm3 - 1).abs() <= 0.2).sum()} of {len(part)} within 20%")
        for name in sizes.columns[1:]:
            change = (sizes[name] / sizes.measured - 1).abs().dropna()
            print(f"  {name}: median change {change.median():.0%}, {(change < 0.25).sum()} of {len(change)} under 25%")


def main(folder: Path, out: Path) -> None:
    data, detectors = nodules(folder), weights.detectors(out)
    torch.manual_seed(0)
    lesions = Lesions(data, np.flatnonzero((data["fold"] == 0) & (data["readers"] >= 3)))
    files = scan_files(folder)[::SCAN_FOLDS]
    report([measured(read_scan(file), marks_of(folder, file.stem), lesions, detectors) for file in files])


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
