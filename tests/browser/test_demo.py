"""A draft's privacy and its end, and the limits of a public demo."""

import re
import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser import driver
from tests.browser.driver import button, go_to, press, settled, unfold, upload
from tests.browser.studies import patients, written

KEPT_SECONDS = 1


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = tmp_path_factory.mktemp("demo")
    settings = {"CANCERDASH_DRAFT_SECONDS": str(KEPT_SECONDS), "TMPDIR": str(home)}
    with driver.serving(home / "workspace", "--demo", settings=settings) as server:
        server.home = home
        yield server


def has_data(context):
    with context.new_page() as tab:
        tab.goto("/train")
        said = tab.get_by_text(re.compile("There is no data to train on yet|mine.csv: 80 rows")).text_content()
    return "mine.csv" in said


def test_a_draft_is_on_no_disk_is_seen_by_no_other_visitor_and_ends(page, browser, server, tmp_path):
    with page.context.new_page() as tab:
        tab.goto("/data")
        upload(tab, written(patients().rename(columns={"age": "Zq7marker"}), tmp_path / "mine.csv"))
        expect(tab.get_by_text("80 rows and 4 features")).to_be_visible()
        assert not [path for path in server.home.rglob("*") if path.is_file() and b"Zq7marker" in path.read_bytes()]
        with driver.new_page(browser, base_url=server.url).context as stranger:
            assert not has_data(stranger)
        assert has_data(page.context)
    for _ in range(10):  # each look starts the wait again
        page.wait_for_timeout(KEPT_SECONDS * 2000)
        if not has_data(page.context):
            return
    pytest.fail("the draft outlasted its time")


def test_the_upload_limit_counts_all_the_files(page, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_bytes(b"0" * 51 * 2**20)
    page.goto("/data")
    upload(page, tmp_path / "a.csv", tmp_path / "b.csv")
    expect(page.get_by_text("These files come to 102 MB, and this server takes 100 MB")).to_be_visible()


def test_a_second_job_is_refused_beside_its_button(page):
    page.goto("/data")
    press(page, "Breast biopsies (WDBC)")
    expect(page.get_by_text("569 rows")).to_be_visible()
    go_to(page, "Train")
    unfold(page, "Validation")
    page.get_by_role("spinbutton", name="Repeats").fill("100")
    press(page, "Train")
    expect(button(page, "Cancel")).to_be_visible()
    for screen, label in [("Recurrence", "Breast cancer trial (GBSG2)"), ("Papers", "Check this paper")]:
        go_to(page, screen)
        press(page, label)
        expect(page.get_by_text("one job at a time")).to_be_visible()
        settled(page, 0)
        expect(button(page, label)).to_be_visible()
    go_to(page, "Results")
    press(page, "Cancel")
    expect(button(page, "Resume")).to_be_visible()


def test_too_many_images_are_offered_as_a_sample_that_fits(page, server, tmp_path):
    rng = np.random.default_rng(0)
    for number in range(140):
        (folder := tmp_path / "images" / "ab"[number % 2]).mkdir(parents=True, exist_ok=True)
        coarse = Image.fromarray(rng.integers(0, 256, (14, 14, 3), np.uint8))
        coarse.resize((224, 224), Image.Resampling.NEAREST).save(folder / f"{number}.png")
    page.goto("/data")
    upload(page, shutil.make_archive(tmp_path / "images", "zip", tmp_path / "images"))
    expect(page.get_by_text("cannot take all 140 images")).to_be_visible()
    press(page, "Train on a sample of up to 132 images")
    button(page, "Train a CNN instead").or_(button(page, "Change and rerun")).first.wait_for()
    if button(page, "Train a CNN instead").is_visible():
        button(page, "Train a CNN instead").click()
    press(page, "Change and rerun")
    expect(page.get_by_text("images.zip: 132 images")).to_be_visible()
