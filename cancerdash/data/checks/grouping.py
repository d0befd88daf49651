"""Which rows must stay on one side of every split: one patient's, and copies."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import vocabulary
from cancerdash.data.checks.copies import copies, united
from cancerdash.data.infer.conditions import parts_of
from cancerdash.data.infer.evidence import distinct
from cancerdash.data.infer.identifiers import WIDE, Identifier
from cancerdash.data.roles import Roles
from cancerdash.data.table import Table
from cancerdash.findings import Answer, Finding, Question
from cancerdash.words import count, listing


@dataclass(frozen=True, eq=False)
class Grouping:
    groups: Array
    protected: Array | None  # the groups had the user undone nothing, where those differ
    findings: list[Finding]


def grouping_of(
    table: Table, values: Array, roles: Roles, patient: str, by_patient: Array, file_rows: Array
) -> Grouping:
    """The groups of the rows of `table`, whose features are `values`.

    `patient` is the column that numbers them `by_patient`, even where the user asks for it to be ignored.
    """
    ungrouped = np.arange(len(table))
    by_copy = copies(values) if values.size else ungrouped
    protected = united(by_patient, by_copy)
    groups = united(by_patient if roles.patient else ungrouped, ungrouped if roles.split_copies else by_copy)
    findings = [*_repeated(by_patient, patient, roles), *_copied(by_copy, file_rows, roles)]
    return Grouping(groups, protected if protected.max() < groups.max() else None, findings)


def _repeated(by_patient: Array, patient: str, roles: Roles) -> Iterator[Finding]:
    if (people := by_patient.max() + 1) == len(by_patient):
        return
    if roles.patient:
        done = "Each patient's rows stay on one side of every split, or a model would be tested on someone it has seen."
        undo = Answer(label="Treat each row as a patient", options={"patient": ""})
    else:
        done = "At your request one patient's rows may fall on both sides of a split, which flatters the scores."
        undo = Answer(label="Keep them together", options={"patient": patient})
    message = f"By “{patient}”, the {len(by_patient):,} rows are {count(people, 'patient')}. {done}"
    yield Finding(kind="repeated-patients", message=message, columns=(patient,), caution=not roles.patient, undo=undo)


def _copied(by_copy: Array, file_rows: Array, roles: Roles) -> Iterator[Finding]:
    if not (rows := file_rows[by_copy != np.arange(len(by_copy))].tolist()):
        return
    if roles.split_copies:
        done = "At your request they may fall on both sides of a split, which flatters the scores."
    else:
        done = "Each stays with its original in every split, or a model would be tested on a row it has seen."
    label = "Keep them together" if roles.split_copies else "Let them be split"
    yield Finding(
        kind="duplicate-rows",
        message=f"Found {count(len(rows), 'copy', 'copies')} of earlier rows: {listing(rows)}. {done}",
        rows=tuple(rows),
        caution=roles.split_copies,
        undo=Answer(label=label, options={"split_copies": not roles.split_copies}),
    )


def patient_question(table: Table, name: str, people: int, ids: Mapping[str, Identifier]) -> Question | None:
    """For a column that repeats, and may or may not be the patient's id. Meanwhile its rows stay together."""
    if not name or vocabulary.PERSON.search(table.plain[name]) or people == len(table):
        return None
    if ids[name] is Identifier.POSSIBLE_ID:
        other = Answer(
            label="It is a category", evidence="Its rows differ in most columns.", options={"categorical": [name]}
        )
    elif own := next((each for each in ids if table.plain[each] == "id" and each != name), None):
        other = Answer(label=f"“{own}” is the patient", evidence="Its name says so.", options={"patient": own})
    else:
        return None
    this = Answer(
        label="It is the patient", evidence=f"That makes {count(people, 'patient')}.", options={"patient": name}
    )
    message = f"Does “{name}” say which patient a row is? Until you say, rows with one value of it stay together."
    return Question(about="patient", message=message, option="patient", answers=(this, other), blocking=False)


def endpoint_rows_question(
    table: Table, names: list[str], by_patient: Array, roles: Roles, blocking: bool
) -> Question | None:
    """For a table with a row for each of a patient's endpoints, which one column among the features `names` numbers."""
    if not (roles.event and vocabulary.names_an_id(table.plain.get(roles.patient or "", "")) and len(names) <= WIDE):
        return None
    _, first_row, sizes = np.unique(by_patient, return_index=True, return_counts=True)
    if sizes.min() < 2:
        return None
    varying = [name for name in names if not np.array_equal(table[name], table[name][first_row][by_patient], True)]
    if len(varying) != 1 or varying[0] in [parts_of(table, condition)[0] for condition in roles.where]:
        return None
    (name,) = varying
    if not sizes.min() == sizes.max() == len(distinct(table[name], sizes.max())):
        return None
    codes, labels = table.categories(name)
    answers = [
        Answer(
            label=f"Only “{name}” = {label}",
            evidence=f"{count(int((codes == code).sum()), 'row')}, one for each patient.",
            options={"where": [f"{name}={label}"]},
        )
        for code, label in enumerate(labels)
    ]
    pooled = Answer(label="All rows, as one endpoint", options={"where": [f"{name}={','.join(labels)}"]})
    return Question(
        about="outcome",
        message=f"Each patient has a row for each value of “{name}” ({listing(labels)}), and nothing else tells the "
        "rows apart. They may be different endpoints, such as recurrence and death. Which rows are the outcome?",
        option="where",
        answers=(*answers, pooled),
        blocking=blocking,
    )
