"""Reading the Explore tab's close-up as a visitor does: by its tick labels and its colours."""

from dataclasses import dataclass

import numpy as np

from browser_helpers import wait_for_render

CLOSE_UP = "#panel-explore .stage-figure .plot"
_CELL_VALUES = {"surface": 0, "spike1": 1, "spike2": 2, "spike3": 3}
_READ_PANELS = """(plot) => {
  const getBox = (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return [x, y, x + width, y + height];
  };
  const readTicks = (panel, anchor) =>
    [...panel.querySelectorAll(`:scope > text[text-anchor=${anchor}]`)]
      .filter((text) => /^\\d+$/.test(text.textContent))
      .map((text) => [Number(text.textContent), getBox(text)]);
  const outlines = [...plot.querySelectorAll(".overlay rect[stroke]")].map(getBox);
  return [...plot.querySelectorAll("[data-panel]")].map((panel) => ({
    xTicks: readTicks(panel, "middle"),
    yTicks: readTicks(panel, "end"),
    cells: [...panel.querySelectorAll("[data-layer=Cells] rect")].map((cell) => [
      cell.getAttribute("fill").slice("var(--color-".length, -1),
      getBox(cell),
    ]),
    outlines,
  }));
}"""


@dataclass
class Grid:
    """One panel's cells, by (neuron, step)."""

    values: dict
    centers: dict  # In the viewport's pixels.
    outlined: set

    @property
    def steps(self):
        return sorted({step for _, step in self.values})


def _get_center(box):
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def read_close_up(page):
    """Return a `Grid` for each panel."""
    grids, y_ticks = [], None
    for panel in page.locator(CLOSE_UP).evaluate(_READ_PANELS):
        y_ticks = panel["yTicks"] or y_ticks
        tick_steps, tick_boxes = zip(*panel["xTicks"], strict=True)
        to_step = np.polynomial.Polynomial.fit(
            [_get_center(b)[0] for b in tick_boxes], tick_steps, 1
        )
        grid = Grid({}, {}, set())
        for color, box in panel["cells"]:
            x, y = _get_center(box)
            neuron, _ = min(y_ticks, key=lambda tick: abs(_get_center(tick[1])[1] - y))
            cell = (neuron, round(to_step(x)))
            grid.values[cell], grid.centers[cell] = _CELL_VALUES[color], (x, y)
            if any(x0 < x < x1 and y0 < y < y1 for x0, y0, x1, y1 in panel["outlines"]):
                grid.outlined.add(cell)
        grids.append(grid)
    return grids


def assert_grid_shows(grid, values):
    """Every cell of `grid` exists in `values`, (steps, neurons), and has its value."""
    assert len(grid.values) >= 12
    assert grid.values == {(n, step): min(values[step, n], 3) for n, step in grid.values}


def pick_part(page, name):
    page.click(f"#map-band [data-pick={name}]")
    wait_for_render(page)


def click_text(page, text):
    page.get_by_role("button", name=text).first.click()
    wait_for_render(page)


def read_table(page, selector):
    """Return the texts of the body's cells, row by row."""
    return [row.split("\t") for row in page.locator(f"{selector} tbody tr").all_inner_texts()]


def parse_number(text):
    return float(text.replace("−", "-").replace(",", "").split()[0])
