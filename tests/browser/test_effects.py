from playwright.sync_api import expect

from tests import regressions
from tests.browser import studies
from tests.browser.driver import choose, open_tab, unfold


def test_a_chosen_reference_level_changes_the_ratios_and_survives_a_reload(page, server):
    table = regressions.frame().drop(columns=["id", "time", "status"])
    study = studies.stored(server, table, ["elastic-net"], target="sick")
    page.goto(f"/results?study={study.path.name}")
    open_tab(page, "Effects")
    expect(page.get_by_role("row").filter(has_text="III against II")).to_contain_text("1.67 (0.963 to 2.91)")  # glm's
    unfold(page, "Reference levels")
    choose(page, "stage", "III")
    page.reload()
    open_tab(page, "Effects")
    expect(page.get_by_role("row").filter(has_text="II against III")).to_contain_text("0.598 (0.344 to 1.04)")
    choose(page, "Does a number's effect bend?", "age")
    expect(page.get_by_text("Effect of age", exact=True)).to_be_visible()


def test_a_patient_is_chosen_by_id_and_nothing_is_said_in_years_without_a_unit(page, server):
    table = regressions.frame().drop(columns="sick").assign(id=[f"P{900 - row}" for row in range(400)])
    table = table.assign(time=table.time * 10, status=(table.status == 1).astype(int))
    study = studies.stored(server, table, ["cox"], time="time", event="status")
    page.goto(f"/recurrence?study={study.path.name}")
    open_tab(page, "One patient")
    choose(page, "Patient", "P777")
    ended = f"never saw patient P777, whose follow-up ended at {table.time[123]:g} units"
    expect(page.get_by_text(ended)).to_be_visible()
    expect(page.get_by_text("Nothing is said in years")).to_be_visible()
