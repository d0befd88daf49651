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
from cancerdash.methods.catalogue import Step, methods_of
from cancerdash.paths import PACKAGE
from cancerdash.workspace import allowlist, model_file
from cancerdash.workspace.model_file import model_bytes, read_model
from tests import cohorts
from tests.patients import model

ELSEWHERE = """
import sys, numpy as np, cancerdash
from pathlib import Path
from cancerdash.model.predict import predict
from cancerdash.model.rows import Rows
for path in Path(sys.argv[1]).glob("*.zip"):
    model, values = cancerdash.load_model(path), np.load(path.with_suffix(".npy"))
    raw, reasons = model.predict_values(values), predict(model, Rows(values))[0].reasons if values.ndim == 2 else None
    total = reasons.base + sum(each.effect for each in reasons.each) if reasons else np.nan
    np.savez(path.with_suffix(".npz"), raw=raw, total=total)
"""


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
            if not trained.takes_images:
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
    assert (manifest["format"], manifest["thresholds"]) == (1, [0.5, 0.5])
    assert {"scikit-learn", "numpy"} < manifest["versions"].keys()
    everything = files["manifest.json"] + b"".join(members(files["fitted.skops"]).values())
    assert b"P0-0" not in everything and "P0-0".encode("utf-32-le") not in everything


def test_it_is_known_which_models_keep_training_rows():
    keeping = [
        name for name in ("logistic", "knn", "svm", "vote", "ann") if allowlist.keeps_rows(model(name).estimator)
    ]
    assert keeping == ["knn", "svm", "vote"]


def test_a_damaged_newer_or_swollen_file_gets_a_message(monkeypatch):
    data = model_bytes(model())
    files = members(data)
    manifest = json.loads(files["manifest.json"])
    for damaged in (
        b"",
        data[: len(data) // 2],
        data[:2000] + b"x" * 50 + data[2050:],
        zipped({"manifest.json": files["manifest.json"]}),
        zipped(files | {"manifest.json": json.dumps(manifest | {"columns": ["one"]})}),
    ):
        with pytest.raises(InputError, match="is damaged"):
            opened(damaged)
    with pytest.raises(InputError, match="newer cancerdash"):
        opened(zipped({"manifest.json": '{"format": 2}'}))
    monkeypatch.setattr(model_file, "MOST_BYTES", 1_000_000)
    with pytest.raises(InputError, match="unpacks to more"):
        opened(zipped(files | {"fitted.skops": zipped({"0.npy": bytes(2_000_000)})}))


@pytest.mark.parametrize("stranger", [print, np.exp, partial(print), CountVectorizer(), Model])
def test_a_file_with_a_function_or_a_strange_type_is_not_opened(stranger):
    with pytest.raises(InputError, match="which no model here uses"):
        opened(model_bytes(replace(model(), steps=[stranger])))


@pytest.mark.parametrize(
    ("name", "kind", "array", "value"),
    [
        ("decision-tree", "Tree", lambda tree: tree.children_left, 10**6),
        ("random-forest:trees=3", "Tree", lambda tree: tree.children_right, 0),
        ("random-forest:trees=3", "Tree", lambda tree: tree.feature, 6),
        ("boosting:trees=3", "TreePredictor", lambda tree: tree.nodes["right"], 10**6),
        ("boosting:trees=3", "TreePredictor", lambda tree: tree.nodes["feature_idx"], -1),
        ("svm", "SVC", lambda machine: machine._n_support, 10**6),
        ("knn", "KNeighborsClassifier", lambda neighbours: neighbours._y, 2),
    ],
)
def test_an_index_out_of_bounds_is_caught_before_anything_predicts(name, kind, array, value):
    assert opened(model_bytes(model(name))).name == name
    estimator = copy.deepcopy(model(name).estimator)
    array(next(part for part, _ in allowlist.parts(estimator) if type(part).__name__ == kind))[0] = value
    assert not allowlist.is_sound(estimator)
    with pytest.raises(InputError, match="is damaged"):
        opened(model_bytes(replace(model(name), estimator=estimator)))
