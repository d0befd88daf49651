"""The length of each row's follow-up, from a column or from dates, and its unit."""

import re
from dataclasses import dataclass, replace

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import dates, vocabulary
from cancerdash.data.infer.candidates import date_columns, far_from_zero, holds_event_times, holds_years
from cancerdash.data.roles import DateOrder, Roles, Unit
from cancerdash.data.table import Table
from cancerdash.errors import InputError
from cancerdash.findings import Answer, Finding, Question
from cancerdash.words import count, listing

DAYS_IN: dict[Unit, float] = {"hours": 1 / 24, "days": 1, "weeks": 7, "months": 365.25 / 12, "years": 365.25}
UNIT_NAMES: dict[Unit, str] = {
    "hours": r"hours?\b|\bhrs?$",
    "days": r"days?\b|\w dd?$",
    "weeks": r"weeks?\b|\bwks?\b",
    "months": r"months?\b|\b(mos?|mths?|mm)$",
    "years": r"years?\b|\b(yrs?|yy?)$",
}
LONGEST_LIFE, LONGEST_STUDY = 150, 70  # years


@dataclass(frozen=True, eq=False)
class Time:
    name: str
    values: Array
    unit: Unit | None
    event_times: dict[str, Array]  # for an event's column that says when it came, that on the scale of `values`
    question: Question | None = None
    finding: Finding | None = None


def read_time(table: Table, roles: Roles) -> Time:
    """Each row's follow-up. Hours and weeks are turned into days, and the unit is None where it is not known."""
    timed = [name for name in (roles.event, roles.competing) if name and holds_event_times(table, name)]
    time = _between(table, roles, timed) if roles.start else _in_column(table, roles, timed)
    for name, when in time.event_times.items():
        if name not in roles.end:  # the other columns then end only the follow-up of those without the event
            time = replace(time, values=np.where(np.isnan(when), time.values, when))
    longest = float(np.fmax.reduce(time.values, initial=0))
    unit = time.unit or _unit_by_yardstick(table, time, roles)
    most_years = LONGEST_LIFE if far_from_zero(time.values) else LONGEST_STUDY
    if not unit and _years(longest, "months") > most_years:
        unit, time = "days", replace(time, finding=_likely_days(time.name, longest))
    if not unit:
        return replace(time, question=_unit_question(time.name, longest, most_years))
    if _years(longest, unit) > LONGEST_LIFE:
        raise InputError(
            f"“{time.name}” reaches {longest:,.0f}, which in {unit} is longer than a life. "
            "Give its unit, or correct the value.",
            option="unit",
        )
    if unit in ("hours", "weeks"):
        event_times = {name: when * DAYS_IN[unit] for name, when in time.event_times.items()}
        return replace(time, values=time.values * DAYS_IN[unit], unit="days", event_times=event_times)
    return replace(time, unit=unit)


def _in_column(table: Table, roles: Roles, timed: list[str]) -> Time:
    name = roles.time or ""
    for each in (name, *timed):
        if each in table.columns.levels:
            raise InputError(
                f"“{each}” holds text or dates, such as “{table.columns.levels[each][0][:30]}”. Choose a column with "
                "the length of follow-up or, for dates, the start and the end of follow-up.",
                option="start" if dates.holds_dates(table, each) else "time",
            )
    return Time(name, table[name], roles.unit or _named_unit(table.plain[name]), {each: table[each] for each in timed})


def _between(table: Table, roles: Roles, timed: list[str]) -> Time:
    start = roles.start or ""
    names = list(dict.fromkeys([start, *roles.end, *timed]))
    title = f"{start} to {' or '.join(roles.end)}"

    def since_start(columns: dict[str, Array], unit: Unit | None) -> Time:
        end = np.fmin.reduce([columns[name] for name in roles.end])
        return Time(title, end - columns[start], unit, {name: columns[name] - columns[start] for name in timed})

    if not any(name in table.columns.levels or dates.holds_dates(table, name) for name in names):
        unit: Unit | None = "years" if all(holds_years(table[name]) for name in names) else None
        named = next(filter(None, (_named_unit(table.plain[name]) for name in names)), None)
        return since_start({name: table[name] for name in names}, roles.unit or unit or named)
    for name in names:
        if not dates.holds_dates(table, name) and not np.isnan(table[name]).all():
            example = next(filter(None, table.texts(name)))
            raise InputError(
                f"“{name}” does not hold dates: it has “{example[:30]}”. Choose columns of dates, such as 2015-12-31.",
                option="start" if name == start else "end",
            )
    known = dates.order_of(table, names, roles.date_order)
    readings = {
        order: since_start({name: dates.days_in(table, name, order) for name in names}, "days")
        for order in ([known] if known else dates.ORDERS)
    }
    if known:
        return readings[known]
    return replace(
        readings["day-first"], question=_order_question(next(filter(None, table.texts(start)), ""), readings)
    )


def _order_question(example: str, readings: dict[DateOrder, Time]) -> Question:
    return Question(
        about="dates",
        message=f"Does the day or the month come first in dates such as {example}? No number in them is above 12.",
        option="date_order",
        answers=tuple(
            Answer(
                label=f"The {order.removesuffix('-first')} comes first",
                evidence=f"Then {count(int((time.values < 0).sum()), 'row')} would end before the start.",
                options={"date_order": order},
            )
            for order, time in readings.items()
        ),
    )


def _named_unit(words: str) -> Unit | None:
    return next((unit for unit, pattern in UNIT_NAMES.items() if re.search(pattern, words)), None)


def _years(time: float, unit: Unit) -> float:
    return time * DAYS_IN[unit] / DAYS_IN["years"]


def _likely_days(name: str, longest: float) -> Finding:
    """For a time too long to be months. It is so seldom 16 years of weeks, or hours, that nothing is asked."""
    other: Unit = "weeks" if _years(longest, "weeks") <= LONGEST_STUDY else "hours"
    return Finding(
        kind="time-unit",
        message=f"“{name}” names no unit, and is read as days. It reaches {longest:,.0f}, which is "
        f"{_years(longest, 'days'):.2g} years, and in months would be {_years(longest, 'months'):,.0f}.",
        undo=Answer(label=f"It is in {other}", options={"unit": other}),
    )


def _unit_by_yardstick(table: Table, time: Time, roles: Roles) -> Unit | None:
    """The unit in which the times equal a column whose name gives its unit, or the span between two dates."""
    yardsticks = [
        table[name] * DAYS_IN[unit]
        for name, words in table.plain.items()
        if vocabulary.TIME.search(words) and name not in table.columns.levels and (unit := _named_unit(words))
    ]
    names = date_columns(table)[:6]
    days = [dates.days_in(table, name, dates.order_of(table, names, roles.date_order) or "day-first") for name in names]
    yardsticks += [end - start for start in days for end in days if end is not start]
    for yardstick in yardsticks:
        both = (yardstick > 0) & (time.values > 0)
        for unit, length in DAYS_IN.items():
            if both.sum() >= 20 and np.isclose(time.values[both] * length, yardstick[both], rtol=0.05).mean() > 0.5:
                return unit
    return None


def _unit_question(name: str, longest: float, most_years: int) -> Question:
    possible = [unit for unit in DAYS_IN if unit != "hours" and _years(longest, unit) <= most_years]
    return Question(
        about="unit",
        message=f"What is the unit of “{name}”? It reaches {longest:,.4g}, which fits {listing(possible)} alike. "
        "Models can be trained without it, but nothing is said in years.",
        option="unit",
        answers=tuple(
            Answer(
                label=unit.capitalize(),
                evidence=f"Follow-up would last up to {_years(longest, unit):.2g} years.",
                options={"unit": unit},
            )
            for unit in possible
        ),
        blocking=False,
    )
