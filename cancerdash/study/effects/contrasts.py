"""What each odds or hazard ratio compares."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.columns import Columns
from cancerdash.errors import InputError, unknown


@dataclass(frozen=True)
class Contrast:
    """A column's `value` against its `reference`. For a category both are positions among its `levels`."""

    column: str
    value: float
    reference: float
    levels: tuple[str, ...] = ()

    @property
    def level(self) -> str | None:
        return self.levels[int(self.value)] if self.levels else None

    @property
    def per(self) -> float | None:
        """The step of a number that is compared."""
        return None if self.levels else float(f"{self.value - self.reference:.10g}")

    def __str__(self) -> str:
        ends = (self.levels[int(each)] if self.levels else f"{each:g}" for each in (self.value, self.reference))
        return " against ".join(ends)

    def term(self, values: Array) -> Array:
        """The column as a regression takes it: 0 at the reference, and 1 at the value."""
        if self.levels:
            return (values == self.value).astype(float)
        return (values - self.reference) / (self.value - self.reference)


def contrasts_of(
    name: str, values: Array, levels: tuple[str, ...] = (), reference: str | None = None
) -> list[Contrast]:
    """Each category against the `reference`, by default the commonest; or a number's upper quartile against its lower.

    Where the quartiles are equal, the highest value is set against the lowest. A constant column has no contrast.
    """
    seen, sizes = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(seen) < 2:
        return []
    if levels:
        against = seen[sizes.argmax()] if reference is None else levels.index(reference)
        return [Contrast(name, float(each), float(against), levels) for each in seen if each != against]
    low, high = seen[np.searchsorted(sizes.cumsum(), np.array([0.25, 0.75]) * sizes.sum())]
    low, high = (float(f"{end:.6g}") for end in (low, high))  # as they are printed
    return [Contrast(name, high, low) if low < high else Contrast(name, float(seen[-1]), float(seen[0]))]


def references_in(typed: Iterable[str], columns: Columns) -> dict[str, str]:
    """Each column's reference level, from texts such as `grade=I`."""
    references = {}
    for text in typed:
        # A name or a level may hold an equals sign of its own, as `size=<=20` does.
        fitting = [name for name in columns.names if text.startswith(f"{name}=")]
        name = max(fitting, key=len, default=text.partition("=")[0])
        if name not in columns.position:
            raise InputError(str(unknown("feature", name, columns.levels)), option="reference")
        if name not in columns.levels:
            raise InputError(
                f"“{name}” is read as a number, which has no reference level. Read it as categories.", "categorical"
            )
        if (level := text[len(name) + 1 :]) not in columns.levels[name]:
            raise InputError(str(unknown(f"level of “{name}” called", level, columns.levels[name])), option="reference")
        references[name] = level
    return references
