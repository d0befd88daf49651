"""Which columns a model may learn from, and why each of the others is left out."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from cancerdash.data import vocabulary
from cancerdash.data.checks import follow_up, later, leaks
from cancerdash.data.checks.twins import twins
from cancerdash.data.infer import candidates
from cancerdash.data.infer.conditions import parts_of
from cancerdash.data.infer.evidence import distinct
from cancerdash.data.infer.identifiers import WIDE, Identifier, clinical_columns
from cancerdash.data.infer.outcome import OutcomeReading
from cancerdash.data.roles import Roles
from cancerdash.data.table import Table
from cancerdash.findings import Answer, Finding
from cancerdash.words import count, listing, quoted

FLATTERING = ("identifier", "outcome-leak")  # the findings whose columns would flatter a score


@dataclass(frozen=True)
class Features:
    names: list[str]
    left_out: dict[str, str]  # each other column's role
    kept_against_advice: tuple[str, ...]
    findings: list[Finding]


def features_of(table: Table, reading: OutcomeReading, roles: Roles, ids: Mapping[str, Identifier]) -> Features:
    """The features among the columns of `table`, which has only the rows with an outcome."""
    left_out = _set_aside(table, roles)
    names = [name for name in table.columns.names if name not in left_out]
    findings: list[Finding] = []
    against_advice: list[str] = []

    def settle(kind: str, flagged: Mapping[str, str]) -> dict[str, str]:
        """Leave out the flagged columns, but for those that the user keeps, and return them with their reasons."""
        names[:] = [name for name in names if name not in flagged]
        if kind in FLATTERING:
            against_advice.extend(name for name in flagged if name in roles.keep)
        reasons = {name: reason for name, reason in flagged.items() if name not in roles.keep}
        left_out.update(dict.fromkeys(reasons, kind))
        return reasons

    who = {roles.patient or "": Identifier.ID, **ids}
    if found := settle("identifier", {name: who[name] for name in names if name in who}):
        why = "A model can memorise who a row is, which tells nothing of a new patient."
        findings.append(_finding("identifier", found, f"Left out {_described(found)}. {why}"))
    if found := settle("constant", dict.fromkeys(_constant(table, names), "")):
        what = count(len(found), "empty or constant column")
        findings.append(_finding("constant", found, f"Left out {what}, with nothing to learn: {quoted(found)}."))
    if found := settle("batch", dict.fromkeys(_batches(table, names, roles), "")):
        why = "How a sample was processed says nothing of a new patient."
        findings.append(_finding("batch", found, f"Left out {quoted(found)}. {why}"))
    if reading.outcome.name:
        flagged, strong = _leaks(table, [name for name in names if name != roles.start], reading)
        if found := settle("outcome-leak", flagged):
            why = "A model would score well here and fail on a new patient."
            findings.append(_finding("outcome-leak", found, f"Left out {_described(found)}. {why}"))
        findings += _strong([name for name in strong if name not in flagged and name not in roles.keep])
    if reading.time is not None:
        unvouched = [name for name in names if name not in roles.keep]
        findings += later.immortal_time(table, unvouched, reading.time, reading.outcome.y["event"])
    if found := settle("twin-columns", {name: f"the same as “{twin}”" for name, twin in _twins(table, names).items()}):
        why = "Two columns that are one would share its effect, and each would seem weak."
        findings.append(_finding("twin-columns", found, f"Left out {_described(found)}. {why}"))
    if against_advice:
        message = f"Kept {quoted(against_advice)} at your request. An id or a leak flatters the scores."
        findings.append(Finding(kind="kept", message=message, columns=tuple(against_advice), caution=True))
    if roles.patient in left_out:
        left_out[roles.patient or ""] = "patient"
    return Features(
        [name for name in table.columns.names if name not in left_out], left_out, tuple(against_advice), findings
    )


def _set_aside(table: Table, roles: Roles) -> dict[str, str]:
    """The columns that the roles, or the file itself, say are not features."""
    wanted = {*roles.features, *roles.keep}
    aside = (
        dict.fromkeys((name for name in table.columns.names if name not in wanted), "not-chosen")
        if roles.features
        else {}
    )
    aside |= {name: "annotation" for name in table.hints.drop if name not in wanted}
    aside |= {name: "dropped" for name in roles.drop if name not in roles.keep}
    aside |= dict.fromkeys(roles.end, "end")
    conditioned = (parts_of(table, condition)[0] for condition in roles.where)
    aside |= {name: "condition" for name in conditioned if len(distinct(table[name], 1)) <= 1}
    if roles.start and roles.start not in roles.keep:  # an age at entry is also a predictor
        aside[roles.start] = "start"
    return aside | {name: role for role in ("time", "competing", "event", "target") if (name := getattr(roles, role))}


def _finding(kind: str, columns: Mapping[str, str], message: str) -> Finding:
    undo = Answer(label="Keep it" if len(columns) == 1 else "Keep them", options={"keep": list(columns)})
    return Finding(kind=kind, message=message, columns=tuple(columns), undo=None if kind == "constant" else undo)


def _described(reasons: Mapping[str, str]) -> str:
    by_reason: dict[str, list[str]] = {}
    for name, reason in reasons.items():
        by_reason.setdefault(reason, []).append(name)
    return listing((f"{quoted(names, 12)} ({reason})" for reason, names in by_reason.items()), most=8)


def _constant(table: Table, names: list[str]) -> list[str]:
    varies = np.fmax.reduce(table.values) > np.fmin.reduce(table.values)
    return [name for name in names if not varies[table.columns.position[name]]]


def _batches(table: Table, names: list[str], roles: Roles) -> list[str]:
    if len(clinical := clinical_columns(table)) == len(table.columns):
        return []
    batches = {name for name in clinical if vocabulary.BATCH.search(table.plain[name]) and name not in roles.features}
    return [name for name in names if name in batches]


def _leaks(table: Table, names: list[str], reading: OutcomeReading) -> tuple[dict[str, str], list[str]]:
    """The columns that give the outcome away, each with how, and those that only come close."""
    roles, time = reading.roles, reading.time
    is_event = bool(roles.event or vocabulary.EVENT.search(table.plain[roles.target or ""]))
    flagged = dict.fromkeys(leaks.known_afterwards(table, names, is_event), "known only after the outcome")
    others = [name for name in names if name not in flagged]
    restating, strong = leaks.giveaways(table, others, reading.outcome.strata)
    flagged |= dict.fromkeys(restating, "the outcome in another form")
    if time is not None:
        flagged |= later.recorded_for_survivors(table, others, time, reading.outcome.y["event"])
    elif is_event:
        pairs = [pair for pair in candidates.events_and_times(table) if not candidates.unlike_follow_up(table, *pair)]
        time = table[pairs[0][1]] if pairs else None
    if time is not None:
        roles = roles.changed(unit=reading.outcome.counts().get("unit"))
        flagged |= later.recorded_later(table, others, time, roles) | follow_up.telling_the_time(table, others, time)
    for pair in _twins(table, names).items() if flagged else ():
        for leak, twin in permutations(pair):
            if leak in flagged and np.isnan(table[leak]).sum() <= np.isnan(table[twin]).sum():  # or its gaps leak
                flagged.setdefault(twin, f"the same as “{leak}”")
    return flagged, strong


def _strong(names: list[str]) -> Iterator[Finding]:
    if names:
        yield Finding(
            kind="outcome-leak",
            message=f"Kept {quoted(names)}, which alone almost gives the outcome. "
            "Leave it out unless it is known before the outcome is.",
            columns=tuple(names),
            caution=True,
            undo=Answer(label="Leave it out", options={"drop": names}),
        )


def _twins(table: Table, names: list[str]) -> dict[str, str]:
    """Genes that agree are left alone: there are many, and nobody reads off their effects."""
    clinical = set(clinical_columns(table) if len(table.columns) <= WIDE else table.columns.clinical)
    return twins(table, [name for name in names if name in clinical][:WIDE])
