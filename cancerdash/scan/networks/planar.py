"""The networks that see one slice: U-Nets that find, outline and rate lesions, and a plain CNN that only rates."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

PATCH_SIDE, PATCH_MM = 64, 0.7
CLASSIFIER_SIDE = 48  # the middle of the patch
FINDER_MM, SECTION_SIDE = 1.0, 40
MASS_SIDE, MASS_PIXEL_MM = 128, 3.0
# Lung, soft tissue and calcium, in Hounsfield units. A picture keeps only the first.
WINDOWS = ((-1100, 150), (-250, 250), (100, 1000))
# The last four are radiologists' mean ratings, less 3. The first two are log odds.
RATINGS = ("present", "suspicious", "malignancy", "texture", "spiculation", "calcification")
# What radiologists rate, each from 1 to 5 but calcification, to 6.
TRAITS = (*RATINGS[2:], "lobulation", "margin", "subtlety", "sphericity")


def _convolution(before: int, after: int) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(before, after, 3, padding=1, bias=False), nn.BatchNorm2d(after), nn.ReLU(True))


def _block(before: int, after: int) -> nn.Sequential:
    return nn.Sequential(_convolution(before, after), _convolution(after, after))


def windowed(hu: Tensor, windows: int) -> Tensor:
    """(images, height, width) to (images, windows, height, width), between -1 and 1."""
    return torch.stack([((hu - low) / (high - low)).clamp(0, 1) * 2 - 1 for low, high in WINDOWS[:windows]], 1)


def _bell(side: int, reach: float) -> Tensor:
    """A Gaussian hill in the middle of a square, whose edges are `reach` standard deviations away."""
    along = torch.linspace(-reach, reach, side) ** 2
    return torch.exp(-(along[:, None] + along) / 2)


def _with_click(hu: Tensor) -> Tensor:
    """Every window, and a channel that marks the middle."""
    click = _bell(hu.shape[-1], 4).to(hu.device).expand(len(hu), 1, -1, -1)
    return torch.cat([windowed(hu, len(WINDOWS)), click], 1).contiguous(memory_format=torch.channels_last)


class UNet(nn.Module):
    def __init__(self, channels: int, widths: tuple[int, ...]) -> None:
        super().__init__()
        self.down = nn.ModuleList(_block(before, after) for before, after in pairwise((channels, *widths)))
        self.up = nn.ModuleList(_convolution(deep + wide, wide) for deep, wide in pairwise(widths[::-1]))
        self.mask = nn.Conv2d(widths[0], 1, 1)

    def forward(self, images: Tensor) -> tuple[Tensor, list[Tensor]]:
        """Each pixel's log odds, and the features on the way up, coarsest first."""
        skipped = [self.down[0](images.contiguous(memory_format=torch.channels_last))]
        for block in self.down[1:]:
            skipped.append(block(functional.max_pool2d(skipped[-1], 2)))
        features = [skipped.pop()]
        for block in self.up:
            skip = skipped.pop()
            features.append(block(torch.cat([functional.interpolate(features[-1], skip.shape[2:]), skip], 1)))
        return self.mask(features[-1])[:, 0], features


class Finder(nn.Module):
    """Marks every lesion in a slice of any size. It sees the lung window alone, so pictures suit it as well."""

    def __init__(self, widths: tuple[int, ...] = (8, 16, 32, 64)) -> None:
        super().__init__()
        self.unet = UNet(1, widths)

    def forward(self, hu: Tensor) -> Tensor:
        return self.unet(windowed(hu, 1))[0]


def mass_finder() -> Finder:
    return Finder((8, 16, 32, 48, 64))


def section_finder() -> Finder:
    return Finder((16, 24, 40, 64))


class RatingUNet(nn.Module):
    """Outlines and rates the nodule at the middle of a square."""

    def __init__(self, widths: tuple[int, ...] = (16, 32, 64, 112)) -> None:
        super().__init__()
        self.unet = UNet(len(WINDOWS) + 1, widths)
        self.rate = nn.Sequential(
            nn.Dropout(0.2), nn.Linear(sum(widths) + widths[-1] + 1, 96), nn.ReLU(), nn.Linear(96, len(RATINGS))
        )

    def forward(self, hu: Tensor) -> tuple[Tensor, Tensor]:
        mask, features = self.unet(_with_click(hu))
        # Ratings are read from inside the outline, with its area and the middle of the square as context.
        inside = mask.detach().sigmoid()[:, None] + 1e-4
        weights = [functional.adaptive_avg_pool2d(inside, level.shape[2:]) for level in features]
        pooled = [(level * w).sum((2, 3)) / w.sum((2, 3)) for level, w in zip(features, weights, strict=True)]
        middle = features[0][:, :, 3:5, 3:5].mean((2, 3))
        return mask, self.rate(torch.cat([*pooled, middle, inside.sum((2, 3)).log() - 4], 1))


class Classifier(nn.Module):
    """Rates the nodule at the middle of a square without outlining it, and so errs in other ways than a `RatingUNet`.

    It gives the log odds of suspicious, and then what only helps it to learn: those of not unlikely, TRAITS and size.
    """

    def __init__(self) -> None:
        super().__init__()
        levels = (_convolution(len(WINDOWS) + 1, 16), _block(16, 32), _block(32, 64), _convolution(64, 96))
        self.levels = nn.ModuleList(levels)
        self.rate = nn.Sequential(nn.Dropout(0.2), nn.Linear(2 * 96, len(TRAITS) + 3))

    def forward(self, hu: Tensor) -> Tensor:
        edge = (hu.shape[-1] - CLASSIFIER_SIDE) // 2
        features = self.levels[0](_with_click(hu[:, edge : edge + CLASSIFIER_SIDE, edge : edge + CLASSIFIER_SIDE]))
        for level in self.levels[1:]:
            features = level(functional.max_pool2d(features, 2))
        middle = _bell(features.shape[-1], 3.5).to(hu.device)
        return self.rate(torch.cat([(features * middle).sum((2, 3)) / middle.sum(), features.mean((2, 3))], 1))
