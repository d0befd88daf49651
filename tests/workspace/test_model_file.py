import copy
import io
import json
import subprocess
import sys
import zipfile
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer

import cancerdash
from cancerdash import InputError, Model, Recipe
from cancerdash.data.source import Source
from cancerdash.methods.catalogue import BUILT_IN, Step, methods_of
from cancerdash.methods.portable import keeps_rows, portable
from cancerdash.paths import PACKAGE
from cancerdash.study import engine
from cancerdash.study.recipe import field_of
from cancerdash.workspace import model_file
from cancerdash.workspace.codec import SHARED_PARTS, Codec
from cancerdash.workspace.files import FORMAT
from cancerdash.workspace.model_file import model_bytes, read_model
from tests import cohorts
from tests.patients import model

ELSEWHERE = """
import sys, numpy as np, cancerdash
from pathlib import Path
for path in Path(sys.argv[1]).glob("*.zip"):
    model, values = cancerdash.load_model(path), np.load(path.with_suffix(".npy"))
    raw, reasons = model.predict_values(values), model.predict(model.intake.as_rows(values))[0].reasons
    total = reasons.base + sum(each.effect for each in reasons.each) if reasons else np.nan
    np.savez(path.with_suffix(".npz"), raw=raw, total=total)
"""


@pytest.mark.slow
def test_every_model_predicts_the_same_in_a_new_process_and_its_shap_values_add_up(tmp_path):
    expected = {}
    for method in methods_of("model").values():
        cohort = cohorts.make(method.inputs[0], method.outcomes[0], 0)
        quick = Step(method, {s.name: 4 for s in method.settings if s.name in ("trees", "epochs")})
        trained = Model.of(cancerdash.run(cohort, Recipe(prepare=(), models=str(quick), folds=2), workers=1))
        cancerdash.save_model(trained, tmp_path / f"{method.name}.zip")
        np.save(tmp_path / f"{method.name}.npy", cohort.values)
        expected[method.name] = trained, trained.predict_values(cohort.values)
    subprocess.run([sys.executable, "-c", ELSEWHERE, tmp_path], check=True, cwd=PACKAGE.parent)
    for name, (trained, raw) in expected.items():
        with np.load(tmp_path / f"{name}.npz") as found:
            for part in raw.dtype.names:
                np.testing.assert_allclose(found["raw"][part], raw[part], atol=1e-6, err_msg=name)
            if not (len(trained.shape) > 1):
                assert found["total"] == pytest.approx(trained.estimand.probability(raw)[0, 1], abs=1e-6), name


def opened(data):
    return read_model(Source("model.zip", data))


def members(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def test_it_says_what_it_is_and_holds_no_ids():
    files = members(model_bytes(model()))
    manifest = json.loads(files["manifest.json"])
    assert (manifest["format"], manifest["thresholds"]) == (FORMAT, [0.5, 0.5])
    assert {"scikit-learn", "numpy"} < manifest["versions"].keys()
    everything = b"".join(files.values())
    assert b"cancerdash." not in files["fitted.json"] and b"sklearn" not in files["fitted.json"]
    assert b"P0-0" not in everything and "P0-0".encode("utf-32-le") not in everything


def test_it_is_known_which_models_keep_training_rows():
    keeping = [name for name in ("logistic", "knn", "svm", "vote", "ann") if keeps_rows(model(name).estimator)]
    assert keeping == ["knn", "svm", "vote"]


def test_a_damaged_newer_or_swollen_file_gets_a_message(monkeypatch):
    data = model_bytes(model())
    files = members(data)
    manifest = json.loads(files["manifest.json"])
    for damaged in (
        b"",
        data[: len(data) // 2],
        data[:1000] + b"x" * 50 + data[1050:],
        zipped({"manifest.json": files["manifest.json"]}),
        zipped(files | {"manifest.json": json.dumps(manifest | {"columns": ["one"]})}),
    ):
        with pytest.raises(InputError, match="is damaged"):
            opened(damaged)
    with pytest.raises(InputError, match="newer cancerdash"):
        opened(zipped({"manifest.json": '{"format": 99}'}))
    monkeypatch.setattr(model_file, "MOST_BYTES", 1_000_000)
    with pytest.raises(InputError, match="unpacks to more"):
        opened(zipped(files | {"arrays.npy": bytes(2_000_000)}))


@pytest.mark.slow
@pytest.mark.parametrize("stranger", [print, np.exp, partial(print), CountVectorizer(), Model])
def test_a_file_with_a_function_or_a_strange_type_is_not_opened(stranger):
    import skops.io

    with pytest.raises(InputError, match="which no model here uses"):
        opened(zipped(members(model_bytes(model())) | {"foreign.skops": skops.io.dumps([stranger])}))


def test_a_file_cannot_name_a_class_by_its_path():
    files = members(model_bytes(model()))
    named = files["fitted.json"].replace(b'"Recalibrated"', b'"subprocess.Popen"')
    with pytest.raises(InputError, match="which no model here uses"):
        opened(zipped(files | {"fitted.json": named}))


@pytest.mark.parametrize(("array", "value"), [("children_left", 10**6), ("children_right", 0), ("feature", 60)])
def test_a_tree_that_points_outside_itself_or_in_a_loop_is_damage(array, value):
    estimator = copy.deepcopy(model("decision-tree").estimator)
    tree = estimator.estimator.tree_
    getattr(tree, array)[0], tree.threshold[0] = value, -1e9 if array == "children_right" else 1e9
    with pytest.raises(InputError, match="is damaged"):
        opened(model_bytes(replace(model("decision-tree"), estimator=estimator)))


def test_no_two_stored_classes_share_a_name():
    paths = {*SHARED_PARTS, *(path for each in BUILT_IN for path in each.stores if path.startswith("cancerdash."))}
    assert len({path.rpartition(".")[2] for path in paths}) == len(paths)


def variants(method):
    """The method as it is, and with every choice of every setting, and both ends of every search."""
    quick = {s.name: 3 for s in method.settings if s.name in ("trees", "epochs", "evaluations", "iterations")}
    yield Step(method, quick).text
    for setting in method.settings:
        ends = () if setting.name in quick else setting.search
        for value in (False, True) if setting.type is bool else setting.choices or ends:
            yield Step(method, quick).with_setting(setting.name, value)


@pytest.mark.parametrize(
    "method",
    [
        pytest.param(each, id=f"{each.kind}-{each.name}", marks=[] if "table" in each.inputs else pytest.mark.slow)
        for each in BUILT_IN
        if each.kind != "tune" and each.name != "embed"
    ],
)
def test_every_choice_of_every_setting_is_stored_as_plain_data_and_predicts_what_was_fitted(method):
    for outcome in method.outcomes:
        cohort = cohorts.make(method.inputs[0], outcome, 0).take(np.arange(60))
        for text in variants(method):
            fields = {"models": cohort.outcome.plain_model, field_of(method.kind): text}
            recipe = Recipe(**fields).for_cohort(cohort)
            fitted, codec = engine.fit_on(cohort, recipe, np.arange(50)), Codec()
            again = codec.decode(json.loads(json.dumps(codec.encode(portable(fitted)))))
            assert codec.foreign == [], text
            before, after = (cohort.outcome.predict(each, cohort.values) for each in (fitted, again))
            for part in before.dtype.names:
                np.testing.assert_allclose(after[part], before[part], atol=1e-6, err_msg=text)


def test_neighbours_weighted_by_the_inverse_square_predict_after_being_stored(command, tmp_path):
    command("train", "wdbc", "--model=knn:weights=inverse-square", "--folds=2", "--workers=1", "--out", tmp_path)
    assert command("predict", tmp_path, "wdbc")["predictions"][0]["label"] == "malignant"
