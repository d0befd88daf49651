"""What a model file may hold. It may come from anyone, so its types and its indices are checked before use."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from cancerdash.arrays import Array
from cancerdash.methods.catalogue import METHODS

# skops by itself trusts every scikit-learn estimator, some of which read files, and any NumPy or SciPy function.
TYPES = {
    *(f"builtins.{name}" for name in ("dict", "list", "tuple", "str", "int", "float", "bool")),
    *(f"numpy.{name}" for name in ("ndarray", "dtype", *(kind.__name__ for kind in np.sctypeDict.values()))),
    "numpy.random._generator.Generator",
    "sklearn.ensemble._hist_gradient_boosting.gradient_boosting.HistGradientBoostingClassifier",
    "sklearn.linear_model._logistic.LogisticRegression",
    "sklearn.neighbors._classification.KNeighborsClassifier",
    "sklearn.preprocessing._label.LabelEncoder",
    "sklearn.svm._classes.SVC",
    "cancerdash.outcomes.classes.Recalibrated",
    *(f"cancerdash.methods.chain.{name}" for name in ("Chain", "Complete", "Keep")),
    *(method.estimator.replace(":", ".") for method in METHODS),
    *(name for method in METHODS for name in method.stores),
}
BOOSTING = ("sklearn._loss.", "sklearn.ensemble._hist_gradient_boosting.")  # skops vets the names within these
# Data and plain objects. No function, method or call of a constructor, whatever its type.
LOADERS = {
    *("JsonNode", "DictNode", "ListNode", "TupleNode", "TypeNode", "NdArrayNode", "DTypeNode", "ObjectNode"),
    *("CachedNode", "TreeNode", "LossNode", "RandomGeneratorNode"),
}


def foreign(schema: Any) -> Iterator[str]:
    """What skops' description of a file names that no model here is made of."""
    if isinstance(schema, dict) and "__loader__" in schema:
        name = f"{schema['__module__']}.{schema['__class__']}"
        is_a_class = schema["__loader__"] == "TypeNode" and not name.startswith(("builtins.", "numpy."))
        if schema["__loader__"] not in LOADERS or is_a_class or not (name in TYPES or name.startswith(BOOSTING)):
            yield name
    for part in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        yield from foreign(part)


def parts(fitted: Any, width: int = 0) -> Iterator[tuple[Any, int]]:
    """Every object within a fitted one, with the number of columns that the nearest estimator round it accepts."""
    if isinstance(fitted, np.ndarray) and fitted.dtype == object:
        fitted = fitted.ravel().tolist()
    own = getattr(fitted, "__dict__", {})
    width = own.get("n_features_in_", width)
    yield fitted, width
    inner = (
        fitted.values() if isinstance(fitted, dict) else fitted if isinstance(fitted, list | tuple) else own.values()
    )
    for part in inner:
        if not isinstance(part, str | int | float | type | None):
            yield from parts(part, width)


def is_sound(fitted: Any) -> bool:
    """Whether compiled code, which checks no index, will stay within every array when this predicts."""
    return all(_CHECKS.get(type(part).__name__, lambda *_: True)(part, width) for part, width in parts(fitted))


def _descends(inner: Array, left: Array, right: Array, feature: Array, width: int) -> bool:
    """Each child comes after its parent, so a walk from the root ends."""
    children = np.array([left[inner], right[inner]], np.int64)
    within = (children > np.flatnonzero(inner)) & (children < len(inner))
    return bool(len(inner) and within.all() and ((feature[inner] >= 0) & (feature[inner] < width)).all())


def _tree(tree: Any, width: int) -> bool:
    if not 0 < tree.node_count <= tree.capacity:  # before any array is read, since it gives their length
        return False
    return _descends(tree.children_left != -1, tree.children_left, tree.children_right, tree.feature, width)


def _boosted_tree(tree: Any, width: int) -> bool:
    nodes = tree.nodes
    plain = nodes.ndim == 1 and not nodes["is_categorical"].any()
    return plain and _descends(nodes["is_leaf"] == 0, nodes["left"], nodes["right"], nodes["feature_idx"], width)


def _boosting(model: Any, width: int) -> bool:
    # Either would let the trees meet other columns than those that were counted.
    return model._preprocessor is None and not getattr(model, "_in_fit", False) and "n_features_in_" in vars(model)


def _machine(machine: Any, width: int) -> bool:
    vectors = len(machine.support_)
    arrays = (machine.support_vectors_, machine._dual_coef_, machine._intercept_, machine._n_support)
    counted = (machine._n_support >= 0).all() and machine._n_support.sum() == vectors
    plain = machine.kernel != "precomputed" and not machine._sparse and not machine._probA.size + machine._probB.size
    return plain and counted and [array.shape for array in arrays] == [(vectors, width), (1, vectors), (1,), (2,)]


def _neighbours(model: Any, width: int) -> bool:
    rows = model.n_samples_fit_
    plain = model.effective_metric_ == "euclidean" and not model.effective_metric_params_
    classes = bool(np.isin(model._y, range(len(model.classes_))).all())
    return plain and classes and (model._fit_X.shape, model._y.shape) == ((rows, width), (rows,))


_CHECKS = {
    "Tree": _tree,
    "TreePredictor": _boosted_tree,
    "HistGradientBoostingClassifier": _boosting,
    "HistGradientBoostingRegressor": _boosting,
    "SVC": _machine,
    "KNeighborsClassifier": _neighbours,
}


def keeps_rows(fitted: Any) -> bool:
    """Whether the values of training rows are in it, as neighbours or support vectors."""
    return any(type(part).__name__ in ("SVC", "KNeighborsClassifier") for part, _ in parts(fitted))
