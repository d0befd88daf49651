"""Rows that are copies of one another."""

import numpy as np

from cancerdash.arrays import Array

TELLING_COLUMNS = 300  # enough to show that equal rows are no accident
BEYOND_CHANCE = 10  # equal rows are copies when there are this many times more than chance gives


def copies(values: Array) -> Array:
    """For each row, the first row that it is a copy of, or itself.

    Few, coarse columns make rows equal by chance. Those are different patients, and are left alone.
    """
    own = np.arange(len(values))
    _, sample = np.unique(_hashes(values[:, :: max(1, values.shape[1] // TELLING_COLUMNS)]), return_inverse=True)
    suspects = np.flatnonzero(np.bincount(sample)[sample] > 1)
    first: dict[bytes, int] = {}
    original = own.copy()
    original[suspects] = [first.setdefault(_canonical(values[row]).tobytes(), row) for row in suspects.tolist()]
    sizes = np.bincount(original)
    if sizes.max() == 1:
        return own
    chance_of_row, chances_of_pair = np.ones(len(values)), []
    for column in values[:, :TELLING_COLUMNS].T:
        _, value, times = np.unique(column, return_inverse=True, return_counts=True)
        chance_of_row *= times[value] / len(values)
        chances_of_pair.append((times * (times - 1)).sum() / (len(values) * (len(values) - 1)))
    by_chance = np.prod(chances_of_pair) * len(values) * (len(values) - 1)
    finest = int(np.argmin(chances_of_pair))
    if (sizes * (sizes - 1)).sum() < BEYOND_CHANCE * by_chance:
        return own
    # Columns that go together also make rows equal. Then many more rows are equal in all but one column.
    telling = np.clip(2.5 * chances_of_pair[finest], 1 / 8, 3 / 4)
    if values.shape[1] <= TELLING_COLUMNS and _share_equal(values, finest, original) < telling:
        return own
    return np.where((chance_of_row * len(values) < 1) & ~np.isnan(values).all(axis=1), original, own)


def _share_equal(values: Array, column: int, original: Array) -> float:
    """Of pairs of rows that are equal but for `column`, the share that are wholly equal. Each set counts once."""
    _, near, sizes = np.unique(_hashes(np.delete(values, column, axis=1)), return_inverse=True, return_counts=True)
    equal = np.bincount(near, np.bincount(original)[original] - 1)
    several = sizes > 1
    return float((equal[several] / (sizes * (sizes - 1))[several]).mean())


def united(*groupings: Array) -> Array:
    """Group numbers under which two rows are together if any of the groupings links them, however indirectly."""
    rows = len(groupings[0])
    linking = [groups for groups in groupings if np.bincount(groups).max(initial=0) > 1]
    if not linking:
        return np.arange(rows)
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    firsts = [first[member] for _, first, member in (np.unique(g, True, True) for g in linking)]
    links = coo_array(
        (np.ones(rows * len(firsts)), (np.tile(np.arange(rows), len(firsts)), np.concatenate(firsts))), (rows, rows)
    )
    return connected_components(links, directed=False)[1].astype(int)


def _canonical(values: Array) -> Array:
    return np.where(np.isnan(values), np.nan, values + 0.0)  # one bit pattern for a gap, and one for zero


def _hashes(values: Array) -> Array:
    """One number for each row, from the bits of its values."""
    multipliers = np.random.default_rng(0).integers(2**63, size=values.shape[1], dtype=np.uint64) * 2 + 1
    bits = _canonical(values.astype(np.float32)).view(np.uint32)
    return np.einsum("rc,c->r", bits, multipliers, dtype=np.uint64)
