"""An outside cohort's follow-up, with the model's event and in its unit of time."""

from collections.abc import Iterator
from dataclasses import replace
from typing import cast

import numpy as np

from cancerdash.data.infer.direction import looks_reversed, witness
from cancerdash.data.infer.endpoint import is_censoring
from cancerdash.data.infer.outcome import OutcomeReading
from cancerdash.data.roles import Roles
from cancerdash.data.table import Table
from cancerdash.errors import InputError
from cancerdash.metrics.score import Score
from cancerdash.model.external.cohort import (
    Truth,
    answered_outcome,
    are_numbers,
    merged_as_trained,
    same_name,
    values_in,
)
from cancerdash.model.fitted import FittedModel
from cancerdash.model.names import matching
from cancerdash.outcomes.survival import TimeToEvent
from cancerdash.words import quoted

LONGER = 6  # times. Units differ by 7 or more, but for weeks and months.


def true_follow_up(model: FittedModel, table: Table, roles: Roles) -> tuple[Truth, OutcomeReading]:
    trained = cast(TimeToEvent, model.outcome)
    reading = answered_outcome(table, _named_as_trained(model, table, roles))
    given = cast(TimeToEvent, reading.outcome)
    if not reading.roles.event:
        raise InputError(f"Say which columns of “{table.name}” hold the time and the event.", option="time")
    if reading.roles.positive and not roles.positive:
        _check_inherited_coding(trained, given)
    if trained.unit and not given.unit:
        given = _in_trained_unit(trained, given)
    if not given.events:
        raise InputError(f"No row has the event in “{given.name}”, so nothing can be scored.")
    outcome, warnings = trained.with_rows_of(given), list(_differences(model, given))
    development = model.scores
    if outcome.checkpoints != trained.checkpoints:
        development = _up_to(model, len(outcome.checkpoints))
    return Truth(outcome, development, [given.sentence()], warnings, outcome.span(outcome.checkpoints[-1])), reading


def _differences(model: FittedModel, given: TimeToEvent) -> Iterator[str]:
    trained = cast(TimeToEvent, model.outcome)
    same_columns = len(matching([trained.name, trained.time_name], [given.name, given.time_name])) == 2
    if given.endpoint != trained.endpoint and not (same_columns and model.roles.endpoint):
        yield (
            f"The model predicts {trained.endpoint}, and this cohort's event is {given.endpoint}. If they differ, "
            "so will the chances."
        )
    censored = given.coding[0].split(" or ")
    if len(censored) > len(trained.coding[0].split(" or ")):
        yield f"In “{given.name}”, {quoted(censored)} all count as censored. Check that none of them is the event."
    if not trained.unit:
        yield "The unit of the training times is not known, so this cohort's is taken to be the same."
    if trained.competing and not given.competing:
        yield (
            f"The model allows for {trained.competing}, which this cohort does not mark. Such patients count as "
            "censored here, so the observed chances are too high."
        )


def _named_as_trained(model: FittedModel, table: Table, roles: Roles) -> Roles:
    """The roles, with the training cohort's filled in where the table has the same columns and values."""
    trained, before = cast(TimeToEvent, model.outcome), model.roles
    if not (roles.time or roles.start):
        dates = [same_name(name, table) for name in (before.start or "", *before.end)]
        if all(dates):
            roles = roles.changed(start=dates[0], end=tuple(dates[1:]))
        else:
            roles = roles.changed(time=same_name(trained.time_name, table))
    same = same_name(trained.name, table)
    event = roles.event or roles.target or same
    roles = roles.changed(event=event and table.find(event), target=None)
    if roles.competing is None and not trained.competing:
        roles = roles.changed(competing="")
    elif roles.competing is None and before.competing != trained.name:
        roles = roles.changed(competing=same_name(before.competing or "", table))
    if not same or roles.event != same:
        return roles
    codes, labels = table.categories(same)
    roles = merged_as_trained(before, labels, roles)
    # 1 is the event beside 0, but not beside 2. So a number keeps its meaning only beside the same censoring.
    censored, events = (values_in(each) for each in trained.coding)
    same_coding = not are_numbers(labels) or not set(labels).isdisjoint(censored)
    present = [label for label in labels if label in events]
    rivals = [label for label in labels if label not in (*censored, *events) and not is_censoring(label)]
    if roles.competing is None and same_coding and present and rivals:
        roles = roles.changed(competing=same)  # as in training, where a third value competed
    if roles.positive or not (same_coding and present):
        return roles
    # Another column that shows which rows had the event counts for more than the training names.
    shown = len(labels) == 2 and witness(table, same, {label: codes == at for at, label in enumerate(labels)})
    return roles if shown and shown[0] not in present else roles.changed(positive=",".join(present))


def _check_inherited_coding(trained: TimeToEvent, given: TimeToEvent) -> None:
    """The same two numbers may stand the other way round in another file, and then its times show it."""
    before, now = (looks_reversed(each.y["time"], each.y["event"]) for each in (trained, given))
    if now and not before and are_numbers(given.coding):
        censored, event = given.coding
        raise InputError(
            f"In “{given.name}”, is the event “{event}” or “{censored}”? It was “{event}” in training, but here those "
            "rows have the longer times, and an event cuts follow-up short.",
            option="positive",
        )


def _in_trained_unit(trained: TimeToEvent, given: TimeToEvent) -> TimeToEvent:
    """A time under its training name is likely in the training unit, unless its length says otherwise."""
    longest, before = given.y["time"].max(), trained.y["time"].max()
    if matching([trained.time_name], [given.time_name]) and 1 / LONGER < longest / before < LONGER:
        return replace(given, unit=trained.unit)
    raise InputError(
        f"What is the unit of “{given.time_name}”? It reaches {longest:,g}, and the training times reached "
        f"{before:,g} {trained.unit}.",
        option="unit",
    )


def _up_to(model: FittedModel, checkpoints: int) -> dict[str, Score]:
    """The held-out scores over the first checkpoints alone, for a cohort that was not followed to the last.

    The ends of an interval are averaged with its value, which errs on the wide side.
    """
    scores = {model.outcome.ranking_metric: model.scores[model.outcome.ranking_metric]}
    for metric in model.outcome.metrics:
        if f"{metric}@0" in model.scores:
            each = [model.scores[f"{metric}@{position}"] for position in range(checkpoints)]
            value, low, high = np.nanmean([(score.value, score.low, score.high) for score in each], axis=0)
            scores[metric] = Score(value=value, low=low, high=high)
    return scores
