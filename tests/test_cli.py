import json
import subprocess
import sys

import pytest

import cancerdash


def test_the_command_python_and_an_exported_recipe_give_one_result(command, tmp_path):
    models = ["svm:c=1", "svm:kernel=linear"]
    options = ["--select", "fisher:k=5", "--model", models[0], "--model", models[1], "--folds", 3, "--seed", 2]
    printed = command("train", "wdbc", *options, "--out", tmp_path / "study")
    assert (printed["rows"], printed["features"], printed["classes"]) == (569, 30, {"benign": 357, "malignant": 212})
    assert list(printed["models"]) == models
    assert printed["best"] == max(models, key=lambda name: printed["models"][name]["auc"]["value"])
    for score in (*printed["overall"].values(), *printed["models"][models[0]].values()):
        assert score["low"] <= score["value"] <= score["high"]

    study = cancerdash.run(
        cancerdash.read("wdbc"), cancerdash.Recipe(select="fisher:k=5", models=models, folds=3, seed=2)
    )
    assert study.describe()["models"] == printed["models"]
    assert cancerdash.load_study(tmp_path / "study").summary == study.summary
    assert command("train", "wdbc", "--recipe", tmp_path / "study/recipe.toml")["models"] == printed["models"]


def test_as_a_process_it_prints_only_json_and_never_loads_torch_or_streamlit():
    script = "import sys, cancerdash.cli as c; c.main(); assert not {'torch', 'streamlit', 'shap'} & {*sys.modules}"
    done = subprocess.run([sys.executable, "-c", script, "train", "wdbc", "--json"], capture_output=True, check=True)
    printed = json.loads(done.stdout)
    assert printed["models"][printed["best"]]["auc"]["value"] >= 0.993
    assert b"Fits done: 11 of 11" in done.stderr


def table(tmp_path, labels, column="class"):
    lines = [f"size,{column}", *(f"{row}.5,{label}" for row, label in enumerate(labels))]
    (path := tmp_path / "t.csv").write_text("\n".join(lines))
    return path


@pytest.mark.parametrize(
    ("labels", "column", "advice"),
    [
        ("abab" * 5, "colour", "It could be the classes in “colour”"),
        ("a" * 20, "class", "add rows of a second class"),
        ("a" * 19 + "b", "class", "“b” in “class” has fewer than 3 patients. Add patients"),
    ],
)
def test_data_that_cannot_be_trained_on_is_inspected_but_refused(command, refusal, tmp_path, labels, column, advice):
    path = table(tmp_path, labels, column)
    assert command("inspect", path)["rows"] == 20
    assert advice in refusal("train", path)


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("wdbc --model logistc", "Did you mean “logistic”?"),
        ("wdbc --model svm:cost=2", "no svm option “cost”"),
        ("wdbc --model knn:k=few", "“k” must be a whole number of at least 1, not “few”"),
        ("wdbc --model svm:c=nan", "must be a number"),
        ("wdbc --select anova:5", "key=value"),
        ("wdbc --select anova:k=5,p=0.1", "only one of “k” and “p”"),
        ("wdbc --model none", "at least one model"),
        ("wdbc --folds 1", "“folds” should be greater than or equal to 2"),
        ("wdbc --folds 600", "Use fewer folds"),
        ("wdbc --target diagnose", "Did you mean “diagnosis”?"),
        ("wdbc --target radius_mean", "Choose a column of classes"),
        ("wdbc --positive cancer", "Choose from benign and malignant"),
        ("wdbc --recipe nowhere.toml", "Cannot read the recipe"),
        ("wdbc --colour red", "--help"),
        ("nowhere.csv", "There is no file “nowhere.csv”"),
    ],
)
def test_a_wrong_option_gets_one_line_on_what_to_do(refusal, workspace, words, advice):
    message = refusal("train", *words.split())
    assert advice in message
    assert message.count("\n") == 1
    assert not workspace.exists()


@pytest.mark.parametrize(
    ("file", "metric", "least"),
    [("breast_vantveer.csv.gz", "auc", 0.72), ("lung_bhattacharjee.csv", "balanced_accuracy", 0.92)],
)
def test_the_defaults_suit_gene_matrices(shared, command, file, metric, least):
    printed = command("train", shared / "data/genes" / file)
    assert printed["models"][printed["best"]][metric]["value"] >= least
