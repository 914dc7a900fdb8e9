// The close-up of the picked stage beside its sources, with one cell's relatives lit.

import { createFigureView } from "../figures/figure-view.js";
import { buildRectangles } from "../figures/layers.js";
import { state, subscribe, update } from "../store/store.js";
import { findStage, getStage, getValue } from "../store/view.js";
import { createElement, isPhoneLayout } from "../ui/dom.js";
import { sum } from "../ui/math.js";
import { findCellForKey } from "./cell-keys.js";
import {
  addMarks,
  buildCloseUp,
  buildCursorLayers,
  buildHighlightLayers,
  buildMaskLayers,
  locateCell,
} from "./close-up.js";
import { listPanelStages, relateCell } from "./relations.js";
import { computeViewport, listPanelExtents, toZoom } from "./viewport.js";

/** @import {Space, Viewport} from "./viewport.js" */

// In multiples of the font size.
const CELL_SIZE = 1.65;
const PANEL_MARGIN_WIDTH = 3.6;
const PANEL_MARGIN_HEIGHT = 4;

const AXES_ASPECT = 0.07;

/** @type {KeyEntry} */
const FRAME_KEY = { label: "the close-up", color: "highlight", shape: "line" };
const KEY_HELP = "Arrow keys move, Page Up and Page Down leap, and N finds the next spike.";
const MASKED_TEXT = "Make your prediction first.";

/**
 * @param {StageView} stage
 * @returns {Cell | null} The chosen cell, if it is in the figure of `stage`.
 */
export function getChosenCell(stage) {
  return state.cell && listPanelStages(stage).includes(state.cell.stage) ? state.cell : null;
}

/**
 * @param {StageView} stage
 * @returns {Cell} The chosen cell, or the one that the stage opens on.
 */
export function getShownCell(stage) {
  return getChosenCell(stage) ?? stage.focus;
}

/** @type {(view: AnalysisView, stage: StageView, cell: Cell) => string} */
function describeCell(view, stage, cell) {
  const isMasked = state.masked?.neuron === cell.neuron;
  const text = isMasked ? MASKED_TEXT : relateCell(view, stage, cell).text;
  return `Neuron ${cell.neuron}, step ${cell.step}. ${text}`;
}

/**
 * @param {{height?: string, isActive?: () => boolean}} options
 *   `height` is that of the close-up. By default it fills its box.
 */
export function createStageFigure({ height, isActive = () => true } = {}) {
  /** @type {{view: AnalysisView, stage: StageView, viewport: Viewport, space: Space} | null} */
  let shown = null;
  /** @type {Cell | null} */
  let hoveredCell = null;
  let [closeUpKey, overviewKey] = ["", ""];

  const readout = createElement("p.readout", { "aria-live": "polite" });
  const closeUp = createFigureView({
    height,
    getSlideOptions() {
      const panels = closeUp.getFrames().map(({ panel }) => panel);
      // This keeps the cells about square.
      const gridAspect = (shown?.viewport.rowCount ?? 1) / sum(panels.map(({ x }) => x.end - x.start));
      return { notes: [readout.textContent ?? ""], maxAspect: gridAspect + AXES_ASPECT };
    },
    onResize() {
      shown = null;
      render();
    },
    onSelect: (point) => shown && chooseCell(locateCell(shown.view, shown.stage, point)),
    onHover(point) {
      hoveredCell = shown && point && locateCell(shown.view, shown.stage, point);
      drawHighlights();
    },
    onKey(event) {
      const cell = shown && findCellForKey(event, shown.view, getShownCell(shown.stage));
      if (!cell) return;
      event.preventDefault();
      event.stopPropagation();
      hoveredCell = null;
      chooseCell(cell);
    },
  });
  const overview = createFigureView({ height: "var(--overview-height)", stackable: false });
  overview.plot.classList.add("clickable");
  overview.plot.addEventListener("click", (event) => {
    const point = overview.locate(event);
    if (point) moveCloseUp(point);
  });

  /** @param {Cell} cell */
  function chooseCell(cell) {
    if (!shown) return;
    update({ cell, zoom: toZoom(shown.stage, shown.viewport), cursor: state.playing ? state.cursor : null });
  }

  /** @param {FigurePoint} point */
  function moveCloseUp(point) {
    if (!shown) return;
    const { view, stage, viewport } = shown;
    const cell = findNearestSpike(view, locateCell(view, stage, point), viewport.rowCount);
    const span = viewport.stepCount * stage.step_ms;
    const start = Math.max(cell.step * getStage(view, cell.stage).step_ms - Math.round(span / 2), 0);
    update({ cell, zoom: { start, span }, cursor: null });
  }

  function drawHighlights() {
    if (!shown) return;
    const { view, stage, viewport } = shown;
    const cell = hoveredCell ?? (state.tab === "explore" ? getShownCell(stage) : getChosenCell(stage));
    const highlights = cell ? relateCell(view, stage, cell).highlights : [];
    const text = cell ? describeCell(view, stage, cell) : "";
    if (readout.textContent !== text) readout.textContent = text;
    readout.classList.toggle("hovering", JSON.stringify(cell) !== JSON.stringify(getShownCell(stage)));
    const { panels } = view.figures[stage.name];
    closeUp.setOverlay(
      panels.map((panel, index) => [
        ...buildCursorLayers(panel, state.cursor),
        ...buildMaskLayers(stage, state.masked, index),
        ...buildHighlightLayers(highlights, index),
      ]),
    );
    overview.setOverlay(
      listPanelExtents(view, stage, viewport).map((extent, index) => [
        ...buildCursorLayers(panels[index], state.cursor),
        buildRectangles([extent], "highlight", { outline: true }),
      ]),
    );
  }

  /**
   * @param {number} panelCount
   * @returns {Space}
   */
  function measureSpace(panelCount) {
    const isStacked = closeUp.fitPanels(panelCount);
    const { width, height: plotHeight, fontSize } = closeUp.getSize();
    return {
      width: width - fontSize * PANEL_MARGIN_WIDTH * (isStacked ? 1 : panelCount),
      height:
        plotHeight / (isStacked ? panelCount : 1) - fontSize * PANEL_MARGIN_HEIGHT * (isStacked ? 0.85 : 1),
      cellSize: fontSize * CELL_SIZE * (isPhoneLayout() ? 1.15 : 1),
      isStacked,
    };
  }

  function render() {
    const { view, pick, zoom, cursor, marks } = state;
    const stage = view && findStage(view, pick);
    if (!stage || !isActive() || (!shown && !closeUp.plot.clientWidth)) {
      shown = null;
      return;
    }
    const panelCount = view.figures[pick].panels.length;
    // Measuring forces a layout, which playback cannot afford at every frame.
    const space = shown?.stage.name === pick ? shown.space : measureSpace(panelCount);
    const { width, isStacked } = space;
    const viewport = computeViewport(view, stage, { zoom, cell: getChosenCell(stage), cursor }, space);
    if (shown?.view !== view) [closeUpKey, overviewKey] = ["", ""];
    if (shown?.stage !== stage) hoveredCell = null;
    shown = { view, stage, viewport, space };

    const nextOverviewKey = JSON.stringify([pick, marks]);
    const nextCloseUpKey = JSON.stringify([pick, marks, viewport]);
    if (nextCloseUpKey !== closeUpKey) {
      const figure = buildCloseUp(view, stage, viewport, isStacked);
      const markSize = (width / viewport.stepCount / (isStacked ? 1 : panelCount)) * 0.4;
      const description = `Close-up. ${figure.description} ${KEY_HELP}`;
      closeUp.setFigure({ ...(marks ? addMarks(figure, Math.min(markSize, 11)) : figure), description });
    }
    if (nextOverviewKey !== overviewKey && overview.element.isConnected) {
      const figure = { ...view.figures[pick], key: [...view.figures[pick].key, FRAME_KEY] };
      overview.setFigure(marks ? addMarks(figure, 3.5) : figure);
    }
    [closeUpKey, overviewKey] = [nextCloseUpKey, nextOverviewKey];
    drawHighlights();
  }

  /** @param {number} factor By which the close-up's time range grows. */
  function zoomBy(factor) {
    if (!shown) return;
    const { stage, viewport } = shown;
    const stepCount = Math.min(Math.max(Math.round(viewport.stepCount * factor), 3), stage.step_count);
    const first = Math.max(viewport.first + Math.round((viewport.stepCount - stepCount) / 2), 0);
    update({
      cell: getShownCell(stage),
      zoom: { start: first * stage.step_ms, span: stepCount * stage.step_ms },
    });
  }

  const help = createElement("p.note.key-help", { "aria-hidden": "true" }, KEY_HELP);
  const element = createElement(
    `div.stage-figure${height ? "" : ".filling"}`,
    {},
    closeUp.element,
    readout,
    help,
  );
  subscribe(["view", "tab", "pick", "cell", "masked", "zoom", "cursor", "marks"], render);
  return { element, overviewElement: overview.element, readout, zoomBy, render };
}

/**
 * @param {AnalysisView} view
 * @param {Cell} cell
 * @param {number} radius In rows and steps.
 * @returns {Cell} The spike nearest to `cell`, or `cell` if none is within `radius`.
 */
function findNearestSpike(view, cell, radius) {
  const stage = getStage(view, cell.stage);
  const centerRow = stage.rows[cell.neuron];
  let [nearest, nearestDistance] = [cell, Infinity];
  stage.neurons.forEach((neuron, row) => {
    if (Math.abs(row - centerRow) > radius) return;
    for (let step = cell.step - radius; step <= cell.step + radius; step++) {
      // Steps are drawn several times as large as rows.
      const distance = Math.hypot(row - centerRow, 4 * (step - cell.step));
      if (distance >= nearestDistance || !getValue(stage, neuron, step)) continue;
      [nearest, nearestDistance] = [{ ...cell, neuron, step }, distance];
    }
  });
  return nearest;
}
