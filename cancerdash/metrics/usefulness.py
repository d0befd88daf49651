"""Whether probabilities can be acted on. `sample_weight` allows for censoring."""

import math

import numpy as np
from scipy.special import expit, logit, ndtri

from cancerdash.arrays import Array
from cancerdash.metrics.calibration import SURE
from cancerdash.metrics.classification import ratio
from cancerdash.metrics.score import Score

MOST_STEPS = 50
NO_SCORE = Score(value=math.nan, low=math.nan, high=math.nan)


def net_benefit(happened: Array, probability: Array, sample_weight: Array, thresholds: Array) -> Array:
    """Vickers and Elkin (2006): true positives a patient, less false ones weighted by the odds of each threshold."""
    acted = probability >= thresholds[:, None]
    found, false_alarms = acted @ (sample_weight * happened), acted @ (sample_weight * ~happened)
    return ratio(found - false_alarms * thresholds / (1 - thresholds), sample_weight.sum())


def slope_and_intercept(
    happened: Array, probability: Array, sample_weight: Array, groups: Array
) -> tuple[Score, Score]:
    """Cox (1958): the outcome regressed on the predicted log odds. The intercept is that with the slope held at 1."""
    odds, ones = logit(probability.clip(SURE, 1 - SURE)), np.ones(len(happened))
    slope = _first_coefficient(np.c_[odds, ones], 0 * ones, happened, sample_weight, groups)
    return slope, _first_coefficient(ones[:, None], odds, happened, sample_weight, groups)


def _first_coefficient(X: Array, offset: Array, happened: Array, sample_weight: Array, groups: Array) -> Score:
    """Of a logistic regression, with a sandwich interval over patients. There is none where the rows separate."""
    coefficients = np.zeros(X.shape[1])
    for _ in range(MOST_STEPS):
        fitted = expit(X @ coefficients + offset)
        information = X.T @ (X * (sample_weight * fitted * (1 - fitted))[:, None])
        if np.linalg.matrix_rank(information, tol=1e-8) < X.shape[1]:
            break
        pulls = X * (sample_weight * (happened - fitted))[:, None] @ np.linalg.inv(information)
        step = pulls.sum(axis=0)
        coefficients += step / max(1, np.abs(step).max())  # a full step can overshoot far
        if np.abs(step).max() < 1e-8:
            value, margin = coefficients[0], ndtri(0.975) * np.linalg.norm(np.bincount(groups, pulls[:, 0]))
            return Score(value=value, low=value - margin, high=value + margin)
    return NO_SCORE
