import re

from PIL import Image
from playwright.sync_api import expect

from cancerdash.data.samples import samples
from tests.browser.driver import button, press, settled, upload


def percent(label):
    return float(label.text_content().split()[-1].removesuffix("%"))


def test_a_student_checks_a_paper_flatters_it_and_takes_its_recipe_to_train(page):
    page.goto("/papers?paper=breast-recurrence")
    press(page, "Check this paper")
    expect(page.get_by_text("The paper reports 78.7%")).to_be_visible()
    settled(page)
    dots = page.locator(".st-key-claim .ytick")
    published = percent(dots.nth(1))
    assert percent(dots.nth(2)) == published
    expect(page.get_by_text("yields no model")).to_have_count(0)

    page.get_by_text("Report the best fold or run").click()
    expect(page.get_by_text("yields no model")).to_be_visible()
    expect(dots.nth(2)).not_to_contain_text(f"{published}%")
    assert percent(dots.nth(2)) > published

    page.reload()
    expect(page.get_by_text("The paper reports 78.7%")).to_be_visible()
    press(page, "Open in Train")
    expect(page.get_by_text("by 3-fold cross-validation")).to_be_visible()


def test_a_paper_without_its_data_shows_its_claims_and_says_what_is_wrong_with_an_upload(page, tmp_path):
    page.goto("/papers?paper=lung-cnn-gwo")
    expect(page.get_by_role("cell", name="97.7%")).to_be_visible()
    (table := tmp_path / "table.csv").write_text(
        "size,class\n" + "".join(f"{n % 7},{'ab'[n % 2]}\n" for n in range(30))
    )
    press(page, "Use my data")
    upload(page, table)
    expect(page.get_by_text("table.csv")).to_be_visible()
    page.get_by_role("button", name="Check with this data").click()
    expect(page.get_by_text("This paper works on images")).to_be_visible()


def test_data_that_fails_leaves_the_result_and_data_that_works_is_named_as_the_visitors(page, server, tmp_path):
    def check_with(path):
        press(page, "Use my data")
        upload(page, path)
        expect(page.get_by_text(f"Using “{path.name}”")).to_be_visible()
        page.get_by_role("button", name="Check with this data").click()

    page.goto("/papers?paper=breast-recurrence")
    button(page, "Use my data").wait_for()
    if button(page, "Check this paper").is_visible():  # or the first test has checked it
        press(page, "Check this paper")
    expect(button(page, "Run again")).to_be_visible()
    Image.new("RGB", (64, 64), "teal").save(picture := tmp_path / "holiday.jpg")
    check_with(picture)
    expect(page.get_by_text("The result below is the earlier one")).to_be_visible()
    expect(page.get_by_text("The paper reports 78.7%")).to_be_visible()
    assert not list(server.workspace.rglob("holiday.jpg"))

    (own := tmp_path / "mine.csv").write_bytes(samples()["wdbc"].source().read())
    check_with(own)
    expect(page.get_by_role("heading", name="With your data")).to_be_visible()
    expect(page.get_by_text(re.compile(r"This ran on .*mine\.csv"))).to_be_visible()
    press(page, "Forget my data")
    expect(button(page, "Check this paper")).to_be_visible()
    assert not list(server.workspace.rglob("mine.csv"))


def test_no_word_of_a_papers_steps_is_broken_on_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto("/papers?paper=lung-cnn-gwo")
    expect(page.get_by_role("cell", name="97.7%")).to_be_attached()
    widths = page.locator(".st-key-pipeline > *").evaluate_all("cards => cards.map(card => card.offsetWidth)")
    assert len(widths) > 2
    assert min(widths) >= 140
