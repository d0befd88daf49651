"""What the user says about a file. Whatever is left unsaid is inferred."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import BaseModel

from cancerdash.findings import Answer

Unit = Literal["hours", "days", "weeks", "months", "years"]
DateOrder = Literal["day-first", "month-first"]


class Options(BaseModel, frozen=True, extra="forbid", coerce_numbers_to_str=True):
    def changed(self, **fields: Any) -> Self:
        return self.model_copy(update=fields)

    def answered(self, answer: Answer) -> Self:
        """With those of the answer's options that are its own fields. A list is added to, and not replaced."""
        fields = self.model_dump()
        for name in answer.options.keys() & fields:
            old, new = fields[name], answer.options[name]
            fields[name] = tuple(dict.fromkeys([*old, *new])) if isinstance(old, tuple) else new
        return self.model_validate(fields)


class Layout(Options, frozen=True):
    """How to read the file."""

    sheet: str | None = None
    decimal: Literal[".", ","] | None = None
    genes_in: Literal["rows", "columns"] | None = None
    categorical: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()  # codes for a gap, each as COLUMN=VALUE
    annotation: str | None = None  # a file that maps probes to genes
    class_level: int | None = None  # for images, the level of folders that holds the classes
    shared_with: tuple[str, ...] = ()  # a second cohort's files; only the genes that they also have are kept
    label_order: Literal["first-seen", "numbered"] | None = None  # how a CLS file's names go with its labels
    file_ids: Literal["shared", "separate"] | None = None  # whether an id in two stacked files is one patient
    repeated_genes: Literal["merge", "apart"] | None = None  # what becomes of several rows of one gene
    strand: Literal["none", "forward", "reverse"] | None = None  # which of STAR's columns of counts to read


class Roles(Options, frozen=True):
    """What its rows and columns are for."""

    target: str | None = None
    positive: str | None = None  # the disease or event; several values, with commas between them, count as one
    patient: str | None = None  # "" for none
    time: str | None = None
    start: str | None = None  # in place of a time: follow-up runs from this date
    end: tuple[str, ...] = ()  # to a row's earliest of these
    date_order: DateOrder | None = None
    event: str | None = None
    endpoint: str | None = None  # the event in words, to follow "the chance of"
    competing: str | None = None  # an event that rules the other out, such as death before recurrence; "" for none
    unit: Unit | None = None
    where: tuple[str, ...] = ()  # conditions that a row must meet, such as `stage=I,II` or `age>=50`
    features: tuple[str, ...] = ()  # the only columns to learn from
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()  # features, whatever the findings say of them
    merge: dict[str, str] = {}  # a class's new name; classes with the same one are merged
    omit: tuple[str, ...] = ()  # classes whose rows are left out
    split_copies: bool = False  # let copies fall on both sides of a split


def flag(option: str) -> str:
    return f"--{option.replace('_', '-')}"


def flags(options: Mapping[str, Any]) -> list[str]:
    """Fields of `Roles` and `Layout` as the words of a command, not yet quoted for a shell."""
    words = []
    for name, value in options.items():
        if value is True:
            words.append(flag(name))
        elif isinstance(value, dict):
            words += [f"{flag(name)}={old}={new}" for old, new in value.items()]
        elif isinstance(value, tuple | list):
            words += [f"{flag(name)}={each}" for each in value]
        elif value is not None and value is not False:
            words.append(f"{flag(name)}={value}")
    return words
