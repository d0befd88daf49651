"""What a model remembers of its training data: enough to check and explain a new row, and no row itself."""

import hashlib
from dataclasses import dataclass, field

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.columns import Columns
from cancerdash.study.stages import digest

MOST_ROWS = 5_000  # that the quantiles and centroids are taken from
MOST_CENTROIDS, CENTROID_CELLS, ROWS_A_CENTROID = 8, 8_000, 5
QUANTILES = (0.05, 0.5, 0.95)
# A count thins out towards its end, and may go on in new rows. Codes stop short, and each of them is common.
MOST_CODES, FEWEST_ROWS_FOR_CODES, ROWS_A_CODE, LEAST_SHARE_AT_END = 10, 30, 5, 0.05


@dataclass(frozen=True, eq=False)
class Profile:
    """The last axis of each array is the columns that the model needs, in their own units.

    In a column of categories the `typical` value is the commonest, and the `usual` two are the commonest two.
    The fields with defaults are empty in a model of format 1.
    """

    limits: Array  # the lowest and the highest
    usual: Array  # the 5th and 95th percentiles
    typical: Array  # the median
    mean: Array
    spread: Array  # the standard deviation
    shares: dict[str, Array]  # for a column of categories, by its position: how common each is
    centroids: Array  # the means of equal groups of rows, from the lowest prediction to the highest
    gaps: float  # the largest share of its values that a training row lacked
    salt: str
    hashes: Array  # one for each training row, sorted
    missing: Array = field(default_factory=lambda: np.empty(0))  # the share of the training rows with a gap
    coded: dict[str, Array] = field(default_factory=dict)  # for a column of codes, by its position: all of them
    reference: dict[str, Array] = field(default_factory=dict)  # for genes, the fields of a `Reference`

    @classmethod
    def of(cls, values: Array, columns: Columns, order: Array, fingerprint: str) -> "Profile":
        """Of (rows, columns) training values. `order` lists the rows by their prediction."""
        sample = values[order[np.linspace(0, len(order) - 1, min(len(order), MOST_ROWS)).astype(int)]].astype(float)
        low, typical, high = quantiles(sample, QUANTILES)
        mean, spread = mean_and_spread(sample)
        groups = min(MOST_CENTROIDS, CENTROID_CELLS // max(values.shape[1], 1), len(sample) // ROWS_A_CENTROID)
        parts = np.array_split(sample, max(groups, 2))
        centroids = np.array([_mean(part, mean) for part in parts])
        shares = {}
        for name, levels in columns.levels.items():
            column = columns.position[name]
            shares[str(column)] = category_shares(values[:, column], len(levels))
            commonest = np.argsort(-shares[str(column)], kind="stable")
            low[column], typical[column], high[column] = commonest[[0, 0, min(1, len(levels) - 1)]]
            centroids[:, column] = [category_shares(part[:, column], len(levels)).argmax() for part in parts]
        gaps, salt = np.isnan(values), digest(["salt", fingerprint])
        whole = np.flatnonzero((np.array([low, typical, high]) % 1 == 0).all(axis=0))
        return cls(
            np.array([np.fmin.reduce(values), np.fmax.reduce(values)], float),
            np.array([low, high]),
            typical,
            mean,
            spread,
            shares,
            centroids,
            float(gaps.sum(axis=1).max() / max(values.shape[1], 1)),
            salt,
            np.sort(_hashes(values, salt)),
            gaps.mean(axis=0),
            {str(column): codes for column in whole if len(codes := _codes(values[:, column]))},
        )

    @property
    def had_gaps(self) -> Array:
        """A mask of the columns in which training had a gap."""
        return self.missing > 0 if self.missing.size else np.zeros(len(self.typical), bool)

    def seen(self, values: Array) -> Array:
        """A mask of the rows that equal a training row."""
        return np.isin(_hashes(values, self.salt), self.hashes)

    @property
    def chance_of_match(self) -> float:
        """How often a stranger equals a training row: as often as one training row equals another."""
        times = np.unique(self.hashes, return_counts=True)[1]
        return float(times[times > 1].sum() / len(self.hashes))

    def shift(self, values: Array) -> Array:
        """How far each column lies from its training values: the difference of means, in training deviations.

        Of categories it is that of the one whose share moved most.
        """
        shift = (_mean(values, np.nan) - self.mean) / np.where(self.spread > 0, self.spread, np.nan)
        for column, before in self.shares.items():
            codes = values[:, int(column)]
            after = category_shares(codes, len(before))
            moved = np.abs(after - before) / np.sqrt((before * (1 - before) + after * (1 - after)) / 2).clip(0.01)
            shift[int(column)] = np.nan if np.isnan(codes).all() else moved.max()
        return shift


def quantiles(values: Array, shares: tuple[float, ...]) -> Array:
    """(shares, columns) values that occur in (rows, columns) ones, passing over gaps. An empty column gives NaN."""
    filled = (~np.isnan(values)).sum(axis=0)
    places = np.outer(shares, (filled - 1).clip(0)).round().astype(int)
    return np.take_along_axis(np.sort(values, axis=0), places, axis=0)  # gaps sort last


def mean_and_spread(values: Array) -> tuple[Array, Array]:
    """Each column's mean and standard deviation, passing over gaps. An empty column gives NaN."""
    mean = _mean(values, np.nan)
    return mean, np.sqrt(_mean((values - mean) ** 2, np.nan))


def logged(values: Array) -> Array:
    """log2(1 + x), with the sign of x kept."""
    return np.copysign(np.log2(1 + np.abs(values, dtype=float)), values)


def unlogged(values: Array) -> Array:
    return np.copysign(np.exp2(np.abs(values)) - 1, values)


def category_shares(codes: Array, number: int) -> Array:
    sizes = np.bincount(codes[~np.isnan(codes)].astype(int), minlength=number)
    return sizes / max(sizes.sum(), 1)


def _codes(column: Array) -> Array:
    """All that the column can hold, if it holds codes. Otherwise it is empty."""
    seen, times = np.unique(column[~np.isnan(column)], return_counts=True)
    if times.sum() < FEWEST_ROWS_FOR_CODES or not 2 <= len(seen) <= MOST_CODES or (seen % 1).any():
        return np.empty(0)
    stops_short = times.min() >= ROWS_A_CODE and times[-1] >= LEAST_SHARE_AT_END * times.sum()
    return seen.astype(float) if stops_short or seen.tolist() == [0, 1] else np.empty(0)


def _mean(values: Array, otherwise: Array | float) -> Array:
    filled = (~np.isnan(values)).sum(axis=0)
    return np.where(filled > 0, np.nansum(values, axis=0) / filled.clip(1), otherwise)


def _hashes(values: Array, salt: str) -> Array:
    # As float32, since a large cohort is held so; and with one bit pattern for a gap, and one for zero.
    with np.errstate(over="ignore"):
        rows = np.ascontiguousarray(np.where(np.isnan(values), np.nan, values + 0.0), "<f4")
    digests = (hashlib.blake2b(row.tobytes(), digest_size=8, key=salt.encode()).digest() for row in rows)
    return np.frombuffer(b"".join(digests), "<u8")
