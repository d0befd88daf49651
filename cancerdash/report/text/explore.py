"""A sweep, and all the tries on a cohort, in words and rows. A claim is made only where a paired interval backs it."""

from cancerdash.methods.catalogue.method import Value
from cancerdash.outcomes.base import Outcome
from cancerdash.report.text.tables import TitledTable
from cancerdash.study.explore.curve import Curve, lines_of
from cancerdash.study.explore.tries import Tries
from cancerdash.study.study import Study
from cancerdash.study.sweep import Sweep
from cancerdash.words import count, duration, quoted

NEGLIGIBLE = 0.02  # of AUC or C-index


def about_sweep(study: Study) -> str:
    sweep, curve = study.recipe.sweep, Curve.of(study)
    if not (sweep and curve):
        return "Too few of the values could be trained to compare them."
    metric = study.cohort.outcome.metrics[study.cohort.outcome.ranking_metric].label
    said = _along_numbers(sweep, curve, metric) if sweep.is_ordered else _among_choices(sweep, curve, metric)
    return said if len(lines_of(study.recipe)) == 1 else f"{said} This is for the best line, {curve.label}."


def _along_numbers(sweep: Sweep, curve: Curve, metric: str) -> str:
    values, worse = sorted(curve.scores, key=lambda value: float(value or 0)), curve.clearly_worse
    if not worse:
        return _no_difference(curve, metric)
    said, peak = [], values.index(curve.peak)
    if rising := [position for position in range(peak) if values[position] in worse]:
        enough, *larger = values[rising[-1] + 1 :]
        said.append(f"The held-out {metric} rises up to {sweep.name(enough)}.")
        if larger:
            said.append(_beyond(curve, enough, larger))
    if falling := [value for value in values[peak:] if value in worse]:
        overfits = curve.training[falling[0]] > curve.training[curve.peak]
        why = ", though the training score is higher: that is overfitting" if overfits else ""
        said.append(
            f"At {sweep.name(falling[0])} the held-out {metric} is clearly below its peak at {curve.peak}{why}."
        )
    return " ".join(said)


def _beyond(curve: Curve, enough: Value, larger: list[Value]) -> str:
    most = max(curve.gain(enough, value).high for value in larger)
    if most < NEGLIGIBLE:
        return f"Beyond that, nothing of note is gained: less than {NEGLIGIBLE}."
    return f"Beyond that no gain can be shown, though one of up to {most:.2f} cannot be ruled out."


def _among_choices(sweep: Sweep, curve: Curve, metric: str) -> str:
    if not (worse := curve.clearly_worse):
        return _no_difference(curve, metric)
    alike = [sweep.value_label(value) for value in curve.scores if value not in (*worse, curve.peak)]
    best = f"“{sweep.value_label(curve.peak)}”"
    said = f"The {metric} is higher with {best} than with {quoted(map(sweep.value_label, worse))}."
    return f"{said} No difference can be shown between {best} and {quoted(alike)}." if alike else said


def _no_difference(curve: Curve, metric: str) -> str:
    most = max(curve.gain(value, curve.peak).high for value in curve.scores if value != curve.peak)
    return f"No value is clearly better than another. Their {metric} may differ by up to {most:.3f}, or not at all."


def sweep_table(study: Study) -> TitledTable:
    sweep, outcome = study.recipe.sweep, study.cohort.outcome
    assert sweep
    key, metric = outcome.ranking_metric, outcome.metrics[outcome.ranking_metric]
    rows = [
        {
            sweep.label: sweep.value_label(value),
            "Line": label,
            f"Held-out {metric.label}": metric.show_score(study.summary.models[name][key]),
            "Training": metric.show(study.training(name)[key]),
            "Time a fold": duration(study.seconds(name)),
        }
        for label, line in lines_of(study.recipe).items()
        for value, name in line.items()
        if name in study.summary.models
    ]
    return TitledTable(rows, "The sweep", "Every value met the same splits. Brackets hold 95% intervals.")


def about_tries(tries: Tries, outcome: Outcome) -> str:
    metric = outcome.metrics[outcome.ranking_metric]
    tried = f"{count(len(tries.tries), 'model')} in {count(tries.studies, 'study', 'studies')}"
    return (
        f"Corrected for trying {tried} on these patients, the best {metric.label} is "
        f"{metric.show_score(tries.corrected)}. Uncorrected it is {metric.show(tries.best.score)}."
    )
