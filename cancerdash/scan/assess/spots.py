"""From an outline and its ratings to a Spot."""

from dataclasses import replace

import numpy as np

from cancerdash.scan.chest import side_of
from cancerdash.scan.networks import weights
from cancerdash.scan.outline import Outline
from cancerdash.scan.rate import Rating, rate_nodule
from cancerdash.scan.spot import Spot
from cancerdash.scan.volume import Place, Volume

EDGE_MM = 2  # a place this near an outline counts as on it


def rating_at(volume: Volume, place: Place) -> Rating:
    return rate_nodule(weights.ensemble(), volume.hu[place.slice], volume.pixel_mm, volume.in_mm(place))


def measured(volume: Volume, place: Place, outline: Outline) -> Spot:
    sizes = round(outline.long_mm, 1), round(outline.short_mm, 1)
    return Spot(place, outline, *sizes, side=side_of(volume, place), scan_cautions=volume.cautions)


def rated(volume: Volume, place: Place, rating: Rating) -> Spot:
    """A picture has no true densities, so it gets no solid part and no word on calcium."""
    calibration, ratings = weights.calibration(volume.is_picture), rating.ratings
    spot = replace(
        measured(volume, place, rating.outline),
        score=float(calibration.suspicion(ratings)),
        type=calibration.grade("texture", ratings),
        spiculated=calibration.grade("spiculation", ratings),
    )
    if volume.is_picture:
        return spot
    kind = calibration.type_by_density(ratings)
    solid_mm = {
        "ground glass": 0.0,
        "part-solid": min(round(ratings["solid_mm"], 1), spot.long_mm),
        "solid": spot.long_mm,
    }
    return replace(spot, type=kind, solid_mm=solid_mm[kind], calcified=calibration.grade("calcification", ratings))


def covers(volume: Volume, spot: Spot, place: Place, reach: float = 0.5) -> bool:
    """Whether `place` is in the spot's mask, or within `reach` long diameters of its middle."""
    if spot.mask and spot.mask.holds(place):
        return True
    across = volume.in_mm(place) - (spot.outline.centre if spot.outline else volume.in_mm(spot.place))
    along = volume.z_mm[place.slice] - volume.z_mm[spot.place.slice]
    return bool(np.linalg.norm([*across, along]) < spot.long_mm * reach + EDGE_MM)
