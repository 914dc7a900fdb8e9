"""The static site's size and speed in Chromium, from `http.server` under a sub-path.

PYTHONPATH=tests python tests/benchmarks/static_site.py
"""

import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from audio_helpers import encode_audio, load_example
from browser_helpers import launch_browser, wait_for_render
from site_helpers import serve_site, wait_for_python

WORDS = ("yes", "left", "zero", "down", "three")
# Notes the time at which a file is chosen, and the frame after each change of the keyword.
RECORD_TIMES = """
addEventListener("change", () => (window.fileTime = performance.now()), true);
let shownKeyword = "";
new MutationObserver(() => {
  const keyword = document.querySelector("#keyword")?.textContent;
  if (!keyword || keyword === shownKeyword) return;
  shownKeyword = keyword;
  requestAnimationFrame(() => (window.painted = { keyword, time: performance.now() }));
}).observe(document, { childList: true, subtree: true });
"""


def measure_page(page, url):
    page.add_init_script(RECORD_TIMES)
    page.goto(url)
    first_screen_ms = page.wait_for_function("window.painted?.time").json_value()
    print(f"First screen: {first_screen_ms / 1000:.2f} s (target 1 s)")
    wait_for_python(page)
    print(f"Ready to listen: {page.evaluate('performance.now()') / 1000:.1f} s")
    durations_ms = []
    for word in WORDS:
        content = encode_audio(load_example(word), rate=48_000)
        page.set_input_files("#file", {"name": "word.wav", "mimeType": "", "buffer": content})
        page.wait_for_function("(word) => painted.keyword === word", arg=word)
        durations_ms.append(page.evaluate("painted.time - fileTime"))
        wait_for_render(page)
    print(f"A word, median: {statistics.median(durations_ms) / 1000:.2f} s (target 0.5 s)")


def main():
    with (
        tempfile.TemporaryDirectory() as directory,
        serve_site(Path(directory)) as url,
        sync_playwright() as playwright,
        launch_browser(playwright) as browser,
    ):
        paths = (path for path in Path(directory).rglob("*") if path.is_file())
        print(f"Size: {sum(path.stat().st_size for path in paths) / 1e6:.1f} MB (target 25 MB)")
        measure_page(browser.new_page(reduced_motion="reduce"), url)


if __name__ == "__main__":
    main()
