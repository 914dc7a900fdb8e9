// The geometry of a raster whose cells are too small to draw one by one.

import { clamp, range } from "../ui/math.js";

export const LEVEL_COUNT = 16;
export const MAX_SPIKE_CLASS = 3;
const BOLD_SPIKE_HEIGHT = 1.5;
// In lower rows than this, bold spikes would blur together.
const MIN_BOLD_ROW_HEIGHT = 0.7;

/**
 * @param {CellsLayer} cells
 * @param {Axis} xAxis
 * @param {Axis} yAxis
 * @returns {{columns: [number, number], rows: [number, number]}} The index ranges inside the axes.
 */
export function findVisibleCells(cells, xAxis, yAxis) {
  /** @type {(axis: Axis, origin: number, count: number) => [number, number]} */
  const findRange = ({ start, end }, origin, count) => [
    clamp(Math.floor(Math.min(start, end) - origin), 0, count),
    clamp(Math.ceil(Math.max(start, end) - origin), 0, count),
  ];
  return {
    columns: findRange(xAxis, cells.x, cells.column_count),
    rows: findRange(yAxis, cells.y, cells.row_count),
  };
}

/**
 * Returns the pixel interval of a row or a column. It is never smaller than `minLength`, so a
 * spike stays visible however many cells share its pixel, and it never passes `limit`.
 * @param {number} from
 * @param {number} to
 * @param {{pixelRatio: number, minLength: number, limit: number}} grid
 * @returns {[number, number]} The start and the length, in whole device pixels.
 */
function snapInterval(from, to, { pixelRatio, minLength, limit }) {
  const first = Math.floor(Math.min(from, to) * pixelRatio + 1e-6);
  const end = Math.floor(Math.max(from, to) * pixelRatio + 1e-6);
  const length = Math.max(end - first, Math.round(minLength * pixelRatio), Math.sign(minLength));
  return [Math.min(first, Math.ceil(limit * pixelRatio) - length) / pixelRatio, length / pixelRatio];
}

/**
 * @param {CellsLayer} cells
 * @param {Frame} frame
 * @returns {number} The least height of a cell, in pixels.
 */
function getMinCellHeight({ scale, sparse }, { toY }) {
  // Levels are translucent, so they must not overlap.
  if (scale === "level") return 0;
  return sparse && Math.abs(toY(1) - toY(0)) >= MIN_BOLD_ROW_HEIGHT ? BOLD_SPIKE_HEIGHT : 1;
}

/**
 * Returns SVG path data for each class of value: a spike's strength, or a quantised level.
 * Drawn in order, larger values cover smaller ones, so a shared pixel shows its maximum.
 * @param {CellsLayer} cells
 * @param {Frame} frame
 * @param {number} pixelRatio
 * @returns {string[]} Indexed by class. Class 0 is the background, and its path is empty.
 */
export function buildRasterPaths(cells, frame, pixelRatio) {
  const { columns, rows } = findVisibleCells(cells, frame.panel.x, frame.panel.y);
  const isLevel = cells.scale === "level";
  const classes = Uint8Array.from({ length: 256 }, (_, value) =>
    isLevel ? Math.round((value / 255) * LEVEL_COUNT) : Math.min(value, MAX_SPIKE_CLASS),
  );
  const paths = new Array((isLevel ? LEVEL_COUNT : MAX_SPIKE_CLASS) + 1).fill("");
  const { values } = cells;
  const xGrid = { pixelRatio, minLength: isLevel ? 0 : 1, limit: frame.left + frame.width };
  const yGrid = { pixelRatio, minLength: getMinCellHeight(cells, frame), limit: frame.top + frame.height };
  const columnIntervals = range(0, columns[1]).map((column) =>
    snapInterval(frame.toX(cells.x + column), frame.toX(cells.x + column + 1), xGrid),
  );
  for (let row = rows[0]; row < rows[1]; row++) {
    const [top, height] = snapInterval(frame.toY(cells.y + row), frame.toY(cells.y + row + 1), yGrid);
    const rowOffset = row * cells.column_count;
    for (let column = columns[0]; column < columns[1]; column++) {
      const valueClass = classes[values[rowOffset + column]];
      if (!valueClass) continue;
      const left = columnIntervals[column][0];
      while (column + 1 < columns[1] && classes[values[rowOffset + column + 1]] === valueClass) column++;
      const [lastLeft, lastWidth] = columnIntervals[column];
      const width = Math.round((lastLeft + lastWidth - left) * pixelRatio) / pixelRatio;
      paths[valueClass] += `M${left} ${top}h${width}v${height}h${-width}z`;
    }
  }
  return paths;
}
