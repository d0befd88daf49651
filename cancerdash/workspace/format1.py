"""Opening what format 1 stored in another way.

Its model files hold the fitted steps as skops wrote them, with each class named by its module of that time. They are
read here as plain data, so none of those modules need exist, and any version of scikit-learn will do.
"""

import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from cancerdash.methods.portable import STAND_INS
from cancerdash.methods.target_encoding import target_encoded
from cancerdash.study.stages import Stage, Stages
from cancerdash.study.study import Study
from cancerdash.workspace.codec import restored

FITTED = "fitted.skops"
# The stored name of each class whose own name is not that.
STORED_NAMES = {
    "Log": "prepare/log",
    "Standardize": "prepare/standardize",
    "MinMax": "prepare/min-max",
    "BinSmooth": "prepare/bin-smooth",
    "Grey": "prepare/grey",
    "Resize": "prepare/resize",
    "Equalize": "prepare/equalize",
    "Embed": "prepare/embed",
    "Pixels": "prepare/pixels",
    "Components": "select/pca",
    "Logistic": "model/logistic",
    "Svm": "model/svm",
    "Forest": "model/random-forest",
    "Neighbours": "model/knn",
    "NaiveBayes": "model/naive-bayes",
    "Network": "model/ann",
    "Boosting": "model/boosting",
    "C50": "model/c50",
    "Vote": "model/vote",
    "Cox": "model/cox",
    "SurvivalBoosting": "model/survival-boosting",
    "Cnn": "model/cnn",
    "Question": "Condition",
}
PENALISED = ("Hazard ratios", "Check of proportional hazards")
FIELDS = {"familiar": "image_region", "bars": "conformal_cutoffs"}
TREE_FIELDS = {"children_left": "left_child", "children_right": "right_child"}


def fitted_parts(archive: zipfile.ZipFile) -> dict[str, Any]:
    """What the model file's `fitted.skops` holds, as today's format holds it."""
    fitted = _value(json.loads(archive.read("schema.json")), archive)
    return {FIELDS.get(name, name): part for name, part in fitted.items()}


def analysis_path(study: Path, stored_name: str) -> Path:
    """Where the scores of a random split were kept."""
    return study / "parts" / f"{stored_name}.json"


def migrated(study: Study) -> Study:
    """Its categories were always indicators. Its Cox models' ratios and intervals were shrunk, unlike `effects`."""

    def mended(stage: Stage) -> Stage:
        kept = [each for each in stage.diagnostics if each.title not in PENALISED]
        return stage.model_copy(update={"diagnostics": kept})

    final = Stages(study.final.steps, {name: mended(stage) for name, stage in study.final.models.items()})
    recipe = study.recipe.changed(encoding="indicators") if target_encoded(study.cohort.columns) else study.recipe
    return replace(study, recipe=recipe, final=final)


def _value(node: dict[str, Any], archive: zipfile.ZipFile) -> Any:
    match node["__loader__"]:
        case "JsonNode":
            return json.loads(node["content"])
        case "ListNode":
            return [_value(part, archive) for part in node["content"]]
        case "TupleNode":
            return tuple(_value(part, archive) for part in node["content"])
        case "DictNode":
            return {key: _value(part, archive) for key, part in node["content"].items()}
        case "NdArrayNode":
            array = np.load(io.BytesIO(archive.read(node["file"])))
            return array if node["__class__"] == "ndarray" else array[()]
        case "TreeNode":
            state = _value(node["content"], archive)
            columns = {name: state["nodes"][name] for name in state["nodes"].dtype.names}
            renamed = {name: columns[old] for name, old in TREE_FIELDS.items()}
            return STAND_INS["Tree"](SimpleNamespace(value=state["values"], **columns, **renamed))
        case "ObjectNode":
            return _object(node["__module__"], node["__class__"], _value(node["content"], archive) or {})
    return None  # a loss or a random generator, which only fitting needs


def _object(module: str, name: str, attributes: dict[str, Any]) -> Any:
    if name in STAND_INS:
        return STAND_INS[name](SimpleNamespace(**attributes))
    if module.startswith("sklearn."):  # a part of something that has a stand-in
        return SimpleNamespace(**attributes)
    return restored(STORED_NAMES.get(name, name), attributes)
