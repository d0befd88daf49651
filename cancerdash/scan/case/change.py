"""How a nodule has changed since an earlier scan."""

import math
from dataclasses import dataclass

from cancerdash.scan.spot import Spot

# Same-day rescans differ by up to a quarter in volume (de Hoop 2009), subsolid nodules by a third (Scholten 2015),
# and readers by 2 mm in diameter (Han 2018). In a small nodule a quarter is less than a pixel across.
SOLID_RATIO, SUBSOLID_RATIO, LEAST_MM, DIAMETER_MM = 1.25, 1.35, 0.5, 2.0


@dataclass(frozen=True)
class Pairing:
    """What the other scan shows at a nodule's place: the same nodule, or nothing, or else it is `unknown`."""

    spot: Spot | None = None
    unknown: str = ""  # the reason


@dataclass(frozen=True)
class Change:
    status: str  # new, grown, stable, smaller or unknown
    before: Spot | None = None
    days: int | None = None
    volume_percent: float | None = None
    diameter_mm: float | None = None
    doubling_days: float | None = None  # only of a nodule that has grown
    reason: str = ""  # that it is unknown

    @classmethod
    def of(cls, now: Spot, pairing: Pairing, days: int | None) -> "Change":
        """By volume where both scans give one, and otherwise by mean diameter."""
        before = pairing.spot
        if before is None:
            return cls("unknown" if pairing.unknown else "new", days=days, reason=pairing.unknown)
        wider, ratio, percent = round(now.diameter_mm - before.diameter_mm, 2), growth_ratio(now, before), None
        if now.volume_mm3 and before.volume_mm3:
            least = SOLID_RATIO if now.type in ("solid", None) else SUBSOLID_RATIO
            across = abs(_ball_mm(now.volume_mm3) - _ball_mm(before.volume_mm3))
            has_changed, percent = max(ratio, 1 / ratio) >= least and across >= LEAST_MM, round(100 * (ratio - 1), 1)
        else:
            has_changed = abs(wider) >= DIAMETER_MM
        status = "stable" if not has_changed else "grown" if ratio > 1 else "smaller"
        doubling = doubling_days(ratio, days) if status == "grown" and days else None
        return cls(status, before, days, percent, wider, doubling)

    @property
    def sentence(self) -> str:
        if self.before is None:
            return f"Change unknown: {self.reason}." if self.reason else "New since the earlier scan."
        facts = [f"diameter {self.diameter_mm:+.1f} mm, from {self.before.diameter_mm:.1f}"]
        if self.volume_percent is not None:
            facts.insert(0, f"volume {self.volume_percent:+.0f}%")
        if self.doubling_days:
            facts.append(f"doubling time {self.doubling_days:,.0f} days")
        error = ", within measurement error" if self.status == "stable" else ""
        return f"{self.status.capitalize()}{error}: {'; '.join(facts)}."


def growth_ratio(now: Spot, before: Spot) -> float:
    """Of their volumes, or else of the cubes of their mean diameters."""
    if now.volume_mm3 and before.volume_mm3:
        return now.volume_mm3 / before.volume_mm3
    return (now.diameter_mm / before.diameter_mm) ** 3


def doubling_days(ratio: float, days: int) -> int:
    """The volume doubling time of exponential growth (Schwartz 1961)."""
    return round(days * math.log(2) / math.log(ratio))


def _ball_mm(volume_mm3: float) -> float:
    return math.cbrt(6 * volume_mm3 / math.pi)
