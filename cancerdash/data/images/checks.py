"""From an Album to a Cohort: what could flatter is found, dealt with and put into words."""

from collections.abc import Iterator, Sequence

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import vocabulary
from cancerdash.data.checks.confounding import confounders
from cancerdash.data.checks.copies import united
from cancerdash.data.cohort import Cohort
from cancerdash.data.columns import Columns
from cancerdash.data.images.album import Album
from cancerdash.data.images.decode import Facts
from cancerdash.data.images.lookalikes import look_alikes
from cancerdash.data.images.pictures import LARGEST_SIDE
from cancerdash.data.images.shortcuts import shortcuts
from cancerdash.data.infer.labels import classes_of
from cancerdash.data.infer.patients import patients
from cancerdash.data.roles import Roles
from cancerdash.data.table import Table
from cancerdash.errors import InputError
from cancerdash.findings import Answer, Finding, Question
from cancerdash.outcomes.classes import Classes
from cancerdash.words import count, listing, quoted

NO_CLASSES = (
    "The images have no classes. Put each class in a folder of its own, or add a table with each file's name and class."
)


def cohort_of_album(album: Album, roles: Roles) -> tuple[Cohort, Roles]:
    """The cohort, and the roles that were used, with those inferred filled in."""
    table, roles = album.table, with_hints(album.table, roles)
    everything = Classes.undecided(len(table), _no_classes(table)), np.ones(len(table), bool)
    outcome, labelled = classes_of(table, roles) if roles.target else everything
    names, rows = np.array(album.pictures.names), np.flatnonzero(labelled)
    values = album.pictures.values if labelled.all() else album.pictures.values[rows]
    facts = [album.pictures.facts[row] for row in rows]

    table = table.take(rows)
    by_patient = patients(table, roles.patient) if roles.patient else np.arange(len(rows))
    known = patients(table, table.hints.patient) if table.hints.patient and not roles.patient else by_patient
    # Ids that hold for most images say who is who better than a likeness can, but not that a file was copied.
    by_look = look_alikes(values, copies_only=_with_others(known).mean() > 0.9)
    protected = united(known, by_look)
    groups = united(by_patient) if roles.split_copies else united(by_patient, by_look)
    annotations = _annotations(table, roles)
    findings = (
        *table.findings,
        *_unlabelled(names[~labelled].tolist(), roles),
        *_shrunk(values, facts),
        *_repeated(by_patient, roles),
        *_alike(by_look, roles),
        *_shortcut(values, facts, outcome, protected),
        *confounders(np.empty((len(rows), 0)), Columns(), annotations, outcome, protected),
        *outcome.findings(groups),
    )
    cohort = Cohort(
        table.name,
        values,
        Columns(),
        outcome,
        groups,
        findings,
        ids=tuple(names[rows].tolist()),
        files=table.files,
        roles=roles,
        layout=table.layout,
        questions=_questions(table, roles),
        annotations=annotations,
        protected_groups=None if protected.max() == groups.max() else protected,
    )
    return cohort, roles


def _annotations(table: Table, roles: Roles) -> Table:
    """What else is known of each image, such as its site or folder. Ids, names and notes stay behind."""

    def describes(name: str) -> bool:
        personal = vocabulary.names_an_id(table.plain[name]) or vocabulary.PERSONAL.search(table.plain[name])
        return not personal and len(table.columns.levels.get(name, ())) <= len(table) / 4

    taken = (roles.target, roles.patient, table.hints.patient)
    kept = table.only([at for at, name in enumerate(table.columns.names) if name not in taken and describes(name)])
    return Table(table.name, kept.values, kept.columns)


def _questions(table: Table, roles: Roles) -> tuple[Question, ...]:
    if not roles.target:
        answers = tuple(
            Answer(label=name, options={"target": name}) for name in _annotations(table, roles).columns.names
        )
        return (Question(about="outcome", message=_no_classes(table), option="target", answers=answers),)
    return table.questions if roles.target == table.hints.target else ()


def with_hints(table: Table, roles: Roles) -> Roles:
    """The roles with their columns spelled as in the table, and what was left unsaid filled in."""
    if roles.time or roles.event:
        raise InputError("Images can be sorted into classes, but not trained on a time to an event.", "target")
    patient = table.hints.patient if roles.patient is None else roles.patient and table.find(roles.patient)
    return roles.changed(target=table.find(roles.target) if roles.target else table.hints.target, patient=patient)


def _no_classes(table: Table) -> str:
    if not table.columns:
        return NO_CLASSES
    return f"{NO_CLASSES} Or choose their column from {quoted(table.columns.names)}."


def _with_others(groups: Array) -> Array:
    return np.bincount(groups)[groups] > 1


def _unlabelled(names: list[str], roles: Roles) -> Iterator[Finding]:
    if names:
        omitted = f", or being {quoted(roles.omit)}" if roles.omit else ""
        message = f"Left out {count(len(names), 'image')} for lacking a class{omitted}: {quoted(names, 3)}."
        yield Finding(kind="missing-outcome", message=message)


def _shrunk(values: Array, facts: Sequence[Facts]) -> Iterator[Finding]:
    if (side := values.shape[1]) < min(LARGEST_SIDE, np.median([each.width for each in facts])):
        yield Finding(kind="shrunk", message=f"So that this many images fit in memory, each is held at {side} pixels.")


def _repeated(by_patient: Array, roles: Roles) -> Iterator[Finding]:
    if _with_others(by_patient).any():
        yield Finding(
            kind="repeated-patients",
            message=f"By “{roles.patient}”, the {len(by_patient):,} images are {count(by_patient.max() + 1, 'patient')}"
            ". Each one's images stay on one side of every split, or a model would be tested on someone it has seen.",
            columns=(roles.patient or "",),
            undo=Answer(label="Treat each image as a patient", options={"patient": ""}),
        )


def _alike(by_look: Array, roles: Roles) -> Iterator[Finding]:
    if len(rows := np.flatnonzero(_with_others(by_look))):
        done = (
            "At your request they may fall on both sides of a split, which flatters the scores."
            if roles.split_copies
            else "Each group stays on one side of every split, or a model would be tested on a picture it has seen."
        )
        unknown = "" if roles.patient else " Some may have been missed: a table of patients is the surer way."
        yield Finding(
            kind="look-alikes",
            message=f"{len(rows):,} images look like copies, turned copies or neighbouring slices of one another, in "
            f"{count(len(np.unique(by_look[rows])), 'group')}. {done}{unknown}",
            rows=tuple((rows + 1).tolist()),
            caution=roles.split_copies,
            undo=None
            if roles.split_copies
            else Answer(label="Let them fall on both sides", options={"split_copies": True}),
        )


def _shortcut(values: Array, facts: Sequence[Facts], outcome: Classes, groups: Array) -> Iterator[Finding]:
    if len(outcome.labels) > 1 and (found := shortcuts(values, facts, outcome.y, groups)):
        cues = listing(f"its {cue} (“{outcome.labels[number]}” with AUC {area:.2f})" for cue, number, area in found)
        yield Finding(
            kind="shortcut",
            message=f"A picture's class can be told without looking at the patient, from {cues}. The classes may come "
            "from different sources, and a model may have learned the source instead of the disease.",
            caution=True,
        )
