"""Why a model answers as it does: SHAP values, in the user's own columns whatever the steps made of them."""

from collections.abc import Mapping
from dataclasses import dataclass

from cancerdash.arrays import Array

ALL_OTHERS = "all others"


@dataclass(frozen=True)
class Reason:
    column: str
    value: str
    effect: float  # on the probability


@dataclass(frozen=True)
class Reasons:
    """`base` and the effects add up to the probability of `label`. The largest effect is first."""

    label: str
    base: float
    each: list[Reason]

    def leading(self, most: int) -> list[Reason]:
        """The largest effects, and the others as one."""
        named = [reason for reason in self.each if reason.column != ALL_OTHERS][:most]
        columns = {reason.column for reason in named}
        rest = [reason.effect for reason in self.each if reason.column not in columns]
        return [*named, Reason(ALL_OTHERS, "", sum(rest))] if rest else named


@dataclass(frozen=True, eq=False)
class Effects:
    """SHAP values of many rows. `values` and `effects` are (rows, names), and the name with most effect is first."""

    label: str
    names: list[str]
    levels: Mapping[str, tuple[str, ...]]
    values: Array
    effects: Array
