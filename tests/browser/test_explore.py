import re

from playwright.sync_api import expect

from cancerdash.workspace.studies import Workspace
from tests.browser import driver


def view(page, title):
    driver.settled(page)
    page.get_by_role("radio", name=title).click()
    driver.settled(page)


def test_the_surface_is_there_at_once_and_follows_a_slider_by_keyboard(page):
    page.goto("/explore")
    expect(page.locator(".st-key-surface .heatmaplayer image")).to_have_count(2)
    expect(page.get_by_text("alone, and not of the whole table")).to_be_visible()
    driver.settled(page)
    page.get_by_role("slider").first.press("Home")  # one neighbour knows every training row
    expect(page.get_by_text("100% of the")).to_be_visible()


def test_a_ready_question_is_one_study_whose_points_lead_to_train_and_count_as_tries(page, server):
    page.goto("/explore")
    driver.settled(page)
    page.get_by_role("button", name="When does a tree overfit?").dblclick()
    expect(page.get_by_text("that is overfitting")).to_be_visible()
    records = Workspace(server.workspace).records().values()
    assert sum("decision-tree:depth" in (record.recipe.get("vary") or "") for record in records) == 1
    page.reload()
    expect(page.locator(".st-key-sweep .scatterlayer .trace")).to_have_count(3)
    view(page, "Everything I have tried")
    expect(page.get_by_role("heading", name=re.compile("Corrected for trying"))).to_be_visible()
    view(page, "Sweep one thing")
    driver.press(page, "3")
    expect(page.get_by_role("heading", name="Train", level=1)).to_be_visible()
    driver.settled(page)
    driver.press(page, "Train")
    expect(page.get_by_role("heading", name=re.compile(r"Decision tree \(depth=3\)"))).to_be_visible()


def test_values_typed_without_enter_are_the_ones_swept(page):
    page.goto("/explore")
    view(page, "Sweep one thing")
    page.get_by_role("textbox", name="Values").fill("2, 11")
    driver.press(page, "Sweep")
    expect(page.locator(".st-key-sweep .xtick")).to_have_text(["2", "11"])


def test_the_hunt_steps_plays_to_its_end_and_shows_the_mask(page):
    page.goto("/explore")
    view(page, "Watch the wolves")
    expect(page.locator(".st-key-pack .textpoint")).to_have_text(["δ", "β", "α"])
    driver.choose(page, "Hunt for", "A set of features")
    page.get_by_role("button", name="Step").press("Enter")
    expect(page.get_by_text("Round 2 of 12")).to_be_visible()
    expect(page.get_by_text(re.compile(r"It now keeps \d+ of 30"))).to_be_visible()
    driver.settled(page)
    driver.press(page, "Play")
    expect(page.get_by_text("Round 12 of 12")).to_be_visible()
    expect(driver.button(page, "Play")).to_be_visible()
