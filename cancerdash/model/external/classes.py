"""An outside cohort's classes, as the model's."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cancerdash.data import vocabulary
from cancerdash.data.infer.labels import REST
from cancerdash.data.infer.outcome import OutcomeReading
from cancerdash.data.infer.target import with_outcome
from cancerdash.data.roles import Roles
from cancerdash.data.table import Table
from cancerdash.errors import InputError
from cancerdash.model.external.cohort import (
    Truth,
    answered_outcome,
    are_numbers,
    merged_as_trained,
    same_name,
    values_in,
)
from cancerdash.model.fitted import FittedModel
from cancerdash.outcomes.base import Outcome
from cancerdash.words import quoted


def true_classes(model: FittedModel, table: Table, roles: Roles) -> tuple[Truth, OutcomeReading]:
    trained, same = model.outcome, same_name(model.outcome.name, table)
    by_position = bool(roles.positive)
    roles = with_outcome(table, roles.changed(target=roles.target or same))
    if not roles.target:
        raise InputError(f"“{table.name}” has no column “{trained.name}”. Say which holds the true class.", "target")
    if roles.target == same:
        roles = merged_as_trained(model.roles, table.categories(roles.target)[1], roles)
    reading = answered_outcome(table, roles)
    truth = in_classes_of(model, reading.outcome, by_position)
    if roles.target != same:
        other = f"The model predicts “{trained.name}”, and is scored here on “{roles.target}”."
        truth = replace(truth, warnings=[other, *truth.warnings])
    return truth, reading


def in_classes_of(model: FittedModel, given: Outcome, by_position: bool = False) -> Truth:
    """Classes match by their text. Two under other names match by which is the disease, where that is clear."""
    trained = model.outcome
    own = {part.casefold(): number for number, label in enumerate(trained.labels) for part in values_in(label)}
    numbers = [own.get(label.casefold(), own.get(REST, -1)) for label in given.labels]
    notes, warnings = [], []
    renamed = len(trained.labels) == len(given.labels) == 2 and sorted(numbers) != [0, 1]
    if renamed and (by_position or (_positive_is_clear(trained.labels) and _positive_is_clear(given.labels))):
        numbers = [0, 1]
        said = [f"“{given.labels[each]}” is read as the model's “{trained.labels[each]}”." for each in (1, 0)]
        if are_numbers(given.labels) and not by_position:  # likely, where words would make it known
            warnings.append(" ".join(said))
        else:
            notes += said
    if strange := [label for label, number in zip(given.labels, numbers, strict=True) if number < 0]:
        differ = f"“{given.name}” has {quoted(strange)}, and the model's classes are {quoted(trained.labels, 20)}."
        if renamed:
            raise InputError(f"{differ} Say which is the model's “{trained.labels[1]}”.", option="positive")
        raise InputError(f"{differ} Rename a class, or leave its rows out.", option="merge")
    if len(set(numbers)) < 2:
        raise InputError(f"Every row is “{trained.labels[numbers[0]]}”, so nothing can be scored. Add other patients.")
    return Truth(replace(trained, y=np.array(numbers)[given.y]), model.scores, notes, warnings)


def _positive_is_clear(labels: Sequence[str]) -> bool:
    if are_numbers(labels):
        return int(labels[0]) < int(labels[1])
    return vocabulary.gravity(labels[0]) < vocabulary.gravity(labels[1])
