// Lays out a figure's panels, and draws them with their titles and axes.

import { createSvgElement } from "../ui/dom.js";
import { sum } from "../ui/math.js";
import { createFrame } from "./frame.js";
import { drawLayer } from "./layers.js";
import { drawText, measureText } from "./text.js";
import { computeTicks, getAxisLabel } from "./ticks.js";

// In multiples of the font size.
const TICK_FONT_SCALE = 0.88;
const X_TICK_SPACING = 3.2;
const Y_TICK_SPACING = 2.2;
const PANEL_GAP = 1.4;
const OPERATOR_GAP = 2.4;
const MIN_PANEL_SIZE = 1;

/** @typedef {{left: number, top: number, bottom: number}} Margins */

/**
 * @param {Panel} panel
 * @param {number} height An estimate of the plotting area's.
 * @param {RenderStyle} style
 * @returns {Margins}
 */
function measureMargins({ x, y, title }, height, { fontSize, unit }) {
  const yTicks = computeTicks(y, height / (Y_TICK_SPACING * fontSize), unit);
  const tickWidths = yTicks.map(([, text]) => measureText(text, fontSize * TICK_FONT_SCALE) + fontSize * 0.5);
  const hasXTicks = !x.ticks || x.ticks.length > 0;
  return {
    left: Math.max(...tickWidths, 0) + (y.label ? fontSize * 1.4 : 0) + 2,
    top: title ? fontSize * 1.7 : fontSize * 0.5,
    bottom: fontSize * (0.3 + (hasXTicks ? 1.2 : 0) + (x.label ? 1.05 : 0)),
  };
}

/**
 * @param {Figure} figure
 * @param {Box} box
 * @param {RenderStyle} style
 * @returns {Frame[]}
 */
function layOutRow({ panels }, box, style) {
  const { fontSize } = style;
  const margins = panels.map((panel) => measureMargins(panel, box.height - 4 * fontSize, style));
  const gaps = panels.map(({ operator }, index) =>
    index ? fontSize * (operator ? OPERATOR_GAP : PANEL_GAP) : 0,
  );
  const plotWidth = box.width - sum(gaps) - sum(margins.map(({ left }) => left)) - fontSize * 0.6;
  const totalWeight = sum(panels.map(({ weight }) => weight));
  const topMargin = Math.max(...margins.map(({ top }) => top));
  const bottomMargin = Math.max(...margins.map(({ bottom }) => bottom));
  const height = Math.max(box.height - topMargin - bottomMargin, MIN_PANEL_SIZE);
  let right = box.left;
  return panels.map((panel, index) => {
    const left = right + gaps[index] + margins[index].left;
    const width = Math.max((plotWidth * panel.weight) / totalWeight, MIN_PANEL_SIZE);
    right = left + width;
    return createFrame(panel, { left, top: box.top + topMargin, width, height });
  });
}

/**
 * @param {Figure} figure
 * @param {Box} box
 * @param {RenderStyle} style
 * @returns {Frame[]}
 */
function layOutColumn({ panels }, box, style) {
  const margins = panels.map((panel) => measureMargins(panel, box.height / panels.length, style));
  const leftMargin = Math.max(...margins.map(({ left }) => left));
  const width = Math.max(box.width - leftMargin - style.fontSize * 0.6, MIN_PANEL_SIZE);
  const plotHeight = box.height - sum(margins.map(({ top, bottom }) => top + bottom));
  const totalWeight = sum(panels.map(({ weight }) => weight));
  let bottom = box.top;
  return panels.map((panel, index) => {
    const top = bottom + margins[index].top;
    const height = Math.max((plotHeight * panel.weight) / totalWeight, MIN_PANEL_SIZE);
    bottom = top + height + margins[index].bottom;
    return createFrame(panel, { left: box.left + leftMargin, top, width, height });
  });
}

/**
 * @param {Figure} figure
 * @returns {Figure} The figure with its row of panels in a column of equal heights.
 */
export function stackPanels(figure) {
  const panels = figure.panels.map((panel) => ({
    ...panel,
    weight: 1,
    title: `${panel.operator ?? ""} ${panel.title}`.trim(),
    operator: "",
  }));
  return { ...figure, panels, direction: "column" };
}

/**
 * @param {Frame} frame
 * @param {RenderStyle} style
 * @returns {[SVGElement[], SVGElement[]]} What goes under the layers, and what goes around them.
 */
function drawAxes(frame, style) {
  const { panel, left, top, width, height } = frame;
  const { fontSize, unit, getColor } = style;
  const font = { size: fontSize * TICK_FONT_SCALE, color: getColor("textMuted") };
  const xTicks = computeTicks(panel.x, width / (X_TICK_SPACING * fontSize), unit);
  const yTicks = computeTicks(panel.y, height / (Y_TICK_SPACING * fontSize), unit);
  const bottom = top + height;
  const texts = [
    ...xTicks.map(([x, text]) => drawText(text, frame.toX(x), bottom + fontSize * 0.8, font)),
    ...yTicks.map(([y, text]) =>
      drawText(text, left - fontSize * 0.4, frame.toY(y), { ...font, anchor: "end" }),
    ),
  ];
  if (panel.x.label) {
    const labelY = bottom + fontSize * (xTicks.length ? 1.9 : 0.8);
    texts.push(
      drawText(getAxisLabel(panel.x, unit), left + width / 2, labelY, { ...font, maxWidth: width * 1.2 }),
    );
  }
  if (panel.y.label) {
    const labelX = left - measureMargins(panel, height, style).left + fontSize * 0.7;
    const label = drawText(panel.y.label, 0, 0, { ...font, maxWidth: height + 2 * fontSize });
    label.setAttribute("transform", `translate(${labelX} ${top + height / 2}) rotate(-90)`);
    texts.push(label);
  }
  const hasGrid = !panel.y.ticks && !panel.layers.some((layer) => layer.type === "Cells");
  const d = yTicks.map(([y]) => `M${left} ${Math.round(frame.toY(y)) + 0.5}h${width}`).join("");
  return [hasGrid ? [createSvgElement("path", { d, stroke: getColor("surface") })] : [], texts];
}

/**
 * @param {Frame} frame
 * @param {Frame | undefined} previousFrame
 * @param {RenderStyle} style
 */
function drawPanel(frame, previousFrame, style) {
  const { panel, left, top, width, height } = frame;
  const { fontSize, getColor } = style;
  const [gridLines, axisTexts] = drawAxes(frame, style);
  const titleFont = { size: fontSize * 1.05, color: getColor("text"), anchor: "start", bold: true };
  const title = drawText(panel.title, left, top - fontSize * 0.9, {
    ...titleFont,
    maxWidth: width + fontSize / 2,
  });
  const layers = panel.layers.map((layer) => drawLayer(layer, frame, style));
  const group = createSvgElement("g", { "data-panel": panel.title }, gridLines, layers, axisTexts, title);
  if (panel.operator && previousFrame) {
    const x = previousFrame.left + previousFrame.width + (fontSize * OPERATOR_GAP) / 2;
    group.append(
      drawText(panel.operator, x, top + height / 2, { size: fontSize * 1.7, color: getColor("textMuted") }),
    );
  }
  return group;
}

/**
 * @param {Figure} figure
 * @param {Box} box
 * @param {RenderStyle} style
 * @returns {{elements: SVGElement[], frames: Frame[]}}
 */
export function drawFigure(figure, box, style) {
  const frames = (figure.direction === "column" ? layOutColumn : layOutRow)(figure, box, style);
  return { elements: frames.map((frame, index) => drawPanel(frame, frames[index - 1], style)), frames };
}
