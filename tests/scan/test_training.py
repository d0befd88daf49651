import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from cancerdash.scan.networks.planar import MASS_SIDE, TRAITS
from training import patches, train
from training.scans import cubes

NODULES = 10


def invented(seed):
    random = np.random.default_rng(seed)
    radii = random.uniform(9, 14, NODULES)
    mask = np.hypot(*np.indices((patches.SIDE,) * 2) - patches.SIDE // 2) < radii[:, None, None]
    return {
        "hu": random.normal(-850, 30, mask.shape) + 900 * mask,
        "mask": mask,
        "label": random.choice(["suspicious", "uncertain", "unlikely"], NODULES),
        "pixel_mm": random.uniform(0.6, 0.9, NODULES),
        "diameter_mm": radii,
        **{name: random.integers(1, 5, NODULES) for name in ("readers", "in_patient", *TRAITS)},
    }


def trained(folder, kind, nodules):
    lung = np.full((2, MASS_SIDE, MASS_SIDE), -850)
    normal = {"hu": lung, "centres": np.array([[0, 60, 60]]), "mm": 1.0}
    others = {f"{source}_{name}": value for source in ("normal", "picture") for name, value in normal.items()}
    np.savez(folder / "data.npz", fold=np.arange(NODULES) % 2, chest_hu=lung, chest_lungs=lung < 0, **nodules, **others)
    train.train(folder / "data.npz", folder, f"{kind}-0")
    return torch.cat([weight.flatten() for weight in load_file(folder / f"{kind}-0.safetensors").values()])


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["finder", "mass-finder", "rater", "classifier"])
def test_a_network_learns_from_the_other_folds_and_nothing_from_its_own(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(patches, "NORMAL_PATCHES", 20)
    monkeypatch.setitem(train.KINDS, kind, (train.KINDS[kind][0], 2, 1))

    def with_other_nodules_in(fold):
        nodules = invented(0)
        for name, values in invented(1).items():
            nodules[name][fold::2] = values[fold::2]
        return trained(tmp_path, kind, nodules)

    usual = trained(tmp_path, kind, invented(0))
    assert torch.equal(with_other_nodules_in(0), usual)
    assert not torch.equal(with_other_nodules_in(1), usual)


def invented_scan(seed):
    hu = np.random.default_rng(seed).normal(-850, 30, (30, 30, 30))
    images = {
        f"{scale}_{name}": values for scale in ("fine", "coarse") for name, values in (("hu", hu), ("regions", hu < 0))
    }
    return images | {"thickness_mm": 2.5, "is_fully_read": True}


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["long-detector", "section-finder"])
def test_a_detector_learns_nothing_from_held_out_scans_or_their_nodules(tmp_path, monkeypatch, kind):
    monkeypatch.setitem(train.KINDS, kind, (train.KINDS[kind][0], 2))
    monkeypatch.setattr(cubes, "SIDES", (24,))

    def weights(scan_seeds, changed_nodules=()):
        data = invented(0) | {"fold": np.arange(NODULES) % 5, "has_chest": np.arange(NODULES) == 1}
        data["hu"][list(changed_nodules)] -= 200
        for name, seed in enumerate(scan_seeds):
            data |= {f"scans/{name}/{key}": values for key, values in invented_scan(seed).items()}
        np.savez(tmp_path / "data.npz", **data)
        train.train(tmp_path / "data.npz", tmp_path, f"{kind}-0")
        return torch.cat([part.flatten() for part in load_file(tmp_path / f"{kind}-0.safetensors").values()])

    usual = weights([0, 1])
    assert torch.equal(weights([2, 1], changed_nodules=[0, 1, 5]), usual)
    assert not torch.equal(weights([0, 2]), usual)
