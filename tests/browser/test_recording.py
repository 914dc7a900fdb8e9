"""The "Say a word" button, through Chromium's fake microphone."""

import base64

import numpy as np
import pytest
from playwright.sync_api import expect

from audio_helpers import encode_audio, generate_silence, load_example
from browser_helpers import assert_shows, launch_browser, read_state, upload_file
from microphone_helpers import assert_microphone_released, join_clips, record_word
from spikelens.frontend.decoding import decode_audio
from spikelens.frontend.segmentation import Segment

READ_LEVELS = """() => [...document.querySelectorAll("#record .meter i")]
  .some((bar) => bar.style.getPropertyValue("--level") > 0.5)"""


def test_one_press_records_real_speech_and_stops(microphone, microphone_page, model, speech_paths):
    page = microphone_page
    microphone.set_speech(generate_silence(0.5), decode_audio(speech_paths["left"]))
    page.click("#record")
    expect(page.locator("#keyword")).to_be_hidden()
    page.wait_for_function(READ_LEVELS)
    expect(page.locator("#keyword")).to_have_text("left")
    expect(page.locator("#source")).to_have_text("Your recording")
    assert_microphone_released(page)
    audio = base64.b64decode(read_state(page, "recording.segments[0].segment.audio"))
    assert_shows(page, model.analyze_segment(Segment(0, 1, 0, np.frombuffer(audio, "<f4"))))


def test_voice_on_either_channel_or_inverted(microphone, microphone_page):
    for name, gains in (("yes", (1, 0)), ("zero", (0, 1)), ("down", (1, -1))):
        microphone.set_samples(np.outer(gains, join_clips(load_example(name))))
        record_word(microphone_page)
        expect(microphone_page.locator("#keyword")).to_have_text(name)


def test_double_click_records_once(microphone, microphone_page):
    microphone.set_speech(load_example("three"))
    microphone_page.evaluate("record.click(), record.click()")
    expect(microphone_page.locator("#keyword")).to_have_text("three")
    expect(microphone_page.locator("#message")).to_be_empty()


def test_digital_silence_ends_with_a_microphone_hint(microphone, microphone_page):
    page = microphone_page
    microphone.set_samples(generate_silence(1))
    page.click("#record")
    expect(page.locator("#activity")).to_contain_text("Is it muted?")
    expect(page.locator("#keyword")).to_have_text("silence")
    expect(page.locator("#notices")).to_contain_text("microphone")
    assert_microphone_released(page)


def test_second_press_uploads_the_recording_without_a_websocket(microphone, open_page):
    never_connect = "window.WebSocket = class { close() {} }"
    page = open_page(browser=microphone.browser, script=never_connect)
    microphone.set_speech(load_example("right"))
    page.click("#record")
    expect(page.locator("#activity")).to_contain_text("press the red button")
    page.click("#record")
    expect(page.locator("#keyword")).to_have_text("right")


def test_example_cancels_a_recording(microphone, microphone_page):
    page = microphone_page
    microphone.set_speech(generate_silence(3))
    page.click("#record")
    expect(page.locator("#record")).to_have_text("Listening…")
    page.click("[data-example=up]")
    expect(page.locator("#keyword")).to_have_text("up")
    assert_microphone_released(page)


def test_failure_after_opening_releases_the_microphone(microphone, microphone_page):
    page = microphone_page
    page.evaluate("() => { AudioWorkletNode = function () { throw new Error('No worklet.'); }; }")
    page.click("#record")
    expect(page.locator("#message")).to_contain_text("No worklet.")
    expect(page.locator("#keyword")).to_have_text("stop")
    assert_microphone_released(page)


def test_audio_context_is_created_and_resumed_during_the_click(microphone_page):
    """Safari leaves it suspended otherwise."""
    script = """() => {
      let isResumed = false;
      const { resume } = AudioContext.prototype;
      AudioContext.prototype.resume = function () { isResumed = true; return resume.call(this); };
      record.click();
      return isResumed;
    }"""
    assert microphone_page.evaluate(script)


@pytest.mark.parametrize(
    ("script", "advice"),
    [("", "Allow it from"), ("delete Navigator.prototype.mediaDevices", "HTTPS")],
    ids=["denied", "plain HTTP"],
)
def test_unavailable_microphone_gets_advice(playwright, open_page, script, advice):
    flags = ("--use-fake-device-for-media-stream", "--deny-permission-prompts")
    with launch_browser(playwright, None, *flags) as browser:
        page = open_page(browser=browser, script=script)
        page.click("#record")
        expect(page.locator("#message")).to_contain_text(advice)
        expect(page.locator("#keyword")).to_have_text("stop")
        upload_file(page, "yes.wav", encode_audio(load_example("yes")))
        expect(page.locator("#keyword")).to_have_text("yes")
        expect(page.locator("#message")).to_be_empty()
