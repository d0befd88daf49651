"""A linear model's full equation, in words and rows: enough to reproduce its predictions without this software."""

from cancerdash.arrays import Array
from cancerdash.model.equation import Contribution
from cancerdash.model.model import Model
from cancerdash.report.text.links import in_full
from cancerdash.report.text.outcomes import wording_of
from cancerdash.report.text.tables import Rows, TitledTable


def blocks(model: Model) -> list[str | TitledTable]:
    """Paragraphs and tables. They are empty for a model that has no equation."""
    if not (equation := model.equation):
        return []
    link = wording_of(model.outcome).link(model)
    slopes, offsets = link.calibration
    shown = len(link.names)

    def cells(heading: str, values: Array | None) -> dict[str, str]:
        texts = [""] * shown if values is None else map(in_full, values[:shown] * slopes)
        return dict(zip([heading] if shown == 1 else [f"{heading}, {n}" for n in link.names], texts, strict=True))

    intercepts = map(in_full, equation.intercepts[:shown] * slopes + offsets)
    first = dict(zip(cells("Coefficient", None), intercepts, strict=True))
    rows: Rows = [{"Term": "Constant", **first, **cells("If missing", None)}]
    for name, contribution in zip(model.needs.names, equation.contributions, strict=True):
        terms = _terms(name, model.needs.levels.get(name), contribution)
        for number, (term, coefficients) in enumerate(zip(terms, contribution.coefficients, strict=True)):
            missing = cells("If missing", None if number else contribution.missing)
            rows.append({"Term": term, **cells("Coefficient", coefficients), **missing})
    note = (
        "A linear predictor, LP, is the constant plus each term times its coefficient. A category's term is 1 where "
        "it holds, and 0 elsewhere. For a missing value, add the number under “If missing” in place of all that "
        "column's terms. The coefficients include the model's penalty and its calibration, so they are for "
        "predicting, and are no estimates of effects."
    )
    return [TitledTable(rows, f"The equation of {model.label}", note), *link.blocks()]


def _terms(name: str, levels: tuple[str, ...] | None, contribution: Contribution) -> list[str]:
    if levels:
        return [f"{name} = {level}" for level in levels]
    x = f"log₂(1 + {name})" if contribution.logged else name
    return [x, *(f"max({x} {'−' if knot >= 0 else '+'} {in_full(abs(knot))}, 0)³" for knot in contribution.knots)]
