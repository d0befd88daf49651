"""The lungs in three dimensions."""

import numpy as np

from cancerdash.arrays import Array
from cancerdash.scan.volume import Volume


def lung_mask(volume: Volume) -> Array:
    """Bool, of the shape of `volume.hu`."""
    pixels = np.indices(volume.hu.shape[1:]).T
    return np.stack([lungs.mask[lungs.cells_of(pixels)] for lungs in map(volume.lungs, range(len(volume.hu)))])
