import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser import driver
from tests.browser.driver import choose, press, settled, upload
from tests.ct_files import NODULE, chest, dicom, picture, saved, slices
from tests.waiting import until

ON_SCREEN = """(canvas, [row, col]) => {
  const { pane } = canvas, [, down, across] = pane.scan.spacing, box = canvas.getBoundingClientRect();
  const [x, y] = pane.toScreen([0, row * down, col * across]);
  return [box.left + x, box.top + y];
}"""


def view(page, name="CT, axial"):
    return page.get_by_role("img", name=name, exact=True)


def shown(page, name):
    return view(page, name).evaluate("canvas => canvas.pane.shown")


def click(page, row, col, name="CT, axial"):
    view(page, name).scroll_into_view_if_needed()
    page.mouse.click(*view(page, name).evaluate(ON_SCREEN, [row, col]))


def draw_line(page, start, end):
    page.mouse.move(*view(page).evaluate(ON_SCREEN, start))
    page.mouse.down()
    page.mouse.move(*view(page).evaluate(ON_SCREEN, end))
    page.mouse.up()


def answer(page, question, option):
    page.get_by_role("radiogroup", name=question).get_by_text(option, exact=True).click()
    settled(page)


def field(page, label):
    return page.get_by_role("spinbutton", name=label)


def type_in(page, label, number):
    field(page, label).fill(str(number))
    page.keyboard.press("Enter")
    settled(page)


def card(page):
    return page.locator(".st-key-assessment")


def open_files(page, *paths):
    page.goto("/scan")
    upload(page, *paths)
    expect(card(page)).to_contain_text("Unconfirmed")
    settled(page)


def downloaded(page, label):
    with page.expect_download() as download:
        press(page, label)
    settled(page)
    return download.value


def test_from_an_upload_to_a_printed_page(page, tmp_path):
    (tmp_path / "Secret.dcm").write_bytes(dicom(chest().hu[NODULE[0]]))
    open_files(page, tmp_path / "Secret.dcm")
    press(page, "Accept")
    expect(card(page)).not_to_contain_text("Unconfirmed")

    short = field(page, "Short diameter").input_value()
    type_in(page, "Long diameter", 2.7)
    type_in(page, "Long diameter", 27)
    expect(field(page, "Short diameter")).to_have_value(short)
    for label, number in {"Long diameter": 12, "Short diameter": 12, "Age": 70, "Number of nodules": 1}.items():
        type_in(page, label, number)
    page.get_by_role("combobox", name="Earlier cancer").hover()
    settled(page)  # a scroll that is still under way would close the list
    choose(page, "Earlier cancer", "none")
    for question in ("Ever smoked", "Upper lobe", "Spiculated"):
        answer(page, question, "Yes")
    answer(page, "Benign calcification", "No")
    expect(page.get_by_text("Still needs: perifissural.")).to_be_visible()
    answer(page, "Perifissural", "No")
    answer(page, "Guideline", "Fleischner 2017")
    mayo, step = page.get_by_test_id("stMetric").last, page.locator(".st-key-next-step")
    expect(mayo).to_contain_text("51%")
    expect(step).to_contain_text("Consider CT at 3 months")
    type_in(page, "Age", 16)
    expect(mayo).not_to_contain_text("%")
    expect(step).to_contain_text("does not apply")

    field(page, "Age").fill("51")  # and no Enter
    download = downloaded(page, "Page to print")
    printed = download.path().read_text("utf-8")
    expect(mayo).to_contain_text("33%")
    assert "33%" in printed
    assert "Secret" not in printed + download.suggested_filename

    page.reload()
    expect(mayo).to_contain_text("33%")
    press(page, "Reset the sizes")
    expect(field(page, "Short diameter")).to_have_value(short)
    page.set_content(printed)
    assert page.pdf(format="Letter").count(b"/Type /Page\n") == 1


def test_the_viewer_and_the_earlier_scan(page):
    page.goto("/scan")
    with page.expect_response("**/slices/**") as response:
        press(page, "Phantom with an earlier scan")
    expect(card(page)).to_contain_text("Grown")
    settled(page)
    view(page).press("Home")
    view(page).hover()
    page.mouse.wheel(0, 100)
    expect(page.get_by_text("Slice 2 of 40")).to_be_visible()
    view(page).press("PageDown")
    expect(page.get_by_text("Slice 12 of 40")).to_be_visible()
    until(lambda: shown(page, "Earlier CT, axial") in (8, 9, 10))  # the phantom lay two slices higher
    page.get_by_role("button", name=re.compile(r"^1\. ")).click()  # which is chosen already
    expect(page.get_by_text(f"Slice {NODULE[0] + 1} of 40")).to_be_visible()
    until(lambda: (shown(page, "CT, coronal"), shown(page, "CT, sagittal")) == pytest.approx(NODULE[1:], abs=3))
    view(page, "CT, coronal").click()
    until(lambda: shown(page, "CT, sagittal") == pytest.approx(224, abs=3))

    press(page, "Mend")
    page.get_by_text("It was not there").click()
    expect(card(page)).to_contain_text("New since")
    page.keyboard.press("Escape")
    page.get_by_role("button", name=re.compile(r"^1\. ")).click()
    until(lambda: abs(shown(page, "Earlier CT, axial") - (NODULE[0] - 2)) <= 1)
    settled(page)
    click(page, NODULE[1] + 6, NODULE[2] - 9, "Earlier CT, axial")
    expect(card(page)).to_contain_text("Grown")
    settled(page)

    click(page, 190, 230)
    expect(card(page)).to_contain_text("does not exclude a lesion")
    settled(page)
    press(page, "Calipers")
    draw_line(page, [190, 205], [190, 255])
    page.get_by_role("button", name="Use the calipers").click()
    expect(card(page)).to_contain_text(re.compile("Mass of about (39|40|41) mm"))
    settled(page)
    press(page, "Remove the lines")
    expect(page.get_by_text("Use the calipers")).to_have_count(0)
    page.get_by_role("button", name="Dismiss", exact=False).first.dblclick()
    expect(page.get_by_text("Dismissed (1)")).to_be_visible()

    assert response.value.headers["cache-control"] == "no-store"
    assert page.request.get(response.value.url + "&slab").ok
    stranger = page.context.browser.new_context()
    assert stranger.request.get(response.value.url).status == 403
    stranger.close()

    press(page, "Open another scan")
    page.get_by_text("Open a synthetic phantom").click()
    until(lambda: page.request.get(response.value.url).status == 404)  # the first scan has left the server's memory


def test_a_new_scale_and_a_refused_file_keep_the_work(page, tmp_path):
    (tmp_path / "slice.png").write_bytes(picture(chest().hu[NODULE[0]]))
    (tmp_path / "mri.dcm").write_bytes(dicom(chest().hu[0], Modality="MR"))
    open_files(page, tmp_path / "slice.png")
    press(page, "Accept")
    type_in(page, "Age", 64)
    type_in(page, "Scale", 0.7)
    expect(page.get_by_text("0.70 mm a pixel, was given by hand").first).to_be_visible()
    press(page, "Open another scan")
    upload(page, tmp_path / "mri.dcm")
    expect(page.get_by_text(re.compile("is an MRI, not a CT.*the one you had open"))).to_be_visible()
    expect(card(page)).to_contain_text("Accepted")
    expect(field(page, "Age")).to_have_value("64")


def test_work_follows_to_another_series_but_not_to_another_patient(page, tmp_path):
    hu = chest().hu[12:19]
    thick = slices(hu, SeriesInstanceUID="1.2", SeriesNumber=2, SliceThickness=5)
    folder = saved(tmp_path / "study", [*slices(hu), *thick, *slices(hu, SliceThickness=6, PatientID="Another")])
    page.goto("/scan")
    page.get_by_text("Upload a folder").click()
    expect(page.locator("input[webkitdirectory]")).to_be_attached()
    upload(page, folder)
    expect(page.get_by_text("2 different patients").first).to_be_visible()
    press(page, "Accept")
    type_in(page, "Age", 64)
    file = downloaded(page, "Case file")
    assert json.loads(file.path().read_text())["patient"]["age"] == 64
    assert downloaded(page, "Outlines as DICOM SEG (names the patient)").path().read_bytes()[128:132] == b"DICM"

    for series, state, age in [("Patient 1, Series 2", "Accepted", "64"), ("Patient 2", "Unconfirmed", "")]:
        page.get_by_role("combobox", name="Series").hover()
        choose(page, "Series", series)
        expect(page.get_by_text("The slices are thick").first).to_be_visible()
        expect(card(page)).to_contain_text(state)
        expect(field(page, "Age")).to_have_value(age)

    file.save_as(tmp_path / "case" / "case.json")
    press(page, "Open another scan")
    upload(page, tmp_path / "case")
    expect(field(page, "Age")).to_have_value("64")
    expect(page.get_by_text("This is patient 1 alone").first).to_be_visible()


def test_the_limit_is_on_all_the_files_and_a_scan_goes_with_its_draft(browser, tmp_path):
    files = sorted(saved(tmp_path / "study", slices(chest().hu[14:18])).iterdir())
    settings = {"STREAMLIT_SERVER_MAX_UPLOAD_SIZE": "1", "CANCERDASH_DRAFT_SECONDS": "1"}
    settings["STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL"] = "1"
    with driver.serving(tmp_path, settings=settings) as server:
        page = driver.new_page(browser, base_url=server.url)
        page.goto("/scan")
        upload(page, *files)
        expect(page.get_by_text("this server takes 1 MB")).to_be_visible()
        with page.expect_response("**/slices/**") as response:
            upload(page, files[1])
        expect(card(page)).to_be_visible()
        type_in(page, "Age", 64)
        page.goto("about:blank")
        until(lambda: page.request.get(response.value.url).status == 404)
        page.context.close()
