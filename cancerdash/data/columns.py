"""The names and types of an array's columns."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from cancerdash.arrays import Array


@dataclass(frozen=True)
class Columns:
    """A column named in `levels` holds categories, as positions in its levels. A gap is NaN in every column."""

    names: tuple[str, ...] = ()
    levels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    clinical: frozenset[str] = frozenset()  # in a table of genes, the columns that are not genes
    forced: frozenset[str] = frozenset()  # never selected away, and never shrunk
    counts: bool = False  # whether the genes are raw read counts

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def position(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    @cached_property
    def categorical(self) -> Array:
        return self.mask(self.levels)

    @cached_property
    def genes(self) -> Array:
        """Which columns a step that is meant for genes may change: all that are numbers, and not clinical."""
        return ~self.categorical & ~self.mask(self.clinical)

    def mask(self, names: Iterable[str]) -> Array:
        """Which of the columns are among `names`."""
        mask = np.zeros(len(self), bool)
        mask[[self.position[name] for name in names if name in self.position]] = True
        return mask

    def take(self, positions: Iterable[int]) -> "Columns":
        names = tuple(self.names[position] for position in positions)
        return replace(self, names=names, levels={name: self.levels[name] for name in names if name in self.levels})
