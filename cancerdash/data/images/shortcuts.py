"""Whether the class can be told from what says nothing of the patient: a picture's border, size or format."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.checks.confounding import is_telling
from cancerdash.data.images.decode import Facts
from cancerdash.data.images.pictures import THREADS, resized
from cancerdash.data.splits import Split, inner_folds
from cancerdash.metrics.classification import auc

SIDE, BORDER, CUTS = 32, 2, (4, 8)
MOST_ROWS, FOLDS, TREES = 2_000, 5, 40


class Shortcut(NamedTuple):
    cue: str
    class_number: int  # of the class that it tells best from the rest
    auc: float


def shortcuts(images: Array, facts: Sequence[Facts], y: Array, groups: Array) -> list[Shortcut]:
    """The cues from which a small forest tells some class, in groups that it has not seen."""
    rows = np.sort(np.random.default_rng(0).permutation(len(y))[:MOST_ROWS])
    y, groups, facts = y[rows], groups[rows], [facts[row] for row in rows]
    small = np.concatenate([resized(images[row : row + 1], SIDE) for row in rows])
    border = np.pad(np.zeros((SIDE - 2 * BORDER,) * 2, bool), BORDER, constant_values=True)
    # The middle of each picture, mirrored outward until it fills the frame.
    middles = [np.pad(small[:, c:-c, c:-c], ((0, 0), (c, c), (c, c), (0, 0)), "symmetric") for c in CUTS]
    cues = {
        "border": [each[:, border].reshape(len(rows), -1) for each in (small, *middles)],
        "size": [np.array([(each.width, each.height, each.width / each.height) for each in facts])],
        "file format": [np.unique([each.format for each in facts], return_inverse=True)[1][:, None]],
    }
    found = []
    for cue, views in cues.items():
        if not np.ptp(views[0], axis=0).any():
            continue
        told, *elsewhere = _areas(views, y, groups)
        # Where tissue fills the frame, what is learned from the border works as well in the middle: no shortcut.
        if elsewhere and np.mean(elsewhere, axis=1).min() - 0.5 > 0.8 * (told.mean() - 0.5):
            continue
        telling = np.where(is_telling(told, y, groups), told, 0)
        if telling.any():
            found.append(Shortcut(cue, int(np.unique(y)[telling.argmax()]), float(telling.max())))
    return found


def _areas(views: Sequence[Array], y: Array, groups: Array) -> Array:
    """(views, classes) held-out AUCs of a forest that learns from the first view."""
    from sklearn.ensemble import ExtraTreesClassifier

    classes = np.unique(y)
    probability = np.full((len(views), len(y), len(classes)), 1 / len(classes))

    def predict(split: Split) -> None:
        forest = ExtraTreesClassifier(TREES, class_weight="balanced", random_state=0)
        forest.fit(views[0][split.train], y[split.train])
        probability[:, split.test] = [forest.predict_proba(view[split.test]) for view in views]

    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(predict, inner_folds(y, groups, FOLDS, 0)))
    once = np.ones((len(y), 1))
    return np.array([[auc(y == c, each[:, i], once)[0] for i, c in enumerate(classes)] for each in probability])
