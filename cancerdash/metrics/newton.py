"""Maximum likelihood by Newton's method, with or without lasso and ridge penalties."""

import warnings
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from cancerdash.arrays import Array
from cancerdash.metrics.likelihoods import Likelihood

MOST_STEPS, MOST_HALVINGS = 100, 30
MOST_ENTERING = 100  # coefficients that may leave zero in one step, which keeps its system small among many genes
ROUNDING = 1e-12  # on many rows, the last gains are smaller than the rounding of the sum
DAMPING = 1e-11  # keeps a step's system solvable where columns repeat each other


class Penalty(NamedTuple):
    """`lasso * |b| + ridge * b² / 2`, in units of log likelihood, on the coefficients of the `shrunk` columns."""

    shrunk: Array
    lasso: float = 0
    ridge: float = 0

    def of(self, coefficients: Array) -> float:
        own = coefficients[self.shrunk]
        return float(self.lasso * np.abs(own).sum() + self.ridge * (own**2).sum() / 2)


class Maximum(NamedTuple):
    coefficients: Array  # (columns, predictors)
    converged: bool


def maximise(
    likelihood: Likelihood, X: Array, penalty: Penalty | None = None, start: Array | None = None, settled: float = 1e-9
) -> Maximum:
    """The best coefficients for the (rows, columns) `X`. It stops at a step that promises less gain than `settled`.

    With a lasso this is the proximal Newton method of Lee, Sun and Saunders (2014), on the coefficients that are not
    zero or are pulled hard enough to leave it.
    """
    penalty = penalty or Penalty(np.zeros(X.shape[1], bool))
    coefficients = np.zeros((X.shape[1], likelihood.predictors)) if start is None else start
    linear = X @ coefficients
    reached = likelihood.log_likelihood(linear) - penalty.of(coefficients)
    for _ in range(MOST_STEPS):
        ridge = penalty.ridge * penalty.shrunk
        gradient = X.T @ likelihood.residuals(linear) - ridge[:, None] * coefficients
        columns, predictor = _working_set(coefficients, gradient, penalty)
        if not len(columns):
            return Maximum(coefficients, True)
        information = likelihood.information(X[:, columns], linear, predictor)
        information[np.diag_indices(len(columns))] += ridge[columns] + DAMPING * (1 + information.diagonal().max())
        step, free = np.zeros_like(coefficients), int((~penalty.shrunk[columns]).sum())
        step[columns, predictor] = moved = _step(
            information, gradient[columns, predictor], coefficients[columns, predictor], free, penalty.lasso, settled
        )
        if moved @ information @ moved < settled:
            return Maximum(coefficients + step, True)
        used = np.unique(columns)
        change = X[:, used] @ step[used]
        for share in 0.5 ** np.arange(MOST_HALVINGS):
            tried = likelihood.log_likelihood(linear + share * change) - penalty.of(coefficients + share * step)
            if tried >= reached - ROUNDING * abs(reached):
                coefficients, linear, reached = coefficients + share * step, linear + share * change, tried
                break
        else:
            break
    return Maximum(coefficients, False)


def _working_set(coefficients: Array, gradient: Array, penalty: Penalty) -> tuple[Array, Array]:
    """The column and the predictor of each coefficient that may move in this step, the unshrunk ones first."""
    moving = (coefficients != 0) | ~penalty.shrunk[:, None]
    pull = np.where(moving, 0, np.abs(gradient) - penalty.lasso).ravel()
    entering = np.flatnonzero(pull > 0)
    moving.flat[entering[np.argsort(-pull[entering])[:MOST_ENTERING]]] = True
    columns, predictor = np.nonzero(moving)
    order = np.argsort(penalty.shrunk[columns], kind="stable")
    return columns[order], predictor[order]


def _step(information: Array, gradient: Array, current: Array, free: int, lasso: float, settled: float) -> Array:
    """The step to the top of the quadratic model. The lasso acts on all but the first `free` coefficients.

    Cholesky's factor turns the model into least squares, and its lower corner is what is left once the free
    coefficients have done their best.
    """
    root = cholesky(information, check_finite=False)
    response = solve_triangular(root, gradient, trans="T", check_finite=False)
    if lasso and free < len(current):
        corner, shrunk = np.asfortranarray(root[free:, free:]), current[free:]
        best = _lasso(corner, response[free:] + corner @ shrunk, lasso, shrunk, settled)
        step = np.r_[np.zeros(free), best - shrunk]
        step[:free] = np.linalg.solve(root[:free, :free], (response - root @ step)[:free])
        return step
    return solve_triangular(root, response, check_finite=False)


def _lasso(X: Array, y: Array, penalty: float, start: Array, settled: float) -> Array:
    import sklearn
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import enet_path

    options = {"l1_ratio": 1, "precompute": False, "check_input": False, "tol": settled / (1 + y @ y) / 10}
    with warnings.catch_warnings(), sklearn.config_context(skip_parameter_validation=True):
        warnings.simplefilter("ignore", ConvergenceWarning)  # the next step goes on from here
        return enet_path(X, y, alphas=[penalty / len(y)], coef_init=start.copy(), **options)[1][:, 0]
