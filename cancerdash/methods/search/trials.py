"""Judging a CNN's settings cheaply: on small images, for a few epochs, and dropping poor ones early."""

from collections.abc import Sequence

import numpy as np

from cancerdash.data.images.pictures import resized
from cancerdash.methods.search.tune import Choice, Problem
from cancerdash.methods.vision.cnn import Network, logits, scored, set_aside
from cancerdash.methods.vision.tensors import placed, repeatable

SMALLEST_SIDE = 32  # a trial's images are half the size, but no smaller than this
MOST_ROWS, PARTS = 1_000, 4  # one part judges, and the others teach
EPOCHS, FIRST_LOOK = 6, 2
GOING_ON = 0.4  # the best share, of all trials so far, that get past the first look


class ShortTrials:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        rows = np.random.default_rng(problem.seed).permutation(len(problem.values))[:MOST_ROWS]
        side = problem.values.shape[1]
        self.images = resized(problem.values[rows], max(side // 2, min(side, SMALLEST_SIDE)))
        self.y = np.unique(problem.outcome.y[rows], return_inverse=True)[1]
        self.split = set_aside(self.y, problem.groups[rows], PARTS, problem.seed)
        self.at_first_look: list[float] = []
        self.at_end: list[float] = []

    def __call__(self, choices: Sequence[Choice]) -> list[float]:
        return [self._loss(choice) for choice in choices]

    def _loss(self, choice: Choice) -> float:
        step, seed = self.problem.step, self.problem.seed
        cnn = step.method.build({**step.settings, **dict(choice.settings)}, seed)
        cnn.epochs = min(cnn.epochs, EPOCHS)
        with repeatable(seed):
            network = placed(Network(cnn, self.images.shape[3], self.y.max() + 1))
            for epoch, _ in enumerate(cnn.train(network, self.images, self.y, self.split.train), 1):
                if epoch not in (FIRST_LOOK, cnn.epochs):
                    continue
                loss, _ = scored(logits(network, self.images[self.split.test]), self.y[self.split.test])
                if epoch < cnn.epochs and self._is_poor(loss):
                    return max(loss, *self.at_end)  # so that it never leads those that went the whole way
        self.at_end.append(loss)
        return loss

    def _is_poor(self, loss: float) -> bool:
        self.at_first_look.append(loss)
        return len(self.at_end) > 1 and not loss <= np.nanquantile(self.at_first_look, GOING_ON)
