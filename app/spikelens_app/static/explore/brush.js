// Selecting a region of the spectrogram, with a mouse, a finger or the keyboard.

import { toDataCoordinates } from "../figures/frame.js";
import { ARROW_KEYS } from "../figures/keyboard.js";
import { clamp } from "../ui/math.js";

// A movement of fewer pixels than this is no drag along that axis.
const MIN_DRAG_DISTANCE = 10;
// The number of steps that a tap, or the keyboard's cursor, covers.
const STRIP_STEP_COUNT = 8;

/**
 * A drag along time alone takes every band, and a tap takes a strip of time.
 * @param {Frame} frame
 * @param {readonly [number, number]} from In pixels.
 * @param {readonly [number, number]} to
 * @returns {Region}
 */
export function computeRegion(frame, from, to) {
  const [stepCount, bandCount] = [frame.panel.x.end, frame.panel.y.end];
  const [start, end] = [toDataCoordinates(frame, ...from), toDataCoordinates(frame, ...to)];
  /** @type {(a: number, b: number, count: number) => [number, number]} */
  const toRange = (a, b, count) => [
    clamp(Math.floor(Math.min(a, b)), 0, count - 1),
    clamp(Math.ceil(Math.max(a, b)), 1, count),
  ];
  const [isAlongTime, isAlongBands] = [0, 1].map(
    (axis) => Math.abs(to[axis] - from[axis]) >= MIN_DRAG_DISTANCE,
  );
  const stripStart = Math.round(start.x - STRIP_STEP_COUNT / 2);
  const steps = isAlongTime
    ? toRange(start.x, end.x, stepCount)
    : toRange(stripStart, stripStart + STRIP_STEP_COUNT, stepCount);
  return [
    ...steps,
    ...(isAlongBands ? toRange(start.y, end.y, bandCount) : toRange(0, bandCount, bandCount)),
  ];
}

/**
 * @param {ReturnType<typeof import("../figures/figure-view.js").createFigureView>} figureView
 * @param {{onPreview(region: Region | null): void, onCommit(region: Region): void}} callbacks
 */
export function listenForBrush({ plot, locate, toPixels, getFrames }, { onPreview, onCommit }) {
  /** @type {readonly [number, number] | null} */
  let dragStart = null;
  let stripIndex = 0;

  /** @type {(event: PointerEvent) => Region | null} */
  const getDraggedRegion = (event) => dragStart && computeRegion(getFrames()[0], dragStart, toPixels(event));

  function cancelDrag() {
    dragStart = null;
    onPreview(null);
  }

  /** @type {(change: number) => Region} */
  function moveStrip(change) {
    const { x, y } = getFrames()[0].panel;
    stripIndex = clamp(stripIndex + change, 0, Math.ceil(x.end / STRIP_STEP_COUNT) - 1);
    const first = stripIndex * STRIP_STEP_COUNT;
    return [first, Math.min(first + STRIP_STEP_COUNT, x.end), 0, y.end];
  }

  plot.classList.add("brushable");
  plot.tabIndex = 0;
  plot.setAttribute("role", "application");
  plot.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || !locate(event)) return;
    dragStart = toPixels(event);
    plot.setPointerCapture(event.pointerId);
  });
  plot.addEventListener("pointermove", (event) => dragStart && onPreview(getDraggedRegion(event)));
  plot.addEventListener("pointerup", (event) => {
    const region = getDraggedRegion(event);
    cancelDrag();
    if (region) onCommit(region);
  });
  // A vertical swipe scrolls the page, which cancels the pointer.
  plot.addEventListener("pointercancel", cancelDrag);
  plot.addEventListener("blur", cancelDrag);
  plot.addEventListener("focus", () => plot.matches(":focus-visible") && onPreview(moveStrip(0)));
  plot.addEventListener("keydown", (event) => {
    if (event.key === "Enter" || event.key === " ") onCommit(moveStrip(0));
    else if (ARROW_KEYS[event.key]?.[0]) onPreview(moveStrip(ARROW_KEYS[event.key][0]));
    else return;
    event.preventDefault();
  });
}
