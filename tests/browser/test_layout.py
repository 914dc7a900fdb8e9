"""Every size of screen, both themes, and every way of pointing."""

import re

import pytest
from playwright.sync_api import expect

from audio_helpers import concatenate_examples, encode_audio
from browser_helpers import assert_accessible, read_state, upload_file, wait_for_render
from close_up_helpers import CLOSE_UP, click_text, pick_part, read_close_up
from spikelens_app.server.page import STATIC_DIRECTORY

PHONE, LAPTOP = (390, 844), (1366, 768)
PICKS = ("sound", "input", "module2", "nar1", "tr2", "keyword", "energy")
MAX_SCREEN_COUNTS = {PHONE: 3, LAPTOP: 1.4}
NOT_IN_IOS_16 = re.compile(
    r"color-mix\(|light-dark\(|@scope|@starting-style|subgrid|popover|\(\?<[=!]|\(width [<>]"
    r"|[qQ]uery\.size|[pP]arams\.size|AbortSignal\.any|(from|to)Base64\(|scrollend"
)


def assert_in_viewport(page, *selectors):
    for selector in selectors:
        expect(page.locator(selector)).to_be_in_viewport(ratio=0.99)


@pytest.mark.parametrize(
    ("size", "theme"),
    [(PHONE, "light"), ((1024, 768), "dark"), (LAPTOP, "light"), ((1920, 1080), "dark")],
    ids=str,
)
def test_every_pick_fits_and_is_accessible_in_both_themes(open_page, size, theme):
    page = open_page(size=size, color_scheme=theme, has_touch=True)
    expect(page.locator("#dark")).to_have_attribute("aria-pressed", str(theme == "dark").lower())
    assert_in_viewport(page, "#input", "#map-band", "#keyword", "#energy-total")
    if size != PHONE:
        assert_in_viewport(page, CLOSE_UP)
    for index, name in enumerate(PICKS):
        page.tap(f"#map-band [data-pick={name}]")
        wait_for_render(page)
        screen_count = page.evaluate("document.documentElement.scrollHeight") / size[1]
        assert screen_count <= MAX_SCREEN_COUNTS.get(size, 2), name
        # axe-core is slow, so each size checks every other pick. Each pick meets both themes.
        if index % 2 == (size[1] == 768):
            assert_accessible(page)
    page.tap("#large-text")
    page.tap("#dark")
    page.tap("#share")
    wait_for_render(page)
    assert_accessible(page)


def test_tapped_cell_and_its_sources_share_a_phone_screen(open_page):
    page = open_page(size=PHONE, has_touch=True, is_mobile=True)
    upload_file(page, "words.wav", encode_audio(concatenate_examples(*["yes", "stop"] * 5)))
    for chip in page.locator("#timeline button").all():
        box = chip.bounding_box()
        assert 0 <= box["x"] < box["x"] + box["width"] <= PHONE[0]

    page.tap("#map-band [data-pick=nar1]")
    page.locator(".cell-card").evaluate("(card) => card.scrollIntoView(false)")
    scroll_position = page.evaluate("scrollY")
    cell, center = next(iter(read_close_up(page)[2].centers.items()))
    page.touchscreen.tap(*center)
    wait_for_render(page)
    assert page.evaluate("scrollY") == scroll_position
    assert_in_viewport(page, "#map-band", "#panel-explore .readout")
    band = page.locator("#map-band").bounding_box()
    for grid in read_close_up(page):
        assert grid.outlined == {cell}
        assert band["y"] + band["height"] < grid.centers[cell][1] < PHONE[1]

    x, y = read_close_up(page)[1].centers[cell]
    swipe = {"x": x + 90, "y": y, "yDistance": -120, "gestureSourceType": "touch"}
    page.context.new_cdp_session(page).send("Input.synthesizeScrollGesture", swipe)
    assert read_close_up(page)[2].outlined == {cell}

    page.tap("#map-band [data-pick=energy]")
    assert_in_viewport(page, ".detail h2")
    last_cell = page.locator("#energy-working td").last.bounding_box()
    assert last_cell["x"] + last_cell["width"] <= PHONE[0]


def test_keyboard_reaches_every_neuron(page, stop_analysis):
    page.locator("#map-band [data-pick=tr2]").press("Enter")
    close_up = page.locator(CLOSE_UP)
    close_up.press("n")
    expect(page.locator(".key-help")).to_be_visible()
    cell = read_state(page, "cell")
    assert stop_analysis.stage("tr2").values[cell["step"], cell["neuron"]]
    assert read_close_up(page)[1].outlined == {(cell["neuron"], cell["step"])}

    order = read_state(page, "view.neuron_order")
    for key, expected_neuron in (("PageDown", order[0]), ("PageUp", order[-1])):
        for _ in range(8):
            page.keyboard.press(key)
        assert read_close_up(page)[1].outlined == {(expected_neuron, cell["step"])}
    page.keyboard.press("ArrowDown")
    page.keyboard.press("End")
    assert read_close_up(page)[1].outlined == {(order[-2], 48)}
    page.keyboard.press("Escape")
    assert read_state(page, "cell") is None


def test_large_type_keeps_the_map_and_answer_whole(open_page):
    page = open_page(size=(1024, 768))
    click_text(page, "Large type")
    pick_part(page, "nar1")
    assert_in_viewport(page, "#map-band", "#source", "#answer .answer-energy")
    band, energy = (page.locator(s).bounding_box() for s in ("#map-band", ".answer-energy"))
    assert energy["y"] + energy["height"] <= band["y"] + band["height"]


def test_static_files_avoid_what_ios_16_lacks():
    paths = [path for path in STATIC_DIRECTORY.rglob("*.*") if not path.name.endswith(".test.js")]
    assert [path.name for path in paths if NOT_IN_IOS_16.search(path.read_text("utf-8"))] == []
    for path in STATIC_DIRECTORY.rglob("*.css"):
        # A block that opens inside a style rule, not an at-rule, is CSS nesting.
        css = re.sub(r"@[^{;]*\{", "", re.sub(r"(?s)/\*.*?\*/", "", path.read_text("utf-8")))
        assert not re.search(r"\{[^}]*\{", css), path.name
