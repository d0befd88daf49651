"""Write a logistic, Cox or elastic-net model as a calculator that works offline."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from cancerdash.cli import output
from cancerdash.errors import InputError

if TYPE_CHECKING:
    from cancerdash.model.model import Model

LINEAR = ("logistic", "cox", "elastic-net")


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", metavar="MODEL", help="a model file, or a study folder")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.html", help="the page to write")
    parser.add_argument(
        "--model", metavar="NAME", help="which of a study's models (default: its best that is an equation)"
    )


def run(args: Namespace) -> None:
    from cancerdash.api import load_model, save_calculator

    best = model = load_model(args.path)
    if Path(args.path).is_dir() and (args.model or not best.equation):
        model = replace(_of_study(args.path, args.model) or best, title=best.title)
    elif args.model not in (None, best.name):
        raise InputError(f"That file holds only the model “{best.name}”. Give its study's folder to choose another.")
    save_calculator(model, args.out)
    output.print_line(f"Wrote a calculator for {model.full_label} to {args.out}")
    if model.name != best.name:
        ranking = best.outcome.ranking_metric
        metric = best.outcome.metrics[ranking]
        own, other = (metric.show_score(each.scores[ranking]) for each in (model, best))
        output.print_paragraph(
            f"Its {metric.label} is {own}. The study's best model is {best.label}, with {other}"
            f"{'' if best.equation else ', but that is no equation'}. `predict` on the study's folder uses the best "
            "model, so its answers will differ from the calculator's."
        )


def _of_study(path: str, name: str | None) -> "Model | None":
    """The model of that name, or else the best of those that are equations."""
    from cancerdash.api import Model, load_study

    study = load_study(path)
    scores, ranking = study.summary.models, study.cohort.outcome.ranking_metric
    linear = [each for each in scores if study.recipe.contenders[each].step.method.name in LINEAR]
    name = name or max(linear, key=lambda each: scores[each][ranking].value, default=None)
    return Model.of(study, name) if name else None
