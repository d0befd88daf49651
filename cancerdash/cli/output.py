"""What commands print."""

import json
import math
import re
import shlex
import sys
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from cancerdash.progress import PART, Event

if TYPE_CHECKING:
    from cancerdash.data.cohort import Cohort
    from cancerdash.findings import Question

WIDTH = 100
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def print_json(data: Any) -> None:
    print(json.dumps(_finite(data), indent=2, allow_nan=False))


def _finite(data: Any) -> Any:
    """JSON has no NaN, so a value that does not exist is null."""
    if isinstance(data, dict):
        return {key: _finite(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [_finite(value) for value in data]
    return None if isinstance(data, float) and not math.isfinite(data) else data


def print_line(text: str) -> None:
    """Print users' text without letting it steer the terminal, in whatever encoding that has."""
    encoding = sys.stdout.encoding or "utf-8"
    print(_CONTROL.sub("?", text).encode(encoding, "replace").decode(encoding))


def print_paragraph(text: str, bullet: str = "") -> None:
    print_line(textwrap.fill(text, WIDTH, initial_indent=bullet, subsequent_indent=" " * len(bullet)))


def print_table(rows: Sequence[dict[str, str]]) -> None:
    widths = {column: max(len(column), *(len(row[column]) for row in rows)) for column in rows[0]}
    for row in ({column: column for column in widths}, *rows):
        print_line("  ".join(row[column].ljust(width) for column, width in widths.items()).rstrip())


def print_cohort(cohort: "Cohort") -> None:
    from cancerdash.report.text.sentences import about_cohort
    from cancerdash.report.text.writeup.cohort import about_flow

    print_paragraph(f"{cohort.name}: {about_cohort(cohort)} {about_flow(cohort)}")
    for finding in cohort.findings:
        print_paragraph(f"[{finding.kind}] {finding.message}", "- ")
    for question in cohort.questions:
        print_line(f"? {question_text(question)}")


def question_text(question: "Question") -> str:
    """The question, and under it each answer with the options that give it."""
    from cancerdash.data.roles import flag, flags

    lines = [textwrap.fill(question.message, WIDTH - 2, subsequent_indent="  ")]
    for answer in question.answers:
        said = f"{answer.label}. {answer.evidence}"
        lines += [textwrap.fill(said, WIDTH, initial_indent="  - ", subsequent_indent="    ")]
        lines += [f"      {shlex.join(flags(answer.options))}"]
    return "\n".join(lines if question.answers else [*lines, f"      {flag(question.option)}"])


def show_progress(event: Event) -> None:
    """A listener that keeps one line of a terminal up to date. A log or a pipe gets a line each time."""
    quantity, per, line = event.series
    if per == PART and event.step:
        text = f"{quantity}: {event.step:,.0f} of {event.value:,.0f}"
    elif event.fold == 1 and per == "Iteration" and "best" in line:  # a search can be long before any fold is done
        text = f"{event.source}, fold 1, iteration {event.step:.0f}: {quantity.lower()} {event.value:.4f}"
    else:
        return
    lasting = not sys.stderr.isatty() or (per == PART and event.step == event.value)
    print(text.ljust(WIDTH * sys.stderr.isatty() * 3 // 4), end="\n" if lasting else "\r", file=sys.stderr, flush=True)
