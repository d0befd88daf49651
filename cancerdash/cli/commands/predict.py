"""Apply a saved model to new patients or images."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from cancerdash.cli import options, output
from cancerdash.cli.recoding import add_recoding, recoding_from
from cancerdash.errors import InputError

if TYPE_CHECKING:
    from cancerdash.model.predict import Prediction, Predictions

FEW = 10  # up to this many rows get their reasons unasked
MOST_PRINTED, REASONS_PRINTED = 100, 5


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a model file, or a study folder (its best model)")
    options.add_data(parser)
    parser.add_argument("--prevalence", type=float, metavar="SHARE", help="the positive class's share of your patients")
    parser.add_argument("--confidence", type=float, default=0.9, metavar="P", help="0.8, 0.9 (default), 0.95 or 0.99")
    parser.add_argument(
        "--reasons", type=int, metavar="N", help=f"explain the first N rows (default: all, if there are at most {FEW})"
    )
    parser.add_argument("--out", type=Path, metavar="FILE", help="a .csv or .xlsx of all rows, or an .html of one")
    add_recoding(parser)
    options.add_json(parser)


def run(args: Namespace) -> None:
    from cancerdash.api import load_model, save_predictions

    if args.out and args.out.resolve() in [Path(each).resolve() for each in args.data]:
        raise InputError(f"“{args.out}” is the data itself. Choose another name.", option="out")
    predictions = load_model(args.model).predict(
        *args.data,
        prevalence=args.prevalence,
        confidence=args.confidence,
        layout=options.layout_from(args),
        recoding=recoding_from(args),
    )
    explained = args.reasons
    if explained is None:
        explained = FEW if len(predictions) <= FEW else 0
    if args.out:
        save_predictions(predictions, args.out)
    if args.json:
        output.print_json(predictions.describe(explained))
    else:
        _print(predictions, explained)


def _print(predictions: "Predictions", explained: int) -> None:
    from cancerdash.model.predict import NOTICE
    from cancerdash.report.text import answer

    output.print_paragraph(answer.about_model(predictions.model))
    for note in (*predictions.rows.warnings, *predictions.rows.notes):
        output.print_paragraph(note, "- ")
    for prediction in predictions[:MOST_PRINTED]:
        print()
        _print_one(prediction, prediction.row < explained)
    print()
    if len(predictions) > MOST_PRINTED:
        print(f"These are the first {MOST_PRINTED} of {len(predictions):,} rows. For all, use --out or --json.")
    output.print_paragraph(NOTICE)


def _print_one(prediction: "Prediction", explained: bool) -> None:
    from cancerdash.report.text import answer

    who = f"Row {prediction.row + 1}" + (f" ({prediction.id})" if prediction.id else "")
    if prediction.refused:
        output.print_paragraph(f"{who}: No prediction. {prediction.refused}")
        return
    output.print_paragraph(f"{who}: {answer.in_words(prediction)} {answer.in_context(prediction)}")
    if explained and (reasons := prediction.reasons):
        effects = (f"{answer.reason_name(r)} ({answer.points(r.effect)})" for r in reasons.leading(REASONS_PRINTED))
        output.print_paragraph(f"Reasons, in points of probability: {'; '.join(effects)}.", "- ")
    for caution in prediction.cautions:
        if caution not in prediction.batch.rows.warnings:  # those stand once, at the top
            output.print_paragraph(caution, "- ")
