"""The elastic net (Zou and Hastie 2005) for classes and for times, with glmnet's scale of penalties."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from cancerdash.arrays import Array
from cancerdash.data.columns import Columns
from cancerdash.data.splits import inner_folds
from cancerdash.methods.base import Classifier, Estimator
from cancerdash.methods.diagnostics import Curves, Diagnostic
from cancerdash.methods.models.linear import LinearForm, log_odds_weights
from cancerdash.methods.models.survival import LinearHazards
from cancerdash.methods.portable import LinearModel
from cancerdash.metrics.likelihoods import Likelihood, Multinomial, PartialLikelihood
from cancerdash.metrics.newton import Penalty, maximise
from cancerdash.metrics.spread import spread_of

INNER_FOLDS = 5
PATH = 0.75 ** np.arange(25)  # the penalties tried, as shares of the least one that keeps every coefficient at zero
PATIENCE = 3  # the search ends after this many penalties without a gain
ROUGHLY, CLOSELY = 1.0, 1e-7  # the gain in log likelihood at which a fit ends: on the path, and the last one


class Path:
    """Fits to the same rows under ever weaker penalties, each starting from the one before."""

    def __init__(self, likelihood: Likelihood, terms: Array, shrunk: Array, alpha: float) -> None:
        self.likelihood, self.terms, self.shrunk, self.alpha = likelihood, terms, shrunk, alpha
        self.coefficients = np.zeros((terms.shape[1], likelihood.predictors))
        self.coefficients[~shrunk] = maximise(likelihood, terms[:, ~shrunk]).coefficients

    def penalties(self) -> Array:
        """Those to try, strongest first. To be asked before any step."""
        pull = self.terms.T @ self.likelihood.residuals(self.terms @ self.coefficients)
        return PATH * np.abs(pull[self.shrunk]).max(initial=1e-6) / (len(self.terms) * self.alpha)

    def step_to(self, penalty: float, settled: float = ROUGHLY) -> Array:
        total = penalty * len(self.terms)
        mixed = Penalty(self.shrunk, total * self.alpha, total * (1 - self.alpha))
        self.coefficients = maximise(self.likelihood, self.terms, mixed, self.coefficients, settled).coefficients
        return self.coefficients


class Rows(NamedTuple):
    """What is known of the training rows beside their features."""

    likelihood_of: Callable[[Array], Likelihood]
    y: Array
    strata: Array
    groups: Array | None


class Net(Estimator):
    """`alpha` is the lasso's share of the penalty, and `penalty` is glmnet's lambda on standardised columns."""

    def __init__(self, alpha: float = 0.5, penalty: float | None = None, random_state: int | None = None) -> None:
        self.alpha = alpha
        self.penalty = penalty
        self.random_state = random_state

    def _solve(self, X: Array, rows: Rows, forced: Array | None) -> LinearForm:
        likelihood, width = rows.likelihood_of(rows.y), X.shape[1]
        centre, spread = X.mean(axis=0, dtype=float), spread_of(X)
        terms = likelihood.with_intercept((X - centre) / spread)
        shrunk = np.arange(terms.shape[1]) < width
        if forced is not None:
            shrunk[:width] = ~forced
        path = Path(likelihood, terms, shrunk, self.alpha)
        penalties = path.penalties()
        self.deviances_ = self._cross_validated(path, rows, penalties) if self.penalty is None else np.empty(0)
        self.penalties_ = penalties[: len(self.deviances_)]
        self.penalty_ = float(penalties[self.deviances_.argmin()]) if self.penalty is None else self.penalty
        for penalty in penalties[penalties > self.penalty_][::2]:
            path.step_to(penalty)
        standard = path.step_to(self.penalty_, CLOSELY)
        coefficients = standard[:width].T / spread
        return LinearForm(coefficients, standard[width:].sum(axis=0) - coefficients @ centre)

    def _cross_validated(self, whole: Path, rows: Rows, penalties: Array) -> Array:
        """The held-out deviance a row under each penalty, until it has stopped falling.

        A fold's share is the log likelihood of all rows less that of its training rows, since a partial likelihood
        needs whole risk sets (Verweij and van Houwelingen 1993).
        """
        trained = [split.train for split in inner_folds(rows.strata, rows.groups, INNER_FOLDS, self.random_state)]
        paths = [Path(rows.likelihood_of(rows.y[own]), whole.terms[own], whole.shrunk, self.alpha) for own in trained]
        deviances: list[float] = []
        for penalty in penalties:
            held_out = 0.0
            for path, own in zip(paths, trained, strict=True):
                coefficients = path.step_to(penalty)
                used = coefficients.any(axis=1)
                linear = whole.terms[:, used] @ coefficients[used]
                held_out += whole.likelihood.log_likelihood(linear) - path.likelihood.log_likelihood(linear[own])
            deviances.append(-2 * held_out / len(rows.y))
            if len(deviances) - np.argmin(deviances) > PATIENCE:
                break
        return np.array(deviances)

    def _choice(self) -> list[Diagnostic]:
        if not len(self.deviances_):
            return []
        curve = Curves(
            title="Choice of the penalty",
            note=f"The lowest point was chosen, a penalty of {self.penalty_:.3g}. It used the training rows alone.",
            x_label="Logarithm of the penalty",
            y_label="Deviance a row in the inner folds",
            x=np.log(self.penalties_).tolist(),
            lines={"Deviance": self.deviances_.tolist()},
        )
        return [curve]


class LogisticNet(Net, Classifier):
    def fit(self, X: Array, y: Array, groups: Array | None = None, forced: Array | None = None) -> Self:
        X, y = self._with_classes(X, y)
        form = self._solve(X, Rows(lambda own: Multinomial(own, len(self.classes_)), y, y, groups), forced)
        self.model_ = LinearModel(form.coefficients, form.intercepts, self.classes_)
        return self

    def predict_proba(self, X: Array) -> Array:
        return self.model_.predict_proba(self._checked(X))

    def linear_form(self) -> LinearForm:
        return LinearForm(self.model_.coef_, self.model_.intercept_)

    def diagnostics(self, columns: Columns, labels: Sequence[str]) -> list[Diagnostic]:
        return log_odds_weights(self.model_.coef_, columns, [labels[each] for each in self.classes_]) + self._choice()


class CoxNet(Net, LinearHazards):
    def _learn(self, X: Array, y: Array, groups: Array | None, forced: Array) -> Array:
        rows = Rows(PartialLikelihood, y, y["event"].astype(int), groups)
        self.coefficients_ = self._solve(X, rows, forced).coefficients[0]
        return self._risk(X)

    def diagnostics(self, columns: Columns, labels: Sequence[str], X: Array) -> list[Diagnostic]:
        return super().diagnostics(columns, labels, X) + self._choice()


class ElasticNet(Net, Classifier):
    """The net that suits the outcome. Once fitted, it answers as that one does."""

    def fit(self, X: Array, y: Array, groups: Array | None = None, forced: Array | None = None) -> Self:
        is_follow_up = isinstance(y, np.ndarray) and y.dtype.names
        self.net_: Any = (CoxNet if is_follow_up else LogisticNet)(**self.get_params()).fit(X, y, groups, forced)
        return self

    def predict(self, X: Array) -> Array:
        check_is_fitted(self)
        return self.net_.predict(X)

    def predict_proba(self, X: Array) -> Array:
        check_is_fitted(self)
        return self.net_.predict_proba(X)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or "net_" not in vars(self):
            raise AttributeError(name)
        return getattr(self.net_, name)
