"""The shape of a sweep: its lines, and which differences along the best one stand out from chance."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from cancerdash.arrays import Array
from cancerdash.methods.catalogue.method import Setting, Shape, Value
from cancerdash.metrics.score import Score
from cancerdash.study.intervals import interval
from cancerdash.study.recipe import Recipe
from cancerdash.study.study import Study

SUGGESTED = 7  # values


def lines_of(recipe: Recipe) -> dict[str, dict[Value, str]]:
    """For each line of a sweep's chart, the name of its contender at each value."""
    sweep, lines = recipe.sweep, defaultdict[str, dict[Value, str]](dict)
    assert sweep
    for value, variant in recipe.variants.items():
        for name, contender in variant.contenders.items():
            label = contender.step.label
            if sweep.kind == "model" and sweep.method in ("", contender.step.method.name):
                label = contender.step.method.label if sweep.method else "Model"
            if contender.tuner and (sweep.kind != "tune" or sweep.method):
                label += ", tuned"
            lines[label][value] = recipe.name_in_sweep(value, name)
    return dict(lines)


@dataclass(frozen=True)
class Curve:
    """The line that reaches highest, of those that vary. All of it is of the outcome's ranking metric."""

    label: str
    scores: dict[Value, float]
    training: dict[Value, float]
    draws: dict[Value, Array]  # of the bootstrap, with the same weights for every value

    @classmethod
    def of(cls, study: Study) -> "Curve | None":
        metric, models = study.cohort.outcome.ranking_metric, study.summary.models
        worked = {
            label: {value: name for value, name in line.items() if name in models}
            for label, line in lines_of(study.recipe).items()
        }
        if not (varying := {label: line for label, line in worked.items() if len(set(line.values())) > 1}):
            return None
        label = max(varying, key=lambda label: max(models[name][metric].value for name in varying[label].values()))
        line = varying[label]
        draws = replace(study.resampling, ranking_only=True).draws({n: study.repeats(n) for n in line.values()})
        return cls(
            label,
            {value: models[name][metric].value for value, name in line.items()},
            {value: study.training(name)[metric] for value, name in line.items()},
            {value: draws[name][metric] for value, name in line.items()},
        )

    @property
    def peak(self) -> Value:
        return max(self.scores, key=self.scores.__getitem__)

    def gain(self, before: Value, after: Value) -> Score:
        return interval(self.scores[after] - self.scores[before], self.draws[after] - self.draws[before])

    @property
    def clearly_worse(self) -> list[Value]:
        """The values whose paired interval against the peak leaves out zero."""
        return [value for value in self.scores if value != self.peak and self.gain(value, self.peak).low > 0]


def suggested_values(setting: Setting, shape: Shape, number: int = SUGGESTED) -> list[Value]:
    """Values that span a setting's useful range. A count with no such range runs up to the number of columns."""
    if setting.type is bool:
        return [False, True]
    if setting.type is str:
        return list(setting.choices)
    if setting.search:
        low, high = np.array(setting.search, float)
    elif setting.default is not None:
        low, high = np.clip(np.array(setting.default, float) * [1 / 8, 4], setting.low, setting.high)
    else:
        low, high = (1, max(shape.columns, 2)) if setting.type is int else (0.01, 0.99)
    spread = np.geomspace(low, high, number) if low > 0 else np.linspace(low, high, number)
    rounded = (float(f"{value:.2g}") for value in spread)
    return list(dict.fromkeys(round(value) if setting.type is int else value for value in rounded))
