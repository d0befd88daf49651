"""A paper's claims beside our runs: in sentences and tables."""

from collections.abc import Collection, Sequence

from cancerdash.methods.diagnostics import Grid
from cancerdash.metrics.classification import METRICS
from cancerdash.metrics.score import Score
from cancerdash.papers.paper import Claim, Paper
from cancerdash.papers.result import Checked, Gain, Reproduction
from cancerdash.papers.switches import SWITCHES
from cancerdash.report.text.tables import Rows
from cancerdash.words import listing

REPORTED, PUBLISHED, SWITCHED, LEAK_FREE = "Reported", "As published", "Your switches", "Leak-free"
ACCURACY = METRICS["accuracy"]
GAINS_NOTE = "Points of accuracy that the step adds. A leak-free interval that holds 0 shows neither gain nor loss."
DEFAULTS_NOTE = (
    "What our default recipe gives, corrected for picking the best model. Among uneven classes it gives up some "
    "accuracy to find the rare one, which the papers' pipelines do not."
)


def answer(result: Reproduction) -> str:
    claim = result.claims[0]
    return (
        f"The paper reports {claim.reported:.1%}. Its protocol gives {claim.as_published.value:.1%} here, "
        f"and ours {claim.leak_free.value:.1%}."
    )


def how_measured(result: Reproduction) -> str:
    claim = result.claims[0]
    return (
        f"{claim.name}. Run on {listing(result.data)}. Ours, the leak-free one, is {result.validation}, with "
        f"every step fitted on training rows and a patient's rows on one side. Brackets hold 95% intervals. "
        f"Always giving the commonest answer scores {claim.baseline:.1%}."
    )


def scores_by_protocol(claim: Checked, on: Collection[str] | None) -> dict[str, Score]:
    """`on` is None while the switches stand as published."""
    switched = {} if on is None else {SWITCHED: claim.under(on)}
    return {PUBLISHED: claim.as_published, **switched, LEAK_FREE: claim.leak_free}


def _reported(model: str, claim: Claim | Checked) -> dict[str, str]:
    metric = METRICS[claim.metric]
    return {"Model": model, "Score": metric.label, REPORTED: metric.show(claim.reported)}


def _titled(claims: Sequence[Claim | Checked], rows: Rows) -> dict[str, Rows]:
    tables: dict[str, Rows] = {}
    for claim, row in zip(claims, rows, strict=True):
        tables.setdefault(f"{claim.table} · {claim.source}", []).append(row)
    return tables


def reported_tables(paper: Paper) -> dict[str, Rows]:
    return _titled(paper.claims, [_reported(paper.model_label(claim), claim) for claim in paper.claims])


def claim_tables(result: Reproduction, on: Collection[str] | None = None) -> dict[str, Rows]:
    rows = [
        _reported(claim.model, claim)
        | {name: METRICS[claim.metric].show_score(score) for name, score in scores_by_protocol(claim, on).items()}
        for claim in result.claims
    ]
    return _titled(result.claims, rows)


def switch_table(paper: Paper, result: Reproduction) -> Rows:
    """The headline with each switch alone turned the other way."""
    return [
        {
            "Switch": SWITCHES[name].label,
            "In the paper": "stated, so on" if reading.stated else "our hypothesis, so off",
            "Turned the other way": ACCURACY.show_score(result.claims[0].under(paper.stated ^ {name})),
        }
        for name, reading in paper.switches.items()
    ]


def gain_table(gains: Sequence[Gain]) -> Rows:
    return [
        {
            "Step": gain.step,
            "Model": gain.model,
            REPORTED: _points(gain.reported),
            PUBLISHED: _points(gain.as_published),
            LEAK_FREE: "{} ({} to {})".format(*(_points(value) for _, value in gain.leak_free)),
        }
        for gain in gains
    ]


def _points(share: float | None) -> str:
    return "–" if share is None else f"{100 * share:+z.1f}"


def default_table(result: Reproduction) -> Rows:
    return [
        {"Data": each.data, "Recipe": f"{', '.join(each.steps)}; {each.validation}", "Scores": "; ".join(each.shown)}
        for each in result.defaults
    ]


def grid_rows(grid: Grid) -> Rows:
    return [dict(zip(grid.header, map(str, row), strict=True)) for row in grid.rows]
