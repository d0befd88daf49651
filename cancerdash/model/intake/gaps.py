"""When a row lacks too much for an answer. A patient is not refused for gaps that training also had."""

from dataclasses import dataclass

import numpy as np

from cancerdash.arrays import Array
from cancerdash.methods.chain import Complete
from cancerdash.model.explain.explainer import Explainer
from cancerdash.model.fitted import FittedModel
from cancerdash.model.intake.ranges import NAMED, first_of
from cancerdash.words import quoted

MOST_MISSING = 0.5  # of the columns, or of the model's weight

# The calculator fills in the same sentences.
SENTENCES = {
    "too_empty": "Too much of what the model needs is missing ({missing} of {needed} values), above all {names}.",
    "imputed": "Missing, and imputed from the training data: {names}.",
    "passed_on": "Missing, and left to the model's own rule for gaps: {names}.",
    "weighty": "The model relies mostly on what is missing here, so this answer says little about this patient.",
}


@dataclass(frozen=True, eq=False)
class Gaps:
    """`gaps` are a (rows, needed columns) mask, and rows count from 0."""

    model: FittedModel
    explainer: Explainer

    @property
    def most(self) -> int:
        """How many values a row may lack: half, or as many as a training row did, but never all."""
        needed = len(self.model.needs)
        return min(int(max(MOST_MISSING, self.model.profile.gaps) * needed + 1e-9), needed - 1)

    @property
    def sentence(self) -> str:
        """What is said of a gap, with a place for the columns' names."""
        imputes = any(isinstance(step, Complete) for step in self.model.steps)
        return SENTENCES["imputed" if imputes else "passed_on"]

    def refusals(self, gaps: Array) -> dict[int, str]:
        if not gaps.any():  # which spares the weights
            return {}
        weights, names, found = self.explainer.weights, self.model.needs.names, {}
        unfamiliar = gaps @ np.where(self.model.profile.had_gaps, 0, weights)
        by_weight = np.argsort(-weights, kind="stable")
        for row in np.flatnonzero((gaps.sum(axis=1) > self.most) | (unfamiliar > MOST_MISSING)).tolist():
            missing = by_weight[gaps[row, by_weight]]
            found[row] = SENTENCES["too_empty"].format(
                missing=f"{len(missing):,}",
                needed=f"{len(names):,}",
                names=quoted(names[column] for column in missing[:NAMED]),
            )
        return found

    def cautions(self, gaps: Array) -> list[list[str]]:
        names, sentence = self.model.needs.names, self.sentence
        found: list[list[str]] = [[] for _ in range(len(gaps))]
        for row in np.flatnonzero(gaps.any(axis=1)).tolist():
            missing = np.flatnonzero(gaps[row])
            named = first_of([f"“{names[column]}”" for column in missing[:NAMED]], len(missing))
            found[row].append(sentence.format(names=named))
            if self.explainer.weights[missing].sum() > MOST_MISSING:
                found[row].append(SENTENCES["weighty"])
        return found
