"""How times are worded and drawn: in years where their unit is known, and as the file's own numbers where it is not."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from cancerdash.arrays import Array
from cancerdash.words import count

PER_YEAR = {"days": 365.25, "months": 12.0, "years": 1.0}
STEPS_A_YEAR = (365, 52, 12, 4, 2, 1)  # each has a point at every whole year
BIN_YEARS = (1 / 52, 1 / 12, 1 / 4, 1 / 2, 1, 2, 5, 10, 20)
MOST_TIMES = 60


class Timescale(ABC):
    """Every time that a method takes or gives is in the unit of the file, except on a chart's axis."""

    strides: tuple[int, ...]  # so many steps of the grid make a round time

    @property
    @abstractmethod
    def title(self) -> str:
        """The title of a time axis."""

    @property
    @abstractmethod
    def axis_unit(self) -> float:
        """The time that stands at 1 on a chart's axis."""

    @abstractmethod
    def span(self, time: float) -> str:
        """A length of time in words, to follow "within" or "by"."""

    @abstractmethod
    def grid(self, longest: float) -> Array:
        """Evenly spaced round times up to the longest follow-up, at which curves are read off."""

    @abstractmethod
    def widths(self, longest: float) -> list[float]:
        """Round lengths of time for bins and ticks, shortest first."""

    def whole_years(self, times: Array) -> dict[int, int]:
        """The whole years among `times`, each with its position."""
        return {}

    def on_axis(self, times: Array) -> Array:
        return (times / self.axis_unit).round(9)


@dataclass(frozen=True)
class Years(Timescale):
    per_year: float

    strides = (1, 2, 4, 12)

    @property
    def title(self) -> str:
        return "Years"

    @property
    def axis_unit(self) -> float:
        return self.per_year

    def span(self, time: float) -> str:
        years = time / self.per_year
        for unit, in_a_year in (("year", 1), ("month", 12), ("week", 52)):
            if abs(years * in_a_year - round(years * in_a_year)) < 1e-6:
                return count(round(years * in_a_year), unit)
        return f"{years:.1f} years" if years > 1 else count(round(years * 365), "day")

    def grid(self, longest: float) -> Array:
        years = longest / self.per_year
        steps = next((each for each in STEPS_A_YEAR if years * each <= MOST_TIMES), 1)
        return np.arange(1, max(1, math.floor(years * steps)) + 1) * self.per_year / steps

    def widths(self, longest: float) -> list[float]:
        return [years * self.per_year for years in BIN_YEARS]

    def whole_years(self, times: Array) -> dict[int, int]:
        return {int(year): position for position, year in enumerate(self.on_axis(times)) if year % 1 == 0}


@dataclass(frozen=True)
class UnknownUnit(Timescale):
    column: str

    strides = (1, 2, 5, 10)

    @property
    def title(self) -> str:
        return f"“{self.column}”, in its own unit"

    @property
    def axis_unit(self) -> float:
        return 1.0

    def span(self, time: float) -> str:
        return f"{time:,g} {'unit' if time == 1 else 'units'} of “{self.column}”"

    def grid(self, longest: float) -> Array:
        step = next(each for each in self.widths(longest) if longest / each <= MOST_TIMES)
        return (np.arange(1, max(1, math.floor(longest / step)) + 1) * step).round(12)

    def widths(self, longest: float) -> list[float]:
        size = math.floor(math.log10(longest or 1))
        return [float(f"{digit}e{power}") for power in range(size - 2, size + 1) for digit in (1, 2, 5)]


def timescale_of(unit: str | None, column: str) -> Timescale:
    return Years(PER_YEAR[unit]) if unit else UnknownUnit(column)
