"""A model as one zip file: a manifest, the fitted steps as JSON, and their arrays. Loading one runs no code from it."""

import io
import json
import platform
import zipfile
from typing import Any

import numpy as np
import scipy
import sklearn

from cancerdash import __version__
from cancerdash.data.columns import Columns
from cancerdash.data.roles import Roles
from cancerdash.data.source import Source
from cancerdash.errors import InputError
from cancerdash.methods.catalogue import plugins
from cancerdash.methods.catalogue.method import Method
from cancerdash.metrics.score import Score
from cancerdash.model.image_statistics import MahalanobisRegion
from cancerdash.model.model import Model
from cancerdash.model.profile import Profile
from cancerdash.outcomes.base import Outcome
from cancerdash.study.recipe import Recipe
from cancerdash.workspace import allowlist, format1
from cancerdash.workspace.codec import Codec, UnknownTypeError
from cancerdash.workspace.files import FORMAT, check_format

MANIFEST, FITTED, ARRAYS, FOREIGN = "manifest.json", "fitted.json", "arrays.npy", "foreign.skops"
MOST_BYTES, MOST_JSON_BYTES = 2_000_000_000, 300_000_000  # unpacked


def model_bytes(model: Model) -> bytes:
    codec, arrays = Codec(), io.BytesIO()
    fitted = {
        "steps": model.steps,
        "estimator": model.estimator,
        "y": model.outcome.y,
        "profile": vars(model.profile),
        "image_region": model.image_region and vars(model.image_region),
        "conformal_cutoffs": model.conformal_cutoffs,
    }
    members: dict[str, str | bytes] = {MANIFEST: json.dumps(_manifest(model)), FITTED: json.dumps(codec.encode(fitted))}
    for array in codec.arrays:
        np.save(arrays, array, allow_pickle=False)
    members[ARRAYS] = arrays.getvalue()
    if codec.foreign:
        try:
            members[FOREIGN] = allowlist.dumps(codec.foreign, _plugins_in(model.recipe))
        except UnknownTypeError as error:
            raise InputError(
                f"The model cannot be stored: it holds {error}, which its method's `stores` lacks."
            ) from None
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def _manifest(model: Model) -> dict[str, Any]:
    libraries = {"scikit-learn": sklearn, "numpy": np, "scipy": scipy}
    versions = {name: library.__version__ for name, library in libraries.items()}
    return {
        "format": FORMAT,
        "cancerdash": __version__,
        "versions": {"python": platform.python_version(), **versions},
        "name": model.name,
        "title": model.title,
        "validation": model.validation,
        "roles": model.roles.model_dump(exclude_defaults=True),
        "missing_codes": model.missing_codes,
        "recipe": model.recipe.model_dump(),
        "shape": model.shape,
        "columns": model.columns.names,
        "levels": dict(model.columns.levels),
        "clinical": sorted(model.columns.clinical),
        "counts": model.columns.counts,
        "outcome": model.outcome.to_data(),
        "thresholds": model.estimand.thresholds.tolist(),  # for people; it follows from the outcome
        "scores": {metric: score.model_dump() for metric, score in model.scores.items()},
        "cautions": model.cautions,
    }


def read_model(source: Source) -> Model:
    what = f"The model “{source.name}”"
    try:
        with _opened(source.read(), what) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            check_format(manifest["format"], what)
            recipe = _recipe(manifest, what)
            if manifest["format"] == 1:
                fitted = format1.fitted_parts(_opened(archive.read(format1.FITTED), what))
            else:
                fitted = _fitted(archive, recipe, what)
        model = _model(manifest, recipe, fitted)
        # Parts that do not fit together should fail now, and not at the first patient.
        _ = model.label, model.beats_baseline, model.needs, model.predict_values(model.intake.blank())
    except InputError:
        raise
    except UnknownTypeError as error:
        raise InputError(f"{what} was not opened: it holds {str(error)[:100]}, which no model here uses.") from None
    except Exception:  # the parsers of zip, JSON, NumPy and skops each fail in their own ways
        raise InputError(
            f"{what} is damaged, or is not a cancerdash model. Download it again, or train again."
        ) from None
    return model


def _opened(data: bytes, what: str) -> zipfile.ZipFile:
    """No member yields more than the size that it declares, so that size is a bound."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    sizes = {member.filename: member.file_size for member in archive.infolist()}
    largest_json = max((size for name, size in sizes.items() if name.endswith(".json")), default=0)
    if sum(sizes.values()) > MOST_BYTES or largest_json > MOST_JSON_BYTES:
        raise InputError(f"{what} was not opened: it unpacks to more than any model here does.")
    return archive


def _recipe(manifest: dict[str, Any], what: str) -> Recipe:
    try:
        return Recipe(**manifest["recipe"])
    except InputError as error:
        raise InputError(f"{what} may need a method from a package that is not installed here. {error}") from None


def _fitted(archive: zipfile.ZipFile, recipe: Recipe, what: str) -> dict[str, Any]:
    codec, stored = Codec(), archive.read(ARRAYS)
    arrays = io.BytesIO(stored)
    while arrays.tell() < len(stored):
        codec.arrays.append(np.load(arrays))
    if FOREIGN in archive.namelist():
        _opened(foreign := archive.read(FOREIGN), what)
        codec.foreign = allowlist.loads(foreign, _plugins_in(recipe))
    return codec.decode(json.loads(archive.read(FITTED)))


def _plugins_in(recipe: Recipe) -> list[Method]:
    steps = (step for each in recipe.contenders.values() for step in (*each.steps, each.step, *each.step.members))
    return [step.method for step in steps if step.method in plugins()]


def _model(manifest: dict[str, Any], recipe: Recipe, fitted: dict[str, Any]) -> Model:
    columns = Columns(
        tuple(manifest["columns"]),
        {name: tuple(each) for name, each in manifest["levels"].items()},
        clinical=frozenset(manifest.get("clinical", ())),
        forced=frozenset(recipe.force or ()),
        counts=manifest.get("counts", False),
    )
    return Model(
        manifest["name"],
        recipe,
        columns,
        Outcome.from_data(manifest["outcome"], fitted["y"]),
        {metric: Score(**score) for metric, score in manifest["scores"].items()},
        fitted["steps"],
        fitted["estimator"],
        tuple(manifest["shape"]),
        Profile(**fitted["profile"]),
        fitted["image_region"] and MahalanobisRegion(**fitted["image_region"]),
        fitted["conformal_cutoffs"],
        tuple(manifest["cautions"]),
        title=str(manifest.get("title", "")),
        validation=str(manifest.get("validation", "")),
        roles=Roles(**manifest.get("roles", {})),
        missing_codes={name: list(map(str, codes)) for name, codes in manifest.get("missing_codes", {}).items()},
    )
