"""The earlier scan, and which of its nodules is which."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import ndimage

from cancerdash.arrays import Array
from cancerdash.errors import InputError
from cancerdash.scan.case.align import LEAST_AGREEMENT, Alignment, align
from cancerdash.scan.case.change import Pairing
from cancerdash.scan.spot import Spot
from cancerdash.scan.volume import Place, Volume

FEWEST_SLICES, MOST_DAYS = 8, 36_500
SLACK_MM = 4  # for the error of the alignment, and of two nodules' centres
LEAST_AGREEMENT_NEAR = 0.45
LARGE_MM = 12  # if a nodule this long has grown, it would drag the lung round it out of line
FAINT = 0.4  # of a nodule's contrast with the lung; less than this at its place in the other scan is no trace of it
NOT_ALIGNED = (
    "The two scans could not be aligned: their lungs' vessels do not match. They may be of different patients, or "
    "cover different parts of the chest. No change is given, unless you pair a nodule by hand."
)


@dataclass(eq=False)
class Comparison:
    later: Volume
    earlier: Volume
    days: int | None
    alignment: Alignment | None  # None where it failed
    suggested: list[Spot] = field(default_factory=list)  # in the earlier scan
    lost: list[tuple[Spot, Pairing]] = field(default_factory=list)  # those of them that the later one does not show

    @classmethod
    def of(cls, later: Volume, earlier: Volume, days: int | None, spots: Sequence[Spot]) -> "Comparison":
        """`spots` are those marked in the later scan."""
        large = [(centre_of(later, spot), spot.long_mm / 2) for spot in spots if spot.long_mm > LARGE_MM]
        alignment = align(later, earlier, large)
        if alignment.agreement() < LEAST_AGREEMENT:
            return cls(later, earlier, days, None)
        from cancerdash.scan.assess import suggest

        return cls(later, earlier, days, alignment, suggest(earlier))

    def earlier_places(self, places: Array) -> Array:
        """Where places (…, 3) of the later scan lie in the earlier one. Unaligned, the scans' middles are matched."""
        points = self.later.to_patient(places)
        if self.alignment:
            return self.earlier.from_patient(self.alignment.to_earlier(points))
        now, then = (scan.to_patient(np.subtract(scan.hu.shape, 1) / 2) for scan in (self.later, self.earlier))
        return self.earlier.from_patient(points - now + then)

    def look_back(self, spot: Spot) -> Pairing:
        """What the earlier scan shows at a spot of the later one."""
        if not self.alignment:
            return Pairing(unknown="the scans could not be aligned")
        fit = self.alignment.agreement(centre_of(self.later, spot), spot.long_mm / 2)
        return _look(spot, self.later, self.earlier, self.alignment.to_earlier, self.suggested, fit)

    def look_at(self, place: Place) -> Pairing:
        """The nodule at a place of the earlier scan."""
        from cancerdash.scan.assess import assess

        spot = assess(self.earlier, self.earlier.nearest(np.array(place)))
        return Pairing(unknown="no nodule could be measured there") if spot.refused else Pairing(spot)

    def look_ahead(self, spot: Spot, known: Sequence[Spot]) -> Pairing:
        """What the later scan, in which `known` are marked, shows at a spot of the earlier one."""
        assert self.alignment
        fit = self.alignment.agreement(self.alignment.to_later(centre_of(self.earlier, spot)), spot.long_mm / 2)
        return _look(spot, self.earlier, self.later, self.alignment.to_later, known, fit)


def check_comparable(later: Volume, earlier: Volume, days: int | None, same_patient: bool) -> int | None:
    """Returns the days between the scans, if they were given or the dates tell."""
    if min(len(later.hu), len(earlier.hu)) < FEWEST_SLICES:
        raise InputError(f"Only whole scans, of {FEWEST_SLICES} slices or more, can be compared.")
    if not (later.scale_known and earlier.scale_known):
        raise InputError("A scan whose file gives no scale cannot be compared, since its sizes are only estimates.")
    if later.patient and earlier.patient and later.patient != earlier.patient and not same_patient:
        raise InputError(
            "The two scans are of different patients, by the identifiers in their files, so they were not compared. "
            "If one patient has two identifiers, say that it is the same patient.",
            option="same_patient",
        )
    if days is not None:
        return checked_days(days)
    if later.taken and earlier.taken and later.taken < earlier.taken:
        raise InputError(
            "By their dates, the scan given as the earlier one is the later of the two. Open them the other way "
            "round or, if the dates are wrong, give the days between them.",
            option="days",
        )
    return (later.taken - earlier.taken).days or None if later.taken and earlier.taken else None


def checked_days(days: int) -> int:
    if not 1 <= days <= MOST_DAYS:
        raise InputError(f"The days between the scans must be from 1 to {MOST_DAYS:,}.", option="days")
    return days


def centre_of(volume: Volume, spot: Spot) -> Array:
    """In patient coordinates."""
    if spot.mask:
        return volume.to_patient(np.argwhere(spot.mask.voxels).mean(axis=0) + spot.mask.corner)
    across = spot.outline.centre / volume.pixel_mm if spot.outline else spot.place[1:]
    return volume.to_patient(np.array([spot.place.slice, *across]))


def _look(
    spot: Spot, own: Volume, other: Volume, carried: Callable[[Array], Array], known: Sequence[Spot], fit: float
) -> Pairing:
    """`carried` takes points of the spot's own scan to the other, and `fit` is how well they agree round it."""
    from cancerdash.scan.assess import assess

    centre = centre_of(own, spot)
    expected = carried(centre)
    if not other.covers(other.from_patient(expected)):
        return Pairing(unknown="the other scan does not cover this place")

    def distance(candidate: Spot) -> float:
        return float(np.linalg.norm(centre_of(other, candidate) - expected))

    def is_same(candidate: Spot) -> bool:
        return not candidate.refused and distance(candidate) < SLACK_MM + max(spot.long_mm, candidate.long_mm) / 3

    if matches := list(filter(is_same, known)):
        return Pairing(min(matches, key=distance))
    if fit < LEAST_AGREEMENT_NEAR:
        return Pairing(unknown="the scans are poorly aligned at this place")
    # Look again, since a nodule that was not suggested may yet be there.
    again = assess(other, other.nearest(other.from_patient(expected)))
    if is_same(again) and (again.mask or not spot.mask):  # what only one slice shows may be a vessel cut across
        return Pairing(replace(again, clicked=None))
    if _contrast(other, expected, spot.diameter_mm) > FAINT * _contrast(own, centre, spot.diameter_mm):
        return Pairing(unknown="the other scan shows something at this place, but it could not be measured")
    return Pairing()


def _contrast(volume: Volume, centre: Array, diameter_mm: float) -> float:
    """By how many Hounsfield units the core of a ball is denser than the lung round it."""
    offsets = np.moveaxis(np.mgrid[-1:1:15j, -1:1:15j, -1:1:15j], 0, -1)
    places = np.moveaxis(volume.from_patient(centre + offsets * diameter_mm), -1, 0)
    hu = ndimage.map_coordinates(volume.hu, places, order=1, mode="nearest")
    return float(hu[np.linalg.norm(offsets, axis=-1) < 0.35].mean() - np.quantile(hu, 0.25))
