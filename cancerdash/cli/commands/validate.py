"""Score a saved model on an outside cohort with known outcomes."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from cancerdash.cli import options, output
from cancerdash.cli.recoding import add_recoding, recoding_from

if TYPE_CHECKING:
    from cancerdash.model.external_validation import ExternalValidation


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a model file, or a study folder (its best model)")
    options.add_data(parser)
    options.add_roles(parser)
    parser.add_argument("--subgroup", metavar="COL", help="also score each value, or each third, of this column")
    add_recoding(parser)
    options.add_json(parser)


def run(args: Namespace) -> None:
    from cancerdash.api import load_model
    from cancerdash.model.external_validation import validate
    from cancerdash.report.text.external import about_validation

    reading = options.roles_from(args), options.layout_from(args), recoding_from(args)
    validation = validate(load_model(args.model), args.data, *reading)
    if args.json:
        output.print_json(validation.describe(args.subgroup) | {"headline": about_validation(validation)})
    else:
        _print(validation, args.subgroup)


def _print(validation: "ExternalValidation", subgroup: str | None) -> None:
    from cancerdash.report.text import external

    by_subgroup = external.subgroups(validation, subgroup) if subgroup else []
    output.print_paragraph(external.about_validation(validation))
    for note in (*validation.warnings, *validation.external.notes):
        output.print_paragraph(note, "- ")
    if validation.external.rows.unmatched:
        output.print_paragraph("To match a column or its values to the model's, use --map or --map-value.", "- ")
    print()
    output.print_table(external.validation_scores(validation))
    output.print_paragraph(external.about_scores(validation))
    for rows in filter(None, (external.calibration(validation), by_subgroup, external.shifts(validation))):
        print()
        output.print_table(rows)
