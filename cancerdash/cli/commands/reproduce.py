"""Check a paper: its claims, beside its own protocol and ours."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from cancerdash.cli import options, output
from cancerdash.paths import ASSETS
from cancerdash.progress import listening

if TYPE_CHECKING:
    from cancerdash.papers.paper import Paper
    from cancerdash.papers.result import Reproduction


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paper", metavar="PAPER", help="\n".join(sorted(p.stem for p in ASSETS.glob("papers/*.toml"))))
    parser.add_argument(
        "--data", type=Path, nargs="+", default=[], metavar="PATH", help="the paper's data, or a folder that holds it"
    )
    parser.add_argument("--target", metavar="COL", help="the column of classes, where that is not clear")
    parser.add_argument("--workers", type=int, metavar="N", help="processes to use (default: one a core)")
    options.add_json(parser)


def run(args: Namespace) -> None:
    from cancerdash.papers.datasets import cohorts_for
    from cancerdash.papers.paper import paper_called
    from cancerdash.papers.reproduce import reproduce
    from cancerdash.study.executors.base import Processes

    paper = paper_called(args.paper)
    with listening(output.show_progress):
        result = reproduce(paper, cohorts_for(paper, args.data, args.target), Processes(args.workers))
    if args.json:
        output.print_json(result.model_dump() | paper.model_dump(include={"doi", "switches", "differences", "guesses"}))
    else:
        _print(paper, result)


def _print(paper: "Paper", result: "Reproduction") -> None:
    from cancerdash.report.text import papers

    output.print_paragraph(f"{paper.authors}, doi:{paper.doi}. {paper.question}")
    _section(papers.answer(result), [papers.how_measured(result), paper.review])
    if result.caveats:
        _section("What can flatter the scores as published", result.caveats)
    tables = papers.claim_tables(result) | {"The headline under each switch": papers.switch_table(paper, result)}
    tables[papers.GAINS_NOTE] = papers.gain_table(result.ablations)
    tables |= {f"{grid.title}. {grid.note}": papers.grid_rows(grid) for grid in result.tables}
    for title, rows in tables.items():
        if rows:
            print()
            output.print_paragraph(title)
            output.print_table(rows)
    _section("Our default recipe", (". ".join(row.values()) for row in papers.default_table(result)))
    _section("How our run differs", paper.differences)
    _section("Where the text left us to guess", paper.guesses)


def _section(title: str, points: Iterable[str]) -> None:
    output.print_line(f"\n{title}")
    for point in points:
        output.print_paragraph(point, "- ")
