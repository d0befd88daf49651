"""The shipped networks and their calibration, each loaded once."""

import json
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

import torch
from safetensors.torch import load_file
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from cancerdash.paths import ASSETS
from cancerdash.scan.networks import planar
from cancerdash.scan.networks.calibration import Calibration
from cancerdash.scan.networks.detector import Detector

FOLDER = ASSETS / "nodule"
Network = TypeVar("Network", bound=nn.Module)


class Ensemble(NamedTuple):
    """The networks that rate a nodule."""

    outliners: Sequence[planar.RatingUNet]  # they give the outline, and every rating but the suspicion
    raters: Sequence[planar.RatingUNet]
    classifiers: Sequence[planar.Classifier]  # they count for half of the suspicion, and the raters for the other half


class Detectors(NamedTuple):
    """The networks that search a whole scan."""

    unets: tuple[Detector, ...]  # the first looks for masses and sweeps for nodules, which all then judge
    section_finder: planar.Finder  # a second opinion, from a network that has seen real nodules where they lie


@cache
def ensemble(folder: Path = FOLDER, fold: str = "*") -> Ensemble:
    return Ensemble(
        _members(planar.RatingUNet, folder, f"outliner-{fold}"),
        _members(planar.RatingUNet, folder, f"rater-{fold}"),
        _members(planar.Classifier, folder, f"classifier-{fold}"),
    )


@cache
def detectors(folder: Path = FOLDER) -> Detectors:
    unets = (unet.to(memory_format=torch.channels_last_3d) for unet in _members(Detector, folder, "*-detector-0"))
    return Detectors(tuple(unets), _loaded(planar.section_finder(), folder / "section-finder-0.safetensors"))


@cache
def finder(file: Path = FOLDER / "finder.safetensors") -> planar.Finder:
    return _loaded(planar.Finder(), file)


@cache
def mass_finder() -> planar.Finder:
    return _loaded(planar.mass_finder(), FOLDER / "mass-finder.safetensors")


@cache
def calibration(is_picture: bool) -> Calibration:
    return Calibration(**json.loads((FOLDER / "calibration.json").read_text())["picture" if is_picture else "scan"])


def _members(make: Callable[[], Network], folder: Path, pattern: str) -> list[Network]:
    return [_loaded(make(), file) for file in sorted(folder.glob(f"{pattern}.safetensors"))]


def _loaded(network: Network, file: Path) -> Network:
    """Each batch norm is folded into its convolution, which saves a pass over every feature map."""
    network.load_state_dict(load_file(file))
    for part in list(network.eval().modules()):
        if isinstance(part, nn.Sequential) and isinstance(part[1], nn.BatchNorm2d | nn.BatchNorm3d):
            part[0], part[1] = fuse_conv_bn_eval(part[0], part[1]), nn.Identity()  # type: ignore[type-var]
    return network.requires_grad_(False)
