"""The 3D U-Net that finds and outlines lesions: nodules on a fine grid, and masses on a coarse one."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

WIDTHS = (32, 48, 64)
STRIDE = 2  # voxels to a cell of the heat map
MULTIPLE = 8  # every side of the input is a multiple of this
WINDOWS_HU = ((-1000, 200), (-200, 600))  # lung; fat, soft tissue and bone


def _convolution(before: int, after: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv3d(before, after, size, stride, (size - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm3d(after), nn.ReLU(inplace=True))


class Pointwise(nn.Conv3d):
    """A convolution of size 1, as a matrix product. On one thread, PyTorch's own copies to a slower layout."""

    def __init__(self, before: int, after: int) -> None:
        super().__init__(before, after, 1)

    def forward(self, features: Tensor) -> Tensor:
        return functional.linear(features.movedim(1, -1), self.weight.flatten(1), self.bias).movedim(-1, 1)


class Detector(nn.Module):
    """All the work is done at half the input's resolution, which makes a whole chest affordable on a CPU."""

    def __init__(self) -> None:
        super().__init__()
        first = WIDTHS[0]
        self.stem = nn.Sequential(_convolution(len(WINDOWS_HU) + 1, first, 4, STRIDE), _convolution(first, first))
        self.down = nn.ModuleList(
            nn.Sequential(_convolution(narrow, wide), _convolution(wide, wide)) for narrow, wide in pairwise(WIDTHS)
        )
        self.lateral = nn.ModuleList(Pointwise(wide, narrow) for wide, narrow in pairwise(WIDTHS[::-1]))
        self.up = nn.ModuleList(_convolution(width, width) for width in WIDTHS[-2::-1])
        self.head = Pointwise(first, 1 + STRIDE**3)

    def forward(self, hu: Tensor, is_coarse: Tensor) -> tuple[Tensor, Tensor]:
        """Look at `hu` (boxes, depth, rows, cols), where `is_coarse` (boxes,) is 1 for a box of the coarse grid.

        Returns log odds: that a lesion is centred in each cell (boxes, depth / 2, rows / 2, cols / 2), and that each
        voxel is inside one (the shape of `hu`).
        """
        windows = [((hu - low) / (high - low)).clamp(0, 1) * 2 - 1 for low, high in WINDOWS_HU]
        channels = torch.stack([*windows, is_coarse.view(-1, 1, 1, 1).expand_as(hu)], -1)
        skipped = [self.stem(channels.movedim(-1, 1))]
        for block in self.down:
            skipped.append(block(functional.max_pool3d(skipped[-1], 2)))
        features = skipped.pop()
        for lateral, block in zip(self.lateral, self.up, strict=True):
            features = block(functional.interpolate(lateral(features), scale_factor=2).add_(skipped.pop()))
        logits = self.head(features).float()
        # Each cell gives the eight voxels that it covers.
        inside = logits[:, 1:].unflatten(1, (STRIDE,) * 3).permute(0, 4, 1, 5, 2, 6, 3).reshape(hu.shape)
        return logits[:, 0], inside
