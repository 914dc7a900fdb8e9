import pytest
from playwright.sync_api import sync_playwright

from browser_helpers import launch_browser, wait_for_render
from microphone_helpers import WATCH_MICROPHONE, Microphone
from spikelens.examples import example_path

# Chromium logs a refused or blocked request itself. Tests provoke both, and check the message.
_EXPECTED_CONSOLE_ERRORS = ("status of 400", "net::ERR_")


@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as instance:
        yield instance


@pytest.fixture(scope="module")
def browser(playwright):
    with launch_browser(playwright) as instance:
        yield instance


@pytest.fixture
def open_page(browser, server):
    """Opens the page. Any console error, or request to another host, fails the test."""
    pages, page_errors = [], []

    def record_console_message(message):
        is_expected = any(text in message.text for text in _EXPECTED_CONSOLE_ERRORS)
        if message.type == "error" and not is_expected:
            page_errors.append(message)

    def open_url(query="", *, url=None, browser=browser, script="", size=(1366, 768), **options):
        url = url or server.url
        options = {"reduced_motion": "reduce"} | options
        page = browser.new_page(viewport={"width": size[0], "height": size[1]}, **options)
        pages.append(page)
        allowed_prefixes = ("data:", "blob:", "/".join(url.split("/")[:3]) + "/")
        page.on("console", record_console_message)
        page.on("pageerror", lambda error: page_errors.append(error))
        page.on("request", lambda r: r.url.startswith(allowed_prefixes) or page_errors.append(r))
        page.add_init_script(script)
        page.goto(url + query)
        page.wait_for_selector("#keyword:not(:empty)", state="attached", timeout=90_000)
        wait_for_render(page)
        return page

    yield open_url
    for page in pages:
        page.close()
    assert [str(error) for error in page_errors] == []


@pytest.fixture
def page(open_page):
    return open_page()


@pytest.fixture(scope="session")
def stop_analysis(model):
    """The analysis that the page opens on."""
    return model.analyze(example_path("stop"))


@pytest.fixture(scope="module")
def microphone(playwright, tmp_path_factory):
    path = tmp_path_factory.mktemp("microphone") / "input.wav"
    with launch_browser(playwright, path) as instance:
        yield Microphone(instance, path)


@pytest.fixture
def microphone_page(open_page, microphone):
    return open_page(browser=microphone.browser, script=WATCH_MICROPHONE)
