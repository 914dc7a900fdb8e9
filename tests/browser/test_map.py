"""The map: what it shows, for any model, and how it moves."""

import io

import numpy as np
import pytest
from PIL import Image, ImageColor
from playwright.sync_api import expect

import spikelens
from browser_helpers import assert_accessible, assert_shows, read_state, wait_for_render
from close_up_helpers import CLOSE_UP, click_text, pick_part, read_close_up
from model_helpers import build_random_model
from server_helpers import run_server
from spikelens.analysis.figures.palette import PALETTE, SPIKE_COLORS
from spikelens.examples import example_path
from spikelens.network import Junction

# Records, at every frame, the fraction of each of the map's rasters that is uncovered.
RECORD_FRAMES = """() => {
  window.frames_ = [];
  const record = () => {
    frames_.push([...document.querySelectorAll("#map-band .map-curtain")].map((curtain) =>
      parseFloat(curtain.style.transform.slice("translateX(".length)) / 100));
    requestAnimationFrame(record);
  };
  record();
}"""


def assert_every_spike_is_visible(page, analysis):
    """The pixel of each spike has the colour of that spike, or of a stronger one."""
    pixels = np.array(Image.open(io.BytesIO(page.screenshot())).convert("RGB"))
    shown_values = np.zeros(pixels.shape[:2])
    for value, color in enumerate(SPIKE_COLORS, start=1):
        shown_values[(pixels == ImageColor.getrgb(PALETTE[color].dark)).all(axis=2)] = value
    checked_count = 0
    for stage in analysis.stages[2:-1]:
        if stage.name == read_state(page, "pick"):
            continue  # Its outline is drawn over it.
        box = page.locator(f"#map-band [data-stage={stage.name}] rect").bounding_box()
        values = stage.values[:, read_state(page, "view.neuron_order")[::-1]]
        for step, row in np.argwhere(values):
            x = round(box["x"]) + int(step * box["width"] / stage.steps + 1e-6)
            y = round(box["y"]) + int(row * box["height"] / values.shape[1] + 1e-6)
            # The band may start between two pixels.
            assert shown_values[y - 1 : y + 2, x].max() >= min(values[step, row], 3), stage.name
            checked_count += 1
    assert checked_count > 1000


def test_page_opens_on_an_example_and_each_word_differs(page, model, stop_analysis):
    assert_shows(page, stop_analysis)
    assert_every_spike_is_visible(page, stop_analysis)
    expect(page.locator("#vocabulary > button:visible")).to_have_text(list(model.keywords))
    widths = [
        page.locator(f"#map-band [data-stage={stage.name}] rect").bounding_box()["width"]
        for stage in stop_analysis.stages[:-1]
    ]
    steps = np.array([stage.steps for stage in stop_analysis.stages[:-1]])
    assert widths == pytest.approx(steps * sum(widths) / steps.sum(), abs=1)
    for name in ("yes", "silence", "stop"):
        page.click(f"[data-example={name}]")
        assert_shows(page, model.analyze(example_path(name)))
        expect(page.locator("#notices")).to_be_empty()


def test_map_fills_from_left_to_right_with_the_sound(open_page):
    count_plays = """window.playCount = 0;
      HTMLMediaElement.prototype.play = async () => window.playCount++;"""
    page = open_page(reduced_motion="no-preference", script=count_plays)
    expect(page.locator("#map-band.filling")).to_have_count(0)
    page.evaluate(RECORD_FRAMES)
    page.click("[data-example=yes]")
    page.wait_for_function("frames_.some(([sound]) => sound < 1) && frames_.at(-1).at(-1) == 1")
    frames = np.array(page.evaluate("frames_"))
    frames = frames[(frames < 1).any(axis=1).argmax() :]
    assert frames[0, -1] < 1
    assert np.all(np.diff(frames, axis=0) >= 0)
    assert np.all(np.diff(frames, axis=1) <= 0)
    assert page.evaluate("playCount") == 1


def test_reduced_motion_shows_the_whole_map_at_once(page):
    page.evaluate(RECORD_FRAMES)
    page.click("[data-example=yes]")
    expect(page.locator("#keyword")).to_have_text("yes")
    wait_for_render(page)
    assert np.all(np.array(page.evaluate("frames_")) == 1)


def test_playback_pointing_and_zoom_need_no_request(page):
    requests = []
    page.on("request", lambda request: request.url.startswith("http") and requests.append(request))
    step_count = len(read_close_up(page)[1].steps)
    click_text(page, "Zoom in")
    assert len(read_close_up(page)[1].steps) < step_count

    page.locator("#cursor").fill("200")
    assert 20 in read_close_up(page)[1].steps
    page.mouse.move(*next(iter(read_close_up(page)[0].centers.values())))
    page.keyboard.press(".")
    assert read_state(page, "cursor") == 210
    click_text(page, "ms")
    assert 210 in read_close_up(page)[1].steps
    expect(page.locator("#map-band [data-item=module1]")).to_contain_text("1160 ms")

    page.click("#play")
    page.locator(CLOSE_UP).hover()
    expect(page.locator("#play")).to_have_text("Replay")
    assert requests == []


@pytest.mark.parametrize("name", ["baseline", "nar", "nar-pool"])
def test_model_picker_redraws_the_page(page, name):
    expected = spikelens.load(name).analyze(example_path("stop"))
    page.select_option("#model-picker select", name)
    assert_shows(page, expected)
    for stage in expected.stages[1:-1]:
        pick_part(page, stage.name)
        expect(page.locator(".detail .numbers")).to_contain_text(f"{stage.spikes:,}")


def test_wide_deep_analogue_model_with_its_own_words(open_page, model, tmp_path):
    junctions = [Junction(), Junction(nar=False, reduce="pool"), *[Junction(hop=1)] * 5]
    own_model = build_random_model(
        model,
        labels=("<b>é</b>", "six"),
        code="analogue",
        width=512,
        junctions=junctions,
        readout="linear",
        max_delay=15,
    )
    own_model.save(tmp_path / "own.safetensors")
    analysis = own_model.analyze(example_path("noise"))
    with run_server(tmp_path, model=tmp_path / "own.safetensors") as server:
        page = open_page(url=server.url)
        assert_shows(page, analysis)
        assert_every_spike_is_visible(page, analysis)
        expect(page.locator("#vocabulary .word")).to_have_text(["<b>é</b>", "six"])
        for name in ("input", "module8", "pool2", "energy", "keyword"):
            pick_part(page, name)
        expect(page.locator("#tally")).to_contain_text("<b>é</b>")
        page.set_viewport_size({"width": 390, "height": 844})
        pick_part(page, "tr7")
        assert_accessible(page)
        page.close()
