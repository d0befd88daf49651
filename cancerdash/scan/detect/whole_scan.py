"""The search of a whole scan by the 3D detectors: for masses on the coarse grid, and for nodules on the fine one."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.special import expit

from cancerdash import progress
from cancerdash.arrays import Array
from cancerdash.scan.chest import Chest, chest_of
from cancerdash.scan.grid import COARSE_MM, FINE_MM, Grid, resampled
from cancerdash.scan.networks.detector import MULTIPLE, STRIDE
from cancerdash.scan.networks.inference import Detection, detected, judged_in_sections, parallel_map
from cancerdash.scan.networks.planar import FINDER_MM, SECTION_SIDE
from cancerdash.scan.networks.weights import Detectors
from cancerdash.scan.volume import Volume

SEARCHED = progress.Series("Scan searched", progress.PART)  # in percent
TILE_MM, OVERLAP_MM = 170, 9
CHEST_WALL_MM = 40  # how far round the lungs a mass is looked for
NEAR_LUNG_MM = 6  # the lungs' mask is coarse, and a nodule can bulge into the wall
LEAST_LOG_ODDS = 0  # in the sweep, for a place to get a second look
MOST_CANDIDATES = 200  # bounds the time that a lung full of nodules takes
SECOND_LOOK, OUTLINE_CUBE = (32,) * 3, (40,) * 3  # voxels
REACH_MM = 3  # how far a click may be from the lesion that it means
MOST_RECENTRINGS = 3
LEAST_BESIDE_AIR = 0.1  # of what surrounds a mass. A loop of bowel can touch the lung, but hardly borders on it.
END_MM = 6  # of a large lesion whose middle is nearer to the first or last slice, too little is seen
SMALLEST_LARGE_MM3 = 1500  # as of a ball of 14 mm, which is four voxels of the coarse grid


class OddsScale(NamedTuple):
    """From a network's own log odds to those that a mark is a lesion."""

    even: float  # at which a mark is as likely false as true
    scale: float  # that add 1

    def __call__(self, log_odds: float) -> float:
        return (log_odds - self.even) / self.scale


ON_GRID = {FINE_MM: OddsScale(7.0, 2.0), COARSE_MM: OddsScale(4.0, 2.0)}
IN_SECTIONS = OddsScale(3.6, 0.5)


class Candidate(NamedTuple):
    confidence: float
    point: Array


class Lesion(NamedTuple):
    confidence: float
    grid: Grid
    inside: Array  # the chance that each voxel of the grid belongs to this lesion

    @property
    def centre(self) -> Array:
        return self.grid.points(np.array(ndimage.center_of_mass(self.inside)))

    @property
    def volume_mm3(self) -> float:
        return float(self.inside.sum() * self.grid.mm**3)

    @property
    def radius_mm(self) -> float:
        """Of a ball of the same volume."""
        return float(np.cbrt(3 * self.volume_mm3 / (4 * np.pi)))

    def distance_mm(self, point: Array) -> float:
        return float(np.linalg.norm(self.grid.points(np.argwhere(self.inside > 0.5)) - point, axis=1).min())


def find_large(volume: Volume, detectors: Detectors) -> list[Lesion]:
    """Every mass or large nodule that borders on aerated lung, however unlikely."""
    chest = chest_of(volume)
    lung = chest.grid.points(np.argwhere(chest.lungs))
    if not len(lung):
        return []
    grid = Grid.between(lung.min(0) - CHEST_WALL_MM, lung.max(0) + CHEST_WALL_MM, COARSE_MM, MULTIPLE)
    found = detected(detectors.unets[:1], resampled(chest.hu, chest.grid.axes_mm, grid.axes_mm), is_coarse=True)
    labels = ndimage.label((found.inside > 0.5) & grid.is_scanned(volume))[0]
    parts = (
        labels == label for label in np.flatnonzero(np.bincount(labels.ravel()) * COARSE_MM**3 > SMALLEST_LARGE_MM3)[1:]
    )
    lesions = (_lesion(found, grid, part) for part in parts if _share_beside_air(chest, grid, part) >= LEAST_BESIDE_AIR)
    return [_doubted_at_an_end(volume, lesion) for lesion in lesions]


def find_nodules(volume: Volume, detectors: Detectors) -> list[Candidate]:
    """Best first. Whatever one detector sees in a sweep gets a second look by all, from its own middle."""
    tiles = list(_tiles(chest_of(volume)))
    swept: list[Candidate] = []
    for done, candidates in enumerate(parallel_map(partial(_sweep, volume, detectors), tiles), 1):
        swept += candidates
        progress.emit(SEARCHED, 10 + 60 * done / len(tiles), 100)
    points = [candidate.point for candidate in _best_first(swept)[:MOST_CANDIDATES]]
    return _best_first(list(parallel_map(partial(_second_look, volume, detectors), points)))


def nodule_at(volume: Volume, detectors: Detectors, point: Array) -> Lesion | None:
    """The nodule at or beside `point`, outlined again from its own middle so that the exact point matters little."""
    lesion = None
    centres: list[list[float]] = []
    centre = np.rint(point / FINE_MM).tolist()
    while centre not in centres and len(centres) < MOST_RECENTRINGS:
        centres.append(centre)
        grid = Grid.around(np.array(centre) * FINE_MM, OUTLINE_CUBE, FINE_MM)
        found = _given_a_nodule(detected(detectors.unets, grid.sample(volume)))
        labels = ndimage.label((found.inside > 0.5) & grid.is_scanned(volume))[0]
        distances = np.linalg.norm(grid.points(np.argwhere(labels)) - point, axis=1)
        if distances.min(initial=np.inf) > REACH_MM:
            break
        lesion = _lesion(found, grid, labels == labels[labels > 0][distances.argmin()])
        centre = np.rint(lesion.centre / FINE_MM).tolist()
    return lesion


def _given_a_nodule(found: Detection) -> Detection:
    """The chances of a faint nodule at the cube's middle are scaled up, or doubt that it is one would shrink it."""
    peak = max(_peak_at_middle(found.inside, 2), 0.5)
    return found._replace(inside=np.minimum(found.inside / peak, 1))


def _peak_at_middle(cube: Array, reach: int) -> float:
    middle = slice(len(cube) // 2 - reach, len(cube) // 2 + reach)
    return cube[middle, middle, middle].max()


def _confidence(log_odds: float, mm: float = FINE_MM) -> float:
    return float(expit(ON_GRID[mm](log_odds)))


def _best_first(candidates: list[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: -candidate.confidence)


def _lesion(found: Detection, grid: Grid, part: Array) -> Lesion:
    """One connected `part` of what was found, with its soft edge."""
    own = np.where(ndimage.binary_dilation(part) & (part | (found.inside <= 0.5)), found.inside, 0)
    box = ndimage.find_objects(ndimage.maximum_filter(part, 5).astype(np.int8))[0]
    cropped = Grid(grid.points(np.array([side.start for side in box])), own[box].shape, grid.mm)
    return Lesion(_confidence(found.heat[*(np.argwhere(part) // STRIDE).T].max(), grid.mm), cropped, own[box])


def _doubted_at_an_end(volume: Volume, lesion: Lesion) -> Lesion:
    """Where a scan stops at the diaphragm's dome, its last few slices look like those of a mass."""
    is_at_end = not END_MM < lesion.centre[0] < np.ptp(volume.z_mm) - END_MM
    return lesion._replace(confidence=lesion.confidence / 2) if is_at_end else lesion


def _share_beside_air(chest: Chest, grid: Grid, part: Array) -> float:
    surroundings = grid.points(np.argwhere(ndimage.binary_dilation(part, iterations=2) & ~part))
    return float(chest.aerated[chest.grid.nearest(surroundings)].mean())


def _tiles(chest: Chest) -> Iterator[tuple[Array, Array]]:
    """The corners of boxes that do not overlap, and that together hold the lungs and what lies beside them."""
    points = chest.grid.points(np.argwhere(chest.distances_mm <= NEAR_LUNG_MM))
    if not len(points):
        return
    spans = zip(points.min(0), points.max(0) + COARSE_MM, strict=True)
    edges = [np.linspace(low, high, int((high - low) / TILE_MM) + 2) for low, high in spans]
    for bounds in product(*map(pairwise, edges)):
        low, high = np.transpose(bounds)
        if len(within := points[np.all((points >= low) & (points < high), axis=1)]):
            yield within.min(0) - COARSE_MM / 2, within.max(0) + COARSE_MM / 2


def _cell_points(grid: Grid, cells: Array) -> Array:
    return grid.points(cells * STRIDE + (STRIDE - 1) / 2)


def _sweep(volume: Volume, detectors: Detectors, tile: tuple[Array, Array]) -> list[Candidate]:
    low, high = tile
    grid = Grid.between(low - OVERLAP_MM, high + OVERLAP_MM, FINE_MM, MULTIPLE)
    heat = detected(detectors.unets[:1], grid.sample(volume), mirror=False).heat
    is_peak = (heat > LEAST_LOG_ODDS) & (heat == ndimage.maximum_filter(heat, 5))
    points = _cell_points(grid, np.argwhere(is_peak))
    is_own = np.all((points > low - FINE_MM) & (points < high + FINE_MM), axis=1)
    keep = is_own & chest_of(volume).is_near(points, NEAR_LUNG_MM)
    return [Candidate(_confidence(odds), point) for odds, point in zip(heat[is_peak][keep], points[keep], strict=True)]


def _second_look(volume: Volume, detectors: Detectors, point: Array) -> Candidate:
    heat = detected(detectors.unets, Grid.around(point, SECOND_LOOK, FINE_MM).sample(volume)).heat
    cube = Grid.around(point, (SECTION_SIDE,) * 3, FINDER_MM).sample(volume)
    in_3d = ON_GRID[FINE_MM](_peak_at_middle(heat, 1))
    in_sections = IN_SECTIONS(judged_in_sections(detectors.section_finder, cube))
    return Candidate(float(expit((in_3d + in_sections) / 2)), point)
