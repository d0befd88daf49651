"""Dates, which a table holds as they were written."""

import re
from collections.abc import Sequence
from datetime import date

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.roles import DateOrder
from cancerdash.data.table import Table
from cancerdash.errors import InputError

ORDERS: tuple[DateOrder, ...] = ("day-first", "month-first")
_DATE = re.compile(
    r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}(?![\d./])|\d{1,2}[- ]?[A-Za-z]{3,9}[- ]?(\d\d|\d{4})$|[A-Za-z]+\.? \d+, \d{4}"
)
_YEAR_LAST = re.compile(r"(\d{1,2})([-/.])(\d{1,2})\2(\d{4}|\d\d)\b")
_TIME_OF_DAY = re.compile(r"[T ]\d{1,2}:\d\d.*")
_ISO = "%Y-%m-%d"
_OTHERS = ("%Y%m%d", "%d-%b-%Y", "%d-%B-%Y", "%d-%b-%y", "%d%b%Y", "%d%b%y", "%b-%d-%Y", "%B-%d-%Y")


def holds_dates(table: Table, name: str) -> bool:
    """Whether a column holds dates as text, or as numbers such as 20151231."""
    if labels := table.columns.levels.get(name, ()):
        sample = labels[:: max(1, len(labels) // 50)]
        return sum(bool(_DATE.match(label)) for label in sample) > 0.8 * len(sample)
    numbers = table[name][:1000]
    numbers = numbers[~np.isnan(numbers)]
    if len(numbers) < 10 or numbers.min() < 1900_00_00 or numbers.max() > 2100_00_00:
        return False
    return bool(np.isin(numbers // 100 % 100, range(1, 13)).all() and np.isin(numbers % 100, range(1, 32)).all())


def possible_orders(labels: Sequence[str]) -> list[DateOrder]:
    """The orders of day and month that the texts allow. Where the order makes no difference, just the first."""
    pairs = [(int(match[1]), int(match[3])) for label in labels if (match := _YEAR_LAST.match(label))]
    impossible = [sum(second > 12 for _, second in pairs), sum(first > 12 for first, _ in pairs)]
    if all(first == second for first, second in pairs):
        return [ORDERS[0]]
    return [order for order, misfits in zip(ORDERS, impossible, strict=True) if misfits == min(impossible)]


def order_of(table: Table, names: Sequence[str], given: DateOrder | None) -> DateOrder | None:
    """The order of day and month in these columns, or None where they could be swapped."""
    orders = possible_orders([label for name in names for label in table.columns.levels.get(name, ())])
    return given or (orders[0] if len(orders) == 1 else None)


def parsed(labels: Sequence[str], order: DateOrder) -> Array:
    """Each text as days since 1970, or NaN where it is no date, or stands for none as 9999-12-31 does."""
    import pandas as pd

    texts = pd.Series(labels, dtype=str).str.replace(_TIME_OF_DAY, "", regex=True)
    texts = texts.str.replace(r"[-/., ]+", "-", regex=True)
    day_and_month = "%d-%m" if order == "day-first" else "%m-%d"
    days = np.full(len(texts), np.nan)
    for spelling in (_ISO, f"{day_and_month}-%Y", f"{day_and_month}-%y", *_OTHERS):
        if not (unread := np.isnan(days)).any():
            break
        read = pd.to_datetime(texts[unread], format=spelling, errors="coerce")
        if "%y" in spelling:  # a year of two digits is not in the future
            read = read.where(read.dt.year <= date.today().year, read - pd.DateOffset(years=100))
        days[unread] = np.where(read.dt.year.between(1850, 2200), read.to_numpy("datetime64[D]").astype(float), np.nan)
    return days


def days_in(table: Table, name: str, order: DateOrder) -> Array:
    """A column of dates as days since 1970, NaN for a gap."""
    codes, labels = table.categories(name)
    return np.append(parsed(labels, order), np.nan)[codes]


def as_years(days: Array) -> Array:
    """Days since 1970 as calendar years with a fraction: 1 January 1985 is 1985.0."""
    year = np.nan_to_num(days).astype("datetime64[D]").astype("datetime64[Y]")
    first, next_first = (each.astype("datetime64[D]").astype(float) for each in (year, year + 1))
    return 1970 + year.astype(float) + (days - first) / (next_first - first)


def ordinal(typed: str, order: DateOrder | None = None) -> float:
    """A typed number as it is, or a typed date as a calendar year with a fraction."""
    try:
        return float(typed)
    except ValueError:
        orders = [order] if order else possible_orders([typed.strip()])
    days = parsed([typed.strip()], orders[0])
    if len(orders) > 1 or np.isnan(days[0]):
        raise InputError(f"“{typed}” is not a number or a clear date. Write a date as year-month-day, like 2015-12-31.")
    return float(as_years(days)[0])


def orderable(table: Table, name: str, given: DateOrder | None) -> Array:
    """A column of dates as calendar years with a fraction, on the scale of `ordinal`."""
    order = order_of(table, [name], given)
    if not order:
        raise InputError(
            f"The dates in “{name}”, such as {table.columns.levels[name][0]}, could have the day or the month first. "
            "Say which.",
            option="date_order",
        )
    return as_years(days_in(table, name, order))
