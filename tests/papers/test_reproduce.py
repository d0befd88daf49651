import numpy as np
import pandas as pd
import pytest

from cancerdash.data import downloads
from cancerdash.data.read import read
from cancerdash.data.roles import Layout, Roles
from cancerdash.papers.datasets import cohorts_for
from cancerdash.papers.paper import Experiment, papers
from cancerdash.papers.reproduce import reproduce
from cancerdash.papers.result import Reproduction
from cancerdash.report.text import papers as report


@pytest.fixture(autouse=True)
def no_downloads(tmp_path, monkeypatch):
    monkeypatch.setenv(downloads.FOLDER, str(tmp_path / "samples"))


def genes(sizes, columns=40):
    """A table whose first gene gives the class away in part."""
    y = np.repeat(np.arange(len(sizes)), list(sizes.values()))
    values = np.random.default_rng(0).normal(size=(len(y), columns))
    values[:, :5] += y[:, None]
    return pd.DataFrame(values).add_prefix("gene").assign(**{"class": np.array(list(sizes))[y]})


def lighter(name, **recipe):
    paper = papers()[name]
    changed = {key: Experiment(data=e.data, recipe=e.recipe | recipe) for key, e in paper.experiments.items()}
    return paper.model_copy(update={"experiments": changed})


@pytest.mark.parametrize("paper", papers().values(), ids=papers())
def test_every_claim_is_a_fraction_about_a_model_that_is_run(paper):
    for table in paper.tables:
        for claim in table.claims():
            assert 0 < claim.reported < 1
            assert claim.model in paper.recipe(claim.experiment).contenders


def test_the_recurrence_paper_runs_from_the_samples(command):
    result = command("reproduce", "breast-recurrence")
    claims = {(claim["table"], claim["model"]): claim for claim in result["claims"]}
    # k-means on raw values has one answer, and the paper prints it.
    for table in ("Clusters against diagnosis (WDBC)", "Clusters against recurrence (WPBC)"):
        claim = claims[table, "k-means"]
        assert claim["as_published"]["value"] == pytest.approx(claim["reported"], abs=0.0005)
    recurrence = claims["Recurrence (WPBC)", "Support vector machine"]["leak_free"]
    assert recurrence["low"] < 151 / 198 < recurrence["high"]
    assert claims["Diagnosis (WDBC)", "Support vector machine"]["leak_free"]["low"] > 0.93
    assert result["caveats"] == []
    assert not any(switch["stated"] for switch in result["switches"].values())


def test_the_gene_paper_is_published_as_a_mean_with_training(command, tmp_path):
    genes({"no": 25, "yes": 25}).to_csv(tmp_path / "mine.csv", index=False)
    result = command("reproduce", "breast-fisher-c50", "--data", tmp_path)
    forest = next(claim for claim in result["claims"] if claim["table"] == "With all genes")
    # With all genes to choose from, a forest remembers every training row.
    assert forest["as_published"]["value"] == pytest.approx((1 + forest["leak_free"]["value"]) / 2)
    assert "trained on" in result["caveats"][0]
    assert [row[0] for row in result["tables"][0]["rows"] if row[1] == "yes"] == papers()["breast-fisher-c50"].genes


def test_the_table_of_runs_has_the_claim_as_its_mean():
    paper = lighter("breast-taguchi-ann", repeats=3)
    first = paper.experiments["selected"]
    paper.experiments["selected"] = Experiment(data="wdbc", recipe=first.recipe | {"select": ["taguchi"]})
    paper = paper.model_copy(update={"runs": paper.runs[:3]})
    result = reproduce(paper, cohorts_for(paper))
    mean, _, *runs = report.grid_rows(result.tables[0])
    assert mean["As published, test"] == f"{result.claims[0].as_published.value:.1%}"
    assert [run["Reported, test"] for run in runs] == ["98.9%", "99.9%", "99.2%"]
    assert Reproduction.model_validate_json(result.model_dump_json()) == result


def test_the_image_paper_compares_each_model_before_and_after_the_search(monkeypatch):
    monkeypatch.setattr("cancerdash.methods.vision.weights.on_disk", lambda: None)
    paper = lighter("lung-cnn-gwo", tune=["gwo:wolves=3,iterations=1,features=true"])
    cohort = read(["drawn-chests"], Roles(), Layout())[0]
    result = reproduce(paper, {"slides": cohort.take(np.random.default_rng(0).permutation(len(cohort))[:30])})
    accuracy = {claim.model: claim.leak_free.value for claim in result.claims if claim.metric == "accuracy"}
    assert len(result.ablations) == 3
    for gain in result.ablations:
        assert gain.leak_free.value == pytest.approx(accuracy[f"{gain.model} + GWO"] - accuracy[gain.model])


@pytest.mark.parametrize("labels", [("AD", "NL", "SCLC", "SQ", "COID"), ("1", "2", "3", "4", "5")])
def test_the_lung_classes_become_tumour_and_normal(tmp_path, labels):
    table = genes(dict(zip(labels, (139, 17, 6, 21, 20), strict=True)))
    table.astype({"class": "category"}).rename(columns={"class": "type"}).to_parquet(tmp_path / "lung.parquet")
    outcome = cohorts_for(papers()["lung-ensemble"], [tmp_path / "lung.parquet"])["lung"].outcome
    assert outcome.counts()["classes"] == {"normal": 17, "tumour": 186}
    assert not outcome.y[139:156].any()


def test_a_folder_is_searched_for_each_paper_and_one_wisconsin_file_is_enough(shared):
    for name, sizes in {"breast-recurrence": [569, 198], "lung-ensemble": [203], "breast-fisher-c50": [97]}.items():
        assert list(map(len, cohorts_for(papers()[name], [shared / "data"]).values())) == sizes
    found = cohorts_for(papers()["breast-recurrence"], [shared / "data/tables/wpbc.data"])
    assert [cohort.name for cohort in found.values()] == ["wdbc.csv", "wpbc.data"]


def test_what_cannot_be_checked_is_refused_with_the_remedy(refusal, tmp_path):
    assert "Did you mean “lung-ensemble”" in refusal("reproduce", "lung-ensembel")
    assert "samples --fetch" in refusal("reproduce", "lung-ensemble")
    assert "named like this paper's data" in refusal("reproduce", "lung-ensemble", "--data", tmp_path)
    assert "no file" in refusal("reproduce", "lung-ensemble", "--data", tmp_path / "absent.csv")
    assert "works on images" in refusal("reproduce", "lung-cnn-gwo", "--data", "wdbc")
    assert "Name the normal one" in refusal("reproduce", "lung-ensemble", "--data", "khan")
