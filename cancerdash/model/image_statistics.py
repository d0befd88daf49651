"""How an image looks, in a few numbers, and whether that is like any that a model was trained on."""

from dataclasses import dataclass

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.columns import Columns

SIDE = 48  # about how many pixels a side are looked at
IMAGES_AT_ONCE = 500
NOISE = 0.003  # of the range of brightness. A look that never varied in training may still vary by this much.
# In multiples of the distance within which 95% of the training images lie.
UNUSUAL, STRANGE = 1.3, 1.75

_PERCENTILES, _LAGS = (5, 25, 50, 75, 95), {"fine": 1, "medium": 3, "coarse": 9}
_BANDS, _STRIPS = ("top", "middle", "bottom"), ("left", "centre", "right")
IMAGE_STATISTICS = Columns(
    (
        *(f"brightness at the {percentile}th percentile" for percentile in _PERCENTILES),
        *(f"brightness, {band} {strip}" for band in _BANDS for strip in _STRIPS),
        *("redness", "blueness", "variety of red", "variety of blue", "grain", "asymmetry"),
        *(f"{scale} detail {way}" for way in ("across", "down") for scale in _LAGS),
    )
)


def image_statistics(images: Array) -> Array:
    """(images, looks), on a scale where white is 1."""
    step = max(1, min(images.shape[1:3]) // SIDE)
    batches = (
        images[start : start + IMAGES_AT_ONCE, ::step, ::step] for start in range(0, len(images), IMAGES_AT_ONCE)
    )
    return np.vstack([_statistics(batch / np.float32(255)) for batch in batches]).astype(float)


def _statistics(images: Array) -> Array:
    grey, over = images.mean(axis=3), (1, 2)
    regions = [part for band in np.array_split(grey, 3, axis=1) for part in np.array_split(band, 3, axis=2)]
    tints = [images[..., channel] - grey for channel in (0, -1)]
    changes = [np.abs(way[:, :, n:] - way[:, :, :-n]) for way in (grey, grey.swapaxes(1, 2)) for n in _LAGS.values()]
    details = [
        np.median(changes[0], axis=over),
        np.abs(grey - grey[:, :, ::-1]).mean(axis=over),
        *(change.mean(axis=over) for change in changes),
    ]
    return np.column_stack(
        [
            *np.percentile(grey, _PERCENTILES, axis=over, method="lower"),
            *(part.mean(axis=over) for part in (*regions, *tints)),
            *(tint.std(axis=over) for tint in tints),
            *(np.log(detail + 0.002) / 10 for detail in details),  # since detail differs by factors
        ]
    )


@dataclass(frozen=True, eq=False)
class MahalanobisRegion:
    """The region that the training images' looks fill, by Mahalanobis distance."""

    centre: Array
    whitening: Array

    @classmethod
    def of(cls, seen: Array) -> "MahalanobisRegion":
        variances, axes = np.linalg.eigh(np.cov(seen.T))
        unscaled = cls(seen.mean(axis=0), axes / np.sqrt(variances.clip(0) + NOISE**2))
        # New images lie further out than those that the region was fitted to, the more so the fewer those are.
        reach = np.quantile(unscaled.distance(seen), 0.95) * np.sqrt(1 + len(IMAGE_STATISTICS) / len(seen))
        return cls(unscaled.centre, unscaled.whitening / max(reach, 1))

    def distance(self, new: Array) -> Array:
        return np.linalg.norm((new - self.centre) @ self.whitening, axis=1)
