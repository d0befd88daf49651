"""The analyst's walk-through, run word for word on the public files."""

import shutil

import pytest
from bs4 import BeautifulSoup

from cancerdash.cli import main
from tests.test_docs import ROOT, commands


@pytest.mark.slow
def test_the_walk_through_gives_a_report_with_all_that_it_promises(shared, tmp_path, monkeypatch, capsys):
    shutil.copy(shared / "data/cohorts/metabric_clinical.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    train, report, export, *_ = commands(ROOT / "docs/analyst.md")
    assert [main(words) for words in (train, [*report, "--split-by", "chemotherapy"], export)] == [0, 0, 0]
    printed = " ".join(capsys.readouterr().out.split())
    assert "Did not meet “ER_IHC=Positve” 692 1,817" in printed and "At a new site it may be" in printed
    page = BeautifulSoup((tmp_path / "report.html").read_text("utf-8"), "html.parser")
    assert page.select_one(".lead").text.startswith("The other features add nothing clear to “NPI”")
    captions = " ".join(caption.text for caption in page.select("figcaption b, .titled-table b"))
    for promised in (
        "From the data to the cohort",
        "Table 1. Characteristics, by CHEMOTHERAPY",
        "Characteristics, by COHORT",
        "C-index by COHORT",
        "Calibration slope by COHORT",
        "Hazard ratios for recurrence",
        "Check of proportional hazards",
        "Effect of NPI",
        "The equation of Cox regression",
    ):
        assert promised in captions
    assert page.select_one("a[download='calculator.html']")
