"""What any release stored opens in this one."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import cancerdash
from cancerdash.papers.paper import paper_called
from cancerdash.study.analyses.gains import against
from cancerdash.study.analyses.learning_curve import learning_curve
from cancerdash.study.analyses.permutation import permutation_test
from cancerdash.study.analyses.random_split import random_split_scores
from cancerdash.workspace import analyses
from cancerdash.workspace.folder import StudyFolder
from cancerdash.workspace.papers import PaperFolder
from cancerdash.workspace.studies import Workspace
from tests.stored.make import answers

HERE = Path(__file__).parent
STORED = sorted(path.name for path in HERE.glob("format-*.zip"))


def unpack(name, folder):
    with zipfile.ZipFile(HERE / name) as archive:
        archive.extractall(folder)


@pytest.mark.parametrize("name", STORED)
def test_a_stored_study_and_its_models_give_what_they_gave(name, tmp_path):
    unpack(name, tmp_path)
    expected = json.loads((tmp_path / "expected.json").read_text())
    study = cancerdash.load_study(tmp_path / "study")
    metric = study.cohort.outcome.ranking_metric
    assert study.best == expected["best"]
    for model, scores in expected["scores"].items():
        assert study.summary.models[model][metric].model_dump() == scores[metric]
        assert study.resampling.values(study.repeats(model))[metric] == pytest.approx(scores[metric]["value"])
    for file, given in {**expected["answers"], "study": expected["answers"]["model-0.zip"]}.items():
        model = cancerdash.load_model(tmp_path / file)
        np.testing.assert_allclose(answers(model, study), given, atol=1e-5, err_msg=model.name)
        if "cnn" not in model.name:  # a network trains a little differently on each processor
            refitted = cancerdash.Model.of(study, model.name)
            np.testing.assert_allclose(answers(refitted, study), given, atol=1e-3, err_msg=model.name)
    rows = study.cohort.values[:1]
    described = model.predict(model.intake.as_rows(rows))[0].describe(explained=True)
    assert list(described["probabilities"].values()) == pytest.approx(given[0], abs=1e-5)
    cancerdash.save_model(model, tmp_path / "again.zip")
    np.testing.assert_allclose(answers(cancerdash.load_model(tmp_path / "again.zip"), study), given, atol=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("name", STORED)
def test_a_stored_study_gives_a_report_with_its_scores(name, tmp_path):
    unpack(name, tmp_path)
    cancerdash.save_report(tmp_path / "study", tmp_path / "report.html")
    expected = json.loads((tmp_path / "expected.json").read_text())
    best = expected["scores"][expected["best"]]
    assert f"{best.get('auc', best.get('c_index'))['value']:.3f}" in (tmp_path / "report.html").read_text("utf-8")


def test_analyses_and_papers_results_of_format_1_open(tmp_path):
    unpack("format-1-selectors.zip", tmp_path)
    stored = StudyFolder(tmp_path / "study")
    assert len(analyses.read(stored, permutation_test).shuffled) == 2
    assert analyses.read(stored, learning_curve, "logistic").lines.keys() == {"Held out", "Training"}
    assert analyses.read(stored, against, "without")[0].model == "Logistic regression"
    assert 0.5 < analyses.read(stored, random_split_scores)["auc"] <= 1
    unpack("paper-format-1.zip", tmp_path)
    result = PaperFolder.of(Workspace(tmp_path), paper_called("breast-recurrence")).result()
    assert result.claims[0].reported == paper_called("breast-recurrence").claims[0].reported
