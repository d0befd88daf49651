import re

import pandas as pd
from PIL import Image
from playwright.sync_api import expect

import cancerdash
from cancerdash.workspace.studies import Workspace, train
from tests.browser import driver, studies
from tests.browser.driver import choose, downloaded, go_to, open_tab, press, settled, unfold, upload_to
from tests.browser.studies import patients, written
from tests.patients import HOSTILE, hostile


def stored(server, models):
    return studies.stored(server, hostile(), models).path.name


def answer(page):
    return page.get_by_role("heading", name=re.compile("Of 100 patients")).first


def example(page, server):
    page.goto(f"/predict?study={studies.stored(server, patients()).path.name}")
    settled(page)
    driver.button(page, "Fill in an example").dblclick()
    expect(answer(page)).to_be_visible()
    settled(page)
    return page.get_by_role("spinbutton", name="tumour_size", exact=True)


def test_the_page_to_print_has_what_was_typed_without_enter(page, server, tmp_path):
    size = example(page, server)
    before = answer(page).text_content()
    size.fill("17.25")
    printed = downloaded(page, "A page to print", tmp_path).read_text("utf-8")
    expect(answer(page)).not_to_have_text(before)
    assert answer(page).text_content() in printed
    assert "17.25" in printed


def test_a_cleared_field_stays_empty(page, server, tmp_path):
    example(page, server)
    marker = page.get_by_role("spinbutton", name="marker")
    expect(marker).not_to_have_value("")
    made_up = marker.input_value()
    marker.fill("")
    printed = downloaded(page, "A page to print", tmp_path).read_text("utf-8")
    assert f">{made_up}<" not in printed
    assert "made-up example" in printed
    page.reload()
    expect(answer(page)).to_be_visible()
    expect(marker).to_have_value("")


def test_the_patient_and_the_prevalence_stay_when_the_model_changes(page, server, tmp_path):
    size = example(page, server)
    size.fill("23.5")
    press(page, "Prevalence and confidence")
    page.get_by_role("spinbutton", name="Share of your patients").fill("2")
    page.keyboard.press("Enter")
    expect(page.get_by_text("prevalence of 2%")).to_be_visible()
    page.keyboard.press("Escape")
    first = page.get_by_role("combobox", name="Model").input_value()
    other = "Naive Bayes" if first == "Logistic regression" else "Logistic regression"
    choose(page, "Model", other)
    expect(page.get_by_text("prevalence of 2%")).to_contain_text(other)
    expect(size).to_have_value("23.5")

    open_tab(page, "A file")
    upload_to(page, "patients", written(patients(30, 1), tmp_path / "first.csv"))
    expect(page.get_by_text("30 rows predicted")).to_be_visible()
    saved = pd.read_csv(downloaded(page, "CSV", tmp_path))
    assert set(saved["prevalence"]) == {0.02}
    assert all(other in name for name in saved["model"])


def test_a_second_file_replaces_the_first_and_outlasts_a_reload(page, server, tmp_path):
    page.goto(f"/predict?study={studies.stored(server, patients()).path.name}")
    open_tab(page, "A file")
    for rows in (30, 12):
        upload_to(page, "patients", written(patients(rows, 1), tmp_path / f"{rows}.csv"))
        expect(page.get_by_text(f"{rows} rows predicted")).to_be_visible()
    page.reload()
    expect(page.get_by_text("12 rows predicted")).to_be_visible()


def test_a_second_image_gets_its_own_answer(page, server, tmp_path):
    images = cancerdash.read("drawn-chests")
    recipe = cancerdash.Recipe(prepare="pixels", models="naive-bayes", folds=2)
    train((folder := Workspace(server.workspace).begin(images, recipe)).path)
    page.goto(f"/predict?study={folder.path.name}")
    Image.fromarray(images.values[0].squeeze()).save(tmp_path / "chest.png")
    Image.new("RGB", (64, 64), "orange").save(tmp_path / "wall.png")
    upload_to(page, "patients", tmp_path / "chest.png")
    expect(first := page.get_by_role("heading", name=re.compile("Of 100 images"))).to_be_visible()
    upload_to(page, "patients", tmp_path / "wall.png")
    expect(page.get_by_text("This image is in colour")).to_be_visible()
    expect(first).to_have_count(0)


def test_an_uploaded_model_is_the_one_that_a_visitor_returns_to(page, server, tmp_path):
    kept = studies.stored(server, patients(70), "naive-bayes").path / "model.zip"
    page.goto(f"/predict?study={studies.stored(server, patients(), 'logistic').path.name}")
    press(page, "Model file")
    upload_to(page, "model", kept)
    expect(shown := page.get_by_text(re.compile("Naive Bayes.* trained on 70 rows"))).to_be_visible()
    page.keyboard.press("Escape")
    go_to(page, "Results")
    go_to(page, "Predict")
    expect(shown).to_be_visible()
    page.reload()
    expect(shown).to_be_visible()
    page.goto("/predict?model=0123abcd")
    expect(page.get_by_text("That model file is gone")).to_be_visible()


def test_validate_warns_of_a_missing_column_beside_the_score_and_can_map_it(page, server, tmp_path):
    folder, outside = studies.stored(server, patients(), "logistic"), patients(100, 2)
    expected = cancerdash.validate(folder.model(), outside).scores["auc"].value
    recoded = outside.assign(grade=outside.grade.map({"low": "G1", "high": "G3"}), weeks=outside.age * 50)
    page.goto(f"/predict?study={folder.path.name}")
    open_tab(page, "Validate")
    upload_to(page, "outside", written(recoded.drop(columns="age"), tmp_path / "elsewhere.csv"))
    expect(
        page.get_by_test_id("stAlertContentWarning").or_(page.get_by_test_id("stAlertContentError"))
    ).to_contain_text("“age”")
    unfold(page, "Map a column or its values")
    choose(page, "“age” is in", "weeks")
    page.get_by_role("spinbutton", name="Multiply “weeks” by").fill("0.02")
    choose(page, "“G1” is", "low")
    choose(page, "“G3” is", "high")
    expect(page.get_by_role("heading", name=f"the AUC is {expected:.3f}")).to_be_visible()
    expect(page.get_by_test_id("stAlertContentWarning").filter(has_text="“age”")).to_have_count(0)


def test_one_patient_a_file_and_an_outside_cohort(page, server, tmp_path):
    page.on("dialog", lambda dialog: page.close())
    page.goto(f"/predict?study={stored(server, 'svm')}")
    driver.press(page, "Fill in an example")
    sentence = page.get_by_role("heading", name=re.compile("Of 100 patients")).first
    expect(sentence).to_contain_text("<img src=x onerror=alert(2)> yes")
    size = page.get_by_role("spinbutton").first
    size.fill("12")
    size.press("Enter")
    expect(sentence).to_contain_text(re.compile(r"about 1\d would"))
    expect(page.locator(".ytick").filter(has_text=f"{HOSTILE[0]} = 12")).to_be_visible()
    printable = downloaded(page, "A page to print", tmp_path)

    driver.press(page, "Model file")
    expect(page.get_by_text("keeps the values of training rows")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the model").click()
    download.value.save_as(tmp_path / "kept.zip")
    upload_to(page, "model", tmp_path / "kept.zip")
    expect(page.get_by_text("Using kept.zip")).to_be_visible()
    page.keyboard.press("Escape")

    hostile()[:40].to_csv(file := tmp_path / "new.csv", index=False)
    driver.open_tab(page, "A file")
    upload_to(page, "patients", file)
    expect(page.get_by_text("40 rows predicted")).to_be_visible()
    driver.settled(page)
    assert len(downloaded(page, "CSV", tmp_path).read_text("utf-8").splitlines()) == 41
    driver.open_tab(page, "Validate")
    upload_to(page, "outside", file)
    expect(page.get_by_text("40 of 40 rows were also in the model's training data")).to_be_visible()

    printed = page.context.new_page()
    printed.goto(printable.as_uri())
    assert len(re.findall(rb"/Type\s*/Page\b", printed.pdf(format="Letter"))) == 1


def test_reasons_comparisons_and_a_report_that_works_offline(page, server, tmp_path):
    page.goto(f"/results?study={stored(server, ('logistic', 'naive-bayes'))}")
    driver.open_tab(page, "Reasons")
    expect(page.locator(".ytick").first).to_have_text(HOSTILE[0])
    driver.open_tab(page, "Compare")
    expect(page.get_by_text("the difference in AUC is")).to_be_visible()
    page.get_by_text("The clinic", exact=True).click()
    driver.choose(page, "A score that the clinic uses", "noise")
    expect(page.get_by_text("is better than “noise” alone")).to_be_visible()
    page.get_by_text("Chance", exact=True).click()
    page.get_by_role("spinbutton", name="Shuffles").fill("9")
    driver.press(page, "Run")
    expect(page.get_by_text("p = 0.1.")).to_be_visible()
    driver.open_tab(page, "Export")
    report = downloaded(page, "Download the report", tmp_path)

    offline, events = driver.new_page(page.context.browser, offline=True), []
    for kind in ("request", "dialog", "pageerror"):
        offline.on(kind, lambda event: events.append(getattr(event, "url", event)))
    offline.goto(report.as_uri())
    expect(offline.locator("figure:not(:has(.main-svg))")).to_have_count(0)
    expect(offline.locator(".ytick").filter(has_text=HOSTILE[0]).first).to_be_visible()
    expect(offline.get_by_text("p = 0.1.")).to_be_visible()
    assert events == [report.as_uri()]
    offline.context.close()
