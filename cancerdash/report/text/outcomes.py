"""What a write-up says that depends on the kind of outcome."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

from cancerdash.arrays import Array
from cancerdash.metrics.survival import follow_up
from cancerdash.metrics.survival.curves import kaplan_meier
from cancerdash.outcomes.base import Outcome
from cancerdash.outcomes.classes import IMBALANCE, Classes
from cancerdash.outcomes.survival import TimeToEvent
from cancerdash.report.text.links import Hazards, Link, Softmax
from cancerdash.words import listing

MOST_CLASSES = 5  # as columns of a table


class Wording(ABC):
    link: ClassVar[type[Link]]

    @abstractmethod
    def groups(self) -> dict[str, Array]:
        """The rows by what became of them, as masks under a heading."""

    @abstractmethod
    def output(self) -> str:
        """What a model of this outcome gives."""

    @abstractmethod
    def calls(self) -> str:
        """How a probability becomes a call, and how the thresholds for that were chosen."""

    def times(self) -> dict[str, Array]:
        """Each row's times under a heading, for Table 1."""
        return {}

    def follow_up(self) -> str:
        return ""

    def scoring(self, held_out: Array) -> str:
        """What the scores of these rows rest on, beyond their names."""
        return ""


@dataclass
class ClassWording(Wording):
    outcome: Classes
    link = Softmax

    def groups(self) -> dict[str, Array]:
        labels = self.outcome.labels if len(self.outcome.labels) <= MOST_CLASSES else ()
        return {f"“{label}”": self.outcome.y == number for number, label in enumerate(labels)}

    def output(self) -> str:
        return f"A probability for each class of “{self.outcome.name}”."

    def calls(self) -> str:
        outcome = self.outcome
        if not outcome.uneven:
            return "The class called is the likeliest. That rule was fixed in advance, and no threshold was tuned."
        shares = listing(f"“{label}” {t:.2f}" for label, t in zip(outcome.labels, outcome.thresholds, strict=True))
        return (
            f"One class is over {IMBALANCE} times as common as another, so the class called is the one whose "
            f"probability most exceeds its share of the training rows, as a ratio. Over all rows the shares are "
            f"{shares}. That rule was fixed in advance, and no threshold was tuned."
        )


@dataclass
class SurvivalWording(Wording):
    outcome: TimeToEvent
    link = Hazards

    def groups(self) -> dict[str, Array]:
        event, competing = self.outcome.y["event"], self.outcome.y["competing"]
        found = {"Censored": ~event & ~competing, "Event": event, "Competing event": competing}
        return {heading: rows for heading, rows in found.items() if rows.any()}

    def output(self) -> str:
        outcome = self.outcome
        what = f"cumulative incidence of {outcome.endpoint}, allowing for {outcome.competing}"
        return f"A risk score, and the {what if outcome.competing else f'chance of {outcome.endpoint}'}, over time."

    def times(self) -> dict[str, Array]:
        return {f"Time observed, in {self._unit}": self.outcome.y["time"]}

    def follow_up(self) -> str:
        y = self.outcome.y
        lost = kaplan_meier(follow_up(y["time"], ~y["event"] & ~y["competing"]))
        if not len(beyond_half := lost.times[lost.chance >= 0.5]):
            return ""
        return f"The median follow-up, by the reverse Kaplan-Meier method, was {beyond_half[0]:,.4g} {self._unit}."

    def scoring(self, held_out: Array) -> str:
        outcome, longest = self.outcome, self.outcome.y["time"][held_out].max()
        spans = [outcome.span(position) for position in outcome.checkpoints if outcome.times[position] < longest]
        said = ["Uno's C and the scores over time were weighted by the inverse chance of censoring (Graf et al. 1999)."]
        if spans:
            said.append(f"The Brier score and the AUC over time are means of those at {listing(spans, 20)}.")
        if outcome.competing:
            said.append(
                f"Since {outcome.competing} competes, each model was fitted to both cause-specific hazards, and their "
                "cumulative incidence was predicted and scored (Wolbers et al. 2009)."
            )
        return " ".join(said)

    @property
    def _unit(self) -> str:
        return self.outcome.unit or f"units of “{self.outcome.time_name}”"

    def calls(self) -> str:
        return (
            "No threshold enters the scores. The risk groups in the figures are thirds of the held-out risks, and "
            "serve only to show them."
        )


def wording_of(outcome: Outcome) -> Wording:
    kinds: dict[str, Any] = {Classes.kind: ClassWording, TimeToEvent.kind: SurvivalWording}
    return kinds[outcome.kind](outcome)
