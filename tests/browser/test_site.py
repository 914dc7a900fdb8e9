"""The static site. Its tests share one page, since starting Pyodide takes seconds."""

import base64

import pytest
from playwright.sync_api import expect

import spikelens
from audio_helpers import encode_audio, load_example
from browser_helpers import assert_accessible, assert_shows, read_state, wait_for_render
from microphone_helpers import generate_takes, record_word
from server_helpers import FIXTURE_MODEL_PATH, get_keyword
from site_helpers import serve_site, wait_for_python
from spikelens.examples import example_path

ANALYZE_FILE = """async ([content, name]) => {
  const client = await import(new URL("lens/static/transport/client.js", document.baseURI).href);
  const file = new Blob([Uint8Array.fromBase64(content)]);
  const { segments, selected } = await client.uploadRecording(file, { name }, { onProgress() {} });
  return { segments: segments.map(({ keyword }) => ({ keyword })), selected };
}"""


@pytest.fixture(scope="module")
def site_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("site")


@pytest.fixture(scope="module")
def site_url(site_directory):
    with serve_site(site_directory, "--model", FIXTURE_MODEL_PATH) as url:
        yield url


@pytest.fixture(scope="module")
def site_page(microphone, site_url):
    """A console error, or any request but a GET under the site's own path, fails the module."""
    page_errors = []

    def check_request(request):
        is_local = request.url.startswith((site_url, "data:", "blob:"))
        if request.method != "GET" or not is_local:
            page_errors.append(request.url)

    with microphone.browser.new_page(reduced_motion="reduce") as page:
        page.on("console", lambda message: message.type == "error" and page_errors.append(message))
        page.on("pageerror", lambda error: page_errors.append(error))
        page.context.on("request", check_request)
        page.goto(site_url)
        wait_for_python(page)
        yield page
    assert [str(error) for error in page_errors] == []


def choose_file(page, name, content):
    page.set_input_files("#file", {"name": name, "mimeType": "", "buffer": content})


def test_first_screen_needs_no_python(microphone, site_url, site_directory, stop_analysis):
    with microphone.browser.new_page(reduced_motion="reduce") as page:
        page.route("**/site/worker.js", lambda route: route.abort())
        page.goto(site_url)
        expect(page.locator("#message")).to_contain_text("could not be loaded")
        assert_shows(page, stop_analysis)
    assert sum(path.stat().st_size for path in site_directory.rglob("*") if path.is_file()) < 25e6


def test_upload_and_example_give_the_library_spikes(site_page, model):
    site_page.click("[data-example=go]")
    assert_shows(site_page, model.analyze(example_path("go")))
    choose_file(site_page, "notes.wav", b"not a sound")
    expect(site_page.locator("#message")).to_contain_text("cannot read the file")
    choose_file(
        site_page, "zero.webm", encode_audio(load_example("zero"), "webm", "libopus", 48_000)
    )
    expect(site_page.locator("#keyword")).to_have_text("zero")
    assert_accessible(site_page)


def test_real_clips_get_the_keywords_that_the_server_gives(site_page, server, data_directory):
    corpus = data_directory / "speech_commands"
    names = (corpus / "validation_list.txt").read_text().split()
    for name in names[:: len(names) // 100][:100]:
        content = (corpus / name).read_bytes()
        arguments = [base64.b64encode(content).decode(), server.model_name]
        recording = site_page.evaluate(ANALYZE_FILE, arguments)
        assert get_keyword(recording) == get_keyword(server.upload(content).json()), name


def test_recording_and_teaching(site_page, microphone, tmp_path):
    page = site_page
    microphone.set_speech(load_example("left"))
    record_word(page)
    expect(page.locator("#keyword")).to_have_text("left")

    (new_take,) = generate_takes("banana", [98])
    microphone.set_speech(*generate_takes("banana"))
    page.click("#teach-open")
    page.fill("#new-word", "fruit")
    page.click("#teach-start")
    expect(page.locator("#teach-prompt")).to_contain_text("It has learned", timeout=90_000)
    microphone.set_speech(new_take)
    page.click("#live-open")
    expect(page.locator("#live .chips strong")).to_have_text(["fruit"])
    page.click("#teach-open")
    with page.expect_download() as download:
        page.click("#download-model")
    assert spikelens.load(download.value.path()).analyze(encode_audio(new_take)).keyword == "fruit"


def test_every_tab_and_the_keyword_panel_work(site_page):
    page = site_page
    page.click("[data-example=stop]")
    page.click("[data-pick=keyword]")
    wait_for_render(page)
    for name in ("Experiment", "Do TR and NAR help?", "Learn"):
        page.get_by_role("tab", name=name).click()
        wait_for_render(page)
        expect(page.locator("#message")).to_be_empty()
    for _ in range(2):  # The first press reveals the answer.
        page.keyboard.press("PageDown")
        wait_for_render(page)
    assert read_state(page, "lesson") == 2
    page.click("text=Share")
    expect(page.locator("#qr-code")).to_be_visible()
