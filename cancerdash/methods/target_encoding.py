"""One number for each of very many categories (Micci-Barreca 2001), where an indicator each would be too slow."""

from dataclasses import dataclass, replace

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.columns import Columns
from cancerdash.data.splits import inner_folds

MOST_INDICATORS, MANY_LEVELS = 300, 20
PRIOR_ROWS = 20  # a category with this many rows is drawn halfway to the mean of all
INNER_FOLDS = 5


def target_encoded(columns: Columns) -> list[str]:
    """The columns with many categories, in a table that would have too many indicators."""
    if sum(map(len, columns.levels.values())) <= MOST_INDICATORS:
        return []
    return [name for name, levels in columns.levels.items() if len(levels) > MANY_LEVELS and name not in columns.forced]


@dataclass
class TargetEncoder:
    """Replaces each category by how the outcome runs among its training rows."""

    scores: dict[int, Array]  # by a column's position, one for each of its categories

    @classmethod
    def cross_fitted(
        cls, values: Array, columns: Columns, strata: Array, groups: Array
    ) -> tuple["TargetEncoder", Array]:
        """The encoder, and the training rows encoded by other patients' outcomes, so that none shows its own."""
        classes = np.eye(strata.max() + 1)[strata]
        splits, encoded, scores = inner_folds(strata, groups, INNER_FOLDS, 0), values.copy(), {}
        for name in target_encoded(columns):
            position, levels = columns.position[name], len(columns.levels[name])
            codes = np.nan_to_num(values[:, position], nan=levels).astype(int)
            shares = _shares(codes, classes, levels)
            # Of more than two classes, the mix along which the categories differ most.
            target = classes @ np.linalg.svd(shares[codes], full_matrices=False)[2][0]
            own = np.zeros(len(values))
            for split in splits:
                own[split.test] = _shares(codes[split.train], target[split.train, None], levels)[codes[split.test], 0]
            spread = own.std() or 1
            encoded[:, position] = own / spread
            scores[position] = _shares(codes, target[:, None], levels)[:, 0] / spread
        return cls(scores), encoded

    def transform(self, values: Array) -> Array:
        encoded = values.copy()
        for position, scores in self.scores.items():
            encoded[:, position] = scores[np.nan_to_num(values[:, position], nan=len(scores) - 1).astype(int)]
        return encoded

    def columns(self, given: Columns) -> Columns:
        kept = {name: levels for name, levels in given.levels.items() if given.position[name] not in self.scores}
        return replace(given, levels=kept)


def _shares(codes: Array, targets: Array, levels: int) -> Array:
    """(levels + 1, targets): each category's mean less the overall mean, shrunk. A gap is the last category."""
    centred = targets - targets.mean(axis=0)
    sums = np.column_stack([np.bincount(codes, column, levels + 1) for column in centred.T])
    return sums / (np.bincount(codes, minlength=levels + 1) + PRIOR_ROWS)[:, None]
