"""Which of an event column's two values is the event: known, likely or asked."""

import re
from typing import NamedTuple

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import vocabulary
from cancerdash.data.infer import endpoint
from cancerdash.data.infer.evidence import Shorter, determines, distinct, sampled
from cancerdash.data.infer.identifiers import clinical_columns, part_of
from cancerdash.data.table import Table
from cancerdash.findings import Answer, Finding, Question

# In a column with such a name, yes means that the event did not come.
DENIES = re.compile(r"\b(censored|cnsr)\b|^(is |still )?(alive|living|survived?|survivor|\w+ free)$")
EITHER_WAY = re.compile(r"^(\w+ )*(survival|surv)$")  # 1 is the survivors in some files, and the deaths in others
CENSORING = re.compile(r"\bcens(or|oring)?\b")  # 1 is usually the event, though the name says the opposite
OUTRIGHT = re.compile(r"\b(event|death|dead|died|deceased|recur|relaps|progress|metasta)(?!.* free)")
ALIVE_OR_DEAD = re.compile(r"(is |still |patient )?((?P<alive>alive|living)|dead|died|death|deceased)")
OF_A_DEATH = re.compile(r"\b(date|days?|year|age|cause)\b.*\bdeath\b|\bdeath (date|days)\b")  # empty for the living
YES_OR_NO = ({"0", "1"}, {"no", "yes"}, {"n", "y"}, {"false", "true"}, {"f", "t"})
SUGGESTIVE, CLEAR, STRONG = 2, 2.5, 3  # z scores
FEWEST_WITNESSES = 5


class Direction(NamedTuple):
    event: str
    finding: Finding | None = None
    question: Question | None = None


def direction_of(table: Table, name: str, codes: Array, labels: list[str], time: Array) -> Direction:
    """`codes` are positions in the two `labels`, -1 for a gap, and `time` is each row's follow-up."""
    words = table.plain[name]
    usual = vocabulary.positive_of(labels, np.bincount(codes[codes >= 0]).tolist())
    spelled = {label.casefold() for label in labels}
    flags = spelled in YES_OR_NO
    if spelled == {"a", "d"}:
        return Direction(max(labels, key=str.casefold))
    if not flags and len({vocabulary.gravity(label) for label in labels}) > 1:
        return Direction(usual)
    if flags:
        usual = max(labels, key=str.casefold)
    if flags and DENIES.search(words):
        usual = _other(usual, labels)
    rows = {label: codes == code for code, label in enumerate(labels)}
    evidence = {label: follow_up_of(time[mask]) for label, mask in rows.items()}
    if testimony := witness(table, name, rows):
        event, said = testimony
        if event == usual or endpoint.endpoint_in(name) or EITHER_WAY.search(words):
            return _likely(name, event, labels, said) if event != usual else Direction(event)
        return _asked(name, event, evidence | {event: f"{said} {evidence[event]}"})

    # Events cut follow-up short, so the longest times mostly belong to patients who had none.
    time = np.where(codes >= 0, time, np.nan)
    shorter = Shorter.of(time, rows[usual])
    if EITHER_WAY.search(words):
        event = usual if shorter.z > 0 else _other(usual, labels)
        if abs(shorter.z) >= STRONG and not 0.4 < shorter.share < 0.6:
            return _likely(name, event, labels, f"Those rows have the shorter follow-up. {evidence[event]}")
        return _asked(name, event, evidence)
    says_what = bool(endpoint.endpoint_in(name) or re.search(r"\bevent\b", words))
    if flags and (OUTRIGHT.search(words) or DENIES.search(words)) and not re.search("status|cnsr|censored", words):
        return Direction(usual)
    numbered = all(re.fullmatch(r"-?\d+", label) for label in labels)
    echo = {} if says_what else _in_other_words(table, name, rows)
    doubtful = CENSORING.search(words) or echo or (not flags and (says_what or not numbered))
    if looks_reversed(time, rows[usual]) or (doubtful and (shorter.z < SUGGESTIVE or not (flags or numbered))):
        return _asked(name, usual, {label: echo.get(label, "") + said for label, said in evidence.items()})
    return Direction(usual)


def looks_reversed(time: Array, happened: Array) -> bool:
    """Whether the rows with the event have clearly the longer times."""
    shorter = Shorter.of(time, happened)
    return shorter.z <= -CLEAR or (shorter.z <= -SUGGESTIVE and shorter.share < 0.3)


def _in_other_words(table: Table, name: str, rows: dict[str, Array]) -> dict[str, str]:
    """What another column says of each value's rows, where it records the same thing in words that are not known.

    So does a column that is filled in for one value only, as a cause of death is in any language.
    """
    sample = sampled(len(table))
    table, rows = part_of(table, sample), {label: mask[sample] for label, mask in rows.items()}
    event = np.select(list(rows.values()), [0, 1], np.nan)
    if min(mask.sum() for mask in rows.values()) < FEWEST_WITNESSES:
        return {}
    for other in (each for each in table.columns.names if each != name):
        if other in table.columns.levels and len(distinct(table[other], 5)) <= 5:
            codes, labels = table.categories(other)
            if (codes >= 0).mean() > 0.9 and determines(table[other], event):
                commonest = {
                    label: np.bincount(codes[mask] + 1, minlength=2)[1:].argmax() for label, mask in rows.items()
                }
                return {label: f"“{other}” says “{labels[code]}”. " for label, code in commonest.items()}
        filled = {label: ~np.isnan(table[other][mask]) for label, mask in rows.items()}
        rarely, often = sorted(filled, key=lambda label: filled[label].mean())
        if not filled[rarely].any() and filled[often].mean() > 0.8:
            return {rarely: f"“{other}” is empty. ", often: f"“{other}” is filled in. "}
    return {}


def _other(label: str, labels: list[str]) -> str:
    return labels[1 - labels.index(label)]


def follow_up_of(time: Array) -> str:
    known = time[~np.isnan(time)]
    return f"{len(time):,} rows have it" + (f", with a median time of {np.median(known):,.4g}." if len(known) else ".")


def witness(table: Table, name: str, rows: dict[str, Array]) -> tuple[str, str] | None:
    """The value that another column shows to be the event, and that in a sentence.

    The rows that the other column calls free of an event all have one value, and many of its events have the other.
    """
    for other in clinical_columns(table):
        words = table.plain[other]
        if other == name or vocabulary.EARLIER.search(words):
            continue
        codes, labels = table.categories(other) if len(distinct(table[other], 10)) <= 10 else (np.zeros(0), [])
        if well := _free_of_events(words, labels):
            free = np.isin(codes, [labels.index(label) for label in well])
            ill, said = ~free & (codes >= 0), f"says “{well[0]}”"
        elif OF_A_DEATH.search(words):
            ill, said = ~np.isnan(table[other]), "is empty"
            free = ~ill
        else:
            continue
        for label, mask in rows.items():
            rest = rows[_other(label, list(rows))]
            spared, struck = (free & rest).sum(), (ill & mask).sum()
            enough = min(spared, struck) >= FEWEST_WITNESSES and struck >= 0.3 * (ill & rest).sum()
            if enough and (free & mask).sum() <= 0.02 * spared:
                return label, f"“{other}” {said} for {spared:,} rows that have the other value."
    return None


def _free_of_events(words: str, labels: list[str]) -> list[str]:
    """The values that beyond doubt mean no event, by their own words or by the name of a column of yes and no."""
    spelled = {label.casefold() for label in labels}
    if spelled == {"a", "d"} and vocabulary.EVENT.search(words):
        return [min(labels, key=str.casefold)]
    if spelled in YES_OR_NO and (outright := ALIVE_OR_DEAD.fullmatch(words)):
        no, yes = sorted(labels, key=str.casefold)
        return [yes if outright["alive"] else no]
    well = [label for label in labels if endpoint.is_censoring(label)]
    return well if any(endpoint.endpoint_in(label) for label in labels if label not in well) else []


def _likely(name: str, event: str, labels: list[str], why: str) -> Direction:
    other = _other(event, labels)
    undo = Answer(label=f"“{other}” is the event", options={"positive": other})
    message = f"In “{name}”, “{event}” is read as the event. {why}"
    return Direction(event, Finding(kind="event-coding", message=message, columns=(name,), undo=undo))


def _asked(name: str, event: str, evidence: dict[str, str]) -> Direction:
    labels = [event, _other(event, list(evidence))]
    question = Question(
        about="event",
        message=f"In “{name}”, is the event “{labels[0]}” or “{labels[1]}”? Files differ in this, and the wrong "
        "reading would turn every result round. Patients with the event usually have the shorter times.",
        option="positive",
        answers=tuple(
            Answer(label=f"“{label}” is the event", evidence=evidence[label], options={"positive": label})
            for label in labels
        ),
    )
    return Direction(event, question=question)
