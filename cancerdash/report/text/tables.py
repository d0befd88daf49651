"""A study's tables, as rows of text under their column headings."""

import math
from typing import NamedTuple

from cancerdash.metrics.score import Metric, Score
from cancerdash.study.study import Study
from cancerdash.words import duration

Rows = list[dict[str, str]]
NONE = "–"


class TitledTable(NamedTuple):
    """Rows with their heading and a line on how to read them, for a screen, the report and the terminal alike."""

    rows: Rows
    title: str
    note: str = ""


def with_interval(score: Score, number_format: str, scale: float = 1) -> str:
    if math.isnan(score.value):
        return NONE
    value, low, high = (format(end * scale, number_format) for end in (score.value, score.low, score.high))
    return f"{value} ({low} to {high})".replace("-", "−")


def difference(metric: Metric, score: Score) -> str:
    return f"{with_interval(score, '+.1f', 100)} points" if metric.percent else with_interval(score, "+.3f")


def leaderboard_table(study: Study) -> TitledTable:
    return TitledTable(leaderboard(study), "Leaderboard", "Brackets hold 95% intervals.")


def leaderboard(study: Study) -> Rows:
    outcome = study.cohort.outcome
    shown = {name: outcome.metrics[name] for name in outcome.headline}
    scored = {study.labels[name]: study.summary.models[name] for name in study.ranked}
    times = [duration(study.seconds(name)) for name in study.ranked]
    if len(scored) > 1:
        scored["Picking the best, corrected"] = study.summary.overall
    rows = [
        {"Model": label, **{m.label: m.show_score(scores[name]) for name, m in shown.items()}, "Build time": time}
        for (label, scores), time in zip(scored.items(), [*times, ""], strict=False)
    ]
    baseline = study.baseline
    guessed = {m.label: m.show(baseline[name]) if name in baseline else "" for name, m in shown.items()}
    return [*rows, {"Model": "Baseline", **guessed, "Build time": ""}]


def all_scores(study: Study, name: str) -> Rows:
    """Every metric of one model, with its training score beside it."""
    scores, training = study.summary.models[name], study.training(name)
    rows = [
        {
            "Metric": metric.label,
            "Held out": metric.show(scores[key].value),
            "95% interval": metric.show_interval(scores[key]),
            "Training": metric.show(training[key]),
            "Meaning": metric.help,
        }
        for key, metric in study.cohort.outcome.metrics.items()
    ]
    build = {"Metric": "Build time", "Training": duration(study.seconds(name)), "Meaning": "To fit it in one fold."}
    return [*rows, dict.fromkeys(rows[0], "") | build]


def by_class(study: Study, name: str, training: bool = False) -> Rows:
    metrics, scores, trained = study.cohort.outcome.metrics, study.summary.models[name], study.training(name)
    return [
        {"Class": label}
        | {
            metrics[metric].label: metrics[metric].show(trained[key])
            if training
            else metrics[metric].show_score(scores[key])
            for metric, key in keys.items()
        }
        for label, keys in study.by_class(name).items()
    ]
