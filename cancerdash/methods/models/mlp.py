"""A neural network with one hidden layer, stopped early on patients that it does not train on."""

from collections.abc import Sequence
from functools import partial
from typing import Self

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.columns import Columns
from cancerdash.data.splits import hold_out
from cancerdash.methods.base import Classifier
from cancerdash.methods.diagnostics import Curves, Diagnostic
from cancerdash.metrics.calibration import log_probability, softmax

SET_ASIDE = 0.15
PATIENCE = 10  # epochs without a better validation loss
Rows = tuple[Array, Array]  # inputs and targets


class Network(Classifier):
    """Tanh neurons and a softmax, trained by full-batch L-BFGS; an epoch is one step.

    `MLPClassifier` stops on the accuracy of a split of its own, which would part a patient's rows.
    """

    def __init__(
        self, neurons: int = 15, penalty: float = 0.1, epochs: int = 200, random_state: int | None = None
    ) -> None:
        self.neurons = neurons
        self.penalty = penalty
        self.epochs = epochs
        self.random_state = random_state

    def fit(self, X: Array, y: Array, groups: Array | None = None) -> Self:
        X, y = self._with_classes(X, y)
        rng = np.random.default_rng(self.random_state)
        split = hold_out(y, np.arange(len(y)) if groups is None else groups, SET_ASIDE, rng)
        aside = split.test if len(split.test) else split.train
        # Unscaled columns would saturate every neuron from the start.
        self.mean_, self.scale_ = X.mean(axis=0, dtype=float), np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1)
        inputs, targets = self._inputs(X), np.eye(len(self.classes_))[y]
        training, validation = (inputs[split.train], targets[split.train]), (inputs[aside], targets[aside])
        self.aside_ = aside
        return self._train(training, validation, rng)

    def _train(self, training: Rows, validation: Rows, rng: np.random.Generator) -> Self:
        from scipy.optimize import OptimizeResult, minimize

        gradient = np.empty(0)
        history: list[tuple[float, float, float]] = []

        def objective(weights: Array) -> tuple[float, Array]:
            nonlocal gradient
            loss, gradient = self._loss(weights, *training)
            return loss, gradient

        def after_epoch(intermediate_result: OptimizeResult) -> None:
            weights = intermediate_result.x
            aside = _cross_entropy(self._forward(weights, validation[0])[1], validation[1])
            trained = intermediate_result.fun - self.penalty / len(training[0]) / 2 * (weights @ weights)
            history.append((aside, trained, float(np.linalg.norm(gradient))))
            if history[-1] == (best := min(history)):
                self.weights_ = weights.copy()
            elif len(history) - history.index(best) > PATIENCE:
                raise StopIteration

        inputs = training[0]
        self.weights_ = np.r_[
            rng.normal(0, 0.5 / np.sqrt(inputs.shape[1]), inputs.shape[1] * self.neurons),
            rng.normal(0, 0.5 / np.sqrt(self.neurons), (self.neurons + 1) * len(self.classes_)),
        ]
        minimize(objective, self.weights_, (), "L-BFGS-B", True, callback=after_epoch, options={"maxiter": self.epochs})
        self.history_ = np.reshape(history, (-1, 3))
        return self

    def predict_proba(self, X: Array) -> Array:
        inputs = self._inputs(self._checked(X))
        return self._forward(self.weights_, inputs)[1]

    def diagnostics(self, columns: Columns, labels: Sequence[str], X: Array, y: Array) -> list[Diagnostic]:
        if not len(self.history_):
            return []
        validation, training, gradient = self.history_.T.tolist()
        by_epoch = partial(Curves, x_label="Epoch", x=list(range(1, len(training) + 1)), log_y=True)
        return [
            by_epoch(
                title="Training and validation loss",
                note=f"The weights of epoch {np.argmin(validation) + 1} were kept: best on the rows set aside.",
                y_label="Cross-entropy",
                lines={"Training": training, "Validation": validation},
            ),
            by_epoch(
                title="Gradient",
                note="It shrinks as the weights settle.",
                y_label="Length of the gradient",
                lines={"Gradient": gradient},
            ),
            self._error_histogram(X, y),
        ]

    def _error_histogram(self, X: Array, y: Array) -> Curves:
        errors = (y[:, None] == self.classes_) - self.predict_proba(X)
        errors = errors[:, 1:] if len(self.classes_) == 2 else errors
        edges = np.linspace(-1.05, 1.05, 22)
        parts = {"Training": np.delete(errors, self.aside_, axis=0), "Validation": errors[self.aside_]}
        return Curves(
            title="Error histogram",
            note="Bars far from 0 are confident mistakes.",
            x_label="Target less output",
            y_label="Outputs",
            x=(edges[1:] - 0.05).round(2).tolist(),
            lines={name: np.histogram(part, edges)[0].tolist() for name, part in parts.items()},
            style="bars",
        )

    def _inputs(self, X: Array) -> Array:
        return np.c_[(X - self.mean_) / self.scale_, np.ones(len(X))]

    def _layers(self, weights: Array) -> tuple[Array, Array]:
        """(inputs + 1, neurons) and (neurons + 1, classes); the last row of each is the bias."""
        first, second = np.split(weights, [(self.n_features_in_ + 1) * self.neurons])
        return first.reshape(-1, self.neurons), second.reshape(self.neurons + 1, -1)

    def _forward(self, weights: Array, inputs: Array) -> tuple[Array, Array]:
        first, second = self._layers(weights)
        hidden = np.tanh(inputs @ first)
        return hidden, softmax(hidden @ second[:-1] + second[-1])

    def _loss(self, weights: Array, inputs: Array, targets: Array) -> tuple[float, Array]:
        hidden, probability = self._forward(weights, inputs)
        excess = probability - targets
        passed_back = excess @ self._layers(weights)[1][:-1].T * (1 - hidden**2)
        gradient = np.concatenate([(inputs.T @ passed_back).ravel(), (hidden.T @ excess).ravel(), excess.sum(axis=0)])
        penalty = self.penalty / len(inputs)
        loss = _cross_entropy(probability, targets) + penalty / 2 * float(weights @ weights)
        return loss, gradient / len(inputs) + penalty * weights


def _cross_entropy(probability: Array, targets: Array) -> float:
    return float(-(targets * log_probability(probability)).sum() / len(targets))
