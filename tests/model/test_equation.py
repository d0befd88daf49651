"""The printed equation is worked out here as its reader would, from its text alone."""

import math
import re

import numpy as np
import pandas as pd
import pytest

import cancerdash
from cancerdash import Model
from cancerdash.cli import main
from cancerdash.report.text import equation
from tests.patients import PATIENT, WOMAN, clinic, cox, follow_up_model, model, study_of


def by_hand(table, patient, suffix=""):
    total = 0
    for row in table.rows:
        term, coefficient = row["Term"], float(row[f"Coefficient{suffix}"])
        name = next((name for name in patient if name in term), None)
        if name is None:
            total += coefficient
        elif patient[name] is None:
            total += float(row[f"If missing{suffix}"] or 0)
        elif " = " in term:
            total += coefficient * (term == f"{name} = {patient[name]}")
        else:
            x = math.log2(1 + patient[name]) if "log₂" in term else patient[name]
            knot = re.search(r" − ([\d.]+), 0\)³", term)
            total += coefficient * (max(x - float(knot[1]), 0) ** 3 if knot else x)
    return total


@pytest.mark.parametrize(
    "recipe", [{}, {"models": "elastic-net"}, {"prepare": ["log", "min-max"]}, {"select": "pca:k=3"}], ids=str
)
def test_a_logistic_equation_gives_the_prediction(recipe, tmp_path):
    cancerdash.save_model(Model.of(study_of(clinic(), **recipe)), tmp_path / "model.zip")
    trained = cancerdash.load_model(tmp_path / "model.zip")
    table, formula = equation.blocks(trained)
    assert "1 / (1 + exp(−LP))" in formula
    for patient in (PATIENT, PATIENT | {"grade": "Low", "age": None}, PATIENT | {"grade": None}):
        expected = trained.predict(patient)[0].probabilities["malignant"]
        assert 1 / (1 + math.exp(-by_hand(table, patient))) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("name", ["cox", "cox:splines=true", "elastic-net"])
def test_a_cox_equation_and_its_baseline_give_each_years_chance(name):
    trained = follow_up_model(models=name)
    table, _, baseline = equation.blocks(trained)
    described = trained.predict(WOMAN)[0].describe()
    assert len(baseline.rows) >= 5
    for row in baseline.rows:
        chance = 1 - float(row["S₀(t)"]) ** math.exp(by_hand(table, WOMAN))
        assert chance == pytest.approx(described[f"by_year_{row['Time t'].split()[0]}"], abs=1e-5)


def test_with_a_competing_event_the_recipe_gives_the_cumulative_incidence():
    trained = follow_up_model(competing="died")
    table, _, baselines = equation.blocks(trained)
    ratios = np.exp([by_hand(table, WOMAN, f", {name}") for name in ("LP₁", "LP₂")])
    chance, free, before = 0, 1, np.zeros(2)
    for time, *hazards in (map(float, row.values()) for row in baselines.rows):
        a, b = (hazards - before) * ratios
        if time <= 5 * 365.25 and a + b:
            chance, free = chance + free * (1 - math.exp(-a - b)) * a / (a + b), free * math.exp(-a - b)
        before = np.array(hazards)
    assert chance == pytest.approx(trained.predict(WOMAN)[0].describe()["by_year_5"], abs=1e-5)


def test_a_column_of_many_categories_has_a_term_for_each():
    trained = Model.of(study_of(clinic(900).assign(ward=[f"w{row % 60}" for row in range(900)])))
    patient = PATIENT | {"ward": "w7"}
    expected = trained.predict(patient)[0].probabilities["malignant"]
    assert 1 / (1 + math.exp(-by_hand(equation.blocks(trained)[0], patient))) == pytest.approx(expected, abs=1e-5)


def test_a_model_that_is_no_formula_has_no_equation():
    assert equation.blocks(model("naive-bayes")) == []
    assert Model.of(study_of(clinic(), prepare=["bin-smooth", "standardize"])).equation is None


def test_export_takes_the_best_equation_and_says_that_another_model_did_better(capsys, tmp_path):
    x = np.random.default_rng(0).normal(size=(120, 2))
    ring = pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "label": (np.hypot(*x.T) > 1.2).astype(int)})
    recipe = cancerdash.Recipe(models=["logistic", "naive-bayes"], folds=2)
    cancerdash.run(cancerdash.read(ring), recipe, out=tmp_path / "study", workers=1)
    assert main(["export", str(tmp_path / "study"), "--out", str(page := tmp_path / "calculator.html")]) == 0
    assert "The study's best model is Naive Bayes" in " ".join(capsys.readouterr().out.split())
    assert "Logistic regression" in page.read_text("utf-8")


def test_export_writes_the_chosen_model_and_never_another(refusal, capsys, tmp_path):
    recipe = cancerdash.Recipe(models=["logistic", "naive-bayes"], folds=2)
    cancerdash.run(cancerdash.read(clinic()), recipe, out=tmp_path / "study", workers=1)
    words = ["export", str(tmp_path / "study"), "--out", str(page := tmp_path / "calculator.html")]
    assert "has no calculator" in refusal(*words, "--model", "naive-bayes")
    assert not page.exists()
    assert main([*words, "--model", "logistic"]) == 0
    assert "Logistic regression" in capsys.readouterr().out
    text = page.read_text("utf-8")
    assert "Logistic regression" in text and "2-fold cross-validation" in text
    assert "P0-0000" not in text and "://" not in text
    cancerdash.save_model(cox(), file := tmp_path / "model.zip")
    assert "holds only the model “cox”" in refusal("export", file, "--out", page, "--model", "logistic")
