"""The grey wolf optimiser of Mirjalili, Mirjalili and Lewis (2014), on the cube [-1, 1]."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from cancerdash.arrays import Array
from cancerdash.progress import Series, emit

LEADERS = ("Alpha (best)", "Beta", "Delta")
NOWHERE = np.empty((0, 0))
Candidate = TypeVar("Candidate", bound=Hashable)


class Round(NamedTuple):
    """The best three positions so far and their fitness, best first, and the fitness of this round's pack."""

    leaders: Array
    fitness: Array
    pack: Array
    positions: Array = NOWHERE  # this round's pack's

    def report(self, iteration: int) -> None:
        for name, fitness in zip(LEADERS, self.fitness, strict=False):
            if np.isfinite(fitness):
                emit(Series("Fitness", "Iteration", name), iteration, fitness)
        if (able := np.isfinite(self.pack)).any():
            emit(Series("Fitness", "Iteration", "Pack mean"), iteration, self.pack[able].mean())


def hunt(fitness: Callable[[Array], Array], pack: Array, iterations: int, rng: np.random.Generator) -> Iterator[Round]:
    """Minimise `fitness`, which scores a whole (wolves, dimensions) pack at once. Positions lie in [-1, 1].

    The update scales with a leader's distance from the origin, so the cube is centred there: on [0, 1] a coordinate
    near 0 would freeze while one near 1 kept moving.
    """
    leaders, best = pack[:0], np.empty(0)
    for iteration in range(iterations):
        scores = fitness(pack)
        # Ranking old leaders and pack together is what lets a displaced alpha become beta.
        positions, ranked = np.vstack([leaders, pack]), np.r_[best, scores]
        top = np.argsort(ranked, kind="stable")[: len(LEADERS)]
        leaders, best = positions[top], ranked[top]
        yield Round(leaders, best, scores, pack)
        a = 2 * (1 - iteration / iterations)
        reach = a * rng.uniform(-1, 1, (len(leaders), *pack.shape))
        emphasis = rng.uniform(0, 2, reach.shape)
        prey = leaders[:, None]
        pack = (prey - reach * np.abs(emphasis * prey - pack)).mean(axis=0).clip(-1, 1)


@dataclass
class Remembered(Generic[Candidate]):
    """A pack's fitness, where positions stand for candidates and `judge` sees each candidate once."""

    decode: Callable[[Array], Candidate]
    judge: Callable[[list[Candidate]], Sequence[float] | Array]
    seen: dict[Candidate, float] = field(default_factory=dict)

    def __call__(self, pack: Array) -> Array:
        candidates = [self.decode(position) for position in pack]
        if new := [candidate for candidate in dict.fromkeys(candidates) if candidate not in self.seen]:
            self.seen.update(zip(new, self.judge(new), strict=True))
        return np.array([self.seen[candidate] for candidate in candidates])
