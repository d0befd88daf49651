import re
import urllib.error
import urllib.request

import psutil
import pytest
from playwright.sync_api import expect

from tests.browser import driver
from tests.browser.driver import choose, go_to, open_tab, press, roc_curve, upload
from tests.waiting import until

HOSTILE = ["<script>alert(1)</script>", "![](http://example.invalid/a.png)", "**=1+1** $x$ :red[a] www.example.invalid"]


@pytest.mark.parametrize("file", ["tables/wdbc_kaggle.csv", "genes/breast_vantveer.csv.gz"])
def test_upload_to_roc_curve_takes_three_clicks(page, shared, file):
    page.goto("/")
    page.get_by_role("link", name="Choose data").click()
    upload(page, shared / "data" / file)
    press(page, "Train")
    expect(roc_curve(page)).to_be_attached()
    expect(page.get_by_role("heading", name=re.compile(r"AUC 0\.[79].* against a baseline of 0\.500"))).to_be_visible()


def test_chosen_methods_give_the_commands_result_on_every_tab(page, command):
    page.goto("/data")
    press(page, "Breast biopsies (WDBC)")
    expect(page.get_by_text("569 rows and 30 features")).to_be_visible()
    go_to(page, "Train")
    choose(page, "Feature selection", "Fisher score")
    press(page, "Train")
    expect(roc_curve(page)).to_be_attached()
    printed = command("train", "wdbc", "--select", "fisher")
    expect(page.get_by_role("heading", name=f"AUC {printed['overall']['auc']['value']:.3f}")).to_be_visible()

    page.reload()
    open_tab(page, "Confusion and calibration")
    cells = page.locator(".annotation-text")
    expect(cells).to_have_count(4)
    assert sum(map(int, cells.all_text_contents())) == 569
    open_tab(page, "Threshold")
    page.get_by_role("slider").press("Home")
    expect(page.get_by_test_id("stMetricValue")).to_have_text(["100.0%", "0.0%", "37.3%", "–"])
    open_tab(page, "Features")
    expect(page.get_by_text("A fold kept 10 features on average")).to_be_visible()
    for tab in driver.tabs(page):
        open_tab(page, tab)
        expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)


def test_a_run_survives_a_refresh_and_can_be_cancelled_resumed_and_deleted(page, server):
    page.goto("/data")
    press(page, "Breast biopsies (WDBC)")
    expect(page.get_by_text("569 rows")).to_be_visible()
    go_to(page, "Train")
    page.get_by_text("Validation", exact=True).click()
    page.get_by_label("Repeats", exact=True).fill("100")
    page.keyboard.press("Enter")
    expect(page.get_by_text("repeated 100 times")).to_be_visible()
    press(page, "Train")
    running = page.get_by_text(re.compile(r"Fits done: [1-9]\d* of 1,001\. About .* left"))
    expect(running).to_be_visible()
    page.reload()
    expect(page.get_by_text("Held-out AUC by fold")).to_be_visible()
    drawing = page.get_by_test_id("stVegaLiteChart").first.locator("svg.marks").element_handle()
    before = drawing.inner_html()
    page.wait_for_function("([svg, before]) => svg.innerHTML !== before || !svg.isConnected", arg=[drawing, before])
    assert drawing.evaluate("svg => svg.isConnected"), "the chart was rebuilt, and so blinked"
    press(page, "Cancel")
    press(page, "Resume")
    expect(running).to_be_visible()

    folder = server.workspace / "studies" / page.url.split("study=")[1]
    assert folder.is_dir()
    press(page, "Delete")
    page.get_by_role("button", name="Delete for good").click()
    expect(running).to_have_count(0)
    until(lambda: not folder.exists())


def test_roles_can_be_changed_and_a_bad_file_is_explained(page, shared, tmp_path):
    page.goto("/data")
    (bad := tmp_path / "cut.csv").write_text("a,b,class\n1,2,x\n3,4,y\n5,6")
    upload(page, bad)
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("cut off")
    upload(page, shared / "data/tables/rotterdam.csv")
    expect(page.get_by_text("Which is the outcome?").first).to_be_visible()
    choose(page, "Outcome", "recur")
    expect(
        page.get_by_text("Left out “rtime”, “dtime” and “death”").or_(page.get_by_text("known only after"))
    ).to_be_visible()
    choose(page, "Positive class", "0")
    expect(page.get_by_text("“0” in 1,464 (positive)")).to_be_visible()
    upload(page, shared / "data/genes/golub.cls", shared / "data/genes/golub.gct")
    expect(page.get_by_text("38 rows and 7,129 features")).to_be_visible()
    for tab in driver.tabs(page):
        open_tab(page, tab)
        expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)


def test_users_text_stays_text(page, tmp_path):
    rows = [f"{row % 7}.5,{row % 5}.25,{row}.1,{HOSTILE[1 + row % 2]}" for row in range(40)]
    (path := tmp_path / "hostile.csv").write_text("\n".join([",".join([*HOSTILE, "class"]), *rows]))
    page.goto("/data")
    upload(page, path)
    expect(page.get_by_text("40 rows and 3 features")).to_be_visible()
    said = page.get_by_text("40 rows and 3 features").text_content().replace("\u2060", "")
    assert HOSTILE[1] in said
    assert HOSTILE[2] in said
    press(page, "Train")
    expect(roc_curve(page)).to_be_attached()
    for tab in driver.tabs(page):
        open_tab(page, tab)
        expect(page.locator("[data-testid=stMain] :is(img, a)[src*=invalid], a[href*=invalid], .katex")).to_have_count(
            0
        )


def test_the_server_listens_on_loopback_only(server):
    listening = [each.laddr.ip for each in psutil.Process(server.pid).net_connections() if each.status == "LISTEN"]
    assert listening
    assert set(listening) <= {"127.0.0.1", "::1"}


@pytest.mark.parametrize("headers", [{"Host": "example.invalid"}, {"Origin": "http://localhost:1"}, {"Origin": "null"}])
def test_a_foreign_host_or_origin_is_refused(server, headers):
    with pytest.raises(urllib.error.HTTPError, match="403"):
        driver.DIRECT.open(urllib.request.Request(server.url, headers=headers))


@pytest.mark.parametrize("name", ["a.png", "not-hexadecimal.png", "0f" * 28 + ".png"])
def test_a_file_that_was_sent_to_no_browser_is_refused(server, name):
    with pytest.raises(urllib.error.HTTPError, match="403"):
        driver.DIRECT.open(f"{server.url}/media/{name}")
