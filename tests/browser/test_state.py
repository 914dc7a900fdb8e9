"""The store: controls agree with the figures, and the URL and Back hold the state."""

import numpy as np
import pytest
import segno
from playwright.sync_api import expect

import spikelens
from audio_helpers import concatenate_examples, encode_audio, generate_silence, load_example
from browser_helpers import assert_shows, read_state, upload_file, wait_for_render
from close_up_helpers import click_text, pick_part, read_close_up
from spikelens.examples import example_path

ALTERED_QUERY = "?example=go&junctions=cut.right.pool.3.2_nar.left.tr.2.2&delays=0&pj=2_5"
SHARED_KEYS = "example model overrides silenced energyConstants pick cell zoom cursor marks unit"


def read_shared_state(page):
    return {key: read_state(page, key) for key in [*SHARED_KEYS.split(), "largeText", "dark"]}


def test_link_and_qr_code_restore_the_whole_view(open_page):
    page = open_page(f"{ALTERED_QUERY}&silenced=0.40.0.64", permissions=["clipboard-write"])
    pick_part(page, "tr2")
    page.mouse.click(*next(iter(read_close_up(page)[0].centers.values())))
    page.get_by_label("Mark merged and lost spikes").check()
    for name in ("Zoom in", "ms", "Large type", "Dark theme"):
        click_text(page, name)
    page.locator("#cursor").fill("700")
    page.click("#share")
    link = page.input_value("#link")
    expect(page).to_have_url(link)
    qr_image = segno.make_qr(link, mask=2).svg_data_uri(scale=8, light="white")
    expect(page.locator("#qr-code")).to_have_attribute("src", qr_image)
    click_text(page, "Copy the link")
    expect(page.locator("dialog [role=status]")).to_have_text("Copied.")
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_be_hidden()

    other_page = open_page(url=link.split("?")[0].rstrip("/"), query="?" + link.split("?")[1])
    assert read_shared_state(other_page) == read_shared_state(page)
    assert read_state(other_page, "cell") is not None
    for selector in ("#answer", ".detail", "#notices"):
        assert other_page.inner_text(selector) == page.inner_text(selector)
    click_text(other_page, "Restore it")
    assert read_state(other_page, "overrides") is None


@pytest.mark.parametrize(
    "query",
    [
        "?example=__proto__&model=../x&pick=<b>&cell=module1.9999.1&zoom=9-1&cursor=99999&pj=-1_x",
        "?example=stop&junctions=nar.right.tr.2.2&zoom=90000-99999&row=9999&tab=constructor",
    ],
)
def test_mangled_link_still_opens(open_page, stop_analysis, query):
    page = open_page(query)
    assert_shows(page, stop_analysis)
    expect(page.locator(".detail h2")).to_contain_text("TR 1")
    expect(page.locator("#message .error")).to_have_count(0)


def test_back_and_reload_keep_each_step_and_the_recording(page, model, stop_analysis):
    content = encode_audio(load_example("left"))
    upload_file(page, "<b>left</b>.wav", content)
    pick_part(page, "nar2")
    page.click("[data-example=yes]")
    expect(page.locator("#keyword")).to_have_text("yes")

    page.go_back()
    expect(page.locator("#source")).to_have_text("<b>left</b>.wav")
    assert "left" not in page.url
    page.reload()
    assert_shows(page, model.analyze(content))
    expect(page.locator(".detail h2")).to_contain_text("NAR 2")
    page.go_back()
    expect(page.locator(".detail h2")).to_contain_text("TR 1")
    page.go_back()
    assert_shows(page, stop_analysis)

    click_text(page, "Your recording")
    expect(page.locator("#keyword")).to_have_text("left")
    page.evaluate("sessionStorage.clear()")
    page.reload()
    expect(page.locator("#message")).to_contain_text("no longer held in this tab")
    page.click("[data-example=no]")
    expect(page.locator("#message")).to_be_empty()


def test_failed_request_changes_nothing_and_its_error_goes(page, server, stop_analysis):
    url = page.url
    page.route("**/views/analysis", lambda route: route.abort())
    page.select_option("#model-picker select", "baseline")
    expect(page.locator("#message")).to_contain_text("cannot be reached")
    expect(page.locator("#model-picker select")).to_have_value(server.model_name)
    message, toolbar = (page.locator(s).bounding_box() for s in ("#message", "#map-toolbar"))
    assert message["y"] + message["height"] <= toolbar["y"] + 1
    click_text(page, "Dismiss")
    expect(page.locator("#message")).to_be_empty()

    page.click("[data-example=yes]")
    expect(page.locator("#message")).to_contain_text("cannot be reached")
    expect(page.locator("#vocabulary [aria-pressed=true]")).to_have_text("stop")
    assert_shows(page, stop_analysis)
    assert page.url == url

    page.unroute("**/views/analysis")
    page.click("[data-example=yes]")
    expect(page.locator("#keyword")).to_have_text("yes")
    expect(page.locator("#message")).to_be_empty()
    assert read_state(page, "model") == server.model_name


def test_quick_changes_all_apply_and_the_newest_wins(page):
    held_routes = []
    page.route("**/views/analysis", lambda route: held_routes.append(route), times=2)
    with page.expect_request("**/views/analysis"):
        page.select_option("#model-picker select", "nar")
    with page.expect_request("**/views/analysis"):
        page.click("[data-example=yes]")
    page.click("[data-example=no]")
    assert_shows(page, spikelens.load("nar").analyze(example_path("no")))
    for route in held_routes:
        route.continue_()
    wait_for_render(page)
    assert (read_state(page, "model"), read_state(page, "example")) == ("nar", "no")


def test_timeline_keeps_the_word_when_the_model_changes(page):
    content = encode_audio(concatenate_examples("yes", "banana", "three", "off"))
    upload_file(page, "four.wav", content)
    chips = page.locator("#timeline button")
    chips.nth(2).click()
    expect(page.locator("#keyword")).to_have_text("three")

    page.select_option("#model-picker select", "baseline")
    baseline = spikelens.load("baseline")
    words = baseline.analyze(content).words
    assert_shows(page, baseline.analyze_segment(words[2].segment))
    expect(chips.nth(2)).to_have_attribute("aria-pressed", "true")
    labels = [word.keyword + "?" * (word.confidence < 0.6) for word in words]
    expect(chips.locator("strong")).to_have_text(labels)

    one_word = encode_audio([*load_example("yes"), *generate_silence(2)])
    upload_file(page, "one.wav", one_word)
    expect(page.locator("#timeline")).to_be_hidden()


def test_low_confidence_is_shown_as_not_sure(open_page, model, stop_analysis):
    def analyze_without_start(step_count):
        silenced = np.zeros((101, 64), bool)
        silenced[:step_count] = True
        return model.analyze_segment(stop_analysis.segment, silenced)

    step_count = next(n for n in range(30, 80) if analyze_without_start(n).confidence < 0.6)
    page = open_page(f"?example=stop&silenced=0.{step_count}.0.64")
    expect(page.locator("#keyword")).to_have_text("Not sure")
    expect(page.locator("#confidence")).to_contain_text(analyze_without_start(step_count).keyword)
