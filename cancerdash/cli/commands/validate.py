"""Score a saved model on an outside cohort with known outcomes."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from cancerdash.cli import options, output

if TYPE_CHECKING:
    from cancerdash.model.external_validation import ExternalValidation


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a model file, or a study folder (its best model)")
    options.add_data(parser)
    options.add_roles(parser)
    parser.add_argument("--subgroup", metavar="COL", help="also score each value, or each third, of this column")
    options.add_json(parser)


def run(args: Namespace) -> None:
    from cancerdash.api import load_model
    from cancerdash.model.external_cohort import read_external
    from cancerdash.model.external_validation import ExternalValidation

    model = load_model(args.model)
    validation = ExternalValidation.of(
        model, read_external(model, args.data, options.roles_from(args), options.layout_from(args))
    )
    if args.json:
        output.print_json(validation.describe(args.subgroup))
    else:
        _print(validation, args.subgroup)


def _print(validation: "ExternalValidation", subgroup: str | None) -> None:
    from cancerdash.report.text import comparisons

    by_subgroup = comparisons.subgroups(validation, subgroup) if subgroup else []
    output.print_paragraph(comparisons.about_validation(validation))
    for note in (*validation.warnings, *validation.external.notes):
        output.print_paragraph(note, "- ")
    scores = comparisons.validation_scores(validation)
    for rows in filter(
        None, (scores, comparisons.calibration(validation), by_subgroup, comparisons.shifts(validation))
    ):
        print()
        output.print_table(rows)
