"""Makes map.gif, the README's animation, from the real page and the default model.

PYTHONPATH=tests python docs/images/record_map.py
"""

import io
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from browser_helpers import launch_browser, wait_for_render
from server_helpers import run_server

OUTPUT_PATH = Path(__file__).with_name("map.gif")
WORDS = ("three", "stop")
FRAME_MS, PAUSE_MS = 60, 1600
COLOR_COUNT = 64
# The fill's clock is set frame by frame, so the result does not depend on the machine's speed.
SET_FILL_TIME = """async (time) => {
  const load = (path) => import(new URL(`lens/static/${path}`, document.baseURI).href);
  const { commitChanges, state } = await load("store/state.js");
  const isFilling = time < (await load("playback/timing.js")).getFillDuration(state.view);
  commitChanges({ fillTime: isFilling ? time : null });
  return isFilling;
}"""
HIDE_CONTROLS = "#lens .playback, #lens .invitation, #lens .map-button { display: none !important }"


def capture_word(page: Page, word: str) -> list[tuple[Image.Image, int]]:
    """Return the frames of one word's way through the map, each with its duration."""
    page.click(f"[data-example={word}]")
    wait_for_render(page)
    top, band = (page.locator(name).bounding_box() for name in ("#map-toolbar", "#map-band"))
    clip = top | {"height": band["y"] + band["height"] - top["y"] - 1}
    frames, is_filling = [], True
    while is_filling:
        is_filling = page.evaluate(SET_FILL_TIME, len(frames) * FRAME_MS)
        image = Image.open(io.BytesIO(page.screenshot(clip=clip))).convert("RGB")
        frames.append((image, FRAME_MS if is_filling else PAUSE_MS))
    return frames


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as directory,
        run_server(Path(directory), model="default") as server,
        sync_playwright() as playwright,
        launch_browser(playwright, None, "--disable-lcd-text") as browser,
    ):
        page = browser.new_page(viewport={"width": 1280, "height": 740}, reduced_motion="reduce")
        page.goto(server.url)
        page.wait_for_selector("#keyword:not(:empty)")
        page.add_style_tag(content=HIDE_CONTROLS)
        frames = [frame for word in WORDS for frame in capture_word(page, word)]
    # A finished map comes first, for viewers that show only one frame.
    images, durations = zip(frames[-1], *frames[:-1], strict=True)
    palette = images[0].quantize(COLOR_COUNT, Image.Quantize.FASTOCTREE)
    first, *others = (image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images)
    first.save(OUTPUT_PATH, save_all=True, append_images=others, duration=durations, loop=0)
    print(f"Wrote {OUTPUT_PATH}: {len(images)} frames, {OUTPUT_PATH.stat().st_size // 1000} kB")


if __name__ == "__main__":
    main()
