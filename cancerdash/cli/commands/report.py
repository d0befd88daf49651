"""Write a study's report, as one HTML file that works offline."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from cancerdash.cli import options, output


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("study", type=Path, metavar="STUDY", help="the folder that `cancerdash train` printed")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.html", help="the file to write")
    parser.add_argument("--split-by", metavar="COL", help="split Table 1 by this column (default: the outcome)")
    options.add_json(parser)


def run(args: Namespace) -> None:
    from cancerdash.api import save_report

    save_report(args.study, args.out, split_by=args.split_by)
    if args.json:
        output.print_json({"report": str(args.out)})
    else:
        output.print_line(f"Wrote {args.out}")
