"""From a Table to a Cohort: what could mislead is found, dealt with and put into words."""

from collections.abc import Iterator

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import vocabulary
from cancerdash.data.checks import leaks
from cancerdash.data.checks.copies import copies, united
from cancerdash.data.cohort import Cohort
from cancerdash.data.infer.identifiers import identifiers, patient_column, patients
from cancerdash.data.infer.target import classes_of, question, with_outcome
from cancerdash.data.roles import Roles
from cancerdash.data.table import Table
from cancerdash.errors import InputError
from cancerdash.findings import Finding
from cancerdash.outcomes.base import Outcome
from cancerdash.outcomes.classes import Classes
from cancerdash.words import count, listing, quoted

FLOAT64_CELLS = 1_000_000  # a larger table is held as float32
LARGEST = 1e18  # squares of larger values overflow float32


def cohort_of(table: Table, roles: Roles) -> tuple[Cohort, Roles]:
    """The cohort, and the roles that were used, with those inferred filled in."""
    if not len(table):
        raise InputError(f"“{table.name}” has a header, but every row below it is empty.")
    if all(len(table.columns.levels.get(name, ())) >= max(1, (table[name] >= 0).sum()) for name in table.columns.names):
        raise InputError(f"“{table.name}” has no numbers and no repeated categories, so it does not look like data.")
    roles = with_outcome(table, roles)
    outcome, has_outcome = _outcome(table, roles)
    findings = [*table.findings, *_missing_outcome(has_outcome, outcome, roles)]
    file_rows = np.flatnonzero(has_outcome) + 1
    table = table if has_outcome.all() else table.take(has_outcome)

    taken = {roles.target, roles.time, roles.event, roles.competing}
    found = identifiers(table, [name for name in table.columns.names if name not in taken], outcome.strata)
    if roles.patient is None:
        roles = roles.changed(patient=patient_column(table, {n: w for n, w in found.items() if n not in roles.keep}))
    aside = taken | {*roles.drop, *table.hints.drop, roles.patient} - set(roles.keep)
    if roles.patient and roles.patient not in taken:
        found.setdefault(roles.patient, "an id")
    found = {name: what for name, what in found.items() if name not in (*roles.keep, *roles.drop)}
    names = [name for name in table.columns.names if name not in aside and name not in found]
    findings += _identifiers(found)
    for check in (_constant, _leaks):
        for finding in check(table, [name for name in names if name not in roles.keep], outcome, roles):
            findings.append(finding)
            left_out = set() if finding.caution else set(finding.columns)
            names = [name for name in names if name not in left_out]
    if not names and outcome.name and not roles.event:
        why = " ".join(finding.message for finding in findings if finding.columns)
        raise InputError(f"No column of “{table.name}” is left to learn from. {why}".strip())

    positions = [table.columns.position[name] for name in names]
    values = table.values.take(positions, axis=1)
    _check_range(values, names)
    by_patient = patients(table, roles.patient) if roles.patient else np.arange(len(table))
    by_copy = copies(values) if names else np.arange(len(table))
    groups = united(by_patient) if roles.split_copies else united(by_patient, by_copy)
    findings += [
        *_nothing_left(names, roles),
        *_kept_against_advice(roles),
        *_repeated(by_patient, roles),
        *_copied(by_copy, file_rows, roles),
        *_gaps(values, names, file_rows),
        *outcome.findings(groups),
    ]
    id_column = next((name for name, what in found.items() if what in ("an id", "a serial number")), None)
    private = {*positions, *(table.columns.position[name] for name, what in found.items() if what != "a date")}
    noted = [position for position in range(len(table.columns)) if position not in private][:200]
    cohort = Cohort(
        table.name,
        values if values.size <= FLOAT64_CELLS else values.astype(np.float32),
        table.columns.take(positions),
        outcome,
        groups,
        tuple(findings),
        tuple(table.texts(id_column)) if id_column else (),
        table.files,
        roles,
        table.layout,
        questions=getattr(table, "questions", ()),
        annotations=Table(table.name, table.values[:, noted], table.columns.take(noted)),
    )
    return cohort, roles


def _outcome(table: Table, roles: Roles) -> tuple[Outcome, Array]:
    if roles.event:
        from cancerdash.data.infer.endpoint import time_to_event_of

        return time_to_event_of(table, roles)
    if roles.target:
        return classes_of(table, roles)
    return Classes.undecided(len(table), question(table, roles)), np.ones(len(table), bool)


def _missing_outcome(has_outcome: Array, outcome: Outcome, roles: Roles) -> Iterator[Finding]:
    if rows := (np.flatnonzero(~has_outcome) + 1).tolist():
        lack = "an event or a time of zero or more" if roles.event else f"a class in “{outcome.name}”"
        omitted = f", or being {quoted(roles.omit)}" if roles.omit else ""
        yield Finding(
            kind="missing-outcome",
            message=f"Left out {count(len(rows), 'row')} for lacking {lack}{omitted}: {listing(rows)}. "
            "A row with no outcome can neither teach nor test a model.",
            rows=tuple(rows),
        )


def _identifiers(found: dict[str, str]) -> Iterator[Finding]:
    if found:
        described = listing((f"“{name}” ({what})" for name, what in found.items()), most=8)
        yield Finding(
            kind="identifier",
            message=f"Left out {described}. A model can memorise who a row is, which tells nothing of a new patient.",
            columns=tuple(found),
        )


def _constant(table: Table, names: list[str], outcome: Outcome, roles: Roles) -> Iterator[Finding]:
    varies = np.fmax.reduce(table.values) > np.fmin.reduce(table.values)
    if flat := [name for name in names if not varies[table.columns.position[name]]]:
        yield Finding(
            kind="constant",
            message=f"Left out {count(len(flat), 'empty or constant column')}, with nothing to learn: {quoted(flat)}.",
            columns=tuple(flat),
        )


def _leaks(table: Table, names: list[str], outcome: Outcome, roles: Roles) -> Iterator[Finding]:
    if not outcome.name:
        return
    is_event = bool(roles.event or vocabulary.EVENT.search(table.plain[roles.target or ""]))
    later = leaks.known_afterwards(table, names, is_event)
    others = [name for name in names if name not in later]
    restating, strong = leaks.giveaways(table, others, outcome.strata)
    if roles.time:
        restating = list(dict.fromkeys(restating + leaks.repeating(table, others, table[roles.time])))
    for columns, why in ((later, "known only after the outcome"), (restating, "the outcome in another form")):
        if columns:
            yield Finding(
                kind="outcome-leak",
                message=f"Left out {quoted(columns)}: {why}. A model would score well here and fail on a new patient.",
                columns=tuple(columns),
            )
    if strong := [name for name in strong if name not in restating]:
        yield Finding(
            kind="outcome-leak",
            message=f"Kept {quoted(strong)}, which alone almost gives the outcome. "
            "Leave it out unless it is known before the outcome is.",
            columns=tuple(strong),
            caution=True,
        )


def _nothing_left(names: list[str], roles: Roles) -> Iterator[Finding]:
    if roles.event and not names:
        message = "No column is left to learn from, so only the cohort's own curve can be shown."
        yield Finding(kind="no-features", message=message, caution=True)


def _kept_against_advice(roles: Roles) -> Iterator[Finding]:
    if roles.keep:
        yield Finding(
            kind="kept",
            message=f"Kept {quoted(roles.keep)} at your request, unchecked. An id or a leak would flatter the scores.",
            columns=roles.keep,
            caution=True,
        )


def _repeated(by_patient: Array, roles: Roles) -> Iterator[Finding]:
    sizes = np.bincount(by_patient)
    if sizes.max() > 1:
        yield Finding(
            kind="repeated-patients",
            message=f"By “{roles.patient}”, the {len(by_patient):,} rows are {count(len(sizes), 'patient')}. Each "
            "patient's rows stay on one side of every split, or a model would be tested on someone it has seen.",
            columns=(roles.patient or "",),
        )


def _copied(by_copy: Array, file_rows: Array, roles: Roles) -> Iterator[Finding]:
    if rows := file_rows[by_copy != np.arange(len(by_copy))].tolist():
        done = (
            "At your request they may fall on both sides of a split, which flatters the scores."
            if roles.split_copies
            else "Each stays with its original in every split, or a model would be tested on a row it has seen."
        )
        yield Finding(
            kind="duplicate-rows",
            message=f"Found {count(len(rows), 'copy', 'copies')} of earlier rows: {listing(rows)}. {done}",
            rows=tuple(rows),
            caution=roles.split_copies,
        )


def _gaps(values: Array, names: list[str], file_rows: Array) -> Iterator[Finding]:
    gaps = np.isnan(values)
    by_column, by_row = gaps.sum(axis=0), gaps.sum(axis=1)
    if by_column.any():
        worst = np.argsort(-by_column, kind="stable")[: np.count_nonzero(by_column)]
        yield Finding(
            kind="missing-values",
            message=f"{count(by_column.sum(), 'gap')} in {count(len(worst), 'column')}, most in “{names[worst[0]]}” "
            f"({by_column.max() / len(values):.0%}) and in row {file_rows[by_row.argmax()]} "
            f"({by_row.max() / len(names):.0%}). Each is filled inside the fold, from training rows only.",
            columns=tuple(names[position] for position in worst[:100]),
        )


def _check_range(values: Array, names: list[str]) -> None:
    huge = np.maximum(np.fmax.reduce(values), -np.fmin.reduce(values)) > LARGEST
    if huge.any():
        raise InputError(
            f"“{names[huge.argmax()]}” has a value beyond {LARGEST:g}. Correct it, or leave the column out."
        )
