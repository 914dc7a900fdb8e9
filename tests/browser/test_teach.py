"""Teach it a word, through Chromium's fake microphone."""

import json
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from audio_helpers import encode_audio, load_example
from browser_helpers import assert_accessible, read_state, upload_file, wait_for_render
from microphone_helpers import assert_microphone_released, generate_takes, record_word

WORD = "<b>é</b>"


def submit_word(page, word):
    page.fill("#new-word", word)
    page.keyboard.press("Enter")


def reload_page(page):
    page.reload()
    page.wait_for_selector("#keyword:not(:empty)")
    wait_for_render(page)


def test_taught_word_works_everywhere_and_stays_text(microphone, microphone_page, tmp_path):
    page, keyword = microphone_page, microphone_page.locator("#keyword")
    (new_take,) = generate_takes("banana", [98])
    microphone.set_speech(*generate_takes("banana"))
    page.click("#teach-open")
    submit_word(page, WORD)
    expect(page.locator("#teach-prompt")).to_contain_text(f"It has learned “{WORD}”")
    assert_accessible(page)

    microphone.set_speech(load_example("left"))
    record_word(page)
    expect(keyword).to_have_text("left")
    microphone.set_speech(new_take)
    page.get_by_role("button", name="Try it").click()
    expect(page.locator("#teach-prompt")).to_contain_text(f"It heard “{WORD}”!")
    assert_microphone_released(page)

    reload_page(page)
    expect(page.locator("#vocabulary")).to_contain_text(WORD)
    microphone.set_speech(new_take, load_example("yes"))
    page.click("#live-open")
    expect(page.locator("#live .chips strong")).to_have_text(["yes", WORD])
    page.click("#teach-open")
    (tmp_path / "take.wav").write_bytes(encode_audio(new_take))
    upload_file(page, "take.wav", (tmp_path / "take.wav").read_bytes())
    expect(keyword).to_have_text(WORD)
    page.click("[data-pick=keyword]")
    wait_for_render(page)
    expect(page.locator("#panels")).to_contain_text(WORD)
    assert page.locator("#lens b").filter(has_text="é").count() == 0

    with page.expect_download() as download:
        page.click("#download-model")
    download.value.save_as(tmp_path / "mine.safetensors")
    arguments = [
        "classify",
        tmp_path / "take.wav",
        "--json",
        "--model",
        tmp_path / "mine.safetensors",
    ]
    output = subprocess.check_output([sys.executable, "-m", "spikelens_app", *arguments])
    result = json.loads(output)
    assert result["keyword"] == WORD
    assert result["confidence"] == pytest.approx(read_state(page, "view.confidence"), abs=1e-3)

    page.get_by_role("button", name=f"Forget {WORD}").click()
    expect(keyword).not_to_have_text(WORD)
    reload_page(page)
    expect(page.locator("#vocabulary")).not_to_contain_text(WORD)


def test_bad_take_is_redone_and_outdated_word_is_set_aside(microphone, microphone_page):
    page, prompt = microphone_page, microphone_page.locator("#teach-prompt")
    takes = generate_takes("banana")
    microphone.set_speech(takes[0], load_example("stop"), *takes[2:])
    page.click("#teach-open")
    submit_word(page, "fruit")
    expect(prompt).to_contain_text("Take 2 does not sound like the others")
    page.locator("#teach").get_by_role("button", name="Close").click()
    page.click("#teach-open")
    microphone.set_speech(takes[1])
    page.get_by_role("button", name="Continue").click()
    expect(prompt).to_contain_text("It has learned “fruit”")

    page.evaluate("""() => {
      const [[key, text]] = Object.entries(localStorage).filter(([name]) => name.includes("fruit"));
      localStorage[key] = text.replace(/"fingerprint":"/, "$&0");
    }""")
    reload_page(page)
    assert read_state(page, "taughtWords") == {}
    page.click("#teach-open")
    expect(page.locator(".taught-words")).to_contain_text("teach these again:fruit")


def test_known_word_is_refused_by_spelling_and_by_sound(microphone, microphone_page):
    page, prompt = microphone_page, microphone_page.locator("#teach-prompt")
    microphone.set_speech(*generate_takes("zero"))
    page.click("#teach-open")
    submit_word(page, "Yes")
    expect(prompt).to_contain_text("already has the word 'yes'")
    submit_word(page, "sero")
    expect(prompt).to_contain_text("cannot tell 'sero' from 'zero'")
    assert_microphone_released(page)
    assert read_state(page, "taughtWords") == {}

    page.get_by_role("button", name="Redo 4").click()
    expect(prompt).to_contain_text("Say “sero” once more")
    expect(page.locator(".take.current")).to_have_attribute("aria-label", "Take 4, not recorded")
