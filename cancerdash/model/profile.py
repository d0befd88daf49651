"""What a model remembers of its training data: enough to check and explain a new row, and no row itself."""

import hashlib
from dataclasses import dataclass

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.columns import Columns
from cancerdash.study.stages import digest

MOST_ROWS = 5_000  # that the quantiles and centroids are taken from
MOST_CENTROIDS, CENTROID_CELLS, ROWS_A_CENTROID = 8, 8_000, 5
QUANTILES = (0.05, 0.5, 0.95)


@dataclass(frozen=True, eq=False)
class Profile:
    """Each array has one column for each column that the model reads.

    In a column of categories the `typical` value is the commonest, and the `usual` two are the commonest two.
    """

    limits: Array  # the lowest and the highest
    usual: Array  # the 5th and 95th percentiles
    typical: Array  # the median
    mean: Array
    spread: Array  # the standard deviation
    shares: dict[str, Array]  # for a column of categories, by its position: how common each is
    centroids: Array  # the means of equal groups of rows, from the lowest prediction to the highest
    gaps: float  # the share of its values that a row may lack and still be like 95% of the training rows
    salt: str
    hashes: Array  # one for each training row, sorted

    @classmethod
    def of(cls, values: Array, columns: Columns, order: Array, fingerprint: str) -> "Profile":
        """Of (rows, columns) training values. `order` lists the rows by their prediction."""
        levels = {columns.position[column]: len(each) for column, each in columns.levels.items()}
        salt = digest(["salt", fingerprint])
        sample = values[order[np.linspace(0, len(order) - 1, min(len(order), MOST_ROWS)).astype(int)]].astype(float)
        filled = (~np.isnan(sample)).sum(axis=0)
        places = np.outer(QUANTILES, (filled - 1).clip(0)).round().astype(int)
        low, typical, high = np.take_along_axis(np.sort(sample, axis=0), places, axis=0)  # gaps sort last
        mean = _mean(sample, np.nan)
        groups = min(MOST_CENTROIDS, CENTROID_CELLS // max(values.shape[1], 1), len(sample) // ROWS_A_CENTROID)
        parts = np.array_split(sample, max(groups, 2))
        centroids = np.array([_mean(part, mean) for part in parts])
        shares = {}
        for column, number in levels.items():
            shares[str(column)] = category_shares(values[:, column], number)
            commonest = np.argsort(-shares[str(column)], kind="stable")
            low[column], typical[column], high[column] = commonest[[0, 0, min(1, number - 1)]]
            centroids[:, column] = [category_shares(part[:, column], number).argmax() for part in parts]
        return cls(
            np.array([np.fmin.reduce(values), np.fmax.reduce(values)], float),
            np.array([low, high]),
            typical,
            mean,
            np.sqrt(_mean((sample - mean) ** 2, np.nan)),
            shares,
            centroids,
            float(np.quantile(np.isnan(sample).sum(axis=1), 0.95, method="lower") / max(values.shape[1], 1)),
            salt,
            np.sort(_hashes(values, salt)),
        )

    def seen(self, values: Array) -> Array:
        """A mask of the rows that equal a training row."""
        return np.isin(_hashes(values, self.salt), self.hashes)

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


def category_shares(codes: Array, number: int) -> Array:
    sizes = np.bincount(codes[~np.isnan(codes)].astype(int), minlength=number)
    return sizes / max(sizes.sum(), 1)


def _mean(values: Array, otherwise: Array | float) -> Array:
    filled = (~np.isnan(values)).sum(axis=0)
    return np.where(filled > 0, np.nansum(values, axis=0) / filled.clip(1), otherwise)


def _hashes(values: Array, salt: str) -> Array:
    # As float32, since a large cohort is held so; and with one bit pattern for a gap, and one for zero.
    rows = np.ascontiguousarray(np.where(np.isnan(values), np.nan, values + 0.0), "<f4")
    digests = (hashlib.blake2b(row.tobytes(), digest_size=8, key=salt.encode()).digest() for row in rows)
    return np.frombuffer(b"".join(digests), "<u8")
