"""Methods that another package adds through an entry point."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import cancerdash
from cancerdash import InputError, Method, Model, Recipe, Setting
from cancerdash.methods import catalogue
from tests import cohorts

ROOT = Path(__file__).parents[2]
STOCK = [
    Method("model", "lda", "LDA", "", "sklearn.discriminant_analysis:LinearDiscriminantAnalysis"),
    Method("model", "margins", "Margins", "", "sklearn.svm:LinearSVC"),
    Method(
        "model",
        "extra-trees",
        "Trees",
        "",
        "sklearn.ensemble:ExtraTreesClassifier",
        (Setting("n_estimators", int, 3, ""),),
    ),
    Method(
        "model",
        "stumps",
        "Stumps",
        "",
        "sklearn.ensemble:GradientBoostingClassifier",
        (Setting("n_estimators", int, 3, ""),),
    ),
    Method(
        "select",
        "variance",
        "Variance",
        "",
        "sklearn.feature_selection:VarianceThreshold",
        (Setting("threshold", float, 0.5, ""),),
    ),
    Method("select", "svd", "SVD", "", "sklearn.decomposition:TruncatedSVD"),
    Method("prepare", "unit-rows", "Unit rows", "", "sklearn.preprocessing:Normalizer"),
    Method("prepare", "products", "Products", "", "sklearn.preprocessing:PolynomialFeatures"),
]


@pytest.fixture
def installed():
    catalogue.plugins().extend(STOCK)
    yield
    catalogue.plugins.cache_clear()


@pytest.mark.slow
@pytest.mark.parametrize("method", STOCK, ids=lambda method: method.name)
def test_a_stock_estimator_trains_is_stored_and_predicts(installed, method, tmp_path):
    cohort = cohorts.table(messy=True, classes=3)
    fields = {
        "select": "anova:k=3",
        "models": "logistic",
        "models" if method.kind == "model" else method.kind: method.name,
    }
    study = cancerdash.run(cohort, Recipe(**fields, folds=2), out=tmp_path, workers=1)
    assert study.summary.overall["auc"].value > 0.6
    expected, stored = Model.of(study).predict_values(cohort.values), cancerdash.load_model(tmp_path)
    predictions = stored.predict(stored.intake.as_rows(cohort.values))
    np.testing.assert_allclose(predictions.raw["probability"], expected["probability"])


def test_it_gives_the_estimators_own_predictions(installed):
    cohort = cohorts.table()
    study = cancerdash.run(cohort, Recipe(prepare=(), models="lda", folds=2), workers=1)
    split, (X, y) = study.splits[0], (cohort.values, cohort.outcome.y)
    expected = LinearDiscriminantAnalysis().fit(X[split.train], y[split.train]).predict_proba(X[split.test])
    np.testing.assert_allclose(study.folds[0].models["lda"].output["probability"], expected)


def test_a_selector_that_keeps_nothing_says_so(installed):
    with pytest.raises(InputError, match=r"Variance .* could not be fitted: No feature"):
        cancerdash.run(cohorts.table(), Recipe(select="variance:threshold=99", models="knn"), workers=1)


def install_the_manuals_package(folder):
    """Returns the environment in which it is installed."""
    manual = (ROOT / "docs/extending.md").read_text("utf-8")
    (folder / "source").mkdir()
    for name, language in (("cancerdash_lda.py", "py"), ("pyproject.toml", "toml")):
        (folder / "source" / name).write_text(re.search(rf"```{language}\n(.*?)```", manual, re.DOTALL)[1])
    install = ["install", "--quiet", "--no-deps", "--target", folder / "site", folder / "source"]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    return os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), str(folder / "site")])}


@pytest.mark.slow
def test_the_manuals_package_adds_a_method_and_its_model_asks_for_it(tmp_path):
    environment = install_the_manuals_package(tmp_path)

    def printed(*words):
        return subprocess.check_output([sys.executable, "-m", "cancerdash", *words], env=environment, cwd=tmp_path)

    assert b"lda" in printed("train", "--help")
    assert (
        json.loads(printed("train", "wdbc", "--model=lda", "--out=study", "--json"))["overall"]["auc"]["value"] > 0.98
    )
    assert json.loads(printed("predict", "study", "wdbc", "--json"))["predictions"][0]["label"] == "malignant"
    with pytest.raises(InputError, match="package that is not installed"):
        cancerdash.load_model(tmp_path / "study/model.zip")
