from playwright.sync_api import expect

from cancerdash.data.samples import samples
from tests.browser.driver import choose, go_to, open_tab, press, upload


def test_one_click_brings_the_screen_alive(page):
    page.goto("/recurrence")
    press(page, "Breast cancer trial (GBSG2)")
    expect(page.locator(".st-key-histogram .legendtext").filter(has_text="Predicted")).to_be_visible()
    open_tab(page, "Curves")
    choose(page, "Split by", "hormone_therapy")
    expect(page.get_by_text("log-rank χ² 8.56 on 1 df")).to_be_visible()
    open_tab(page, "Hazard ratios")
    expect(page.get_by_text("Check of proportional hazards").first).to_be_visible()
    open_tab(page, "Held-out scores")
    expect(page.get_by_text("Calibration for recurrence or death")).to_be_visible()
    open_tab(page, "One patient")
    expect(page.get_by_text("recurrence or death in about")).to_have_count(2)
    open_tab(page, "The paper's cascade")
    expect(page.get_by_text("years of disease-free follow-up")).to_be_visible()
    expect(page.get_by_text("No better than guessing").first).to_be_visible()
    go_to(page, "Results")
    expect(page.get_by_text("AUC over time for recurrence or death")).to_be_visible()


def test_an_upload_shows_its_curves_before_any_training(page, shared):
    page.goto("/data")
    upload(page, shared / "data/tables/wpbc.data")
    expect(page.get_by_text("47 events")).to_be_visible()
    go_to(page, "Recurrence")
    expect(page.get_by_text("When recurrence came")).to_be_visible()
    press(page, "Train the models")
    expect(page.get_by_text("adds up each patient's held-out chances")).to_be_visible()


def test_the_cascade_says_that_it_is_not_of_the_open_file(page, tmp_path):
    lines = samples()["wpbc"].source().read().splitlines()
    (part := tmp_path / "part-of-wpbc.csv").write_bytes(b"\n".join(lines[:120]))
    page.goto("/data")
    upload(page, part)
    expect(page.get_by_text("events")).not_to_have_count(0)
    go_to(page, "Recurrence")
    page.get_by_role("tab", name="The paper's cascade").click()
    expect(page.get_by_text("uses the two bundled samples, WDBC and WPBC, and never the data")).to_be_visible()
