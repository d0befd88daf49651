"""Features of each image from a ResNet-18 that was trained on ImageNet."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from cancerdash.arrays import Array
from cancerdash.data.images.pictures import resized
from cancerdash.methods.vision import weights
from cancerdash.methods.vision.tensors import as_tensor, device, full_precision, in_batches
from cancerdash.progress import Series, emit

# The fourth stage tells dogs from cars. Tissue is told better, and sooner, by the textures of the first three.
STAGES = {"layer1": 64, "layer2": 128, "layer3": 256}
STEM = ("conv1", "bn1")
NORM_EPSILON = 1e-5
IMAGENET_MEAN, IMAGENET_SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
BATCH, BATCHES_A_REPORT = 16, 4
EMBEDDED = Series("Images embedded", "Part")


@dataclass
class Embed:
    """Each channel's mean over the image. The weights are kept, so that a saved model needs no download."""

    size: int

    def fit(self, X: Array, y: Array | None = None) -> Self:
        self.weights_ = {name: w for name, w in weights.load().items() if name.startswith((*STEM, *STAGES))}
        return self

    def transform(self, X: Array) -> Array:
        # Filled in place: a small result kept from every batch pins the heap, and 15,000 images then take gigabytes.
        network, features = self.network(), np.empty((len(X), sum(STAGES.values())), np.float32)
        for number, batch in enumerate(in_batches(X, BATCH)):
            if number % BATCHES_A_REPORT == 0:
                emit(EMBEDDED, number * BATCH, len(X))
            features[number * BATCH : (number + 1) * BATCH] = pooled(self.maps(network, batch))
        emit(EMBEDDED, len(X), len(X))
        return features

    def new_columns(self) -> list[str]:
        return [f"stage {s}, channel {c + 1}" for s, width in enumerate(STAGES.values(), 1) for c in range(width)]

    def network(self) -> "ResNet":
        return ResNet(self.weights_)

    def maps(self, network: "ResNet", images: Array) -> list[Tensor]:
        """Each stage's output, as (rows, channels, height, width)."""
        with torch.no_grad(), full_precision():
            x = as_tensor(resized(images, self.size))
            mean, spread = (x.new_tensor(each)[:, None, None] for each in (IMAGENET_MEAN, IMAGENET_SPREAD))
            return network.stages(((x - mean) / spread).contiguous(memory_format=torch.channels_last))


class ResNet:
    """The first stages of torchvision's ResNet-18, which takes seconds to import.

    Each batch normalisation is folded into the convolution before it.
    """

    def __init__(self, weights: Mapping[str, Array]) -> None:
        tensors = {name: torch.tensor(array, device=device()) for name, array in weights.items()}
        self.layers = {}
        for name in (name.removesuffix(".weight") for name, tensor in tensors.items() if tensor.ndim == 4):
            norm = name.replace("conv", "bn").replace("downsample.0", "downsample.1")
            scale = tensors[f"{norm}.weight"] / (tensors[f"{norm}.running_var"] + NORM_EPSILON).sqrt()
            kernel = (tensors[f"{name}.weight"] * scale[:, None, None, None]).to(memory_format=torch.channels_last)
            self.layers[name] = kernel, tensors[f"{norm}.bias"] - tensors[f"{norm}.running_mean"] * scale

    def stages(self, x: Tensor) -> list[Tensor]:
        x = functional.max_pool2d(self._convolved("conv1", x, stride=2), 3, stride=2, padding=1).relu_()
        found = []
        for stage in STAGES:
            x = self._block(f"{stage}.1", self._block(f"{stage}.0", x))
            found.append(x)
        return found

    def _block(self, name: str, x: Tensor) -> Tensor:
        halves = f"{name}.downsample.0" in self.layers
        inner = self._convolved(f"{name}.conv1", x, stride=2 if halves else 1).relu_()
        shortcut = self._convolved(f"{name}.downsample.0", x, stride=2) if halves else x
        return self._convolved(f"{name}.conv2", inner).add_(shortcut).relu_()

    def _convolved(self, name: str, x: Tensor, stride: int = 1) -> Tensor:
        kernel, bias = self.layers[name]
        return functional.conv2d(x, kernel, bias, stride, padding=kernel.shape[-1] // 2)


def pooled(maps: list[Tensor]) -> Array:
    return torch.cat([each.mean(dim=(2, 3)) for each in maps], dim=1).cpu().numpy()
