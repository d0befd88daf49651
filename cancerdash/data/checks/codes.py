"""Numbers that are not quantities: a code for "unknown" such as 999, and codes for categories."""

import re
from dataclasses import replace

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import vocabulary
from cancerdash.data.cells import spelled
from cancerdash.data.dates import holds_dates
from cancerdash.data.genes.matrix import gene_mask
from cancerdash.data.table import Table
from cancerdash.findings import Answer, Finding
from cancerdash.words import count, listing, quoted

FEWEST_VALUES = 20  # with fewer, any value may stand apart by chance
MOST_CATEGORIES = 100
_HIGH_CODES = [
    *(77, 88, 97, 98, 99, 99.9, 99.99, 777, 888, 996, 997, 998, 999, 999.9),
    *(7777, 8888, 9998, 9999, 99999, 999999),
]
_LESSER_CODES = [95, 96, *range(988, 996)]  # SEER's, for nodes and sizes. They count only under one of the above.
_LOW_CODES = [-1, -7, -8, -9, -77, -88, -98, -99, -99.9, -888, -998, -999, -9999, -99999]
ICD_O_MORPHOLOGY = (8000, 9993)
_CODED = re.compile(
    r"\b(codes?|icd\w*|histology|morphology|topography|race|ethnicity|marital|region|county|site|cent(er|re)|hospital|"
    r"inst|institution|cohort|batch|plate|\w*type|\w*clust(er)?|laterality)\b"
)
_NEVER_ZERO = re.compile(r"\b(bmi|body mass index|weight|height|glucose|blood pressure|[sd]bp|chol(esterol)?)$")
_QUANTITY = re.compile(r"\b(grade|stage|n|no|num|number|total|count|score|size|rate|percent|days|months|mean|sites)\b")


def with_codes(table: Table) -> Table:
    """With codes for "unknown" as gaps, and coded columns as categories. Columns declared numeric are left alone."""
    columns = table.columns
    declared = columns.mask(map(table.find, table.layout.numeric))
    gaps: dict[str, list[float]] = {}
    coded: dict[str, Array] = {}
    for position in _suspects(table, ~(columns.categorical | gene_mask(table) | declared)):
        name, column = columns.names[position], table.values[:, position]
        seen, times = np.unique(column[~np.isnan(column)], return_counts=True)
        if times.sum() < FEWEST_VALUES or vocabulary.names_an_id(table.plain[name]) or holds_dates(table, name):
            continue
        if _are_categories(seen, times, table.plain[name]):
            coded[name] = seen
        elif sentinels := _sentinels(seen, times, table.plain[name]):
            gaps[name] = sentinels
    if not gaps and not coded:
        return table
    values, findings = table.values.copy(), []
    for name, sentinels in gaps.items():
        is_gap = np.isin(table[name], sentinels)
        values[is_gap, columns.position[name]] = np.nan
        findings.append(_gap_finding(name, sentinels, is_gap, table[name][~is_gap]))
    for name, seen in coded.items():
        values[:, columns.position[name]] = np.where(np.isnan(table[name]), np.nan, np.searchsorted(seen, table[name]))
        findings.append(_category_finding(name, seen))
    levels = {**columns.levels, **{name: tuple(map(spelled, seen)) for name, seen in coded.items()}}
    return replace(table, values=values, columns=replace(columns, levels=levels)).noted(*findings)


def _suspects(table: Table, among: Array) -> Array:
    """The columns that start with whole numbers, or have a usual code at either end. The rest need no sorting."""
    values = table.values if among.all() else table.values.compress(among, axis=1)
    if not values.size:
        return np.arange(0)
    at_an_end = np.isin(np.fmax.reduce(values), _HIGH_CODES) | np.isin(np.fmin.reduce(values), [*_LOW_CODES, 0])
    return np.flatnonzero(among)[at_an_end | ~(values[:FEWEST_VALUES] % 1 > 0).any(axis=0)]


def _sentinels(seen: Array, times: Array, plain: str) -> list[float]:
    """The usual codes that stand at either end of the sorted values `seen`, well apart from the rest."""
    low = int(np.logical_and.accumulate(np.isin(seen, _LOW_CODES)).sum())
    usual = [*_HIGH_CODES, *_LESSER_CODES] if seen[-1] in _HIGH_CODES else []
    high = len(seen) - int(np.logical_and.accumulate(np.isin(seen[::-1], usual)).sum())
    # Of 98, 99 and 999 only the last may be a code, so the widest set that stands apart is looked for.
    top = next(
        (at for at in range(max(high, low + 2), len(seen)) if _stands_apart(seen[low:at], seen[at], times[at:].sum())),
        len(seen),
    )
    if top == len(seen):
        top -= _unknown_digits(seen[low:], times[-1])
    bottom = next(
        (at for at in range(min(low, top - 2), 0, -1) if _is_below(seen[at:top], seen[at - 1], times[:at].sum())), 0
    )
    rest = seen[bottom:top]
    if _NEVER_ZERO.search(plain) and len(rest) > 10 and rest[0] == 0 and rest[1] > 0.1 * rest[-1]:
        bottom += 1
    return [*seen[:bottom], *seen[top:]]


def _stands_apart(rest: Array, code: float, times: int) -> bool:
    """A code that recurs needs less room between it and the rest than one that stands there once."""
    room, spread = min(abs(code - rest[0]), abs(code - rest[-1])), rest[-1] - rest[0]
    return bool(room > spread * (0.3 if times >= 5 else 0.6 if times >= 3 else 1.5) and room > 5)


def _unknown_digits(seen: Array, times: int) -> int:
    """How many of the last values are 9 for "unknown" or 8 for "not done", beside 0 and 1 or grades 1 to 4."""
    rest = seen[~np.isin(seen, (8, 9))]
    coded = len(rest) > 1 and seen[-1] == 9 and times > 1 and np.isin(rest, range(5)).all()
    return len(seen) - len(rest) if coded else 0


def _is_below(rest: Array, code: float, times: int) -> bool:
    # Beside 0, 1 and 2, a -1 is likely a step of the same scale, such as a gene's lost copy.
    never_negative = rest[0] >= 0 and (code < -1 or rest[0] > 0 or (len(rest) > 10 and times > 1))
    return bool(never_negative or _stands_apart(rest, code, times))


def _are_categories(seen: Array, times: Array, plain: str) -> bool:
    recurring = 2 < len(seen) <= min(MOST_CATEGORIES, times.sum() / 3)
    if not recurring or (seen % 1).any() or _QUANTITY.search(plain) or vocabulary.MEASURED.search(plain):
        return False
    if _CODED.search(plain):
        is_count = seen[0] == 0 and len(seen) > 4 and (np.diff(times[:5]) < 0).all()  # as of stays in hospital
        return not is_count
    # Few values of three or more digits, scattered and not round, were looked up and not measured.
    morphology = ICD_O_MORPHOLOGY[0] <= seen[0] and seen[-1] <= ICD_O_MORPHOLOGY[1]
    scattered = (
        seen[0] >= 100 and len(spelled(seen[0])) == len(spelled(seen[-1])) and seen[-1] - seen[0] > 10 * len(seen)
    )
    often = np.median(times) >= 5 and not vocabulary.TIME.search(plain)
    return bool(morphology or (scattered and often and (seen % 5 > 0).mean() > 0.3))


def _gap_finding(name: str, sentinels: list[float], is_gap: Array, rest: Array) -> Finding:
    return Finding(
        kind="missing-code",
        message=f"In “{name}”, {listing(map(spelled, sentinels))} was read as a code for a gap, in "
        f"{count(is_gap.sum(), 'row')}. The other values run from {np.nanmin(rest):g} to {np.nanmax(rest):g}.",
        columns=(name,),
        rows=tuple((np.flatnonzero(is_gap) + 1).tolist()),
        undo=Answer(label="Read as numbers", options={"numeric": (name,)}),
    )


def _category_finding(name: str, seen: Array) -> Finding:
    return Finding(
        kind="coded-column",
        message=f"The numbers in “{name}” look like codes ({quoted(map(spelled, seen), 4)}), so each is a category. "
        "As a quantity, one code would count as more than another.",
        columns=(name,),
        undo=Answer(label="Read as numbers", options={"numeric": (name,)}),
    )
