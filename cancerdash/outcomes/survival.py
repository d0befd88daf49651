"""An outcome that is the time to an event, which some patients have not had when they are last seen."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from pkgutil import resolve_name
from typing import Any, Self

import numpy as np

from cancerdash.arrays import Array
from cancerdash.errors import InputError
from cancerdash.findings import Finding
from cancerdash.metrics.likelihoods import PartialLikelihood
from cancerdash.metrics.survival import at_risk, by_cause, follow_up, scores
from cancerdash.metrics.survival.risk_sets import RiskSets
from cancerdash.outcomes.base import KINDS, Outcome
from cancerdash.outcomes.horizon import EventByHorizon
from cancerdash.outcomes.rescaling import Rescaled, rescaling
from cancerdash.outcomes.timescale import PER_YEAR, Timescale, timescale_of
from cancerdash.words import count

USUAL_YEARS = 5
FEWEST_AT_RISK = 20  # nothing is said of a time at which fewer patients were still followed
FEWEST_EVENTS, FEW_EVENTS = 5, 100
MOST_CHECKPOINTS = 10


@dataclass(frozen=True, eq=False)
class TimeToEvent(Outcome):
    """`y` has `time`, `event` and `competing`, and `name` is the event's column. All times are in `unit`.

    A prediction has `risk`, a log hazard ratio, and `survival`, the chance of being free of the event at each of
    `times`. No fit sees `times`: they only say where its curves are read off.

    Follow-up with a competing event is a `CompetingRisks`. Only a study or model of format 1 has one here, and its
    predictions take that event as censoring.
    """

    time_name: str
    unit: str | None  # days, months or years; None where it is not known, and then nothing is said in years
    endpoint: str  # the event in words, to follow "the chance of"
    coding: tuple[str, str]  # what the event's column says for no event, and for the event
    times: tuple[float, ...]
    checkpoints: tuple[int, ...]  # the positions in `times` at which predictions are scored
    competing: str = ""  # the competing event in words

    kind = "time-to-event"
    metrics = scores.METRICS
    plain_model = "cox"
    quick_filter = "cox-score"
    ranking_metric = "c_index"
    ratio_name = "hazard ratio"

    @classmethod
    def of(cls, name: str, y: Array, unit: str | None, time_name: str, **described: Any) -> "TimeToEvent":
        """The outcome, with times that suit the length of its follow-up."""
        scale = timescale_of(unit, time_name)
        times = scale.grid(y["time"].max())
        usable = max(1, int((at_risk(y, times) >= min(FEWEST_AT_RISK, len(y) / 3)).sum()))
        stride = next(each for each in (*scale.strides, usable) if usable // each <= MOST_CHECKPOINTS)
        checkpoints = tuple(range(stride - 1, usable, stride))
        kind = resolve_name(KINDS["competing-risks"]) if described.get("competing") else cls
        return kind(name, y, time_name, unit, times=tuple(times.tolist()), checkpoints=checkpoints, **described)

    @property
    def scored_y(self) -> Array:
        """The follow-up that predictions are set against."""
        return by_cause(self.y)[0]

    @property
    def timescale(self) -> Timescale:
        return timescale_of(self.unit, self.time_name)

    def span(self, position: int) -> str:
        """One of `times` in words, such as "5 years"."""
        return self.timescale.span(self.times[position])

    @property
    def events(self) -> int:
        return int(self.y["event"].sum())

    @property
    def reach(self) -> int:
        """How many of `times` have enough patients at risk for a prediction to be shown."""
        return int((at_risk(self.y, np.array(self.times)) >= FEWEST_AT_RISK).sum())

    def horizons(self) -> dict[int, int]:
        """The whole years for which a prediction may be shown, each with its position in `times`."""
        return self.timescale.whole_years(np.array(self.times[: self.reach]))

    def reported(self) -> dict[str, int]:
        """The positions in `times` that a prediction lists, by key: `by_year_5` or, with no unit, `by_time_60`."""
        if self.unit:
            return {f"by_year_{year}": position for year, position in self.horizons().items()}
        return {f"by_time_{self.times[at]:.12g}": at for at in self.checkpoints if at < self.reach}

    def cautions(self) -> list[str]:
        """What every prediction should say."""
        ignored = (
            f"This ignores {self.competing}: it is the chance of {self.endpoint} if that could not come first, "
            "so the real chance is lower."
        )
        return [ignored] if self.competing else []

    def with_rows_of(self, other: "TimeToEvent") -> Self:
        """Another cohort's follow-up in this outcome's unit, to score this outcome's predictions on.

        Where either unit is not known, the two are taken to be the same.
        """
        time = other.y["time"] * (PER_YEAR[self.unit] / PER_YEAR[other.unit] if self.unit and other.unit else 1)
        y = follow_up(time, other.y["event"], other.y["competing"])
        followed = at_risk(y, self._scored_times) >= min(FEWEST_AT_RISK, len(y) / 3)
        return replace(self, y=y, checkpoints=self.checkpoints[: max(1, followed.sum())])

    @cached_property
    def estimand(self) -> EventByHorizon:
        """By five years or, where too few were followed so long, by the last time that may be shown.

        Where the unit is not known, it is by the middle checkpoint.
        """
        last = max(self.reach - 1, 0)
        if self.unit:
            position = max((at for year, at in self.horizons().items() if year <= USUAL_YEARS), default=last)
        else:
            position = min(self.checkpoints[len(self.checkpoints) // 2], last)
        few = [] if self.reach else ["Too few patients were followed for this chance to be relied on."]
        event = f"{self.endpoint} within {self.span(position)}"
        return EventByHorizon(
            self.scored_y, self.times[position], position, event, self.reported(), self.cautions() + few
        )

    @property
    def subject(self) -> str:
        return self.endpoint

    @property
    def ratio_meaning(self) -> str:
        return f"{self.endpoint} comes sooner"

    def likelihood(self) -> PartialLikelihood:
        return PartialLikelihood(self.y)

    @property
    def is_scorable(self) -> bool:
        return self.events > 0

    @property
    def strata(self) -> Array:
        return self.y["event"].astype(int)

    @property
    def headline(self) -> tuple[str, ...]:
        return ("c_index", "uno_c", "brier")

    def counts(self) -> dict[str, Any]:
        sizes = zip(self.coding, (len(self.y) - self.events, self.events), strict=True)
        competing = {"competing_events": int(self.y["competing"].sum())} if self.competing else {}
        return {
            "events": self.events,
            "classes": {label: size for label, size in sizes if size},
            "positive": self.coding[1],
            "endpoint": self.endpoint,
            "time": self.time_name,
            "unit": self.unit,
            **competing,
        }

    def as_columns(self) -> tuple[dict[str, list[str]], dict[str, Any]]:
        columns = {
            self.time_name: [repr(time) for time in self.y["time"].tolist()],
            self.name: [self.coding[event] for event in self.strata],
        }
        if self.competing:
            columns[self.competing] = [str(int(came)) for came in self.y["competing"]]
        roles = {"time": self.time_name, "event": self.name, "positive": self.coding[1], "unit": self.unit}
        return columns, roles | {"endpoint": self.endpoint, "competing": self.competing}

    def sentence(self) -> str:
        rivals = int(self.y["competing"].sum())
        competing = f", {rivals:,} with {self.competing} first" if self.competing else ""
        longest = self.y["time"].max()
        if self.unit:
            unit, length = self.unit, f"{longest / PER_YEAR[self.unit]:.3g} years"
        else:
            unit, length = "a unit that is not known", f"{longest:,g}"
        return (
            f"The outcome is the time to {self.endpoint}: {count(self.events, 'event')} (“{self.name}” is "
            f"“{self.coding[1]}”){competing} and {len(self.y) - self.events - rivals:,} censored. "
            f"Follow-up (“{self.time_name}”, in {unit}) lasts up to {length}."
        )

    def findings(self, groups: Array) -> list[Finding]:
        if (events := self._patients_with_event(groups)) >= FEW_EVENTS:
            return []
        message = (
            f"Only {count(events, 'patient')} had the event. Events, not rows, set how much can be learned: scores are "
            f"uncertain, and about {count(max(1, events // 10), 'feature')} can be weighed without a penalty."
        )
        return [Finding(kind="few-events", message=message, columns=(self.name,), caution=True)]

    def check(self, groups: Array) -> None:
        if (events := self._patients_with_event(groups)) < FEWEST_EVENTS:
            raise InputError(
                f"Too few events to split: “{self.name}” is “{self.coding[1]}” for {count(events, 'patient')}, and "
                f"{FEWEST_EVENTS} are needed. Add patients, or say which value is the event.",
                option="positive",
            )
        if not np.ptp(self.y["time"]):
            raise InputError(f"“{self.time_name}” is the same in every row. Choose another time column.", option="time")

    def _patients_with_event(self, groups: Array) -> int:
        return len(np.unique(groups[self.y["event"]]))

    def predict(self, estimator: Any, values: Array) -> Array:
        predictions = np.empty(len(values), [("risk", float), ("survival", np.float32, (len(self.times),))])
        predictions["risk"], predictions["survival"] = estimator.predict_outlook(values, np.array(self.times))
        return predictions

    @property
    def _scored_times(self) -> Array:
        return np.array(self.times)[list(self.checkpoints)]

    def measure(self, predictions: Array, weights: Array) -> dict[str, Array]:
        survival = predictions["survival"][:, list(self.checkpoints)]
        return scores.measure(self.scored_y, predictions["risk"], survival, self._scored_times, weights)

    def rank(self, predictions: Array, weights: Array) -> Array:
        return scores.pairs(self.scored_y, predictions["risk"], weights).share()

    def baseline(self) -> dict[str, float]:
        anything = np.zeros(len(self.y), [("risk", float), ("survival", np.float32, (len(self.times),))])
        brier = self.score(anything)["brier_baseline"]
        return {"c_index": 0.5, "uno_c": 0.5, "time_auc": 0.5, "brier": brier, "brier_skill": 0.0}

    def loss(self, predictions: Array) -> float:
        # The partial likelihood of an event under guessing, over that under the model: smoother than the C-index.
        sets, risk = RiskSets(self.y), predictions["risk"]
        return math.exp((sets.log_likelihood(0 * risk) - sets.log_likelihood(risk)) / max(1, self.events))

    def calibrate(self, estimator: Any, held_out: Array) -> Any:
        return Rescaled(estimator, *rescaling(self.y, held_out["risk"], estimator.baseline_))
