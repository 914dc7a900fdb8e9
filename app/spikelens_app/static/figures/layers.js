// Draws each type of layer as SVG.

import { createSvgElement } from "../ui/dom.js";
import { clamp, range } from "../ui/math.js";
import { LEVEL_COUNT, MAX_SPIKE_CLASS, buildRasterPaths, findVisibleCells } from "./raster.js";
import { drawText } from "./text.js";

const MIN_GRID_CELL_SIZE = 7;
const MIN_DIGIT_CELL_SIZE = 11;
const GROUP_GAP = 0.26; // of a cell's width
const LINE_OVERHANG = 3;
// The font size for which sizes in a specification are given.
const REFERENCE_FONT_SIZE = 13;

/** @type {(values: number | number[], index: number) => number} */
const getAt = (values, index) => (typeof values === "number" ? values : values[index]);

/** @type {(axis: Axis, value: number) => number} */
const clampToAxis = ({ start, end }, value) => clamp(value, Math.min(start, end), Math.max(start, end));

/** @type {(frame: Frame, layer: {x: number[], y: number[]}) => number[]} */
const listVisibleIndices = ({ panel }, { x, y }) =>
  range(0, x.length).filter(
    (index) => clampToAxis(panel.x, x[index]) === x[index] && clampToAxis(panel.y, y[index]) === y[index],
  );

/**
 * @param {Frame} frame
 * @param {[number, number, number, number]} extent x0, y0, x1 and y1 in data coordinates.
 * @param {number} inset In pixels.
 */
function toRectangle({ panel, toX, toY }, [x0, y0, x1, y1], inset = 0) {
  const [left, right] = [x0, x1].map((x) => toX(clampToAxis(panel.x, x))).sort((a, b) => a - b);
  const [top, bottom] = [y0, y1].map((y) => toY(clampToAxis(panel.y, y))).sort((a, b) => a - b);
  const [width, height] = [right - left - 2 * inset, bottom - top - 2 * inset];
  return { x: left + inset, y: top + inset, width, height };
}

/** @type {(cells: CellsLayer, column: number) => [number, number]} */
function getColumnExtent({ x, groups }, column) {
  const group = groups?.find(([first, end]) => first <= column && column < end);
  if (!group) return [x + column, x + column + 1];
  const width = 1 - GROUP_GAP / (group[1] - group[0]);
  const left = x + group[0] + GROUP_GAP / 2 + (column - group[0]) * width;
  return [left, left + width];
}

/** @type {(cells: CellsLayer, frame: Frame, style: RenderStyle) => SVGElement[]} */
function drawGrid(cells, frame, { getColor }) {
  const { columns, rows } = findVisibleCells(cells, frame.panel.x, frame.panel.y);
  const size = getCellSize(frame);
  const inset = clamp(size / 18, 0.6, 1.5);
  return range(...columns).flatMap((column) => {
    const [x0, x1] = getColumnExtent(cells, column);
    return range(...rows).flatMap((row) => {
      const value = cells.values[row * cells.column_count + column];
      const y = cells.y + row;
      const fill = getColor(value ? `spike${Math.min(value, MAX_SPIKE_CLASS)}` : "surface");
      const geometry = toRectangle(frame, [x0, y, x1, y + 1], inset);
      const square = createSvgElement("rect", { ...geometry, rx: inset * 2, fill });
      if (value < 2 || size < MIN_DIGIT_CELL_SIZE) return [square];
      const font = { size: size * 0.62, color: getColor("page"), bold: true };
      return [square, drawText(String(value), frame.toX((x0 + x1) / 2), frame.toY(y + 0.5), font)];
    });
  });
}

/** @param {Frame} frame */
function getCellSize({ toX, toY }) {
  return Math.min(Math.abs(toX(1) - toX(0)), Math.abs(toY(1) - toY(0)));
}

/** @type {(cells: CellsLayer, frame: Frame, style: RenderStyle) => SVGElement[]} */
function drawCells(cells, frame, style) {
  const isLevel = cells.scale === "level";
  if (!isLevel && getCellSize(frame) >= MIN_GRID_CELL_SIZE) return drawGrid(cells, frame, style);
  const { x, y, column_count, row_count } = cells;
  const extent = toRectangle(frame, [x, y, x + column_count, y + row_count]);
  const paths = buildRasterPaths(cells, frame, style.pixelRatio).flatMap((d, valueClass) => {
    if (!d) return [];
    const paint = isLevel
      ? { fill: style.getColor("text"), "fill-opacity": ((valueClass / LEVEL_COUNT) ** 1.5).toFixed(3) }
      : { fill: style.getColor(`spike${valueClass}`) };
    return createSvgElement("path", { d, ...paint, "shape-rendering": "crispEdges" });
  });
  return [createSvgElement("rect", { ...extent, fill: style.getColor("surface") }), ...paths];
}

/**
 * @param {Frame} frame
 * @param {SVGElement[]} elements
 * @returns {SVGElement[]} A nested viewport, which clips without needing a unique id.
 */
function clipToFrame({ left, top, width, height }, elements) {
  const viewport = {
    x: left - LINE_OVERHANG,
    y: top - LINE_OVERHANG,
    width: width + 2 * LINE_OVERHANG,
    height: height + 2 * LINE_OVERHANG,
  };
  return [createSvgElement("svg", { ...viewport, viewBox: Object.values(viewport).join(" ") }, elements)];
}

/** @type {(layer: LineLayer | SegmentsLayer, index: number, style: RenderStyle) => object} */
function getStroke(layer, index, { fontSize, getColor }) {
  return {
    fill: "none",
    stroke: getColor(layer.color),
    "stroke-width": (getAt(layer.width, index) * fontSize) / REFERENCE_FONT_SIZE,
    "stroke-dasharray": layer.dashed && "5 4",
    "stroke-linejoin": "round",
  };
}

/** @type {(line: LineLayer, frame: Frame, style: RenderStyle) => SVGElement[]} */
function drawLine(line, frame, style) {
  const points = line.x.map(
    (x, index) => `${frame.toX(x).toFixed(1)},${frame.toY(line.y[index]).toFixed(1)}`,
  );
  const polyline = createSvgElement("polyline", { points: points.join(" "), ...getStroke(line, 0, style) });
  return clipToFrame(frame, [polyline]);
}

/** @type {(segments: SegmentsLayer, frame: Frame, style: RenderStyle) => SVGElement[]} */
function drawSegments(segments, frame, style) {
  const { x0, y0, x1, y1 } = segments;
  const lines = x0.map((_, index) => {
    const start = { x1: frame.toX(x0[index]), y1: frame.toY(y0[index]) };
    const end = { x2: frame.toX(x1[index]), y2: frame.toY(y1[index]) };
    return createSvgElement("line", { ...start, ...end, ...getStroke(segments, index, style) });
  });
  return clipToFrame(frame, lines);
}

/**
 * @param {PointShape} shape
 * @param {[number, number, number][]} markers The x, y and radius of each, in pixels.
 * @param {string} color
 */
export function drawMarkers(shape, markers, color) {
  const outlines = markers.map((marker) => {
    const [x, y, radius] = marker.map((value) => Number(value.toFixed(1)));
    const size = 2 * radius;
    const corner = `M${(x - radius).toFixed(1)} ${(y - radius).toFixed(1)}`;
    if (shape === "square") return `${corner}h${size}v${size}h${-size}z`;
    if (shape === "cross") return `${corner}l${size} ${size}m0 ${-size}l${-size} ${size}`;
    const arc = `a${radius} ${radius} 0 1 0`;
    return `${corner}m0 ${radius}${arc} ${size} 0${arc} ${-size} 0`;
  });
  const isFilled = shape === "dot" || shape === "square";
  const strokeWidth = clamp((markers[0]?.[2] ?? 0) / 2, 0.8, 2.2);
  const paint = isFilled ? { fill: color } : { fill: "none", stroke: color, "stroke-width": strokeWidth };
  return createSvgElement("path", { d: outlines.join(""), ...paint });
}

/** @type {(points: PointsLayer, frame: Frame, style: RenderStyle) => SVGElement[]} */
function drawPoints(points, frame, { fontSize, getColor }) {
  const scale = fontSize / REFERENCE_FONT_SIZE / 2;
  /** @type {[number, number, number][]} */
  const markers = listVisibleIndices(frame, points).map((index) => [
    frame.toX(points.x[index]),
    frame.toY(points.y[index]),
    getAt(points.size, index) * scale,
  ]);
  return [drawMarkers(points.shape, markers, getColor(points.color))];
}

/** @type {(rectangles: RectanglesLayer, frame: Frame, style: RenderStyle) => SVGElement[]} */
function drawRectangles({ x0, y0, x1, y1, color, opacity = 1, outline }, frame, { getColor }) {
  const paint = outline
    ? { fill: "none", stroke: getColor(color), "stroke-width": 2.5, rx: 3 }
    : { fill: getColor(color) };
  return x0.flatMap((_, index) => {
    const geometry = toRectangle(frame, [x0[index], y0[index], x1[index], y1[index]]);
    if (!geometry.width || !geometry.height) return [];
    return createSvgElement("rect", { ...geometry, ...paint, opacity: getAt(opacity, index) });
  });
}

/** @type {(labels: LabelsLayer, frame: Frame, style: RenderStyle) => SVGElement[]} */
function drawLabels(labels, frame, { fontSize, getColor }) {
  const font = {
    size: fontSize * (labels.scale ?? 1),
    color: getColor(labels.color),
    anchor: labels.anchor,
    bold: labels.bold,
  };
  return listVisibleIndices(frame, labels).map((index) =>
    drawText(labels.text[index], frame.toX(labels.x[index]), frame.toY(labels.y[index]), font),
  );
}

/** @type {Record<Layer["type"], (layer: any, frame: Frame, style: RenderStyle) => SVGElement[]>} */
const RENDERERS = {
  Cells: drawCells,
  Line: drawLine,
  Segments: drawSegments,
  Points: drawPoints,
  Rectangles: drawRectangles,
  Labels: drawLabels,
};

/**
 * @param {Layer} layer
 * @param {Frame} frame
 * @param {RenderStyle} style
 */
export function drawLayer(layer, frame, style) {
  const stage = layer.type === "Cells" && layer.stage;
  const attributes = { "data-layer": layer.type, "data-stage": stage };
  return createSvgElement("g", attributes, RENDERERS[layer.type](layer, frame, style));
}

/**
 * @param {[number, number, number, number][]} extents x0, y0, x1 and y1 of each rectangle.
 * @param {string} color
 * @param {{opacity?: number, outline?: boolean}} options
 * @returns {RectanglesLayer}
 */
export function buildRectangles(extents, color, options = {}) {
  const [x0, y0, x1, y1] = range(0, 4).map((index) => extents.map((extent) => extent[index]));
  return { type: "Rectangles", x0, y0, x1, y1, color, ...options };
}
