"""What a search was worth, in a sentence and a table."""

from collections.abc import Sequence

from cancerdash.outcomes.base import Outcome
from cancerdash.study.analyses.gains import Gain
from cancerdash.words import listing


def verdict(gains: Sequence[Gain], outcome: Outcome, search: str, rival: str) -> str:
    """A gain counts only where the whole of its interval is above 0."""
    metric = outcome.metrics[outcome.ranking_metric].label
    better = [gain.model for gain in gains if gain.difference[outcome.ranking_metric].low > 0]
    worse = [gain.model for gain in gains if gain.difference[outcome.ranking_metric].high < 0]
    lost = f" It lowered that of {listing(worse)}." if worse else ""
    if not better:
        return f"Against {rival}, {search} gained nothing: no rise in held-out {metric} stands out from chance.{lost}"
    luck = f" Among {len(gains)} models, one rise may be luck." if len(better) == 1 and len(gains) > 1 else ""
    return f"Against {rival}, {search} raised the held-out {metric} of {listing(better)}.{lost}{luck}"


def table(gains: Sequence[Gain], outcome: Outcome, before: str, after: str) -> list[dict[str, str]]:
    rows = [{"Model": gain.model} for gain in gains]
    for name in outcome.headline[:2]:
        metric = outcome.metrics[name]
        for row, gain in zip(rows, gains, strict=True):
            both = (metric.show(scores[name].value) for scores in (gain.before, gain.after))
            row[f"{metric.label}, {before.lower()} → {after.lower()}"] = " → ".join(both)
            row[f"{metric.label} gained (95% interval)"] = metric.show_score(gain.difference[name])
    return rows
