"""Driving the page in real Chromium."""

import base64
import shutil
from pathlib import Path

import numpy as np
from playwright.sync_api import expect

expect.set_options(timeout=30_000)

_AXE_PATH = Path(__file__).parents[1] / ".ci/node_modules/axe-core/axe.min.js"
_CHROMIUM_FLAGS = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
_IMPORT_STATE = """
const { state } = await import(new URL("lens/static/store/store.js", document.baseURI).href);
"""
_WAIT_FOR_IDLE = """async () => {
  const root = document.querySelector("#lens");
  for (let idleFrameCount = 0; idleFrameCount < 3; ) {
    await new Promise(requestAnimationFrame);
    idleFrameCount = root.ariaBusy === "false" ? idleFrameCount + 1 : 0;
  }
}"""
_LIST_SERIOUS_VIOLATIONS = """async () => {
  const { violations } = await axe.run({ resultTypes: ["violations"] });
  return violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(({ id, nodes }) => `${id}: ${nodes.slice(0, 3).map((node) => node.html)}`);
}"""


def launch_browser(playwright, microphone=None, *flags):
    """`microphone` is a WAV file that Chromium's fake microphone plays once."""
    arguments = [*_CHROMIUM_FLAGS, *flags]
    if microphone:
        arguments += [
            "--use-fake-device-for-media-stream",
            "--use-fake-ui-for-media-stream",
            f"--use-file-for-fake-audio-capture={microphone}%noloop",
        ]
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=arguments)


def wait_for_render(page):
    """Wait until no request is pending and every figure is drawn."""
    page.wait_for_selector("#lens[aria-busy=false]")
    page.evaluate(_WAIT_FOR_IDLE)


def upload_file(page, name, content):
    with page.expect_response("**/lens/recording"):
        page.set_input_files("#file", {"name": name, "mimeType": "", "buffer": content})
    expect(page.locator("#activity")).to_be_empty()
    wait_for_render(page)


def read_state(page, expression):
    """Evaluate `expression`, such as "view.keyword", on the store's state."""
    return page.evaluate(f"async () => {{ {_IMPORT_STATE} return state.{expression}; }}")


def assert_accessible(page):
    if not page.evaluate("'axe' in window"):
        page.add_script_tag(path=_AXE_PATH)
    violations = page.evaluate(_LIST_SERIOUS_VIOLATIONS)
    assert violations == [], violations
    width = page.evaluate("document.documentElement.scrollWidth")
    assert width <= page.viewport_size["width"], f"the page is {width} px wide"


def assert_shows(page, analysis):
    """The map holds exactly the library's stages, with its keyword and energy."""
    expect(page.locator("#energy-total")).to_have_text(f"{analysis.energy.network_uj:,.2f} µJ")
    stages = read_state(
        page,
        """view.stages.map(({ name, neurons, cells }) => ({
          name, neurons, scale: cells.scale, values: cells.values.toBase64(),
        }))""",
    )
    assert [stage["name"] for stage in stages] == [stage.name for stage in analysis.stages[:-1]]
    for stage in stages:
        expected = analysis.stage(stage["name"]).values[:, stage["neurons"]].T
        expected = np.round(expected * 255) if stage["scale"] == "level" else expected
        values = np.frombuffer(base64.b64decode(stage["values"]), np.uint8)
        assert np.array_equal(values, expected.ravel()), stage["name"]
        assert page.locator(f"#map-band [data-stage={stage['name']}]").count() == 1
    assert read_state(page, "view.keyword") == analysis.keyword
