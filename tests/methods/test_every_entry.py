"""What holds for every entry of the catalogue, present and future."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator

from cancerdash.data.source import Source
from cancerdash.data.splits import Split
from cancerdash.methods.catalogue import BUILT_IN, Step
from cancerdash.methods.vision import weights
from cancerdash.model.model import Model
from cancerdash.study import engine
from cancerdash.study.defaults import default_steps, shape_after, shape_of
from cancerdash.study.executors.base import Processes
from cancerdash.study.recipe import Recipe, field_of
from cancerdash.workspace.model_file import model_bytes, read_model
from tests import cohorts

# Settings that make a method quick, wherever it has them.
QUICK = {"trees": 10, "wolves": 3, "iterations": 2, "evaluations": 3, "epochs": 4, "rounds": 1}
CASES = [
    pytest.param(method, given, outcome, id=f"{method.kind}-{method.name}-{given}-{outcome}")
    for method in BUILT_IN
    for given in method.inputs
    for outcome in method.outcomes
    if cohorts.can_make(given, outcome)
]


def quick(method):
    return Step(method, {s.name: QUICK[s.name] for s in method.settings if s.name in QUICK})


def recipe_with(method, cohort):
    """The entry, with a default model after it if it is not a model itself."""
    fields = {"prepare": (), "select": (), field_of(method.kind): (str(quick(method)),)}
    if method.kind != "model":
        shape = shape_after("prepare", fields["prepare"], shape_of(cohort))
        models = default_steps("model", shape) or default_steps("model", replace(shape, input="table"))
        fields["models"] = [str(quick(Step.parse("model", models[0]).method))]
    recipe = Recipe(**fields)
    if "embed" in (step.method.name for step in recipe.for_cohort(cohort).shared_steps) and not weights.obtainable():
        pytest.skip("the pretrained weights are not on this computer and cannot be downloaded")
    return recipe


def held_out(cohort, recipe, split):
    study = engine.run(cohort, recipe, [split], executor=Processes(1))
    assert not study.failed
    return {name: stage.output for name, stage in study.folds[0].models.items()}


@pytest.mark.parametrize(("method", "given", "outcome"), CASES)
def test_nothing_is_learned_from_held_out_rows(method, given, outcome):
    cohort, other = (cohorts.make(given, outcome, seed) for seed in (0, 1))
    recipe, rows = recipe_with(method, cohort), np.arange(len(cohort))
    split = Split(rows[20:], rows[:20])
    before = held_out(cohort, recipe, split)

    y = np.concatenate([other.outcome.y[:20], cohort.outcome.y[20:]])
    assert (y != cohort.outcome.y).any()
    for name, after in held_out(replace(cohort, outcome=replace(cohort.outcome, y=y)), recipe, split).items():
        assert np.array_equal(after, before[name])

    values = cohort.values.copy()
    values[5:20] = other.values[5:20]
    if given == "table":
        values[5:20, ~cohort.columns.categorical] *= 50
    for name, after in held_out(replace(cohort, values=values), recipe, split).items():
        for part in after.dtype.names:
            np.testing.assert_allclose(after[part][:5], before[name][part][:5], rtol=1e-5, atol=1e-7)


@pytest.mark.parametrize(("method", "given", "outcome"), CASES)
def test_a_saved_model_predicts_as_it_did(method, given, outcome):
    cohort = cohorts.make(given, outcome, 0)
    study = engine.run(cohort, recipe_with(method, cohort).changed(folds=2), executor=Processes(1))
    model = Model.of(study, list(study.recipe.contenders)[-1])
    loaded = read_model(Source("model.zip", model_bytes(model)))
    assert np.array_equal(loaded.predict_values(cohort.values), model.predict_values(cohort.values))


@pytest.mark.parametrize(
    "method",
    [e for e in BUILT_IN if e.kind != "tune" and "table" in e.inputs and "classes" in e.outcomes],
    ids=lambda method: f"{method.kind}-{method.name}",
)
@pytest.mark.filterwarnings("ignore")  # the checks feed estimators degenerate data on purpose
def test_it_passes_scikit_learns_estimator_checks(method):
    settings = {name: value for name, value in quick(method).settings.items() if name != "epochs"}
    check_estimator(method.build(settings, 0), on_skip=None)


@pytest.mark.parametrize("method", BUILT_IN, ids=lambda method: f"{method.kind}-{method.name}")
def test_its_defaults_and_search_ranges_are_valid_settings(method):
    for setting in method.settings:
        for value in (setting.default, *setting.search):
            if value is not None:
                step = Step.parse(method.kind, f"{method.name}:{setting.name}={value}")
                assert Step.parse(method.kind, str(step)).value(setting.name) == value
    assert method.build({}, 0) is not None
