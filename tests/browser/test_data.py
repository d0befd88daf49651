"""The Data screen: questions, findings, types, the cohort builder, and choices that must not be lost."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.driver import choose, open_tab, press, settled, upload

ROWS = 120
MORE = "Change columns, classes or how the file is read"


def clinic(**columns):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "patient_id": [f"P{row:03d}" for row in range(ROWS)],
            "phone": [f"555-01{row % 4}" for row in range(ROWS)],
            "age": rng.integers(40, 80, ROWS),
            "size": rng.gamma(4, 6, ROWS).round(1),
            "stage": np.resize(["I", "I", "II", "II", "III"], ROWS),
            **columns,
        }
    )


@pytest.fixture
def opening(page, tmp_path):
    def open_files(*contents):
        paths = [tmp_path / f"file{number}.csv" for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            content.to_csv(path, index=False)
        page.goto("/data")
        upload(page, *paths)
        expect(page.get_by_text(MORE)).to_be_visible()
        settled(page)

    return open_files


def says(page, text):
    expect(page.get_by_test_id("stMain")).to_contain_text(text)


def test_merged_classes_outlast_a_decimal_mark_and_one_positive_class_can_be_undone(page, opening):
    opening(clinic(diagnosis=np.resize(["ductal", "lobular", "cyst", "fibroma"], ROWS)))
    page.get_by_role("combobox", name="Outcome").first.click()
    expect(page.get_by_role("option")).to_have_text(["diagnosis", "stage"])
    page.keyboard.press("Escape")

    choose(page, "Positive class", "ductal")
    says(page, "the rest")
    choose(page, "Positive class", "All classes apart")
    expect(page.get_by_text("the rest (")).to_have_count(0)

    page.get_by_text(MORE).click()
    choose(page, "Merge these classes", "cyst")
    choose(page, "Merge these classes", "fibroma")
    choose(page, "Decimal mark", "Point")
    says(page, "cyst or fibroma")
    expect(page.get_by_role("combobox", name="Decimal mark")).to_be_visible()
    page.reload()
    says(page, "cyst or fibroma")


def test_a_competing_event_is_a_feature_again_once_there_is_no_time(page, opening):
    rng = np.random.default_rng(1)
    opening(
        clinic(
            moved=rng.choice(["yes", "no"], ROWS), months=rng.integers(1, 90, ROWS), relapse=rng.integers(2, size=ROWS)
        )
    )
    says(page, "4 features")
    page.get_by_text(MORE).click()
    choose(page, "Competing event", "moved")
    says(page, "3 features")
    choose(page, "Time to the outcome", "None")
    says(page, "4 features")


def test_a_question_is_one_click_and_a_finding_can_be_undone(page, opening):
    rng = np.random.default_rng(2)
    nodes = np.where(np.arange(ROWS) % 12, rng.poisson(2, ROWS), 99)
    opening(clinic(nodes=nodes, colour=rng.choice(["red", "blue"], ROWS)))
    train = page.get_by_test_id("stMain").get_by_role("button", name="Train")
    expect(train).to_be_disabled()
    page.get_by_role("button", name="colour").dblclick()
    expect(train).to_be_enabled()

    says(page, "99 was read as a code for a gap, in 10 rows")
    press(page, "Read as numbers")
    expect(page.get_by_text("was read as a code")).to_have_count(0)

    page.get_by_text(MORE).click()
    choose(page, "In this column", "nodes")
    page.get_by_label("This value means missing").fill("99")
    press(page, "Add the code")
    says(page, "10 gaps in 1 column")
    choose(page, "Read as categories", "nodes")
    open_tab(page, "Rows and roles")
    says(page, "nodes · feature, category")

    press(page, "Forget my choices")
    expect(train).to_be_disabled()


def test_the_builder_chooses_rows_and_columns(page, opening):
    frame = clinic(diagnosis=np.resize(["benign", "malignant"], ROWS))
    opening(frame)
    page.get_by_text("Build the cohort").click()
    choose(page, "Keep the rows where", "stage")
    choose(page, "One of", "III")
    choose(page, "Test", "is not")
    press(page, "Add the condition")
    says(page, "96 rows and 3 features")
    choose(page, "Keep the rows where", "age")
    choose(page, "Test", "is at least")
    page.get_by_role("textbox", name="Value", exact=True).fill("60")  # and no Enter
    press(page, "Add the condition")
    choose(page, "Learn from only these columns", "size")
    says(page, f"{((frame['stage'] != 'III') & (frame['age'] >= 60)).sum()} rows and 1 feature")
    says(page, "24 patients (24 rows) did not meet")


def test_the_map_of_counts_can_be_coloured_by_batch(page, opening):
    rng = np.random.default_rng(3)
    samples = [f"S{number}" for number in range(60)]
    counts = pd.DataFrame(rng.poisson(rng.lognormal(4, 1.5, (150, 1)), (150, 60)), columns=samples)
    batches = ["north"] * 26 + ["south"] * 30 + ["north"] * 4
    sheet = pd.DataFrame({"sample": samples, "condition": ["tumor"] * 30 + ["normal"] * 30, "batch": batches})
    opening(counts.rename(index="G{}".format).reset_index(names="gene"), sheet)
    says(page, "can be told apart by “batch”")
    choose(page, "Colour the map by", "batch")
    expect(page.locator(".legendtext")).to_have_text(["north", "south"])


def test_probes_become_genes_once_their_file_is_added(page, opening, tmp_path):
    values = pd.DataFrame(np.random.default_rng(4).normal(size=(120, 20))).add_prefix("S")
    sheet = pd.DataFrame({"sample": values.columns, "condition": ["tumor", "normal"] * 10})
    opening(values.rename(index="p{}".format).reset_index(names="probe"), sheet)
    says(page, "120 features")
    (tmp_path / "probes.csv").write_text("probe,symbol\n" + "".join(f"p{n},G{n // 2}\n" for n in range(120)))
    page.get_by_text("Probes, and a second cohort").click()
    page.get_by_test_id("stExpander").locator("input[type=file]").first.set_input_files(tmp_path / "probes.csv")
    says(page, "60 features")
    press(page, "Go back to probes")
    says(page, "120 features")
