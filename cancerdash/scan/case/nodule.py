"""A mark in a case: what the model found, and what the clinician has said of it."""

import secrets
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from cancerdash.arrays import Array
from cancerdash.errors import InputError
from cancerdash.scan.case.change import Pairing
from cancerdash.scan.case.terms import PART_SOLID
from cancerdash.scan.spot import Spot
from cancerdash.scan.volume import Place

LARGEST_MM = 500
SIZES = {"long_mm": "Long", "short_mm": "Short", "solid_mm": "Solid part"}


class Caliper(NamedTuple):
    """A line in one slice, between two points (row, col)."""

    slice: int
    start: tuple[float, float]
    end: tuple[float, float]

    def span_mm(self, pixel_mm: Array) -> Array:
        return np.subtract(self.end, self.start) * pixel_mm


@dataclass(eq=False)
class Nodule:
    found: Spot  # the model's own reading
    state: Literal["suggested", "accepted", "dismissed"] = "suggested"
    sizes: dict[str, float] = field(default_factory=dict)  # corrections, in mm, under the names in `SIZES`
    answers: dict[str, Any] = field(default_factory=dict)  # see `NoduleTerms`
    calipers: list[Caliper] = field(default_factory=list)
    paired: Place | Literal["new", "unknown"] | None = None  # the clinician's word on where it was in the earlier scan
    pairing: Pairing | None = None  # worked out from that, or else from the alignment
    key: str = field(default_factory=lambda: secrets.token_hex(4))

    @property
    def spot(self) -> Spot:
        """The reading as it now stands, with the clinician's sizes and answers in place of the model's."""
        found, changes = self.found, {name: self.answers[name] for name in {"type", "spiculated"} & set(self.answers)}
        if self.state == "accepted":
            changes["confidence"] = None
        if changes.get("type", found.type) != found.type:
            changes["solid_mm"] = None
        if changes.get("type", found.type) == PART_SOLID and "solid_mm" in self.sizes:
            changes["solid_mm"] = self.sizes["solid_mm"]
        if {"long_mm", "short_mm"} & set(self.sizes):
            given = [mm for name in ("long_mm", "short_mm") if (mm := self.size(name))]
            # The volume is that of an outline which the clinician has just overruled.
            changes |= {"long_mm": max(given), "short_mm": min(given), "by_hand": True, "volume_mm3": None}
        return replace(found, **changes)

    @property
    def is_measured(self) -> bool:
        return bool(self.spot.diameter_mm or self.spot.volume_mm3)

    def size(self, name: str) -> float | None:
        """One of `SIZES` as it was typed or measured, even if the long one is now the shorter."""
        return self.sizes.get(name) or getattr(self.spot if name == "solid_mm" else self.found, name) or None

    def correct(self, name: str, mm: float | None) -> None:
        """None brings back the model's size."""
        self.sizes.pop(name, None)
        if mm is not None and not 0.1 <= mm <= LARGEST_MM:
            raise InputError(f"A diameter is between 0.1 and {LARGEST_MM} mm, so {mm:g} was not taken.")
        if mm is not None and round(mm, 1) != self.size(name):
            self.sizes[name] = round(mm, 1)

    def draw(self, line: Caliper) -> None:
        """Two diameters are measured in one slice, so older lines, and those of other slices, go."""
        self.calipers = [*[old for old in self.calipers if old.slice == line.slice][-1:], line]

    def caliper_sizes(self, pixel_mm: Array) -> dict[str, float]:
        """Two lines are the two diameters. One is the diameter that it runs more nearly along."""
        spans = sorted((line.span_mm(pixel_mm) for line in self.calipers), key=np.linalg.norm, reverse=True)
        names = ["long_mm", "short_mm"]
        if len(spans) == 1 and (outline := self.found.outline):
            axis = outline.long_axis[1] - outline.long_axis[0]
            if abs(axis @ spans[0]) < np.cos(np.pi / 4) * np.linalg.norm(axis) * np.linalg.norm(spans[0]):
                names = ["short_mm"]
        return {name: round(float(np.linalg.norm(span)), 1) for name, span in zip(names, spans, strict=False)}
