import pytest
from playwright.sync_api import expect

from tests.browser import driver


@pytest.fixture(scope="package")
def browser():
    if not driver.chromium_path():
        pytest.skip("install Chromium, or set CANCERDASH_CHROMIUM to its path")
    with driver.chromium() as browser:
        yield browser


@pytest.fixture
def npm():
    if not (modules := driver.ROOT / "tests/browser/node_modules").is_dir():
        pytest.skip("run `npm install` in tests/browser")
    return modules


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    workspace = tmp_path_factory.mktemp("served")
    with driver.serving(workspace) as server:
        server.workspace = workspace
        yield server


@pytest.fixture
def page(browser, server):
    """A new visitor, none of whose requests may leave the server, and who must meet no internal error."""
    page = driver.new_page(browser, base_url=server.url)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: print(error.stack))  # shown if the test fails
    yield page
    expect(page.get_by_text("internal error")).to_have_count(0, timeout=1000)
    page.context.close()
    assert [url for url in requests if not url.startswith(("http://localhost:", "data:", "blob:"))] == []
