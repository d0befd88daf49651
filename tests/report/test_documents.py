import base64
import csv
import io
import shlex
from contextlib import chdir

import pytest
from bs4 import BeautifulSoup
from python_calamine import CalamineWorkbook

import cancerdash
from cancerdash.report.text import answer
from cancerdash.report.text.writeup import methods, repeat
from cancerdash.report.text.writeup.cohort import flow
from tests.patients import HOSTILE, clinic, hostile, study_of


@pytest.fixture(scope="module")
def study():
    return study_of(hostile())


def test_the_report_has_its_parts_and_users_text_stays_text(study, tmp_path):
    cancerdash.save_report(study, tmp_path / "report.html")
    page = BeautifulSoup((tmp_path / "report.html").read_text("utf-8"), "html.parser")
    assert not page.select("[src], link, img")
    assert not any(script.text.startswith("alert") for script in page.select("script"))
    cohort = [[cell.text for cell in row.select("td")] for row in page.select("table")[0].select("tbody tr")]
    assert [row[0] for row in cohort[:2]] == ["Rows", HOSTILE[0]]
    assert cohort[1][1].startswith(f"{clinic()['Tumour size'].median():.3g} (")
    assert "Left out “patient id”" in page.text
    assert len(page.select("table")[-1].select("tr")) == 1 + 52
    downloaded = base64.b64decode(page.select("a[download]")[0]["href"].split(",")[1]).decode("utf-8-sig")
    assert "\n'=1+1," in downloaded


def test_spreadsheets_keep_formulas_as_text(study, tmp_path):
    new = hostile()[:4].assign(**{"patient id": ["=1+1", "@SUM(A1)", "{=2+2}", "007"]})
    predictions = cancerdash.Model.of(study).predict(new)
    for suffix in ("csv", "xlsx"):
        cancerdash.save_predictions(predictions, tmp_path / f"out.{suffix}")
    rows = list(csv.reader(io.StringIO((tmp_path / "out.csv").read_text("utf-8-sig"))))
    assert [row[0] for row in rows] == ["patient id", "'=1+1", "'@SUM(A1)", "{=2+2}", "007"]
    assert not any(cell.startswith("=") for row in rows for cell in row)
    book = CalamineWorkbook.from_path(tmp_path / "out.xlsx")
    rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert [row[0] for row in rows[1:]] == ["=1+1", "@SUM(A1)", "{=2+2}", "007"]
    assert [row[4] for row in rows[1:]] == pytest.approx(predictions.probability[:, 1])


def test_the_exported_command_and_python_repeat_the_study(command, capsys, tmp_path):
    hostile().to_csv(tmp_path / "my clinic.csv", index=False)
    with chdir(tmp_path):
        recipe = cancerdash.Recipe(prepare=(), select="anova:k=3", models=("knn:k=7", "naive-bayes"), folds=3, seed=4)
        study = cancerdash.run(
            cancerdash.read("my clinic.csv", drop="=1+1", merge={"=2+2 no": "-ve"}), recipe, workers=1
        )
        exec(repeat.python(study), names := {})
        assert names["study"].summary == study.summary
        assert "auc" in capsys.readouterr().out
        assert command(*shlex.split(repeat.command(study))[1:])["overall"] == study.describe()["overall"]


def test_the_methods_cite_what_was_used():
    text = " ".join(methods.paragraphs(study_of(clinic(), ("random-forest:trees=5", "knn"))))
    assert "Breiman 2001" in text and "trees = 5" in text and "3-fold" in text and "Tsamardinos" in text


def test_no_answer_is_ever_certain():
    assert [answer.of_100(share) for share in (0, 0.123, 1)] == ["fewer than 1", "about 12", "more than 99"]


def test_the_command_repeats_how_the_cohort_was_built_and_validated(command, tmp_path):
    frame = clinic().assign(year=[2001, 2002, 2003] * 100)
    frame.loc[:9, "age"] = -1
    frame.to_csv(tmp_path / "clinic.csv", index=False)
    reading = {"where": ["Tumour size>=14", "grade=Low,High"], "missing": "age=-1", "drop": "noise", "patient": ""}
    recipe = cancerdash.Recipe(models="logistic", validate_from="year=2003", force="Tumour size", subgroup="grade")
    with chdir(tmp_path):
        study = cancerdash.run(cancerdash.read("clinic.csv", **reading), recipe, workers=1)
        printed = command(*shlex.split(repeat.command(study))[1:])
        exec(repeat.python(study), names := {})
    assert (names["study"].summary, names["study"].appraisal) == (study.summary, study.appraisal)
    assert all(printed[key] == study.describe()[key] for key in ("overall", "added_value", "subgroups", "flow"))
    large = frame[frame["Tumour size"] >= 14]
    left = [len(frame), len(large), (large.grade != "Middle").sum()]
    assert [row["Rows left"] for row in flow(study.cohort).rows] == list(map(str, left))
