"""A linear model as one web page that works offline. It holds the equation and the columns' ranges, and no row."""

import json
from typing import Any, cast

from cancerdash.errors import InputError
from cancerdash.model.equation import MOST_COLUMNS, Equation
from cancerdash.model.intake import gaps, platform, ranges
from cancerdash.model.intake.table import TableIntake
from cancerdash.model.model import Model
from cancerdash.outcomes.estimand import CONFIDENCES
from cancerdash.report.documents.rendering import render
from cancerdash.report.text import answer, equation
from cancerdash.report.text.outcomes import wording_of

NO_CALCULATOR = (
    "A calculator needs a model that is an equation: logistic or Cox regression or the elastic net, on up to "
    f"{MOST_COLUMNS} columns of a table, with no smoothing and no normalising of counts."
)


def calculator_page(model: Model) -> str:
    if not model.equation:
        raise InputError(f"This model, {model.label}, has no calculator. {NO_CALCULATOR}")
    data = _data(model, model.equation)
    return render(
        "calculator.html",
        model=model,
        about=answer.about_model(model),
        scores=answer.held_out_scores(model),
        blocks=equation.blocks(model),
        columns=data["columns"],
        confidences=CONFIDENCES,
        # JSON has no infinity and no NaN. A bound that is absent becomes null.
        data=json.loads(json.dumps(data, default=lambda array: array.tolist()), parse_constant=lambda _: None),
    )


def _data(model: Model, linear: Equation) -> dict[str, Any]:
    """Every threshold and sentence comes from the code that `predict` runs, so that the script only applies them."""
    intake, estimand = cast(TableIntake, model.intake), model.estimand
    checks, weights = intake.ranges, intake.explainer.weights
    compared = platform.compared(model.profile, intake.needed_genes)
    columns = [
        {
            "name": name,
            "levels": model.needs.levels.get(name),
            "trainingHad": checks.training_had(at),
            "trained": checks.trained[:, at],
            "sameUnit": checks.same_unit[:, at],
            "possible": checks.possible[:, at],
            "codes": checks.codes.get(at),
            "missingCodes": model.missing_codes.get(name, []),
            "weight": weights[at],
            "hadGaps": model.profile.had_gaps[at],
            "geneLimits": model.profile.limits[:, at] if compared[at] else None,
            **vars(contribution),
        }
        for at, (name, contribution) in enumerate(zip(model.needs.names, linear.contributions, strict=True))
    ]
    return {
        "columns": columns,
        "intercepts": linear.intercepts,
        "link": wording_of(model.outcome).link(model).for_calculator(),
        "labels": estimand.labels,
        "befalls": [estimand.befalls(each) for each in range(len(estimand.labels))],
        "shares": estimand.shares,
        "thresholds": estimand.thresholds,
        "cutoffs": model.conformal_cutoffs,
        "cautions": model.all_cautions,
        "mostGaps": intake.gaps.most,
        "mostWeight": gaps.MOST_MISSING,
        "fewestGenes": platform.FEWEST_COMPARED,
        "mostOutside": platform.most_outside(model.profile),
        "named": ranges.NAMED,
        "sentences": {
            **ranges.SENTENCES,
            **gaps.SENTENCES,
            **answer.SENTENCES,
            "gaps": intake.gaps.sentence,
            "off_scale": platform.OFF_SCALE,
        },
    }
