// The keyboard's way to pick a cell of a figure: arrows move, and Enter picks.

import { clamp } from "../ui/math.js";
import { buildRectangles } from "./layers.js";

/** @type {Record<string, [number, number]>} The step along x, and up the screen. */
export const ARROW_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** @type {(axis: Axis, index: number) => number} */
function clampToCells({ start, end }, index) {
  return clamp(index, Math.floor(Math.min(start, end)), Math.ceil(Math.max(start, end)) - 1);
}

/**
 * @param {HTMLElement} plot
 * @param {() => Frame[]} getFrames
 * @param {(layers: Layer[][]) => void} setOverlay
 * @param {(point: FigurePoint) => unknown} onSelect
 */
export function listenForCellKeys(plot, getFrames, setOverlay, onSelect) {
  let [panel, x, y] = [0, 0, 0];

  /** @type {(stepX: number, stepY: number) => void} */
  function moveCursor(stepX, stepY) {
    const frames = getFrames();
    if (!frames.length) return;
    panel = Math.min(panel, frames.length - 1);
    x += stepX;
    // Past the edge of a panel, the cursor enters the neighbouring one.
    if (stepX && clampToCells(frames[panel].panel.x, x) !== x && frames[panel + stepX]) {
      panel += stepX;
      x = -stepX * Infinity;
    }
    const { x: xAxis, y: yAxis } = frames[panel].panel;
    x = clampToCells(xAxis, x);
    y = clampToCells(yAxis, y + stepY * Math.sign(yAxis.end - yAxis.start));
    const cursor = buildRectangles([[x, y, x + 1, y + 1]], "highlight", { outline: true });
    setOverlay(frames.map((_, index) => (index === panel ? [cursor] : [])));
  }

  plot.addEventListener("focus", () => plot.matches(":focus-visible") && moveCursor(0, 0));
  plot.addEventListener("blur", () => setOverlay([]));
  plot.addEventListener("keydown", (event) => {
    if (event.key === "Enter" || event.key === " ") onSelect({ panel, x: x + 0.5, y: y + 0.5 });
    else if (event.key in ARROW_KEYS) moveCursor(...ARROW_KEYS[event.key]);
    else return;
    event.preventDefault();
    event.stopPropagation();
  });
}
