"""A Validation says which rows each model learns from and which test it. It makes the splits, and describes them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import ClassVar

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.cohort import Cohort
from cancerdash.data.dates import ordinal
from cancerdash.data.splits import Split, hold_out, k_fold
from cancerdash.errors import InputError
from cancerdash.words import count

MOST_SITES = 200
NO_SITE = "not recorded"


class Validation(ABC):
    """`str()` says what is planned, and `describe` what the splits really are. Both can follow the word "by"."""

    stratified: ClassVar[bool] = False  # whether each split gets its share of every outcome

    @abstractmethod
    def splits(self, cohort: Cohort) -> list[Split]:
        """No patient is on both sides of any of them."""

    def describe(self, splits: Sequence[Split]) -> str:
        return str(self)

    def not_features(self, cohort: Cohort) -> list[str]:
        """The column that makes the splits, and those that say the same: no test value of theirs is in training."""
        return []

    def sites(self, cohort: Cohort) -> dict[str, Array]:
        """The rows of each site that is left out in turn, where there are sites."""
        return {}


@dataclass(frozen=True)
class KFold(Validation):
    folds: int
    repeats: int = 1
    seed: int = 0

    stratified = True

    def splits(self, cohort: Cohort) -> list[Split]:
        splits = []
        for repeat in range(self.repeats):
            rng = np.random.default_rng([self.seed, repeat])
            splits += k_fold(cohort.outcome.strata, cohort.groups, self.folds, rng, repeat)
        return splits

    def describe(self, splits: Sequence[Split]) -> str:
        return str(KFold(len(splits) // self.repeats, self.repeats))

    def __str__(self) -> str:
        return _repeated(f"{self.folds}-fold cross-validation", self.repeats)


@dataclass(frozen=True)
class HoldOut(Validation):
    share: float
    repeats: int = 1
    seed: int = 0

    stratified = True

    def splits(self, cohort: Cohort) -> list[Split]:
        return [
            hold_out(cohort.outcome.strata, cohort.groups, self.share, np.random.default_rng([self.seed, each]), each)
            for each in range(self.repeats)
        ]

    def describe(self, splits: Sequence[Split]) -> str:
        shares = [len(split.test) / (len(split.test) + len(split.train)) for split in splits]
        return str(HoldOut(float(np.mean(shares)), self.repeats))

    def __str__(self) -> str:
        return _repeated(f"a {self.share:.0%} hold-out", self.repeats)


@dataclass(frozen=True)
class BySite(Validation):
    """Internal-external cross-validation (Steyerberg and Harrell 2016): each site in turn tests the others' model."""

    column: str

    def not_features(self, cohort: Cohort) -> list[str]:
        sites = list(self.sites(cohort).values())
        ends = np.array([_ends(cohort, rows) for rows in sites])
        one_a_site = (ends[:, 0] == ends[:, 1]).all(axis=0) & np.diff(np.sort(ends[:, 0], axis=0), axis=0).all(axis=0)
        return [self.column, *compress(cohort.columns.names, one_a_site)]

    def sites(self, cohort: Cohort) -> dict[str, Array]:
        codes, labels = cohort.column(self.column).categories(self.column)
        named = [*enumerate(labels), (-1, NO_SITE)]
        return {label: rows for code, label in named if len(rows := np.flatnonzero(codes == code))}

    def splits(self, cohort: Cohort) -> list[Split]:
        sites = self.sites(cohort)
        if not 2 <= len(sites) <= MOST_SITES:
            raise InputError(
                f"“{self.column}” has {count(len(sites), 'value')}, and validation by site needs 2 to {MOST_SITES}. "
                "Choose a column that names each row's hospital, cohort or batch.",
                option="validate_by",
            )
        splits = [_without_leak(cohort, np.ones(len(cohort), bool), rows) for rows in sites.values()]
        for site, split in zip(sites, splits, strict=True):
            if not len(split.train) or not cohort.outcome.take(split.train).is_scorable:
                raise InputError(
                    f"Without the patients whose “{self.column}” is “{site}”, too little is left to learn from: "
                    "the others all have the same outcome. No model can tell the outcome from the site here.",
                    option="validate_by",
                )
        return splits

    def describe(self, splits: Sequence[Split]) -> str:
        return f"leaving out each of the {len(splits)} values of “{self.column}” in turn"

    def __str__(self) -> str:
        return f"leaving out each value of “{self.column}” in turn"


@dataclass(frozen=True)
class FromDate(Validation):
    """Temporal validation: rows before `start` train, and the others test. A row with no date does neither."""

    column: str
    start: str

    def not_features(self, cohort: Cohort) -> list[str]:
        (split,) = self.splits(cohort)
        early, late = _ends(cohort, split.train), _ends(cohort, split.test)
        # They may share the one value that holds the start, as its year does, unless that is all that either has.
        touching = ((early[1] == late[0]) | (late[1] == early[0])) & (early[0] < early[1]) & (late[0] < late[1])
        return [self.column, *compress(cohort.columns.names, (early[1] < late[0]) | (late[1] < early[0]) | touching)]

    def splits(self, cohort: Cohort) -> list[Split]:
        table, start = cohort.column(self.column), ordinal(self.start, cohort.roles.date_order)
        if table.columns.levels:
            raise InputError(f"“{self.column}” holds neither dates nor numbers, so it has no order.", "validate_from")
        dates = table[self.column]
        split = _without_leak(cohort, dates < start, np.flatnonzero(dates >= start))
        for side, rows in (("before", split.train), ("from", split.test)):
            if not len(rows) or not cohort.outcome.take(rows).is_scorable:
                found = f"All {len(rows):,} have the same outcome" if len(rows) else "There are none"
                raise InputError(
                    f"The rows with “{self.column}” {side} {self.start} cannot be used. {found}. Choose another value.",
                    option="validate_from",
                )
        return [split]

    def describe(self, splits: Sequence[Split]) -> str:
        (split,) = splits
        return (
            f"training on the {count(len(split.train), 'row')} with “{self.column}” before {self.start} "
            f"and testing on the {len(split.test):,} from then on"
        )

    def __str__(self) -> str:
        return f"training on rows with “{self.column}” before {self.start} and testing on the later ones"


@dataclass(frozen=True, eq=False)
class GivenSplits(Validation):
    """Splits that the caller made, of which nothing is known but their number."""

    given: Sequence[Split]

    def splits(self, cohort: Cohort) -> list[Split]:
        return list(self.given)

    def __str__(self) -> str:
        return count(len(self.given), "given split")


def _without_leak(cohort: Cohort, may_train: Array, test: Array) -> Split:
    """A patient who has rows on both sides is only tested."""
    return Split(np.flatnonzero(may_train & ~np.isin(cohort.groups, cohort.groups[test])), test)


def _ends(cohort: Cohort, rows: Array) -> Array:
    """(2, columns): each column's lowest and highest value in these rows."""
    table = cohort.values.reshape(len(cohort), -1)[rows, : len(cohort.columns)]
    return np.array([np.fmin.reduce(table), np.fmax.reduce(table)])


def _repeated(once: str, repeats: int) -> str:
    return f"{once}, repeated {repeats} times" if repeats > 1 else once
