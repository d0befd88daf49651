"""Who was studied: the flow of patients from the file to the cohort, and Table 1."""

from collections.abc import Iterator, Mapping

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.cohort import Cohort
from cancerdash.report.text.outcomes import wording_of
from cancerdash.report.text.tables import NONE, TitledTable
from cancerdash.study.study import Study
from cancerdash.study.subgroups import MOST_SUBGROUPS
from cancerdash.words import count, quoted

MOST_COLUMNS, MOST_LEVELS = 40, 12
MOST_GRADES = 5  # so few whole numbers are counted one by one, as a grade or a stage is


def remaining(cohort: Cohort) -> list[tuple[int, int | None]]:
    """The rows in the data and after each step, with their patients where those are known and fewer."""
    rows = np.cumsum([len(cohort), *(step.rows for step in reversed(cohort.flow))])[::-1].tolist()
    last = len(np.unique(cohort.groups))
    patients = np.cumsum([last, *(step.patients for step in reversed(cohort.flow))])[::-1].tolist()
    are_counted = cohort.roles.patient and patients != rows
    return [(left, whose if are_counted else None) for left, whose in zip(rows, patients, strict=True)]


def flow(cohort: Cohort) -> TitledTable:
    noun = f"{cohort.input.noun.capitalize()}s"
    steps = [("In the data as read", "")]
    steps += [(step.reason[0].upper() + step.reason[1:], f"{step.rows:,}") for step in cohort.flow]
    lines = [
        {"Step": step, f"{noun} removed": removed, f"{noun} left": f"{rows:,}"}
        | ({"Patients left": f"{patients:,}"} if patients else {})
        for (step, removed), (rows, patients) in zip(steps, remaining(cohort), strict=True)
    ]
    return TitledTable(lines, "From the data to the cohort")


def about_flow(cohort: Cohort) -> str:
    noun, removed = cohort.input.noun, sum(step.rows for step in cohort.flow)
    if not removed:
        return ""
    reasons = "; ".join(f"{step.rows:,} {step.reason}" for step in cohort.flow)
    return f"Of {count(len(cohort) + removed, noun)} read, {removed:,} were left out: {reasons}."


def left_out_on_request(cohort: Cohort) -> list[str]:
    said = []
    if cohort.roles.features:
        said.append(f"At the author's request, only these columns could be used: {quoted(cohort.roles.features, 40)}.")
    if cohort.roles.drop:
        said.append(f"These columns were left out at the author's request: {quoted(cohort.roles.drop, 40)}.")
    return said


def table_one(study: Study, groups: Mapping[str, Array] | None = None, split_by: str = "outcome") -> TitledTable:
    """The outcome and the features, for all rows and for each group of row numbers, by default each outcome."""
    cohort, wording = study.cohort, wording_of(study.cohort.outcome)
    by_outcome = {heading: np.flatnonzero(own) for heading, own in wording.groups().items()}
    sides = {"All": np.arange(len(cohort)), **(groups or by_outcome)}

    def line(title: str, cells: Iterator[str], missing: str = "") -> dict[str, str]:
        return {"Characteristic": title, **dict(zip(sides, cells, strict=True)), "Gaps": missing}

    lines = [line(f"{cohort.input.noun.capitalize()}s", (f"{len(rows):,}" for rows in sides.values()))]
    if groups:
        lines += [
            line(title, (_share(own[rows]) for rows in sides.values())) for title, own in wording.groups().items()
        ]
    lines += [line(title, (_median(own[rows]) for rows in sides.values())) for title, own in wording.times().items()]
    names = [name for name in _listed(study) if name != split_by]
    for name in names:
        values = cohort.values[:, cohort.columns.position[name]]
        known = ~np.isnan(values)
        parts, missing = [values[rows[known[rows]]] for rows in sides.values()], f"{(~known).sum():,}"
        levels = _levels(values[known], cohort.columns.levels.get(name))
        if not levels:
            lines.append(line(name, map(_median, parts), missing))
        for number, (level, codes) in enumerate(levels.items()):
            cells = (_share(np.isin(part, codes)) for part in parts)
            lines.append(line(f"{name} = {level}", cells, "" if number else missing))
    note = "Cells give the median (quartiles), or a count (its share of the values that are known)."
    if len(cohort.columns) > MOST_COLUMNS:
        note += f" Of {len(cohort.columns):,} features, the clinical ones and those selected most often are listed."
    return TitledTable(lines, f"Characteristics, by {split_by}", note)


def by_side(study: Study) -> TitledTable | None:
    """Table 1 by site, or for the early and the late rows. Random splits have none, nor do very many sites."""
    if study.recipe.validate_from:
        (split,) = study.splits
        return table_one(study, {"Training": split.train, "Test": split.test}, "side of the split")
    sites = {f"“{label}”": rows for label, rows in study.validation.sites(study.cohort).items()}
    return table_one(study, sites, study.recipe.validate_by or "") if 0 < len(sites) <= MOST_SUBGROUPS else None


def _listed(study: Study) -> list[str]:
    columns = study.cohort.columns
    if len(columns) <= MOST_COLUMNS:
        return list(columns.names)
    clinical = [name for name in columns.names if name in columns.clinical or name in columns.forced]
    chosen = [name for name in study.chosen(study.best) if name in columns.position]
    most = min(MOST_COLUMNS, len(clinical) + MOST_COLUMNS // 2)
    return list(dict.fromkeys([*clinical, *chosen, *columns.names]))[:most]


def _levels(values: Array, levels: tuple[str, ...] | None) -> dict[str, Array]:
    """The codes that each line of a column counts. A quantity has none."""
    if not levels:
        seen = np.unique(values)
        if set(seen) <= {0, 1}:
            return {"1": np.ones(1)}
        is_grade = len(seen) <= MOST_GRADES and not (seen % 1).any()
        return {f"{value:g}": np.array([value]) for value in seen} if is_grade else {}
    codes, sizes = np.unique(values.astype(int), return_counts=True)
    common = np.sort(codes[np.argsort(-sizes, kind="stable")[:MOST_LEVELS]])
    found = {levels[code]: np.array([code]) for code in common}
    if len(rare := np.setdiff1d(codes, common)):
        found[count(len(rare), "other value")] = rare
    return found


def _share(marked: Array) -> str:
    if not len(marked):
        return NONE
    share = marked.mean()
    return f"{marked.sum():,} ({'<1%' if 0 < share < 0.005 else f'{share:.0%}'})"


def _median(values: Array) -> str:
    if not len(values):
        return NONE
    # Three figures, or the whole number where that has more, as a year does.
    median, low, high = (f"{q:.3g}" if abs(q) < 100 else f"{q:.0f}" for q in np.quantile(values, [0.5, 0.25, 0.75]))
    return f"{median} ({low} to {high})"
