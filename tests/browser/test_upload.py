"""Files, through the picker and by drag and drop."""

import numpy as np
import pytest
from playwright.sync_api import expect

from audio_helpers import (
    AUDIO_FORMATS,
    encode_audio,
    encode_fragmented_mp4,
    generate_white_noise,
    load_example,
)
from browser_helpers import assert_shows, read_state, upload_file, wait_for_render
from server_helpers import wait_until
from spikelens.examples import example_path

CREATE_TRANSFER = """(bytes) => {
  const transfer = new DataTransfer();
  transfer.items.add(new File([Uint8Array.from(bytes)], "dropped.flac"));
  return transfer;
}"""
DECODE_DURATION = """async (wav) =>
  (await new AudioContext().decodeAudioData(Uint8Array.fromBase64(wav).buffer)).duration"""


def choose_file(page, name, content):
    page.set_input_files("#file", {"name": name, "mimeType": "", "buffer": content})


def test_picker_and_drop_show_the_library_result(page, model, speech_paths):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Upload").click()
    chooser.value.set_files(speech_paths["three"])
    assert_shows(page, model.analyze(speech_paths["three"]))

    transfer = page.evaluate_handle(CREATE_TRANSFER, list(example_path("go").read_bytes()))
    page.dispatch_event("#map-band", "dragover", {"dataTransfer": transfer})
    expect(page.locator("#drop-overlay")).to_be_visible()
    page.dispatch_event("#drop-overlay", "drop", {"dataTransfer": transfer})
    expect(page.locator("#drop-overlay")).to_be_hidden()
    assert_shows(page, model.analyze(example_path("go")))


def test_unplayable_and_misnamed_files_are_analyzed_and_playable(page):
    files = {
        '<img src=x onerror="alert(1)">{{x}}${y}.wav': encode_fragmented_mp4(load_example("zero")),
        "mac.aiff": encode_audio(load_example("zero"), *AUDIO_FORMATS["mac.aiff"]),
    }
    for name, content in files.items():
        upload_file(page, name, content)
        expect(page.locator("#source")).to_have_text(name)
        expect(page.locator("#keyword")).to_have_text("zero")
    duration = page.evaluate(DECODE_DURATION, read_state(page, "view.wav"))
    assert duration == pytest.approx(1, abs=0.01)


def test_invalid_file_keeps_the_answer_and_the_next_one_works(page, stop_analysis):
    upload_file(page, "notes.wav", b"not a sound")
    expect(page.locator("#message")).to_contain_text("not audio")
    assert_shows(page, stop_analysis)
    page.evaluate("""() => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(51e6)], "large.wav"));
      dispatchEvent(new DragEvent("drop", { dataTransfer: transfer }));
    }""")
    expect(page.locator("#message")).to_contain_text("limit of 50 MB")
    upload_file(page, "up.wav", encode_audio(load_example("up")))
    expect(page.locator("#message")).to_be_empty()


def test_slow_upload_shows_progress_and_one_word_has_no_timeline(page):
    page.evaluate("""() => {
      window.texts = [];
      new MutationObserver(() => texts.push(activity.textContent))
        .observe(activity, { childList: true });
    }""")
    conditions = {"offline": False, "latency": 0, "downloadThroughput": -1}
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    session.send("Network.emulateNetworkConditions", conditions | {"uploadThroughput": 60_000})
    samples = np.concatenate([load_example("yes"), generate_white_noise(2)])
    upload_file(page, "yes.wav", encode_audio(samples))
    assert len({text for text in page.evaluate("texts") if text.endswith("%")}) >= 3
    expect(page.locator("#keyword")).to_have_text("yes")
    expect(page.locator("#timeline")).to_be_hidden()


def test_newest_sound_wins_over_a_slow_upload(page):
    held_routes = []
    page.route("**/lens/recording", lambda route: held_routes.append(route))
    for name in ("up", "five"):
        choose_file(page, name, encode_audio(load_example(name)))
    wait_until(lambda: page.evaluate("true") and len(held_routes) == 2)
    expect(page.locator("#keyword")).to_be_hidden()
    for route in reversed(held_routes):
        route.continue_()
        expect(page.locator("#keyword")).to_have_text("five")
        wait_for_render(page)

    choose_file(page, "up", encode_audio(load_example("up")))
    with page.expect_event("requestfailed"):
        page.click("[data-example=left]")
    expect(page.locator("#keyword")).to_have_text("left")


def test_page_keeps_no_elements_or_listeners_of_earlier_uploads(page):
    session = page.context.new_cdp_session(page)
    content = example_path("yes").read_bytes()

    def count_objects_after(upload_count):
        for _ in range(upload_count):
            upload_file(page, "yes.flac", content)
        session.send("HeapProfiler.collectGarbage")
        return session.send("Memory.getDOMCounters")

    assert count_objects_after(2) == count_objects_after(4)
