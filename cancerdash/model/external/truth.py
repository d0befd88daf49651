"""The true outcome of an outside cohort, of whichever kind the model predicts."""

from dataclasses import replace

from cancerdash.arrays import Array
from cancerdash.data.infer.conditions import meeting
from cancerdash.data.roles import Roles
from cancerdash.data.table import Table
from cancerdash.errors import InputError
from cancerdash.model.external.classes import true_classes
from cancerdash.model.external.cohort import Truth
from cancerdash.model.external.follow_up import true_follow_up
from cancerdash.model.fitted import FittedModel
from cancerdash.outcomes.survival import TimeToEvent
from cancerdash.words import count, quoted


def true_outcome(model: FittedModel, table: Table, roles: Roles) -> tuple[Truth, Array]:
    """The outcome of the rows that have one and meet the roles' conditions, and a mask of them.

    It is looked for under its training names, and is otherwise read as any cohort's is.
    """
    chosen = meeting(table, roles.where, roles.date_order)
    if not chosen.any():
        raise InputError(f"No row of “{table.name}” meets {quoted(roles.where)}.", option="where")
    read = true_follow_up if isinstance(model.outcome, TimeToEvent) else true_classes
    truth, reading = read(model, table.take(chosen), roles)
    notes = [*truth.notes, *(each.message for each in reading.findings if not each.caution)]
    warnings = [*truth.warnings, *(each.message for each in reading.findings if each.caution)]
    if not chosen.all():
        notes.append(f"Left out {count((~chosen).sum(), 'row')} that did not meet {quoted(roles.where)}.")
    if not reading.known.all():
        notes.append(f"Left out {count((~reading.known).sum(), 'row')} with no outcome, or an omitted one.")
    chosen[chosen] = reading.known
    return replace(truth, notes=notes, warnings=warnings), chosen
