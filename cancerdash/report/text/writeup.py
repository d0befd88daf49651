"""What a paper says of a study: its cohort table, its methods, and how to repeat it."""

import shlex
from collections.abc import Iterator
from typing import Any

import numpy as np

from cancerdash import __version__
from cancerdash.arrays import Array
from cancerdash.data.cohort import Cohort
from cancerdash.methods.catalogue import Step
from cancerdash.report.text.outcomes import wording_of
from cancerdash.report.text.sentences import about_cohort
from cancerdash.report.text.tables import Rows
from cancerdash.study.analyses.permutation import PermutationTest
from cancerdash.study.study import Study
from cancerdash.words import count, listing, quoted

MOST_COLUMNS, MOST_LEVELS = 40, 8


def cohort_table(study: Study) -> Rows:
    """Each column by outcome. Of many columns, those that were selected most often."""
    cohort = study.cohort
    sides = {"All": np.ones(len(cohort), bool)} | wording_of(cohort.outcome).groups()
    rows = [{"Characteristic": "Rows"} | {side: f"{own.sum():,}" for side, own in sides.items()} | {"Missing": ""}]
    names = cohort.columns.names
    if len(names) > MOST_COLUMNS:
        chosen = [name for name in study.chosen(study.best) if name in cohort.columns.position]
        names = tuple(dict.fromkeys([*chosen, *names]))[: MOST_COLUMNS // 2]
    for name in names:
        values = cohort.values[:, cohort.columns.position[name]]
        known = ~np.isnan(values)
        for title, code in _lines(name, values[known], cohort.columns.levels.get(name)):
            cells = {side: _summary(values[own & known], code) for side, own in sides.items()}
            rows.append({"Characteristic": title} | cells | {"Missing": f"{(~known).sum():,}"})
    return rows


def _lines(name: str, values: Array, levels: tuple[str, ...] | None) -> Iterator[tuple[str, int | None]]:
    if levels:
        sizes = np.bincount(values.astype(int), minlength=len(levels))
        for code in np.sort(np.argsort(-sizes, kind="stable")[:MOST_LEVELS]):
            yield f"{name} = {levels[code]}", code
    else:
        yield (f"{name} = 1", 1) if np.isin(values, (0, 1)).all() else (name, None)


def _summary(values: Array, code: int | None) -> str:
    if not len(values):
        return "–"
    if code is not None:
        return f"{(values == code).sum():,} ({(values == code).mean():.0%})"
    return "{:.4g} ({:.4g} to {:.4g})".format(*np.quantile(values, [0.5, 0.25, 0.75]))


def methods(study: Study, test: PermutationTest | None = None) -> str:
    return " ".join(filter(None, [data(study), preparation(study), models(study), validation(study, test)]))


def data(study: Study) -> str:
    return f"The data, “{study.cohort.name}”, held {about_cohort(study.cohort)}"


def preparation(study: Study) -> str:
    steps = [_cited(step) for step in study.recipe.shared_steps]
    done = [f"These steps ran in order: {'; '.join(steps)}."] if steps else ["No preparation or selection was applied."]
    if study.cohort.input.kind == "table" and np.isnan(study.cohort.values).any():
        done.append(GAPS)
    if study.cohort.columns.levels:
        done.append("Categories became indicator columns for the methods that need numbers.")
    return " ".join(done)


GAPS = "Missing values were replaced by the training rows' mean, except for methods that handle gaps themselves."


def models(study: Study) -> str:
    fitted = listing((_cited(step) for step in study.recipe.steps("model")), most=100)
    tuners = listing(_cited(step) for step in study.recipe.steps("tune"))
    tuned = f" Settings were also tuned within the training rows, by: {tuners}." if tuners else ""
    return f"The models were: {fitted}.{tuned}"


def validation(study: Study, test: PermutationTest | None = None) -> str:
    outcome = study.cohort.outcome
    metric = outcome.metrics[outcome.ranking_metric].label
    said = [f"Performance was estimated by {study.recipe.validation} (seed {study.recipe.seed})."]
    said += study.caveats or [
        "Splits were stratified by outcome and kept each known patient's rows on one side. "
        "Every step that learns from data was fitted to training rows only."
    ]
    said.append(
        "The 95% intervals come from a Bayesian bootstrap over patients (Rubin 1981), widened for the overlap of "
        "training sets."
    )
    if len(study.summary.models) > 1:
        said.append(
            f"The model with the highest {metric} was picked, and the reported scores were corrected for that choice "
            "(Tsamardinos, Greasidou and Borboudakis 2018)."
        )
    if test:
        said.append(
            f"The whole procedure was rerun on {count(len(test.shuffled), 'permutation')} of the outcome "
            "(Ojala and Garriga 2010)."
        )
    if not study.caveats:
        said.append("The final model was fitted to all rows, and recalibrated on its held-out predictions.")
    return " ".join([*said, f"The analysis used cancerdash {__version__} and scikit-learn (Pedregosa et al. 2011)."])


def _cited(step: Step) -> str:
    settings = ", ".join(
        f"{s.name} = {value}" for s in step.method.settings if (value := step.value(s.name)) is not None
    )
    about = "; ".join(filter(None, [settings.lower(), step.method.source]))
    return f"{step.method.label} ({about})" if about else step.method.label


def python(study: Study) -> str:
    files, options = _reading(study.cohort)
    arguments = ", ".join([*map(repr, files), *(f"{name}={value!r}" for name, value in options.items())])
    recipe = "".join(f"    {name}={value!r},\n" for name, value in study.recipe.model_dump(exclude_none=True).items())
    return (
        f"import cancerdash\n\ncohort = cancerdash.read({arguments})\nrecipe = cancerdash.Recipe(\n{recipe})\n"
        "study = cancerdash.run(cohort, recipe)\nprint(study.summary.overall)\n"
    )


def command(study: Study) -> str:
    """For a POSIX shell. Values follow an equals sign, so that one which starts with a hyphen stays a value."""
    files, options = _reading(study.cohort)
    words = ["cancerdash", "train", *(f"./{file}" if file.startswith("-") else file for file in files)]
    recipe = study.recipe.model_dump(exclude_none=True)
    for name, value in (options | {"model" if key == "models" else key: v for key, v in recipe.items()}).items():
        flag = f"--{name.replace('_', '-')}"
        if isinstance(value, dict):
            value = tuple(f"{old}={new}" for old, new in value.items())
        each = (value or ("none",)) if isinstance(value, tuple) else (value,)
        words += [flag] if value is True else [f"{flag}={one}" for one in each]
    return shlex.join(words)


def _reading(cohort: Cohort) -> tuple[tuple[str, ...], dict[str, Any]]:
    """The files, and all that was said or inferred of them."""
    options = cohort.roles.model_dump(exclude_defaults=True) | cohort.layout.model_dump(exclude_defaults=True)
    return cohort.files or (cohort.name,), options


def left_out_on_request(cohort: Cohort) -> list[str]:
    asked = {"column": cohort.roles.drop, "class": cohort.roles.omit}
    return [f"By {what}, at the author's request: {quoted(names, 40)}." for what, names in asked.items() if names]
