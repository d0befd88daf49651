"""Following a nodule through the slices. Near its top or bottom it looks smaller, fainter and less suspicious."""

import numpy as np
from scipy import ndimage

from cancerdash.scan import weights
from cancerdash.scan.finding import CUT_SIDE
from cancerdash.scan.marking import chances_from
from cancerdash.scan.network import FINDER_MM
from cancerdash.scan.reading import square
from cancerdash.scan.volume import Place, Volume

FOLLOWED_MM = 15  # from the cap of the largest nodule to its middle
WIDER = 1.1  # less is within the error of measuring
CLICKED = slice(CUT_SIDE // 2 - 2, CUT_SIDE // 2 + 2)


def where_widest(volume: Volume, place: Place) -> Place:
    """The middle of the nodule at `place`, in a slice where the finder sees it wider. With none, `place` itself."""
    numbers = np.flatnonzero(np.abs(volume.z_mm - volume.z_mm[place.slice]) <= FOLLOWED_MM)
    numbers = numbers[(numbers - place.slice) % volume.slices_in(1.25) == 0]
    own, click = int(np.searchsorted(numbers, place.slice)), volume.in_mm(place)
    squares = np.stack([square(volume.hu[number], volume.pixel_mm, click, CUT_SIDE, FINDER_MM) for number in numbers])
    marked = chances_from(weights.finder(), squares) > 0.5
    start = np.zeros_like(marked)
    start[max(own - 1, 0) : own + 2, CLICKED, CLICKED] = True  # the finder may not mark a faint cap itself
    nodule = ndimage.binary_propagation(start & marked, mask=marked)
    areas = nodule.sum(axis=(1, 2))
    if areas.max() <= WIDER * areas[own]:
        return place
    middle = click + (np.argwhere(nodule[areas.argmax()]).mean(axis=0) - (CUT_SIDE - 1) / 2) * FINDER_MM
    return Place(int(numbers[areas.argmax()]), *middle / volume.pixel_mm)
