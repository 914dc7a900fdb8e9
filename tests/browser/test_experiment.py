import re

from playwright.sync_api import expect

import spikelens
from audio_helpers import encode_audio, load_example
from browser_helpers import assert_accessible, assert_shows, upload_file, wait_for_render
from spikelens.examples import example_path
from spikelens.network import Junction

ALTERED_QUERY = "junctions=nar.left.pool.4.3_cut.right.tr.3.3&delays=0"


def get_sandbox_plot(page):
    return page.locator("[data-tool=sandbox] .plot")


def locate_digit(page, digit):
    """Return the centre of the first cell that holds `digit`."""
    box = (
        get_sandbox_plot(page)
        .locator("[data-layer=Labels]")
        .get_by_text(digit)
        .first.bounding_box()
    )
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def expect_second_map(page, analysis):
    expect(page.locator(".second-answer:visible")).to_contain_text(
        f"{analysis.energy.network_uj:.2f} µJ"
    )
    rasters = page.locator(".second-map:visible [data-stage]")
    names = rasters.evaluate_all("(elements) => elements.map((each) => each.dataset.stage)")
    assert names == [stage.name for stage in analysis.stages[:-1]]


def test_sandbox_is_edited_by_touch_mouse_and_keyboard_and_kept_in_the_link(open_page):
    page = open_page("?tab=experiment&tool=sandbox&sandbox=tr_0120_2_2", has_touch=True)
    plot = get_sandbox_plot(page)
    expect(plot).to_have_accessible_name("TR: 1 2. Pooling: 1 2.")
    page.touchscreen.tap(*locate_digit(page, "1"))
    expect(plot).to_have_accessible_name("TR: 2 2. Pooling: 2 2.")
    page.mouse.click(*locate_digit(page, "2"))
    expect(plot).to_have_accessible_name("TR: 3 2. Pooling: 3 2.")
    plot.press("ArrowRight")
    plot.press("Enter")
    expect(page.get_by_label("Input", exact=True)).to_have_value("0 0 2 0")
    expect(page).to_have_url(re.compile("sandbox=tr_0020_2_2"))

    page.get_by_role("button", name="TR-o (Fig. 3a)").click()
    expect(plot).to_have_accessible_name(re.compile("^TR: 1 1 0 2, 1 0 1 1"))
    with page.expect_download() as download:
        page.get_by_role("button", name=re.compile("Save “TR-o.* as SVG")).click()
    svg = download.value.path().read_text("utf-8")
    assert all(text in svg for text in ("TR-o: windows overlap", "max(0, 1) = 1", "strong spike"))
    page.go_back()
    expect(plot).to_have_accessible_name("TR: 0 2. Pooling: 0 2.")


def test_sandbox_keeps_its_state_after_bad_text_or_a_failed_request(open_page):
    page = open_page("?tab=experiment&tool=sandbox&sandbox_mode=nar&sandbox=tr_01_2_2")
    expect(page.locator("[data-tool=sandbox] h2")).to_contain_text("NAR")
    description = get_sandbox_plot(page).get_attribute("aria-label")
    field = page.get_by_label("Skip", exact=True)
    field.fill("1 <b> 7")
    field.press("Enter")
    expect(page.locator(".sandbox-controls")).to_contain_text("digits from 0 to 2")
    page.route("**/views/sandbox_nar", lambda route: route.abort())
    page.get_by_label("Put the zeros on the left").click()
    expect(page.locator("#message .error")).to_be_visible()
    expect(page.get_by_label("Put the zeros on the left")).not_to_be_checked()
    expect(field).to_have_value("1 0 1 1 0, 0 1 0 0 1")
    expect(get_sandbox_plot(page)).to_have_accessible_name(description)


def test_what_if_alters_the_network_for_a_recording(open_page, model):
    page = open_page("?tab=experiment")
    content = encode_audio(load_example("left"))
    upload_file(page, "mine.wav", content)
    reset_button = page.get_by_role("button", name="As trained", exact=True)
    reset_box = reset_button.bounding_box()
    page.get_by_label("Skip 1").select_option("left")
    page.get_by_label("Shorten 1").select_option("pool")
    page.get_by_label("Window 1").select_option("4")
    page.get_by_label("Hop 1").select_option("3")
    page.get_by_label("Skip 2").select_option("cut")
    page.get_by_label("Zero every delay").check()
    wait_for_render(page)
    junctions = [
        Junction(pad="left", reduce="pool", window=4, hop=3),
        Junction(nar=False, window=3, hop=3),
    ]
    altered = model.altered(junctions, delays=False).analyze(content)
    assert_shows(page, altered)
    expect(page.locator("[data-tool=what-if] .tool-caption")).to_contain_text(
        re.compile(f"As trained: “left”.*Changed: “{altered.keyword}”")
    )
    correct_count = 19 - page.locator(".example-results li.wrong").count()
    assert correct_count < 19
    expect(page.locator(".example-results h2")).to_contain_text(f"Changed: {correct_count} of 19")
    assert reset_button.bounding_box() == reset_box

    expect(page).to_have_url(re.compile(ALTERED_QUERY))
    reset_button.click()
    assert_shows(page, model.analyze(content))
    expect(page.get_by_label("Zero every delay")).not_to_be_checked()

    page.route("**/views/analysis", lambda route: route.abort())
    page.get_by_label("Skip 1").select_option("cut")
    expect(page.locator("#message .error")).to_be_visible()
    expect(page.get_by_label("Skip 1")).to_have_value("right")
    expect(reset_button).to_have_attribute("aria-pressed", "true")


def test_two_words(open_page, model):
    page = open_page("?tab=experiment&tool=words&second_example=up")
    expect_second_map(page, model.analyze(example_path("up")))
    page.get_by_role("button", name="no / go").click()
    expect(page.locator("[data-figure=two-words] .key")).to_have_text("“no”“go”both")
    expect(page.locator("[data-tool=words] .tool-caption")).to_contain_text("They part ways at")
    assert_shows(page, model.analyze(example_path("no")))
    expect_second_map(page, model.analyze(example_path("go")))

    first, second = (encode_audio(load_example(name)) for name in ("on", "five"))
    upload_file(page, "first.wav", first)
    page.get_by_role("button", name="Keep my recording").click()
    upload_file(page, "second.wav", second)
    assert_shows(page, model.analyze(second))
    expect_second_map(page, model.analyze(first))


def test_two_models(open_page):
    page = open_page("?tab=experiment&tool=models&second_model=nar-pool&example=four")
    expect_second_map(page, spikelens.load("nar-pool").analyze(example_path("four")))
    page.get_by_label("Second model").select_option("baseline")
    expect_second_map(page, spikelens.load("baseline").analyze(example_path("four")))
    expect(page).to_have_url(re.compile("second_model=baseline"))

    page.route("**/views/comparison", lambda route: route.abort())
    page.get_by_label("Second model").select_option("nar")
    expect(page.locator("#message .error")).to_be_visible()
    expect(page.get_by_label("Second model")).to_have_value("baseline")
    expect(page).to_have_url(re.compile("second_model=baseline"))


def test_link_restores_what_if_and_every_tool_fits_a_phone(open_page):
    query = f"?tab=experiment&big=1&{ALTERED_QUERY}"
    page = open_page(query, size=(390, 844), has_touch=True, color_scheme="dark")
    expect(page.get_by_label("Hop 1")).to_have_value("3")
    expect(page.get_by_label("Zero every delay")).to_be_checked()
    assert_accessible(page)
    for name in ("Sandbox", "Two words"):
        page.get_by_role("button", name=name, exact=True).tap()
        wait_for_render(page)
        assert_accessible(page)
    expect(page.locator("[data-tool=words]")).to_contain_text("The network has your changes")
