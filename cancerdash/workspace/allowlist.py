"""Other packages' estimators in a model file. skops stores them, and the file may name only the types allowed here."""

import io
import json
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from cancerdash.methods.catalogue.method import Method
from cancerdash.methods.portable import LEAF, TreeArrays
from cancerdash.workspace.codec import UnknownTypeError

DATA = {f"builtins.{name}" for name in ("dict", "list", "tuple", "set", "slice", "str", "int", "float", "bool")}
DATA |= {"functools.partial", "collections.defaultdict", "collections.OrderedDict"}
NUMERICAL = ("numpy.", "scipy.sparse.")  # their classes, but none of their functions
READ_FILES = ("sklearn.datasets.", "sklearn.feature_extraction.")


def dumps(estimators: list[Any], methods: Sequence[Method]) -> bytes:
    """Raises `UnknownTypeError` now for what `loads` would refuse later."""
    import skops.io

    stored = skops.io.dumps(estimators)
    _allowed_types(stored, methods)
    return stored


def loads(stored: bytes, methods: Sequence[Method]) -> list[Any]:
    import skops.io
    from sklearn.exceptions import InconsistentVersionWarning

    trusted = _allowed_types(stored, methods)
    with warnings.catch_warnings(action="ignore", category=InconsistentVersionWarning):  # it is tried out instead
        estimators = skops.io.loads(stored, trusted=trusted)
    _check_trees(estimators, 0)
    return estimators


def _allowed_types(stored: bytes, methods: Sequence[Method]) -> list[str]:
    """Plain data, scikit-learn's own types, and those of the installed `methods`' packages and `stores`."""
    with zipfile.ZipFile(io.BytesIO(stored)) as archive:
        named = set(_types_in(json.loads(archive.read("schema.json"))))
    listed = DATA | {name for method in methods for name in method.stores}
    packages = {"sklearn", *(method.load().__module__.partition(".")[0] for method in methods)} if methods else set()
    for name, is_function in named:
        is_numerical = name.startswith(NUMERICAL) and not is_function
        is_theirs = name.partition(".")[0] in packages and not name.startswith(READ_FILES)
        if not (name in listed or is_numerical or is_theirs):
            raise UnknownTypeError(name)
    return [name for name, _ in named]


def _types_in(schema: Any) -> Iterator[tuple[str, bool]]:
    if isinstance(schema, list):
        for part in schema:
            yield from _types_in(part)
    elif isinstance(schema, dict):
        if "__loader__" in schema:
            yield f"{schema['__module__']}.{schema['__class__']}", schema["__loader__"] == "FunctionNode"
        yield from _types_in(list(schema.values()))


def _check_trees(fitted: Any, width: int) -> None:
    """Compiled code follows a tree's indices unchecked. `width` is that of the nearest estimator round it."""
    kind, own = type(fitted).__name__, getattr(fitted, "__dict__", {})
    if kind == "Tree" and not 0 < fitted.node_count <= fitted.capacity:
        raise ValueError("the tree has more nodes than it holds")
    if kind in ("Tree", "TreePredictor"):
        tree = TreeArrays.of(fitted) if kind == "Tree" else TreeArrays.of_boosting(fitted.nodes)
        inner = np.flatnonzero(tree.children_left != LEAF)
        children = np.array([tree.children_left[inner], tree.children_right[inner]])
        descends = ((children > inner) & (children < len(tree.feature))).all()
        if not (descends and np.isin(tree.feature[inner], range(width)).all()):
            raise ValueError("the tree points outside itself")
    elif isinstance(fitted, list | tuple) or getattr(fitted, "dtype", None) == np.dtype(object):
        for part in fitted:
            _check_trees(part, width)
    elif not isinstance(fitted, type):
        for part in (fitted if isinstance(fitted, dict) else own).values():
            _check_trees(part, own.get("n_features_in_", width))
