"""A screen shows the study in its address, or says that it is gone."""

import re

import pytest
from playwright.sync_api import expect

from cancerdash.study.recipe import Recipe
from tests.browser import studies
from tests.browser.driver import button, chips, choose, downloaded, go_to, press, roc_curve, settled, unfold, upload
from tests.browser.studies import patients, written
from tests.waiting import until

MISSING = "20200101-000000000-abcdef"


def show(page, folder):
    page.goto(f"/results?study={folder.path.name}")
    expect(roc_curve(page)).to_be_attached()
    settled(page, 0)


@pytest.mark.parametrize("delay", [0, 400])
def test_a_double_click_deletes_only_the_study_named(page, server, delay):
    doomed = studies.stored(server, patients())
    studies.begun(server, patients(seed=1))
    others = studies.names(server) - {doomed.path.name}
    show(page, doomed)
    press(page, "Delete")
    button(page, "Delete for good").dblclick(delay=delay)
    expect(page.get_by_text("” is deleted.")).to_be_visible()
    settled(page)
    assert studies.names(server) == others


def test_a_study_deleted_in_one_tab_is_gone_from_the_others(page, server):
    folder = studies.stored(server, patients())
    reader, late = page.context.new_page(), page.context.new_page()
    for tab in (reader, late, page):
        show(tab, folder)
    press(page, "Delete")
    button(page, "Delete for good").click()
    until(lambda: not folder.path.exists())
    press(late, "Delete")
    button(late, "Delete for good").click()
    expect(late.get_by_text("already deleted")).to_be_visible()
    reader.get_by_role("tab", name="Export", exact=True).click()
    expect(reader.get_by_text("That study is gone")).to_be_visible()
    assert not folder.path.exists()


def test_a_damaged_study_says_so_and_can_be_deleted(page, server):
    folder = studies.stored(server, patients())
    (folder.path / "study.json").write_text("{")
    page.goto(f"/results?study={folder.path.name}")
    expect(page.get_by_text("The study is damaged")).to_be_visible()
    press(page, "Delete")
    button(page, "Delete for good").click()
    until(lambda: not folder.path.exists())


@pytest.mark.parametrize("screen", ["results", "predict", "recurrence"])
def test_a_link_to_a_missing_study_shows_no_other(page, server, screen):
    studies.stored(server, "gbsg2", "cox")
    page.goto(f"/{screen}?study={MISSING}")
    expect(page.get_by_text("That study is gone")).to_be_visible()
    settled(page)
    expect(page.get_by_role("tab")).to_have_count(0)


def test_recurrence_asks_about_the_open_table_and_shows_no_older_study(page, server, tmp_path):
    page.goto(f"/recurrence?study={studies.stored(server, 'gbsg2', 'cox').path.name}")
    expect(page.get_by_role("tab", name="Curves")).to_be_visible()
    go_to(page, "Data")
    upload(page, written(patients(), tmp_path / "timeless.csv"))
    expect(page.get_by_text("80 rows and 4 features")).to_be_visible()
    go_to(page, "Recurrence")
    expect(page.get_by_text("“timeless.csv” has no time to an event")).to_be_visible()
    expect(page.get_by_role("tab")).to_have_count(0)


@pytest.mark.parametrize(
    ("make", "label"), [(studies.begun, "Change the methods"), (studies.stored, "Change and rerun")]
)
def test_changing_a_study_brings_its_data_roles_and_recipe(page, server, tmp_path, make, label):
    """The server has never had this study's file, as after a restart, and another is open."""
    folder = make(server, written(patients(60), tmp_path / "own.csv"), "naive-bayes", positive="benign")
    page.goto("/data")
    upload(page, written(patients(), tmp_path / "other.csv"))
    expect(page.get_by_text("80 rows")).to_be_visible()
    page.goto(f"/results?study={folder.path.name}")
    press(page, label)
    expect(
        page.get_by_text(re.compile(r"own\.csv: 60 rows and 4 features.*“benign” in 30 \(positive\)"))
    ).to_be_visible()
    expect(chips(page, "Models")).to_have_text(["Naive Bayes"])
    go_to(page, "Data")
    choose(page, "Positive class", "malignant")
    expect(page.get_by_text("“malignant” in 30 (positive)")).to_be_visible()
    press(page, "Train")
    expect(roc_curve(page)).to_be_attached()
    study = studies.in_address(page, server).load()
    assert (len(study.cohort), study.cohort.outcome.labels) == (60, ("benign", "malignant"))
    assert study.recipe == Recipe(**folder.record().recipe)


def test_one_press_of_back_undoes_one_change_of_screen(page, server):
    folder = studies.stored(server, patients())
    show(page, folder)
    results = page.url
    press(page, "Change and rerun")
    expect(page).to_have_url(f"{server.url}/train")
    settled(page)
    go_to(page, "Results")
    go_to(page, "Predict")
    expect(page).to_have_url(f"{server.url}/predict?study={folder.path.name}")
    for address in (results, f"{server.url}/train", results):
        page.go_back()
        expect(page).to_have_url(address)
        settled(page)


def test_train_takes_a_date_that_was_typed_without_enter(page, server, tmp_path):
    page.goto("/data")
    upload(page, written(patients().assign(year=[2008, 2008, 2012, 2012] * 20), tmp_path / "mine.csv"))
    expect(page.get_by_text("80 rows")).to_be_visible()
    go_to(page, "Train")
    unfold(page, "Validation")
    choose(page, "Method", "Train on early")
    choose(page, "Date or year", "year")
    page.get_by_role("textbox", name="Test from").fill("2010")
    press(page, "Train")
    expect(roc_curve(page)).to_be_attached()
    assert studies.in_address(page, server).load().recipe.validate_from == "year=2010"


def test_a_title_is_kept_and_downloads_carry_it(page, server, tmp_path):
    show(page, studies.stored(server, patients()))
    press(page, "Rename")
    page.get_by_role("textbox", name="Title").fill("Ward 7 *pilot*")
    page.keyboard.press("Enter")
    expect(page.get_by_role("combobox", name="Study")).to_have_value(re.compile(r"Ward 7 \*pilot\*"))
    page.reload()
    expect(roc_curve(page)).to_be_attached()
    table = downloaded(page, "CSV", tmp_path)
    assert table.name.startswith("ward-7-pilot-")
    assert "Logistic regression" in table.read_text("utf-8-sig")
    chart = page.locator(".st-key-roc")
    chart.hover()
    with page.expect_download() as download:
        chart.locator("[data-title^=Download]").click()
    assert re.fullmatch(r"ward-7-pilot-.*\.svg", download.value.suggested_filename)
    assert download.value.path().read_text("utf-8").startswith("<svg")
    go_to(page, "Predict")
    press(page, "Fill in an example")
    assert "Ward 7 *pilot*" in downloaded(page, "A page to print", tmp_path).read_text("utf-8")


def test_chosen_methods_outlast_a_reload_a_dropped_column_and_a_change_of_screen(page, server, tmp_path):
    studies.begun(server, "wdbc")
    page.goto("/data")
    upload(page, written(patients(), tmp_path / "mine.csv"))
    expect(page.get_by_text("80 rows and 4 features")).to_be_visible()
    go_to(page, "Train")
    choose(page, "Feature selection", "Fisher score")
    page.reload()
    expect(page.get_by_text("mine.csv: 80 rows")).to_be_visible()
    expect(chips(page, "Feature selection")).to_have_text(["Fisher score"])

    unfold(page, "Validation")
    page.get_by_role("spinbutton", name="Folds").fill("4")
    go_to(page, "Data")
    unfold(page, "Change columns")
    choose(page, "Leave out these columns", "age")
    expect(page.get_by_text("80 rows and 3 features")).to_be_visible()
    expect(page.get_by_role("combobox", name="Leave out these columns")).to_be_visible()
    before = studies.names(server)
    button(page, "Train").dblclick(delay=50)
    expect(roc_curve(page)).to_be_attached()
    assert len(studies.names(server) - before) == 1
    study = studies.in_address(page, server).load()
    assert (study.recipe.select, study.recipe.folds) == (("fisher",), 4)
    assert "age" not in study.cohort.columns.names
