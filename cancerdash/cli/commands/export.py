"""Write a logistic, Cox or elastic-net model as a calculator that works offline."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

LINEAR = ("logistic", "cox", "elastic-net")


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", metavar="MODEL", help="a model file, or a study folder")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.html", help="the page to write")
    parser.add_argument("--model", metavar="NAME", help="which of a study's models (default: its best)")


def run(args: Namespace) -> None:
    from cancerdash.api import Model, load_model, load_study, save_calculator
    from cancerdash.errors import InputError
    from cancerdash.report.documents.calculator import NO_CALCULATOR

    model, is_study = load_model(args.path), Path(args.path).is_dir()
    if args.model and args.model != model.name:
        if not is_study:
            raise InputError(
                f"That file holds only the model “{model.name}”. Give its study's folder to choose another."
            )
        model = replace(Model.of(load_study(args.path), args.model), title=model.title)
    if is_study and not model.equation:
        linear = [name for name, each in model.recipe.contenders.items() if each.step.method.name in LINEAR]
        others = [name for name in linear if name != model.name]
        remedy = f"Of this study's models, choose {' or '.join(others)}." if others else "Train such a model."
        raise InputError(f"The model “{model.name}” has no calculator. {NO_CALCULATOR} {remedy}", option="model")
    save_calculator(model, args.out)
    print(f"Wrote a calculator for {model.full_label} to {args.out}")
