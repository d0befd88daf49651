"""Which of the user's columns lie behind a model's features."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Any

import numpy as np

from cancerdash.arrays import Array
from cancerdash.methods.chain import Complete, Keep, through


@dataclass(frozen=True, eq=False)
class Lineage:
    """The fitted steps of a table of `width` columns, in three stretches. Positions are among those columns.

    First come the steps up to one that normalises a row by all its values, as log-cpm does. Rows are checked and
    explained after those, since raw counts differ with depth. Next come the steps that treat each column alone, and
    last those from one that mixes the columns, as PCA does.
    """

    steps: Sequence[Any]
    width: int

    @cached_property
    def _unmixed(self) -> list[Any]:
        return list(takewhile(lambda step: not hasattr(step, "new_columns"), self.steps))

    @cached_property
    def normalising(self) -> list[Any]:
        ends = (number for number, step in enumerate(self._unmixed, 1) if getattr(step, "whole_row", False))
        return self._unmixed[: max(ends, default=0)]

    @property
    def columnwise(self) -> list[Any]:
        return self._unmixed[len(self.normalising) :]

    @property
    def mixing(self) -> Sequence[Any]:
        return self.steps[len(self._unmixed) :]

    def _sources_after(self, steps: Sequence[Any]) -> Array:
        sources = np.arange(self.width)
        for step in steps:
            if isinstance(step, Complete):
                sources = sources[step.sources]
            elif hasattr(step, "positions"):
                sources = sources[step.positions]
        return sources

    @cached_property
    def kept(self) -> Array:
        """The positions of the columns that normalising hands on."""
        return self._sources_after(self.normalising)

    @cached_property
    def needed(self) -> Array:
        """The positions of the columns that survive selection, in order."""
        return np.unique(self._sources_after(self._unmixed))

    @cached_property
    def sources(self) -> Array:
        """For each column that `prepared` gives, which of the needed columns it comes from."""
        return np.searchsorted(self.needed, self._sources_after(self._unmixed))

    @cached_property
    def whole_profile(self) -> Array:
        """The positions of the columns that a row is normalised by. Most models have none."""
        if not self.normalising:
            return np.arange(0)
        return self._sources_after(self.normalising[:-1])[self.normalising[-1].whole_profile]

    def normalised(self, values: Array, positions: Array) -> Array:
        """From (rows, width) values, (rows, positions) normalised ones. The positions must be among those `kept`."""
        place = np.zeros(self.width, int)
        place[self.kept] = np.arange(len(self.kept))
        return through(self.normalising, values).take(place[positions], axis=1)

    def prepared(self, values: Array) -> Array:
        """(rows, needed) normalised values, taken through the steps that treat each column alone."""
        wide = np.zeros((len(values), self.width))  # the other columns reach no estimator
        wide[:, self.needed] = values
        return through([Keep(self.kept), *self.columnwise] if self.normalising else self.columnwise, wide)
