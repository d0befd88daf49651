"""What the estimators share."""

from collections.abc import Callable, Sequence
from inspect import signature
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from cancerdash.arrays import Array
from cancerdash.data.columns import Columns
from cancerdash.methods.diagnostics import Diagnostic

FLOATS = [np.float64, np.float32]


def fit(estimator: Any, values: Array, y: Array | None, **context: Any) -> Any:
    """Fit, handing over those parts of the context that the estimator's `fit` names.

    The engine offers `groups` (patients), `outcome`, fitted `members`, `columns`, and the masks `categorical` and
    `forced` (columns that must not be shrunk).
    """
    return estimator.fit(values, y, **_named_by(estimator.fit, context))


def diagnostics(estimator: Any, columns: Columns, labels: Sequence[str], **context: Any) -> list[Diagnostic]:
    """A fitted estimator's working. It may name the training rows `X`, `y` and `groups`, and so need not keep them."""
    if not hasattr(estimator, "diagnostics"):
        return []
    return estimator.diagnostics(columns, labels, **_named_by(estimator.diagnostics, context))


def _named_by(function: Callable[..., Any], context: dict[str, Any]) -> dict[str, Any]:
    wanted = signature(function).parameters
    return {name: given for name, given in context.items() if name in wanted}


class Estimator(BaseEstimator):
    takes_gaps = False

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.takes_gaps
        return tags

    def _checked(self, X: Array) -> Array:
        """New rows for a fitted estimator, as floats."""
        check_is_fitted(self)
        return validate_data(self, X, reset=False, dtype=FLOATS, ensure_all_finite=not self.takes_gaps)

    def _with_classes(self, X: Array, y: Array) -> tuple[Array, Array]:
        """Training rows as floats, and each one's position in `classes_`."""
        X, y = validate_data(self, X, y, dtype=FLOATS, ensure_all_finite=not self.takes_gaps)
        check_classification_targets(y)
        self.classes_, numbers = np.unique(y, return_inverse=True)
        return X, numbers


class Classifier(ClassifierMixin, Estimator):
    def predict(self, X: Array) -> Array:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


class Selector(SelectorMixin, Estimator):
    """Keeps some columns as they are."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def _keep(self, kept: Array, merit: Array) -> Self:
        """Keep the columns in the mask `kept` or, where that is none, the one of greatest `merit`."""
        self.fell_back_ = not kept.any()
        self.support_ = np.arange(len(kept)) == np.argmax(merit) if self.fell_back_ else kept
        return self

    def _get_support_mask(self) -> Array:
        check_is_fitted(self)
        return self.support_
