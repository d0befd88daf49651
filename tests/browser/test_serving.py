"""Shared servers: each visitor has their own studies, and nobody else's."""

import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import psutil
import pytest
from playwright.sync_api import expect

from cancerdash.server.access import is_allowed
from tests.browser import driver
from tests.browser.driver import ROOT, press, roc_curve
from tests.waiting import until


def train_on_sample(page):
    page.goto("/results")
    press(page, "Train on a sample")
    expect(roc_curve(page)).to_be_attached()


def start_long_study(page, repeats=100):
    page.goto("/data")
    press(page, "Breast biopsies (WDBC)")
    expect(page.get_by_text("569 rows")).to_be_visible()
    driver.go_to(page, "Train")
    page.get_by_text("Validation", exact=True).click()
    page.get_by_label("Repeats", exact=True).fill(str(repeats))
    page.keyboard.press("Enter")
    expect(page.get_by_text(f"repeated {repeats} times")).to_be_visible()
    press(page, "Train")
    expect(page.get_by_text(re.compile(r"Fits done: [1-9]"))).to_be_visible()


@contextmanager
def running(*command, **options):
    process = subprocess.Popen(command, **options)
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


@pytest.mark.parametrize(
    "words", [["cancerdash", "--host=0.0.0.0"], ["streamlit", "run", "app.py", "--server.address=0.0.0.0"]]
)
def test_listening_beyond_loopback_is_refused(words):
    done = subprocess.run([sys.executable, "-m", *words], cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert done.returncode == 2
    assert "would show your studies to the network" in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("claims", "admitted"),
    [
        ({"email": "A@example.org"}, True),
        ({"email": "b@unit.example.org", "email_verified": True}, True),
        ({"email": "a@example.org", "email_verified": "false"}, False),
        ({"email": "b@example.org"}, False),
        ({"email": "b@other-unit.example.org"}, False),
        ({}, False),
    ],
)
def test_the_list_admits_verified_addresses_and_domains(claims, admitted):
    assert is_allowed(claims, ["a@example.org", "@unit.example.org"]) == admitted


def test_a_demo_keeps_visitors_apart_and_leaves_nothing(browser, tmp_path):
    with driver.serving(tmp_path, "--demo") as server:
        first, second = (driver.new_page(browser, base_url=server.url) for _ in range(2))
        train_on_sample(first)
        expect(first.get_by_text("do not upload patient data")).to_be_visible()
        second.goto(first.url)
        expect(second.get_by_text("That study is gone")).to_be_visible()

        driver.open_tab(first, "Export")
        with first.expect_download() as download:
            press(first, "Download the recipe")
        assert "logistic" in download.value.path().read_text()
        assert download.value.url.startswith("blob:")  # the server has no address at which another could fetch it

        second.goto("/data")
        driver.settled(second)
        expect(second.get_by_role("textbox")).to_have_count(0)  # no box for a path on the server
        start_long_study(second)
        driver.go_to(second, "Train")
        press(second, "Train")
        expect(second.get_by_text("one job at a time")).to_be_visible()
        press(first, "Change and rerun")
        expect(first.get_by_role("heading", name="Train")).to_be_visible()
        press(first, "Train")
        expect(first.get_by_text("Waiting, with 1 job ahead")).to_be_visible()
        assert len(list(tmp_path.glob("demo/*"))) == 2
        first.context.close()
        second.context.close()
    assert not list(tmp_path.glob("demo/*"))


def test_a_demo_stops_a_long_job_and_deletes_an_idle_workspace(browser, tmp_path):
    limits = {"CANCERDASH_JOB_SECONDS": "8", "CANCERDASH_DEMO_SECONDS": "12"}
    with driver.serving(tmp_path, "--demo", settings=limits) as server:
        page = driver.new_page(browser, base_url=server.url)
        start_long_study(page)
        expect(page.get_by_text("this server's limit of 8 s a job")).to_be_visible()
        assert list(tmp_path.glob("demo/*"))
        page.context.close()
        until(lambda: not list(tmp_path.glob("demo/*")))


@pytest.mark.skipif(not (shutil.which("nginx") and shutil.which("openssl")), reason="needs nginx and openssl")
def test_sign_in_behind_the_documented_tls_proxy(browser, npm, tmp_path):
    outside, inside, provider = (driver.free_port() for _ in range(3))
    url = f"https://localhost:{outside}"
    manual = (ROOT / "docs/serving.md").read_text("utf-8")
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit/secrets.toml").write_text(
        f'[auth]\nredirect_uri = "{url}/oauth2callback"\ncookie_secret = "{"s" * 40}"\nclient_id = "cancerdash"\n'
        f'client_secret = "for-tests"\nserver_metadata_url = "http://localhost:{provider}/.well-known/openid-configuration"\n'
        '[auth.client_kwargs]\nprompt = "login"\ncode_challenge_method = "S256"\n'
        '[cancerdash]\nallowed = ["one@example.org", "two@example.org"]\n'
    )
    site = re.search(r"```nginx\n(.*?)```", manual, re.DOTALL)[1]
    site = site.replace("443", f"127.0.0.1:{outside}").replace("8501", str(inside)).replace("/etc/ssl", str(tmp_path))
    folders = "".join(
        f"{use}_temp_path {tmp_path}/{use};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    settings = (
        f"daemon off; master_process off; pid {tmp_path}/pid; events {{}} http {{ access_log off; {folders} {site} }}"
    )
    (tmp_path / "nginx.conf").write_text(settings)
    certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout cancerdash.key -out cancerdash.crt"
    subprocess.run(["openssl", *certificate.split()], cwd=tmp_path, check=True, capture_output=True)

    def signed_in(name):
        page = driver.new_page(browser, base_url=url, ignore_https_errors=True)
        page.goto("/results")
        press(page, "Sign in")
        page.locator("[name=login]").fill(name)
        page.locator("[name=password]").fill("any")
        page.get_by_role("button", name="Sign-in").click()
        page.get_by_role("button", name="Continue").click()
        expect(page.get_by_text(f"Sign out {name}")).to_be_visible()
        return page

    node = ["node", npm.parent / "provider.js", str(provider), f"{url}/oauth2callback"]
    with (
        running(*node, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as identities,
        running("nginx", "-e", "stderr", "-c", tmp_path / "nginx.conf"),
        driver.serving(tmp_path / "workspace", port=inside, cwd=tmp_path),
    ):
        assert b"ready\n" in identities.stdout
        one, two, stranger = map(signed_in, ("one", "two", "stranger"))
        train_on_sample(one)
        two.goto(one.url)
        expect(two.get_by_text("That study is gone")).to_be_visible()
        stranger.goto(one.url)
        expect(stranger.get_by_text("not on this server's list")).to_be_visible()
        expect(stranger.get_by_role("heading", name="Results")).to_have_count(0)
        for page in (one, two, stranger):
            page.context.close()


def test_a_killed_server_orphans_nothing_and_its_study_resumes(browser, tmp_path, command):
    with driver.serving(tmp_path) as server:
        page = driver.new_page(browser, base_url=server.url)
        start_long_study(page, repeats=5)
        children = psutil.Process(server.pid).children(recursive=True)
        server.kill()
        page.context.close()
        until(lambda: all(not child.is_running() or child.status() == "zombie" for child in children))
    with driver.serving(tmp_path) as server:
        page = driver.new_page(browser, base_url=server.url)
        page.goto("/results")
        page.get_by_role("link", name="unfinished").click()
        expect(page.get_by_text("This study was interrupted")).to_be_visible()
        press(page, "Resume")
        expect(page.get_by_text("Fits done")).to_be_visible()
        page.context.close()  # the run needs no browser
        until(lambda: list(tmp_path.glob("studies/*/model.zip")))
    from cancerdash import load_study

    (folder,) = tmp_path.glob("studies/*")
    assert load_study(folder).describe()["models"] == command("train", "wdbc", "--repeats", 5)["models"]
