"""A model as one zip file: a manifest, and the fitted steps as skops writes them. Loading one runs no code from it."""

import io
import json
import platform
import warnings
import zipfile
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np
import scipy
import sklearn
from sklearn.exceptions import InconsistentVersionWarning

from cancerdash import __version__
from cancerdash.data.columns import Columns
from cancerdash.data.images.pictures import LARGEST_SIDE
from cancerdash.data.source import Source
from cancerdash.errors import InputError
from cancerdash.metrics.score import Score
from cancerdash.model.image_statistics import MahalanobisRegion
from cancerdash.model.model import Model
from cancerdash.model.profile import Profile
from cancerdash.outcomes.base import Outcome
from cancerdash.study.recipe import Recipe
from cancerdash.words import listing
from cancerdash.workspace import allowlist
from cancerdash.workspace.files import FORMAT, check_format

MANIFEST, FITTED, SCHEMA = "manifest.json", "fitted.skops", "schema.json"
MOST_BYTES, MOST_JSON_BYTES = 2_000_000_000, 300_000_000  # unpacked


@cache
def skops() -> ModuleType:
    """`skops.io`, without the seconds that it spends on import listing all estimators as trusted, and loading torch.

    What is trusted here is listed in `trust`.
    """
    every, sklearn.utils.all_estimators = sklearn.utils.all_estimators, list
    try:
        import skops.io
    finally:
        sklearn.utils.all_estimators = every
    return skops.io


def model_bytes(model: Model) -> bytes:
    libraries = {"scikit-learn": sklearn, "numpy": np, "scipy": scipy}
    manifest = {
        "format": FORMAT,
        "cancerdash": __version__,
        "versions": {"python": platform.python_version()}
        | {name: each.__version__ for name, each in libraries.items()},
        "name": model.name,
        "recipe": model.recipe.model_dump(),
        "shape": model.shape,
        "columns": model.columns.names,
        "levels": dict(model.columns.levels),
        "outcome": model.outcome.to_data(),
        "thresholds": model.estimand.thresholds.tolist(),  # for people; it follows from the outcome
        "scores": {metric: score.model_dump() for metric, score in model.scores.items()},
        "cautions": model.cautions,
    }
    fitted = {
        "steps": model.steps,
        "estimator": model.estimator,
        "y": model.outcome.y,
        "profile": vars(model.profile),
        "familiar": model.image_region and vars(model.image_region),
        "bars": model.conformal_cutoffs,
    }
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(MANIFEST, json.dumps(manifest))
        archive.writestr(FITTED, skops().dumps(fitted))
    return file.getvalue()


def read_model(source: Source) -> Model:
    what = f"The model “{source.name}”"
    damaged = InputError(f"{what} is damaged, or is not a cancerdash model. Download it again, or train again.")
    try:
        with _opened(source.read(), what) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            check_format(manifest["format"], what)
            fitted = _fitted(archive.read(FITTED), what)
        if not allowlist.is_sound(fitted):
            raise damaged
        model = _model(manifest, fitted)
        _try_out(model)
    except InputError:
        raise
    except Exception:  # the parsers of zip, JSON, NumPy and skops each fail in their own ways
        raise damaged from None
    return model


def _opened(data: bytes, what: str) -> zipfile.ZipFile:
    """No member yields more than the size that it declares, so that size is a bound."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    sizes = [(member.file_size, member.filename.endswith(".json")) for member in archive.infolist()]
    if sum(size for size, _ in sizes) > MOST_BYTES or any(
        is_json and size > MOST_JSON_BYTES for size, is_json in sizes
    ):
        raise InputError(f"{what} was not opened: it unpacks to more than any model here does.")
    return archive


def _fitted(stored: bytes, what: str) -> dict[str, Any]:
    with _opened(stored, what) as archive:
        if foreign := set(allowlist.foreign(json.loads(archive.read(SCHEMA)))):
            raise InputError(f"{what} was not opened: it holds {listing(sorted(foreign))}, which no model here uses.")
    with warnings.catch_warnings(action="ignore", category=InconsistentVersionWarning):  # it is tried out instead
        return skops().loads(stored, trusted=list(allowlist.TYPES))


def _model(manifest: dict[str, Any], fitted: dict[str, Any]) -> Model:
    return Model(
        manifest["name"],
        Recipe(**manifest["recipe"]),
        Columns(tuple(manifest["columns"]), {name: tuple(each) for name, each in manifest["levels"].items()}),
        Outcome.from_data(manifest["outcome"], fitted["y"]),
        {metric: Score(**score) for metric, score in manifest["scores"].items()},
        fitted["steps"],
        fitted["estimator"],
        tuple(manifest["shape"]),
        Profile(**fitted["profile"]),
        fitted["familiar"] and MahalanobisRegion(**fitted["familiar"]),
        fitted["bars"],
        tuple(manifest["cautions"]),
    )


def _try_out(model: Model) -> None:
    """Parts that do not fit together should fail now, and not at the first patient."""
    _ = model.label, model.beats_baseline, model.needs
    if model.takes_images and max(model.shape) > LARGEST_SIDE:
        raise ValueError(model.shape)
    model.predict_values(np.zeros((1, *model.shape), np.uint8 if model.takes_images else float))
