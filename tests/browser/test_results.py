"""The tabs of Results, and the report, in a browser."""

import re
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

import cancerdash
from cancerdash.study.executors.base import Processes
from cancerdash.workspace.studies import Workspace, train
from tests import cohorts_images_classes
from tests.browser import driver
from tests.browser.driver import choose, open_tab, press, roc_curve
from tests.patients import clinic


@pytest.fixture
def stored(server):
    """Trains a study in the server's workspace, and gives the address of its results."""

    def run(cohort, **recipe):
        folder = Workspace(server.workspace).begin(cohort, cancerdash.Recipe(**recipe))
        train(folder.path, cohort, Processes(1))
        return f"/results?study={folder.path.name}"

    return run


def counts(page):
    cells = page.get_by_role("tabpanel").locator(".annotation-text").filter(visible=True)
    expect(cells).to_have_count(4)
    return cells.all_text_contents()


def test_threshold_opens_on_the_counts_of_the_confusion_matrix(page, stored):
    # With a rare class the study's threshold is no round number, and rounding it changes many calls.
    frame = clinic(3000)
    rare = frame.drop(frame.index[frame.diagnosis == "malignant"][60:])
    page.goto(stored(cancerdash.read(rare), models="logistic", folds=3))
    open_tab(page, "Confusion and calibration")
    own = counts(page)
    open_tab(page, "Threshold")
    assert counts(page) == own
    page.get_by_role("slider").press("Home")
    expect(page.get_by_test_id("stMetricValue").first).to_have_text("100.0%")
    page.reload()
    expect(page.get_by_test_id("stMetricValue").first).to_have_text("100.0%")


def test_compare_opens_on_the_study_that_was_rerun_and_says_what_differs(page, stored):
    cohort = cancerdash.read(clinic())
    first = stored(cohort, models="naive-bayes", holdout=0.3)
    stored(cohort, models="decision-tree", holdout=0.3, seed=1)
    page.goto(first)
    press(page, "Change and rerun")
    choose(page, "Feature selection", "Fisher score")
    press(page, "Train")
    expect(roc_curve(page)).to_be_attached()
    expect(page.get_by_text(re.compile("Other studies share this cohort. Corrected for trying"))).to_be_visible()
    open_tab(page, "Compare")
    expect(page.get_by_text("the other's Naive Bayes")).to_be_visible()
    expect(page.get_by_text("The difference is paired")).to_be_visible()
    expect(page.get_by_role("row").filter(has_text="Select")).to_contain_text("fisher")
    choose(page, "Against the study", "tree")
    expect(page.get_by_text("the difference is not paired")).to_be_visible()


def test_grad_cam_is_of_the_model_that_is_chosen(page, stored):
    cohort = cohorts_images_classes.cohort(rows=24)
    page.goto(stored(cohort, prepare="pixels", models=("logistic", "cnn:epochs=1"), folds=2))
    open_tab(page, "Grad-CAM")
    choose(page, "Model", "Convolutional network")
    expect(page.get_by_text(re.compile("speaks for the image's class in Convolutional network"))).to_be_visible()
    expect(page.get_by_test_id("stMain").locator("img[src^='data:image/png']")).to_have_count(12)
    choose(page, "Model", "Logistic regression")
    expect(page.get_by_text("Logistic regression was given plain pixels")).to_be_visible()


def test_on_a_phone_no_toolbar_covers_a_legend(page, stored):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(stored(cancerdash.read(clinic()), models=("logistic", "naive-bayes", "knn"), folds=3))
    open_tab(page, "Scores")
    chart = page.get_by_test_id("stPlotlyChart").filter(visible=True).first
    chart.hover()
    toolbar, legend, plot = (chart.locator(part).first.bounding_box() for part in (".modebar", ".legend", ".nsewdrag"))
    assert toolbar["y"] + toolbar["height"] <= legend["y"]
    assert plot["y"] + plot["height"] <= legend["y"]


def test_the_report_carries_the_title_and_gives_its_charts_as_svg_and_tables_as_csv(page, browser, stored, tmp_path):
    page.goto(stored(cancerdash.read(clinic()), models="logistic", folds=3))
    open_tab(page, "Export")
    with page.expect_download() as saving:
        press(page, "Download the report")
    saving.value.save_as(tmp_path / "report.html")
    report = driver.new_page(browser)
    report.goto((tmp_path / "report.html").as_uri())
    words = re.findall(r"\w+", report.get_by_role("heading", level=1).inner_text().lower())
    assert saving.value.suggested_filename == f"{'-'.join(words)}-report.html"
    assert report.get_by_text("Download as SVG").count() == report.locator(".js-plotly-plot").count() > 3
    assert report.get_by_text("Download as CSV").count() == report.locator("table").count()
    with report.expect_download() as saving:
        report.get_by_text("Download as SVG").first.click()
    assert "Sensitivity" in "".join(ElementTree.parse(saving.value.path()).getroot().itertext())
    report.context.close()
