// Derives the close-up and the overview from a stage's figure: only zoom and highlights are added.

import { buildRectangles } from "../figures/layers.js";
import { getStage } from "../store/view.js";
import { formatCount } from "../ui/format.js";
import { clamp, range } from "../ui/math.js";
import { countNeuronsPerBand, getStepOffset, listPanelStages } from "./relations.js";
import { listPanelExtents } from "./viewport.js";

/** @import {Viewport} from "./viewport.js" */

const MAX_ROW_LABEL_COUNT = 14;

/**
 * @param {Figure} figure
 * @param {number} markSize
 * @returns {Figure} The figure with its merged and lost spikes marked.
 */
export function addMarks(figure, markSize) {
  const panels = figure.panels.map((panel) => ({
    ...panel,
    layers: [...panel.layers, ...(panel.marks ?? []).map((layer) => ({ ...layer, size: markSize }))],
  }));
  return { ...figure, panels, key: [...figure.key, ...(figure.marks_key ?? [])] };
}

/** @param {StageView} stage */
function hasSeparateWindows({ windows = [] }) {
  return windows.length > 1 && windows[0][1] <= windows[1][0];
}

/**
 * @param {StageView} stage
 * @param {Layer[]} layers Of the first panel of its figure.
 * @param {[number, number, number, number]} extent
 * @returns {Layer[]} The layers, with TR's windows set apart or NAR's padding spelled out.
 */
function annotateSource(stage, layers, [x0, y0, x1, y1]) {
  const { windows, padding } = stage;
  if (windows && hasSeparateWindows(stage)) {
    const visible = windows.filter(([first, end]) => first >= x0 && end <= x1);
    const [starts, ends] = [visible.map(([first]) => first + 0.2), visible.map(([, end]) => end - 0.2)];
    const heights = visible.map(() => y1 + 0.06);
    return [
      { .../** @type {CellsLayer} */ (layers[0]), groups: visible },
      { type: "Segments", x0: starts, x1: ends, y0: heights, y1: heights, color: "tr", width: 2.5 },
    ];
  }
  if (!padding || y1 - y0 > MAX_ROW_LABEL_COUNT) return layers;
  const steps = range(Math.max(padding[0], x0), Math.min(padding[1], x1));
  const x = steps.flatMap((step) => range(y0, y1).map(() => step + 0.5));
  const y = steps.flatMap(() => range(y0, y1).map((row) => row + 0.5));
  return [...layers, { type: "Labels", x, y, text: x.map(() => "0"), color: "nar", anchor: "middle" }];
}

/**
 * @param {AnalysisView} view
 * @param {StageView} stage
 * @param {Viewport} viewport
 * @param {boolean} isStacked
 * @returns {Figure}
 */
export function buildCloseUp(view, stage, viewport, isStacked) {
  const figure = view.figures[stage.name];
  const extents = listPanelExtents(view, stage, viewport);
  const panels = figure.panels.map((panel, index) => {
    const [x0, y0, x1, y1] = extents[index];
    const isSpectrogram = stage.kind === "input" && index === 0;
    const isLabelled = index === 0 || isStacked || stage.kind === "input";
    const labelInterval = Math.ceil((y1 - y0) / MAX_ROW_LABEL_COUNT);
    /** @type {[number, string][]} */
    const ticks = range(y0, y1)
      .filter((row) => isLabelled && row % labelInterval === 0)
      .map((row) => [
        row + 0.5,
        isSpectrogram ? formatCount(view.front_end.band_hz[row]) : String(stage.neurons[row]),
      ]);
    const label = isSpectrogram ? "Hz" : "neuron";
    const hasXLabel = !isStacked || index === figure.panels.length - 1 || stage.windows;
    return {
      ...panel,
      x: { ...panel.x, start: x0, end: x1, label: hasXLabel ? panel.x.label : "" },
      y: { start: y0, end: y1, ticks, label: isLabelled ? label : "" },
      weight: (x1 - x0) * (index === 0 && hasSeparateWindows(stage) ? 1.12 : 1),
      layers: index === 0 ? annotateSource(stage, panel.layers, extents[0]) : panel.layers,
    };
  });
  /** @type {KeyEntry[]} */
  const windowKey = hasSeparateWindows(stage) ? [{ label: "one window", color: "tr", shape: "line" }] : [];
  return { ...figure, name: `${figure.name}-close-up`, panels, key: [...figure.key, ...windowKey] };
}

/**
 * @param {import("./relations.js").Highlight[]} highlights
 * @param {number} panel
 * @returns {Layer[]}
 */
export function buildHighlightLayers(highlights, panel) {
  return highlights
    .filter((highlight) => highlight.panel === panel)
    .map(({ first, end, row }) =>
      buildRectangles([[first, row, end, row + 1]], "highlight", { outline: true }),
    );
}

/**
 * @param {StageView} stage
 * @param {Cell | null} masked
 * @param {number} panel
 * @returns {Layer[]} A question mark over the cell that a lesson asks about.
 */
export function buildMaskLayers(stage, masked, panel) {
  if (!masked || listPanelStages(stage).lastIndexOf(masked.stage) !== panel) return [];
  const [x, y] = [masked.step + getStepOffset(stage, masked.stage), stage.rows[masked.neuron]];
  return [
    buildRectangles([[x, y, x + 1, y + 1]], "text"),
    { type: "Labels", x: [x + 0.5], y: [y + 0.5], text: ["?"], color: "page", anchor: "middle", bold: true },
  ];
}

/**
 * @param {Panel} panel
 * @param {number | null} cursor
 * @returns {Layer[]}
 */
export function buildCursorLayers({ x, y }, cursor) {
  if (cursor === null || !x.step_ms) return [];
  const step = Math.floor(cursor / x.step_ms);
  return [buildRectangles([[step, y.start, step + 1, y.end]], "highlight", { opacity: 0.35 })];
}

/**
 * @param {AnalysisView} view
 * @param {StageView} stage
 * @param {FigurePoint} point In the figure of `stage`.
 * @returns {Cell} For padding, the cell of the sum. For a band, its middle neuron.
 */
export function locateCell(view, stage, { panel, x, y }) {
  const name = listPanelStages(stage)[panel];
  const rowScale = stage.kind === "input" && panel === 0 ? countNeuronsPerBand(view) : 1;
  const row = clamp(Math.floor((Math.floor(y) + 0.5) * rowScale), 0, stage.neuron_count - 1);
  const step = Math.floor(x) - getStepOffset(stage, name);
  const isPadding = step < 0 || step >= getStage(view, name).step_count;
  return {
    stage: isPadding ? stage.name : name,
    neuron: stage.neurons[row],
    step: isPadding ? Math.floor(x) : step,
  };
}
