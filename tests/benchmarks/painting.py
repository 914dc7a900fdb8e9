"""Times the page in Chromium, beside the same rasters as `gr.Plot` heatmaps.

PYTHONPATH=tests python tests/benchmarks/painting.py
"""

import tempfile
from pathlib import Path
from statistics import median

import gradio as gr
import numpy as np
from playwright.sync_api import sync_playwright
from plotly import graph_objects

import spikelens
from browser_helpers import launch_browser, wait_for_render
from server_helpers import run_server
from spikelens.examples import example_path

WORDS = ["yes", "up", "left", "two", "go", "zero", "off", "four", "down"]
WARM_UP_COUNT = 2
PAUSE_MS = 700
# Clicks a button, polls until `isDone()`, and then waits for the frame that shows the result.
TIME_CLICK = """async (button) => {
  const listFigures = () => %s;
  const isDone = %s;
  const previousFigures = new Set(listFigures());
  const startTime = performance.now();
  button.click();
  while (!isDone(listFigures().filter((figure) => figure && !previousFigures.has(figure)).length)) {
    if (performance.now() - startTime > 20000) throw new Error("Some figures were not drawn.");
    await new Promise((resolve) => setTimeout(resolve, 4));
  }
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return performance.now() - startTime;
}"""
PAGE_RASTERS = '[...document.querySelectorAll("#lens [data-layer=Cells]")]'
PLOTLY_FIGURES = '[...document.querySelectorAll(".js-plotly-plot")].map((plot) => plot.calcdata)'
# Clicks a button, and returns the duration of each frame until the map has stopped moving.
TIME_FRAMES = """async (button) => {
  const isMoving = () => document.querySelector("#map-band .map-curtain:not([hidden])");
  const durations = [];
  button.click();
  while (!isMoving()) await new Promise(requestAnimationFrame);
  for (let previous = await new Promise(requestAnimationFrame); isMoving(); ) {
    const timestamp = await new Promise(requestAnimationFrame);
    durations.push(timestamp - previous);
    previous = timestamp;
  }
  return durations;
}"""


def time_clicks(page, selector, figures, figure_count):
    script = TIME_CLICK % (figures, f"(count) => count >= {figure_count}")
    durations = []
    for word in WORDS:
        durations.append(page.locator(selector % word).evaluate(script))
        page.wait_for_timeout(PAUSE_MS)
    return median(durations[WARM_UP_COUNT:])


def time_explanations(page):
    """Return the median time from picking the keyword to its votes and patches, in ms."""
    responses = '"[data-figure=importance], [data-figure=votes][data-status=ready]"'
    script = TIME_CLICK % (f"[...document.querySelectorAll({responses})]", "(count) => count == 2")
    durations = []
    for word in WORDS:
        page.click("#map-band [data-pick=sound]")
        page.click(f"[data-example={word}]")
        wait_for_render(page)
        durations.append(page.locator("#map-band [data-pick=keyword]").evaluate(script))
    return median(durations[WARM_UP_COUNT:])


def print_frame_rate(page, name, selector):
    requests = []

    def record_request(request):
        if request.url.startswith("http"):
            requests.append(request)

    page.on("request", record_request)
    durations = page.locator(selector).evaluate(TIME_FRAMES)
    page.remove_listener("request", record_request)
    rate = 1000 / np.mean(durations)
    print(f"{name}: {rate:.0f} frames/s, longest frame {max(durations):.0f} ms", end=", ")
    print(f"requests: {len(requests)}")


def launch_baseline(model):
    """Serve the rasters of the page's opening screen, without its labels, marks or answer."""

    def build_heatmaps(word):
        analysis = model.analyze(example_path(word))
        rasters = {stage.name: stage.values.T.astype(np.uint8) for stage in analysis.stages[:-1]}
        pair = [rasters["nar1"], rasters["tr1"]]
        close_ups = [raster[:9, 20:44] for raster in pair]
        arrays = [(-analysis.decibels.T).astype(np.uint8), *rasters.values(), *pair, *close_ups]
        # The name makes every figure differ from the last, so that each is drawn again.
        return [graph_objects.Figure(graph_objects.Heatmap(z=z, name=word)) for z in arrays]

    with gr.Blocks(analytics_enabled=False) as app:
        buttons = [gr.Button(word, elem_id=word) for word in WORDS]
        plots = [gr.Plot() for _ in build_heatmaps("stop")]
        for button in buttons:
            button.click(build_heatmaps, button, plots)
    return app.launch(prevent_thread_lock=True, quiet=True)[1], len(plots)


def main():
    with sync_playwright() as playwright, launch_browser(playwright) as browser:
        page = browser.new_page(viewport={"width": 1366, "height": 768}, reduced_motion="reduce")
        with (
            tempfile.TemporaryDirectory() as directory,
            run_server(Path(directory), model="default") as server,
        ):
            page.goto(server.url)
            page.wait_for_selector("#keyword:not(:empty)")
            wait_for_render(page)
            raster_count = len(page.evaluate(PAGE_RASTERS))
            page_ms = time_clicks(page, "[data-example=%s]", PAGE_RASTERS, raster_count)
            print(f"Click to {raster_count} rasters painted: {page_ms:.0f} ms")
            page.emulate_media(reduced_motion="no-preference")
            print_frame_rate(page, "The map's fill", "[data-example=stop]")
            print_frame_rate(page, "Replay", "#play")
            page.emulate_media(reduced_motion="reduce")
            print(f"Why this word: {time_explanations(page):.0f} ms")
            page.goto("about:blank")
        url, plot_count = launch_baseline(spikelens.load())
        assert plot_count == raster_count
        page.goto(url)
        page.wait_for_timeout(3000)
        baseline_ms = time_clicks(page, "#%s", PLOTLY_FIGURES, plot_count)
        print(f"gr.Plot: {baseline_ms:.0f} ms, {baseline_ms / page_ms:.1f} times as long")


if __name__ == "__main__":
    main()
