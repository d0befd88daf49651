"""The leaderboard: every model's scores, the best of them, and what picking it is worth."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from joblib import cpu_count
from pydantic import BaseModel

from cancerdash.metrics.score import Score
from cancerdash.study.intervals import Measured, Repeats, Resampling, interval

MOST_THREADS = 4  # each holds a batch of weights


class Summary(BaseModel, frozen=True):
    models: dict[str, dict[str, Score]]
    best: str
    overall: dict[str, Score]  # the scores of "pick the best model", corrected for the picking


def summarise(resampling: Resampling, held_out: Mapping[str, Repeats], training: Mapping[str, float]) -> Summary:
    """`training` is each model's ranking metric on the rows that it learned from."""
    outcome = resampling.outcome
    values = {name: resampling.values(repeats) for name, repeats in held_out.items()}
    ranking = outcome.ranking_metric

    def draws_of(name: str) -> Measured:
        return resampling.eased(training[name], values[name][ranking]).draws({name: held_out[name]})[name]

    with ThreadPoolExecutor(min(cpu_count(), MOST_THREADS)) as threads:  # it is all NumPy, which lets them run
        picking = threads.submit(resampling.picked, held_out) if len(held_out) > 1 else None
        draws = dict(zip(held_out, threads.map(draws_of, held_out), strict=True))
    models = {name: {m: interval(value, draws[name][m]) for m, value in own.items()} for name, own in values.items()}
    best = max(values, key=lambda name: np.nan_to_num(values[name][ranking]))
    if not picking:
        return Summary(
            models=models, best=best, overall={metric: models[best][metric] for metric in resampling.metrics}
        )

    picks, gains = picking.result()
    overall = {}
    for name in resampling.metrics:
        metric = outcome.metrics[name]
        plain = np.array([own[name] for own in values.values()])
        corrected = np.clip(plain.mean() + np.nan_to_num(gains[name]), *metric.bounds)
        if name == ranking:
            corrected = min(corrected, values[best][name])
        # Each draw is that of the model it picked, moved from that model's own score to the corrected one.
        of_picks = np.array([own[name] for own in draws.values()])[picks, np.arange(len(picks))]
        overall[name] = interval(corrected, np.clip(of_picks - plain[picks] + corrected, *metric.bounds))
    return Summary(models=models, best=best, overall=overall)
