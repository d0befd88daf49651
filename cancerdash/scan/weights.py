"""The shipped networks and their calibration, each loaded once."""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar

from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from cancerdash.paths import ASSETS
from cancerdash.scan import network
from cancerdash.scan.calibration import Calibration
from cancerdash.scan.reading import Readers

FOLDER = ASSETS / "nodule"
Network = TypeVar("Network", bound=nn.Module)


@cache
def readers(folder: Path = FOLDER, fold: str = "*") -> Readers:
    def team(kind: str, make: Callable[[], Network]) -> list[Network]:
        return [_ready(make(), load_file(file)) for file in sorted(folder.glob(f"{kind}-{fold}.safetensors"))]

    return Readers(team("outliner", network.Reader), team("rater", network.Reader), team("glance", network.Glance))


@cache
def finder(file: Path = FOLDER / "finder.safetensors") -> network.Finder:
    return _ready(network.Finder(), load_file(file))


@cache
def mass_finder() -> network.Finder:
    return _ready(network.mass_finder(), load_file(FOLDER / "mass-finder.safetensors"))


@cache
def calibration(is_picture: bool) -> Calibration:
    return Calibration(**json.loads((FOLDER / "calibration.json").read_text())["picture" if is_picture else "scan"])


def _ready(module: Network, weights: dict[str, Tensor]) -> Network:
    """Each batch norm is folded into its convolution, which saves a pass over every feature map."""
    module.load_state_dict(weights)
    for part in list(module.eval().modules()):
        if isinstance(part, nn.Sequential) and isinstance(part[1], nn.BatchNorm2d):
            part[0], part[1] = fuse_conv_bn_eval(part[0], part[1]), nn.Identity()  # type: ignore[type-var]
    return module.requires_grad_(False)
