// A figure on the page: it follows its box's size, and has a key and buttons to save it.

import { subscribe } from "../store/state.js";
import { createElement, createSvgElement, observeSize } from "../ui/dom.js";
import { decodeFigure } from "./decode.js";
import { createSaveButtons, renderSlide } from "./export.js";
import { locatePoint } from "./frame.js";
import { createKeyItems } from "./key.js";
import { listenForCellKeys } from "./keyboard.js";
import { drawLayer } from "./layers.js";
import { drawFigure, stackPanels } from "./render.js";
import { getScreenStyle } from "./style.js";

// A row of panels is stacked if each would be narrower than this many times the font size.
const MIN_PANEL_WIDTH = 14.5;
// Of the figure's height, what each further panel adds when they are stacked.
const STACKED_HEIGHT_FRACTION = 0.55;

/**
 * @typedef {{width: number, height: number, fontSize: number}} PlotSize
 * @typedef {object} FigureViewOptions
 * @property {string} [height] A CSS length, "16em" by default.
 * @property {boolean} [exportable]
 * @property {boolean} [stackable] Whether a narrow row of panels becomes a column.
 * @property {(point: FigurePoint) => unknown} [onSelect] Called for a click, a tap or Enter.
 * @property {(point: FigurePoint | null) => unknown} [onHover] Called as a mouse moves.
 * @property {(event: KeyboardEvent) => unknown} [onKey] Replaces the default arrow keys.
 * @property {(size: PlotSize) => unknown} [onResize] Called in place of drawing again.
 * @property {() => import("./export.js").SlideOptions} [getSlideOptions]
 */

/** @param {FigureViewOptions} options */
export function createFigureView(options = {}) {
  const { height = "16em", exportable = true, stackable = true, onSelect, onHover, onKey } = options;
  /** @type {Figure | null} */
  let figure = null;
  /** @type {Frame[]} */
  let frames = [];
  /** @type {Layer[][]} Highlights for each panel, which change without drawing the figure again. */
  let overlay = [];
  /** @type {RenderStyle | null} */
  let style = null;
  let drawnSize = "";

  const [baseSvg, overlaySvg] = ["base", "overlay"].map((name) =>
    createSvgElement("svg", { class: name, "aria-hidden": "true" }),
  );
  const role = onSelect ? { role: "application", tabindex: 0 } : { role: "img" };
  const plot = createElement("div.plot", { ...role, style: `--height: ${height}` }, baseSvg, overlaySvg);
  const key = createElement("span.key");
  const saveButtons = createSaveButtons(renderExport);
  const footer = createElement("figcaption", {}, key, exportable && saveButtons.element);
  const element = createElement("figure.figure", {}, plot, footer);

  function renderExport() {
    if (!figure) return null;
    const panels = figure.panels.map((panel, index) => ({
      ...panel,
      layers: [...panel.layers, ...(overlay[index] ?? [])],
    }));
    return { name: figure.name, svg: renderSlide({ ...figure, panels }, options.getSlideOptions?.()) };
  }

  /** @returns {PlotSize} */
  function getSize() {
    return { width: plot.clientWidth, height: plot.clientHeight, fontSize: getScreenStyle(plot).fontSize };
  }

  function drawOverlay() {
    const layers = frames.flatMap((frame, index) =>
      (overlay[index] ?? []).flatMap((layer) => (style ? drawLayer(layer, frame, style) : [])),
    );
    overlaySvg.replaceChildren(...layers);
  }

  /**
   * Sets the height for a row of panels.
   * @param {number} panelCount
   * @returns {boolean} Whether they have to be stacked.
   */
  function fitPanels(panelCount) {
    const { width, fontSize } = getSize();
    const isStacked = stackable && panelCount > 1 && width / panelCount < MIN_PANEL_WIDTH * fontSize;
    const addedPanelCount = isStacked ? panelCount - 1 : 0;
    plot.style.setProperty("--height-scale", String(1 + addedPanelCount * STACKED_HEIGHT_FRACTION));
    return isStacked;
  }

  function drawPlot() {
    if (!figure || !plot.clientWidth) return;
    const isStacked = fitPanels(figure.direction === "row" ? figure.panels.length : 1);
    const size = getSize();
    drawnSize = JSON.stringify(size);
    style = getScreenStyle(plot);
    const drawing = drawFigure(isStacked ? stackPanels(figure) : figure, { left: 0, top: 0, ...size }, style);
    frames = drawing.frames;
    baseSvg.replaceChildren(...drawing.elements);
    drawOverlay();
  }

  function handleResize() {
    const size = getSize();
    if (!size.width) drawnSize = "";
    if (!size.width || JSON.stringify(size) === drawnSize) return;
    if (options.onResize) options.onResize(size);
    else drawPlot();
  }

  /** @param {MouseEvent} event */
  function toPixels(event) {
    const { left, top } = plot.getBoundingClientRect();
    return /** @type {const} */ ([event.clientX - left, event.clientY - top]);
  }

  /** @param {MouseEvent} event */
  function locate(event) {
    return locatePoint(frames, ...toPixels(event));
  }

  /** @param {Layer[][]} layers */
  function setOverlay(layers) {
    overlay = layers;
    drawOverlay();
  }

  if (onSelect) {
    plot.addEventListener("click", (event) => {
      const point = locate(event);
      if (point) onSelect(point);
    });
    if (onKey) plot.addEventListener("keydown", onKey);
    else listenForCellKeys(plot, () => frames, setOverlay, onSelect);
  }
  if (onHover) {
    plot.addEventListener("pointermove", (event) => {
      if (event.pointerType === "mouse") onHover(locate(event));
    });
    plot.addEventListener("pointerleave", () => onHover(null));
  }
  observeSize(plot, handleResize);
  // The subscription must not keep the view of a discarded element alive.
  redrawCallbacks.set(plot, drawPlot);

  return {
    element,
    plot,
    getSize,
    fitPanels,
    locate,
    setOverlay,
    toPixels,
    getFrames: () => frames,
    /** @param {Figure} nextFigure */
    setFigure(nextFigure) {
      figure = decodeFigure(nextFigure);
      element.dataset.figure = figure.name;
      plot.setAttribute("aria-label", figure.description || figure.title);
      saveButtons.setTitle(figure.title);
      key.replaceChildren(...createKeyItems(figure.key));
      drawnSize = "";
      drawPlot();
    },
  };
}

/** @type {WeakMap<Element, () => void>} */
const redrawCallbacks = new WeakMap();

export function redrawFiguresOnUnitChange() {
  subscribe(["unit"], () => {
    for (const plot of document.querySelectorAll(".figure .plot")) redrawCallbacks.get(plot)?.();
  });
}
