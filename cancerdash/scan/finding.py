"""Where to look for nodules: a sweep of the lungs, and the ranking of what it marks."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import ndimage
from scipy.special import expit

from cancerdash.arrays import Array
from cancerdash.scan import weights
from cancerdash.scan.marking import Candidate, chances_from, in_each, sampled
from cancerdash.scan.masses import chance_of_lesion
from cancerdash.scan.network import FINDER_MM
from cancerdash.scan.reading import first_look
from cancerdash.scan.volume import Place, Volume

SLAB_MM = 2.5  # thinner slices are averaged to this
MARGIN_MM = 12  # around the lungs
FAINTEST = 0.3  # the least chance that makes a pixel part of a candidate
MOST_CANDIDATES, MOST_READ = 60, 15
DOUBT = 1.5  # in log odds
LEAST_MERIT = 3  # as of a sure, round nodule of that many mm
CUT_SIDE = 48


def nodule_candidates(volume: Volume) -> list[Candidate]:
    """Best first: by size, by how much each looks like a nodule from every side, and by how sure the readers are."""
    found = sorted(_sweep(volume), reverse=True)[:MOST_CANDIDATES]
    if np.ptp(volume.z_mm) >= 20:
        found = _weighed(found, lambda place: _roundness(volume, place) ** 2)
    return _weighed(found[:MOST_READ], lambda place: _presence(volume, place))


def _weighed(found: list[Candidate], weight: Callable[[Place], float]) -> list[Candidate]:
    ranked = sorted((Candidate(merit * weight(place), place) for merit, place in found), reverse=True)
    return [candidate for candidate in ranked if candidate.merit >= LEAST_MERIT]


def _presence(volume: Volume, place: Place) -> float:
    """A click gets the benefit of the doubt. A suggestion does not, since most candidates are vessels."""
    reading = first_look(weights.readers(), volume.hu[place.slice], volume.pixel_mm, volume.in_mm(place))
    return float(expit(reading.ratings["present"] - DOUBT)) * chance_of_lesion(volume, place.slice, reading.outline)


def _sweep(volume: Volume) -> Iterator[Candidate]:
    every = volume.slices_in(SLAB_MM)
    numbers = range(every // 2, len(volume.hu), every) or range(1)
    field_mm = np.array(volume.hu.shape[1:]) * volume.pixel_mm
    chance = np.zeros((len(numbers), *np.ceil(field_mm / FINDER_MM).astype(int)), np.float32)
    in_each(lambda at: _mark(chance[at], volume, numbers[at], every), range(len(numbers)))
    labels = ndimage.label(chance > FAINTEST)[0]
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        own = np.where(labels[box] == label, chance[box], 0)
        widest = int(own.sum(axis=(1, 2)).argmax())
        if (merit := merit_of(own[widest])) >= LEAST_MERIT:
            middle = np.add(ndimage.center_of_mass(own[widest]), (box[1].start, box[2].start)) * FINDER_MM
            yield Candidate(merit, Place(numbers[box[0].start + widest], *middle / volume.pixel_mm))


def merit_of(chance: Array) -> float:
    """Of one marked spot in one slice: its diameter, times the chance at its surest."""
    return float(2 * np.sqrt(chance.sum() / np.pi) * FINDER_MM * np.sort(chance, axis=None)[-5:].mean())


def _mark(chance: Array, volume: Volume, number: int, every: int) -> None:
    """Fill in the finder's chances for the slab of `every` slices round `number`, in and beside the lungs only."""
    lungs = volume.lungs(number)
    if not lungs.is_chest:
        return
    slab = volume.hu[number - number % every :][:every].mean(axis=0, dtype=np.float32)
    cells = np.argwhere(lungs.mask) * lungs.cell_mm
    low = np.maximum((cells.min(axis=0) - MARGIN_MM) // FINDER_MM, 0).astype(int)
    high = np.minimum((cells.max(axis=0) + MARGIN_MM) // FINDER_MM, chance.shape).astype(int)
    # Few shapes, since torch prepares its convolutions afresh for each.
    view = sampled(slab, volume, low * FINDER_MM, tuple(-((low - high) // 32) * 32), FINDER_MM)
    marked = chances_from(weights.finder(), view[None])[0, : high[0] - low[0], : high[1] - low[1]]
    pixels = np.argwhere(marked > FAINTEST)
    near = pixels[lungs.distances_mm()[lungs.cells_of((pixels + low) * FINDER_MM / volume.pixel_mm)] < MARGIN_MM]
    chance[*(near + low).T] = marked[*near.T]


def _roundness(volume: Volume, place: Place) -> float:
    """The finder's chance in four upright cuts through a spot. A vessel cut across is a line in one of them."""
    offsets = (np.arange(CUT_SIDE) - CUT_SIDE // 2) * FINDER_MM
    slices = np.interp(offsets - volume.z_mm[place.slice], -volume.z_mm, np.arange(len(volume.hu)))
    angles = np.arange(4)[:, None, None] * np.pi / 4
    rows = place.row + np.sin(angles) * offsets / volume.pixel_mm[0]
    cols = place.col + np.cos(angles) * offsets / volume.pixel_mm[1]
    where = np.broadcast_arrays(slices[:, None], rows, cols)
    cuts = ndimage.map_coordinates(volume.hu, where, np.float32, order=1, mode="nearest")
    middle = slice(CUT_SIDE // 2 - 2, CUT_SIDE // 2 + 3)
    chances = chances_from(weights.finder(), cuts)[:, middle, middle].max(axis=(1, 2))
    return float(np.exp(np.log(chances + 0.02).mean()))
