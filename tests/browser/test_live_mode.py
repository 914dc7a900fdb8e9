"""Live mode, through Chromium's fake microphone and an unreliable network."""

import pytest
from playwright.sync_api import expect

from audio_helpers import generate_silence, load_example
from browser_helpers import assert_accessible
from microphone_helpers import WATCH_MICROPHONE, assert_microphone_released, run_proxy

WORDS = ["yes", "left", "down"]
HAS_SPIKE_PIXELS = """() => {
  const canvas = document.querySelector("#live canvas");
  const { data } = canvas.getContext("2d").getImageData(0, 30, canvas.width, 50);
  return data.some(Boolean);
}"""


@pytest.fixture
def proxy(server):
    with run_proxy(server.port) as running_proxy:
        yield running_proxy


def start_live_mode(page, microphone, *clips):
    microphone.set_speech(*clips)
    page.click("#live-open")
    expect(page.locator("#live-status")).to_contain_text("Listening.")


def expect_words(page, words):
    expect(page.locator("#live .chips strong")).to_have_text(words[::-1])


def test_words_and_spikes_appear_and_can_be_opened(microphone, microphone_page):
    page = microphone_page
    start_live_mode(page, microphone, *map(load_example, WORDS))
    page.wait_for_function(HAS_SPIKE_PIXELS)
    expect_words(page, WORDS)
    expect(page.locator("#keyword")).to_have_text("down")
    page.get_by_role("button", name="Stop listening").click()
    assert_microphone_released(page)
    assert_accessible(page)

    first_chip = page.locator("#live .chips button").last
    first_chip.click()
    expect(page.locator("#keyword")).to_have_text("yes")
    expect(first_chip).to_have_text(f"yes {page.inner_text('#energy-total')}")

    with page.expect_response("**/views/predictions") as response:
        page.select_option("#model-picker select", "baseline")
    assert response.value.request.post_data_json["model"]["name"] == "baseline"
    labels = [p["keyword"] + ("" if p["sure"] else "?") for p in response.value.json()]
    expect(page.locator("#live .chips button")).to_have_text(labels)


def test_two_seconds_of_delay_loses_no_word(microphone, open_page, proxy):
    page = open_page(url=proxy.url, browser=microphone.browser)
    start_live_mode(page, microphone, generate_silence(1), *map(load_example, WORDS))
    proxy.delay_seconds = 2
    expect(page.locator("#live-status")).to_contain_text("connection is slow")
    expect_words(page, WORDS)
    expect(page.locator("#live .gap")).to_have_count(0)


def test_cut_connection_loses_and_repeats_no_word(microphone, open_page, proxy):
    page = open_page(url=proxy.url, browser=microphone.browser)
    start_live_mode(page, microphone, *map(load_example, WORDS))
    expect(page.locator("#live .chips strong").last).to_have_text("yes")
    with page.expect_websocket():
        proxy.is_online.clear()
        proxy.cut_connections()
    page.wait_for_timeout(500)
    proxy.is_online.set()
    expect_words(page, WORDS)


def test_unresponsive_server_is_reported_and_leaves_a_gap(microphone, open_page, proxy):
    page = open_page(url=proxy.url, browser=microphone.browser)
    start_live_mode(page, microphone, generate_silence(11), load_example("zero"))
    proxy.is_online.clear()
    expect(page.locator("#live-status")).to_contain_text("Not hearing: the server")
    expect(page.locator("#live .gap")).to_contain_text("s not heard")
    proxy.is_online.set()
    expect_words(page, ["zero"])


def test_muted_and_unplugged_microphone_are_reported(microphone, microphone_page):
    page = microphone_page
    start_live_mode(page, microphone, generate_silence(20))
    page.evaluate("stream.getTracks()[0].enabled = false")
    expect(page.locator("#live-status")).to_contain_text("Is it muted?")
    page.evaluate("stream.getTracks()[0].enabled = true")
    expect(page.locator("#live-status")).to_contain_text("Listening.")
    page.evaluate("stream.getTracks()[0].dispatchEvent(new Event('ended'))")
    expect(page.locator("#message")).to_contain_text("disconnected")
    expect(page.locator("#live-status")).to_contain_text("Stopped")


def test_closing_on_a_phone_releases_the_microphone_and_the_space(microphone, open_page):
    page = open_page(browser=microphone.browser, size=(390, 844), script=WATCH_MICROPHONE)
    start_live_mode(page, microphone, load_example("yes"))
    expect(page.locator("#keyword")).to_have_text("yes")
    page.locator("#live").get_by_role("button", name="Close").click()
    assert_microphone_released(page)
    expect(page.locator("#keyword")).to_be_in_viewport()
