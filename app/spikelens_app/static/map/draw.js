// Draws the map as SVG, for the page and for an export alike.

import { createFrame } from "../figures/frame.js";
import { drawLayer } from "../figures/layers.js";
import { drawText, measureText } from "../figures/text.js";
import { createSvgElement } from "../ui/dom.js";
import { canFitLabels, getCenterX, hasOperator, layOutMap } from "./layout.js";

/** @import {MapItem} from "./layout.js" */

// A map lower than this many times the font size has one line of labels, and no notes.
const MIN_DETAILED_HEIGHT = 14;

/** @type {((item: MapItem) => string)[]} The longest labels that fit are used. */
const LABEL_FORMATS = [
  ({ kind, stage }) => (kind === "sound" ? "Sound" : stage.map_label),
  ({ kind, stage }) => (kind === "sound" ? "Sound" : kind === "input" ? stage.map_label : stage.label),
  ({ kind, stage }) => formatShortLabel(kind, stage, "Sound", stage.map_label),
  ({ kind, stage }) => formatShortLabel(kind, stage, "♪", "In"),
];

/** @type {(kind: MapItem["kind"], stage: StageView, soundLabel: string, inputLabel: string) => string} */
function formatShortLabel(kind, { label }, soundLabel, inputLabel) {
  if (kind === "sound") return soundLabel;
  if (kind === "input") return inputLabel;
  return kind === "module" ? label.replace("Module ", "M") : label.split(" ")[0];
}

/** @type {(d: string, color: string, width?: number) => SVGElement} */
function drawStroke(d, color, width = 1.8) {
  const caps = { "stroke-linecap": "round", "stroke-linejoin": "round" };
  return createSvgElement("path", { d, fill: "none", stroke: color, "stroke-width": width, ...caps });
}

/** @type {(x: number, y: number, gap: number, color: string) => SVGElement} */
function drawArrow(x, y, gap, color) {
  const [length, head] = [gap * 0.56, Math.min(gap * 0.22, 4)];
  return drawStroke(
    `M${x - length / 2} ${y}h${length}m${-head} ${-head}l${head} ${head}l${-head} ${head}`,
    color,
    1.3,
  );
}

/**
 * @param {MapItem} item
 * @param {MapItem[]} items
 * @param {{arcY: number, showsNotes: boolean, showsName: boolean}} options
 * @param {RenderStyle} style
 * @returns {SVGElement[]} What leads into the item: an arrow, or the symbol of NAR or TR.
 */
function drawConnector({ kind, stage, box, gap }, items, { arcY, showsNotes, showsName }, style) {
  const { fontSize, getColor } = style;
  const [x, y] = [box.left - gap / 2, box.top + box.height / 2];
  if (!hasOperator(kind)) return gap ? [drawArrow(x, y, gap, getColor("textMuted"))] : [];
  const color = getColor(kind === "nar" ? "nar" : "tr");
  const radius = gap * 0.33;
  const strokeWidth = radius > 7 ? 1.8 : 1.2;
  const font = { size: fontSize * 0.92, color, bold: true, maxWidth: gap - 4 };
  const name = showsName ? [drawText(stage.label.split(" ")[0], x, y + radius + fontSize * 1.15, font)] : [];
  if (kind !== "nar") {
    const funnel = `M${x - radius} ${y - radius * 1.3}l${2 * radius} ${radius * 0.75}v${radius * 1.1}l${-2 * radius} ${radius * 0.75}z`;
    return [drawStroke(funnel, color, strokeWidth), ...name];
  }
  const skip = items.find(({ pick }) => pick === stage.sources[0]) ?? items[0];
  const startX = getCenterX(skip.box);
  const bend = Math.min(9, (box.top - arcY) * 0.7);
  const arc = `M${startX} ${box.top - 1}V${arcY + bend}q0 ${-bend} ${bend} ${-bend}H${x - bend}q${bend} 0 ${bend} ${bend}V${y - radius}`;
  const plus = `M${x - radius / 2} ${y}h${radius}M${x} ${y - radius / 2}v${radius}`;
  const noteFont = { size: fontSize * 0.92, color, maxWidth: (x - startX) * 1.15 };
  return [
    drawStroke(arc + plus, color, strokeWidth),
    createSvgElement("circle", {
      cx: x,
      cy: y,
      r: radius,
      fill: "none",
      stroke: color,
      "stroke-width": strokeWidth,
    }),
    ...(showsNotes
      ? [drawText("skip, padded with zeros", (startX + x) / 2, arcY - fontSize * 0.75, noteFont)]
      : []),
    ...name,
  ];
}

/**
 * @param {MapItem[]} items
 * @param {((item: MapItem) => string)[]} formats
 * @param {number} fontSize
 * @returns {number} The index of the first format whose labels fit, or else of the last.
 */
function chooseFormat(items, formats, fontSize) {
  const index = formats.findIndex((format) =>
    canFitLabels(
      items,
      items.map((item) => measureText(format(item), fontSize, true)),
    ),
  );
  return index < 0 ? formats.length - 1 : index;
}

/**
 * @param {MapItem[]} items
 * @param {number} index
 * @returns {number} A bound for when not even the shortest labels fit.
 */
function getLabelWidth(items, index) {
  const [previous, next] = [items[index - 1], items[index + 1]];
  return previous && next ? (getCenterX(next.box) - getCenterX(previous.box)) * 0.6 : Infinity;
}

/**
 * @param {AnalysisView} view
 * @param {Box} box
 * @param {RenderStyle} style
 * @returns {{elements: SVGElement[], items: MapItem[]}} A group for each item, then the last arrow.
 */
export function drawMap(view, box, style) {
  const { fontSize, getColor, unit } = style;
  const isDetailed = box.height >= MIN_DETAILED_HEIGHT * fontSize;
  const top = box.top + fontSize * (isDetailed ? 2.5 : 1.05);
  const bottom = box.top + box.height - fontSize * 3.05;
  const area = { left: box.left + 4, top, width: box.width - 4, height: bottom - top };
  const items = layOutMap(view.stages, area, fontSize * 1.7);

  /** @type {(item: MapItem) => number} */
  const getLength = ({ stage }) => stage.step_count * (unit === "ms" ? stage.step_ms : 1);
  /** @type {((item: MapItem) => string)[]} */
  const lengthFormats = [
    (item) => (item.kind === "sound" ? "1 second" : `${getLength(item)} ${unit}`),
    (item) => (item.kind === "sound" ? "1 s" : `${getLength(item)}`),
  ];
  const fittingIndex = chooseFormat(items, LABEL_FORMATS.slice(0, -1), fontSize);
  // The last format shortens only the first two labels, so only they call for it.
  const labelIndex = Math.max(fittingIndex, chooseFormat(items.slice(0, 2), LABEL_FORMATS, fontSize));
  const formatLength = lengthFormats[chooseFormat(items, lengthFormats, fontSize * 0.88)];
  const connectorOptions = {
    arcY: top - fontSize * 0.85,
    showsNotes: isDetailed && labelIndex < 2,
    showsName: labelIndex === 0,
  };

  const groups = items.map((item, index) => {
    const panel = view.figures.network.panels[index];
    const x = getCenterX(item.box);
    const labelColor = labelIndex && hasOperator(item.kind) ? (item.kind === "nar" ? "nar" : "tr") : "text";
    const labelFont = {
      size: fontSize,
      color: getColor(labelColor),
      bold: true,
      maxWidth: getLabelWidth(items, index),
    };
    const length = drawText(formatLength(item), x, bottom + fontSize * 2.4, {
      size: fontSize * 0.88,
      color: getColor("textMuted"),
    });
    length.setAttribute("class", "map-length");
    return createSvgElement(
      "g",
      { "data-item": item.pick },
      drawConnector(item, items, connectorOptions, style),
      drawLayer(panel.layers[0], createFrame(panel, item.box), style),
      drawText(LABEL_FORMATS[labelIndex](item), x, bottom + fontSize * 1.25, labelFont),
      length,
    );
  });
  const last = items[items.length - 1].box;
  const lastGap = box.left + box.width - last.left - last.width;
  const arrow = drawArrow(
    box.left + box.width - lastGap / 2,
    (top + bottom) / 2,
    lastGap,
    getColor("textMuted"),
  );
  return { elements: [...groups, arrow], items };
}
