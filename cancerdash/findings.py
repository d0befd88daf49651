"""What the user is told about the data."""

from typing import Any

from pydantic import BaseModel


class Answer(BaseModel, frozen=True):
    """One reading that a question, or a finding's undo, offers."""

    label: str
    evidence: str = ""
    options: dict[str, Any]  # the fields of `Roles` or `Layout` that give this reading


class Finding(BaseModel, frozen=True):
    """Something in the data that could mislead: what it is, why it matters and what was done."""

    kind: str
    message: str
    columns: tuple[str, ...] = ()
    rows: tuple[int, ...] = ()  # counted from 1, among the data rows of the file
    caution: bool = False  # it still bears on the result, so it is shown beside the score
    undo: Answer | None = None  # the options that reverse what was done


class Question(BaseModel, frozen=True):
    """Something that the data leaves open: two readings are plausible, and they give different results."""

    about: str  # such as "outcome", "event", "unit" or "patient"
    message: str
    option: str  # the option that answers it, as in Python
    answers: tuple[Answer, ...] = ()
    blocking: bool = True  # no study can be run until it is answered
