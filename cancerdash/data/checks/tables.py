"""From a Table to a Cohort: what could mislead is found, dealt with and put into words."""

from collections.abc import Iterator, Mapping

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import vocabulary
from cancerdash.data.cells import spelled
from cancerdash.data.checks.codes import with_codes
from cancerdash.data.checks.confounding import confounders
from cancerdash.data.checks.features import Features, features_of
from cancerdash.data.checks.grouping import endpoint_rows_question, grouping_of, patient_question
from cancerdash.data.cohort import MOST_DESCRIBED, Cohort, ColumnSummary, Exclusion
from cancerdash.data.columns import Columns
from cancerdash.data.formats.column_types import missing_codes
from cancerdash.data.infer.conditions import meeting
from cancerdash.data.infer.entry import entry_question
from cancerdash.data.infer.evidence import distinct
from cancerdash.data.infer.identifiers import WIDE, Identifier, clinical_columns, identifiers
from cancerdash.data.infer.labels import label_among
from cancerdash.data.infer.outcome import read_outcome
from cancerdash.data.infer.patients import patient_column, patient_groups
from cancerdash.data.roles import Roles
from cancerdash.data.table import Table
from cancerdash.errors import InputError
from cancerdash.findings import Finding, Question
from cancerdash.words import count, listing, quoted

FLOAT64_CELLS = 1_000_000  # a larger table is held as float32
LARGEST = 1e18  # squares of larger values overflow float32

Steps = list[tuple[str, Array]]  # why rows were removed, each with a mask of the file's rows that pass


def cohort_of(raw: Table, given: Roles) -> tuple[Cohort, Roles]:
    """The cohort, and the roles that were used, with those inferred filled in."""
    _check_is_data(raw)
    file = with_codes(raw)
    steps: Steps = [(f"did not meet “{each}”", meeting(file, [each], given.date_order)) for each in given.where]
    chosen = np.all([np.ones(len(file), bool), *(mask for _, mask in steps)], axis=0)
    if not chosen.any():
        raise InputError(f"No row of “{file.name}” meets {quoted(given.where)}.", option="where")
    reading = read_outcome(file if chosen.all() else file.take(chosen), given)
    roles, outcome, kept = reading.roles, reading.outcome, chosen.copy()
    kept[chosen] = reading.known
    table, file_rows = file if kept.all() else file.take(kept), np.flatnonzero(kept) + 1

    of_outcome = {roles.target, roles.time, roles.event, roles.competing}
    ids = identifiers(table, [name for name in table.columns.names if name not in of_outcome], outcome.strata)
    patient = roles.patient or patient_column(table, ids)
    by_patient = patient_groups(table, patient)[1]
    questions: list[Question | None] = [*file.questions, *reading.questions]
    if outcome.name:
        questions.append(entry_question(table, roles))
    if roles.patient is None:
        is_category = patient in roles.keep and ids[patient] is Identifier.POSSIBLE_ID
        roles = roles.changed(patient="" if is_category else patient)
        questions.append(patient_question(table, roles.patient or "", by_patient.max() + 1, ids))
    features = features_of(table, reading, roles, ids)
    _check_some_left(table, features, roles)
    positions = [table.columns.position[name] for name in features.names]
    values = _values_of(table, positions)
    grouping = grouping_of(table, values, roles, patient, by_patient, file_rows)
    questions.append(
        endpoint_rows_question(table, features.names, by_patient, roles, blocking=not (given.event or given.time))
    )
    columns, annotations = table.columns.take(positions), _annotations(table, features, ids, roles)
    omitted, lacking = _outcome_steps(file, roles, kept)
    findings = (
        *file.findings,
        *reading.findings,
        *_missing_outcome(chosen & omitted[1] & ~kept, lacking[0]),
        *features.findings,
        *_nothing_left(features.names, roles),
        *grouping.findings,
        *_gaps(values, features.names, file_rows),
        *outcome.findings(grouping.groups),
        *(confounders(values, columns, annotations, outcome, grouping.groups) if roles.target else ()),
    )
    cohort = Cohort(
        table.name,
        values,
        columns,
        outcome,
        grouping.groups,
        findings,
        _row_ids(table, ids, roles),
        table.files,
        roles,
        table.layout,
        questions=tuple(filter(None, questions)),
        annotations=annotations,
        other_columns=_summaries(table, features),
        flow=tuple(
            _flow([*steps, omitted, lacking], patient_groups(file, roles.patient)[1] if not kept.all() else kept)
        ),
        missing_codes=_missing_codes(raw, file),
        protected_groups=grouping.protected,
        kept_against_advice=features.kept_against_advice,
    )
    return cohort, roles


def _check_is_data(table: Table) -> None:
    if not len(table):
        raise InputError(f"“{table.name}” has a header, but every row below it is empty.")
    if all(len(table.columns.levels.get(name, ())) >= max(1, (table[name] >= 0).sum()) for name in table.columns.names):
        raise InputError(f"“{table.name}” has no numbers and no repeated categories, so it does not look like data.")


def _check_some_left(table: Table, features: Features, roles: Roles) -> None:
    if not features.names and roles.target:
        why = " ".join(finding.message for finding in features.findings)
        raise InputError(f"No column of “{table.name}” is left to learn from. {why}".strip())


def _values_of(table: Table, positions: list[int]) -> Array:
    huge = np.maximum(np.fmax.reduce(table.values), -np.fmin.reduce(table.values))[positions] > LARGEST
    if huge.any():
        name = table.columns.names[positions[huge.argmax()]]
        raise InputError(f"“{name}” has a value beyond {LARGEST:g}. Correct it, or leave the column out.")
    values = np.empty(
        (len(table), len(positions)), float if len(table) * len(positions) <= FLOAT64_CELLS else np.float32
    )
    step, columns = max(1, FLOAT64_CELLS // len(table.columns)), np.array(positions, int)
    for top in range(0, len(table), step):  # in parts, so that there is never a second copy in float64
        values[top : top + step] = table.values[top : top + step].take(columns, axis=1)
    return values


def _outcome_steps(file: Table, roles: Roles, kept: Array) -> Steps:
    """The rows that are not omitted, and those that also have an outcome."""
    name = roles.target or roles.event
    passing = np.ones(len(file), bool)
    if name and roles.omit:
        codes, labels = file.categories(name)
        passing = ~np.isin(codes, [labels.index(label_among(label, labels, name)) for label in roles.omit])
    lack = f"a class in “{name}”" if roles.target else f"a value in “{name}” or a time of zero or more"
    return [(f"had {quoted(roles.omit)} in “{name}”", passing), (f"lacked {lack}", kept)]


def _flow(steps: Steps, patients: Array) -> Iterator[Exclusion]:
    left = np.ones(len(patients), bool)
    for reason, passing in steps:
        before, left = left, left & passing
        if rows := int(before.sum() - left.sum()):
            gone = np.count_nonzero(np.bincount(patients[before])) - np.count_nonzero(np.bincount(patients[left]))
            yield Exclusion(reason=reason, rows=rows, patients=int(gone))


def _missing_outcome(lacking: Array, reason: str) -> Iterator[Finding]:
    if rows := (np.flatnonzero(lacking) + 1).tolist():
        yield Finding(
            kind="missing-outcome",
            message=f"Left out {count(len(rows), 'row')} that {reason}: {listing(rows)}. "
            "A row with no outcome can neither teach nor test a model.",
            rows=tuple(rows),
        )


def _nothing_left(names: list[str], roles: Roles) -> Iterator[Finding]:
    if roles.event and not names:
        message = "No column is left to learn from, so only the cohort's own curve can be shown."
        yield Finding(kind="no-features", message=message, caution=True)


def _gaps(values: Array, names: list[str], file_rows: Array) -> Iterator[Finding]:
    gaps = np.isnan(values)
    by_column, by_row = gaps.sum(axis=0), gaps.sum(axis=1)
    if by_column.any():
        worst = np.argsort(-by_column, kind="stable")[: np.count_nonzero(by_column)]
        yield Finding(
            kind="missing-values",
            message=f"{count(by_column.sum(), 'gap')} in {count(len(worst), 'column')}, most in “{names[worst[0]]}” "
            f"({by_column.max() / len(values):.0%}) and in row {file_rows[by_row.argmax()]} "
            f"({by_row.max() / len(names):.0%}). A method that needs them filled learns how from the training rows.",
            columns=tuple(names[position] for position in worst[:100]),
        )


def _missing_codes(raw: Table, file: Table) -> dict[str, tuple[str, ...]]:
    """The codes for a gap that the user gave, and those that became gaps between `raw` and `file`."""
    codes = {file.find(name): tuple(given) for name, given in missing_codes(file.layout).items()}
    for name in (name for finding in file.findings if finding.kind == "missing-code" for name in finding.columns):
        codes[name] = (*codes.get(name, ()), *map(spelled, distinct(raw[name][np.isnan(file[name])], 100)))
    return codes


def _row_ids(table: Table, ids: Mapping[str, Identifier], roles: Roles) -> tuple[str, ...]:
    names = [name for name, kind in ids.items() if kind in (Identifier.ID, Identifier.SERIAL)]
    names = [name for name in names if name not in (*roles.keep, *roles.drop)]
    return tuple(table.texts(names[0])) if names else ()


def _annotations(table: Table, features: Features, ids: Mapping[str, Identifier], roles: Roles) -> Table:
    """The columns that are not features, but could still divide the rows, and do not say who a patient is."""

    def is_safe(name: str) -> bool:
        words = table.plain[name]
        if name == roles.patient or vocabulary.BIRTH.search(words) or ids.get(name) is Identifier.CONTACT:
            return False
        if name not in ids or ids[name] is Identifier.DATE:
            return True
        names_a_place = vocabulary.SITE.search(words) or vocabulary.BATCH.search(words)
        return bool(names_a_place) and len(np.unique(table[name])) <= len(table) / 2

    names = [name for name in clinical_columns(table) if name in features.left_out and is_safe(name)][:WIDE]
    chosen = table.only([table.columns.position[name] for name in names])
    return Table(table.name, chosen.values, Columns(chosen.columns.names, chosen.columns.levels))


def _summaries(table: Table, features: Features) -> dict[str, ColumnSummary]:
    names = sorted(features.left_out, key=lambda name: features.left_out[name] in ("constant", "not-chosen"))
    return {name: ColumnSummary.of(table, name, features.left_out[name]) for name in names[:MOST_DESCRIBED]}
