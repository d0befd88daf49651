"""The options that several commands take."""

from argparse import ArgumentParser, Namespace, _ArgumentGroup
from pathlib import Path
from typing import TYPE_CHECKING

from cancerdash.cli.output import question_text
from cancerdash.errors import InputError

if TYPE_CHECKING:
    from cancerdash.data.cohort import Cohort
    from cancerdash.data.roles import Layout, Roles


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def add_workspace(parser: ArgumentParser) -> None:
    parser.add_argument("--workspace", type=Path, metavar="DIR", help="where studies are kept")


def add_data(parser: ArgumentParser) -> None:
    parser.add_argument("data", nargs="+", metavar="DATA", help="files to join, a folder or zip of images, or a sample")
    group = parser.add_argument_group("reading")
    group.add_argument("--sheet", help="the sheet of a workbook (default: the largest)")
    group.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, where it is unclear")
    group.add_argument("--genes-in", choices=["rows", "columns"], help="which way a matrix runs")
    _add_list(group, "--categorical", "COL", "a column of categories, even if they are written as numbers")
    _add_list(group, "--numeric", "COL", "a column of numbers, whatever it looks like")
    _add_list(group, "--missing", "COL=VALUE", "a code that stands for a gap, such as age=999")
    group.add_argument("--annotation", metavar="FILE", help="a table that maps probes to genes")
    group.add_argument("--class-level", type=int, metavar="N", help="the level of folders that holds images' classes")
    _add_list(group, "--shared-with", "FILE", "keep only the genes that this second cohort also has")
    group.add_argument(
        "--label-order", choices=["first-seen", "numbered"], help="how a CLS file's names go with labels"
    )
    group.add_argument("--file-ids", choices=["shared", "separate"], help="whether stacked files share their ids")
    group.add_argument("--repeated-genes", choices=["merge", "apart"], help="what becomes of several rows of one gene")
    group.add_argument("--strand", choices=["none", "forward", "reverse"], help="which of STAR's counts to read")


def add_roles(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("roles (what is left out is inferred)")
    group.add_argument("--target", metavar="COL", help="the column of classes")
    positive = "the disease or event, set against the rest; if repeated, the values count as one"
    group.add_argument("--positive", action="append", default=[], metavar="LABEL", help=positive)
    group.add_argument("--patient", metavar="COL", help="the column that says whose row it is ('' for none)")
    group.add_argument("--time", metavar="COL", help="the time to the event, or to the last visit")
    group.add_argument("--start", metavar="COL", help="in place of a time, the date on which follow-up starts")
    _add_list(group, "--end", "COL", "the date on which it ends; of several, a row's earliest")
    group.add_argument("--date-order", choices=["day-first", "month-first"], help="how to read 03/04/2015")
    group.add_argument("--event", metavar="COL", help="whether the event happened")
    group.add_argument("--endpoint", metavar="WORDS", help="what to call the event, such as 'relapse'")
    group.add_argument("--competing", metavar="COL", help="an event that rules the other out ('' for none)")
    group.add_argument("--unit", choices=["hours", "days", "weeks", "months", "years"], help="the time's unit")
    group = parser.add_argument_group("rows and columns")
    conditions = "only the rows that meet COL=A, COL=A,B, COL!=A, COL>=N and so on; may be repeated"
    group.add_argument("--where", action="append", default=[], metavar="CONDITION", help=conditions)
    _add_list(group, "--features", "COL", "learn from these columns only")
    _add_list(group, "--drop", "COL", "a column to leave out")
    _add_list(group, "--keep", "COL", "a column to keep, whatever the findings say")
    _add_list(group, "--merge", "OLD=NEW", "rename a class; classes with the same name are merged")
    _add_list(group, "--omit", "LABEL", "a class, or a value of the event, whose rows are left out")
    group.add_argument("--split-copies", action="store_true", help="let copies fall on both sides of a split")


def _add_list(group: _ArgumentGroup, flag: str, metavar: str, text: str) -> None:
    group.add_argument(flag, action="extend", nargs="+", default=[], metavar=metavar, help=text)


def layout_from(args: Namespace) -> "Layout":
    from cancerdash.data.roles import Layout

    return Layout(**{name: getattr(args, name) for name in Layout.model_fields})


def roles_from(args: Namespace) -> "Roles":
    from cancerdash.data.roles import Roles

    if unpaired := [pair for pair in args.merge if "=" not in pair]:
        raise InputError(f"Write a class's new name as OLD=NEW, not “{unpaired[0]}”.", option="merge")
    given = {name: getattr(args, name) for name in Roles.model_fields}
    merge = dict(pair.rsplit("=", 1) for pair in args.merge)
    return Roles.model_validate(given | {"merge": merge, "positive": ",".join(args.positive) or None})


def cohort_from(args: Namespace) -> "Cohort":
    from cancerdash.data.read import read

    return read(args.data, roles_from(args), layout_from(args))[0]


def answered_cohort_from(args: Namespace) -> "Cohort":
    """The cohort, or an error that gives each blocking question with the options that answer it."""
    cohort = cohort_from(args)
    if blocking := [question for question in cohort.questions if question.blocking]:
        raise InputError("\n".join(map(question_text, blocking)))
    return cohort
