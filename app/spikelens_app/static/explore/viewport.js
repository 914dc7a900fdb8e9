// Which steps and rows of a stage the close-up shows. It never reaches outside the stage.

import { getStage } from "../store/view.js";
import { clamp, sum } from "../ui/math.js";
import { countNeuronsPerBand, findWindowIndices, getStepOffset, listPanelStages } from "./relations.js";

const MIN_STEP_COUNT = 3;
const MIN_ROW_COUNT = 4;

/**
 * @typedef {object} Viewport
 * @property {number} first The first step of the picked stage.
 * @property {number} stepCount
 * @property {number} row The bottom row.
 * @property {number} rowCount
 * @typedef {{width: number, height: number, cellSize: number, isStacked: boolean}} Space
 *   In pixels: the width of all panels together, the height of one, and the preferred cell.
 */

/** @type {(stage: StageView, cell: Cell, view: AnalysisView) => number} */
function toPickedStep(stage, cell, view) {
  if (!stage.windows) return cell.step + getStepOffset(stage, cell.stage);
  const nearestStep = Math.floor((cell.step * getStage(view, cell.stage).step_ms) / stage.step_ms);
  return findWindowIndices(stage, cell).at(-1) ?? Math.min(nearestStep, stage.step_count - 1);
}

/**
 * @param {number | undefined} preferredStart
 * @param {number} count
 * @param {number} center Used if there is no `preferredStart`.
 * @param {number | null} requiredIndex The range moves as little as it must to include it.
 */
function positionRange(preferredStart, count, center, requiredIndex) {
  const start = preferredStart ?? center - Math.floor(count / 2);
  return requiredIndex === null ? start : clamp(start, requiredIndex - count + 1, requiredIndex);
}

/**
 * @param {AnalysisView} view
 * @param {StageView} stage
 * @param {{zoom: Zoom | null, cell: Cell | null, cursor: number | null}} selection
 * @param {Space} space
 * @returns {Viewport}
 */
export function computeViewport(view, stage, { zoom, cell, cursor }, space) {
  const columnsPerStep = listPanelStages(stage).map((name) => stage.step_ms / getStage(view, name).step_ms);
  const totalColumns = space.isStacked ? Math.max(...columnsPerStep) : sum(columnsPerStep);
  const preferredStepCount = zoom ? zoom.span / stage.step_ms : space.width / space.cellSize / totalColumns;
  const stepCount = Math.min(Math.max(Math.round(preferredStepCount), MIN_STEP_COUNT), stage.step_count);
  const cellSize = Math.min(space.width / (stepCount * totalColumns), space.cellSize * 1.5);
  // The input's close-up holds whole bands.
  const rowMultiple = stage.kind === "input" ? countNeuronsPerBand(view) : 1;
  const preferredRowCount = Math.max(Math.round(space.height / cellSize), MIN_ROW_COUNT);
  const rowCount = Math.min(Math.ceil(preferredRowCount / rowMultiple) * rowMultiple, stage.neuron_count);

  const anchor = cell ?? stage.focus;
  const [anchorStep, anchorRow] = [toPickedStep(stage, anchor, view), stage.rows[anchor.neuron]];
  const zoomStep = zoom ? Math.floor(zoom.start / stage.step_ms) : undefined;
  let first = positionRange(zoomStep, stepCount, anchorStep, cell && anchorStep);
  if (cursor !== null) first += Math.floor((cursor / stage.step_ms - first) / stepCount) * stepCount;
  const [zoomGroup, anchorGroup] = [zoom?.row, anchorRow].map((row) => row && Math.floor(row / rowMultiple));
  const group = positionRange(
    zoomGroup,
    rowCount / rowMultiple,
    anchorGroup ?? 0,
    cell && (anchorGroup ?? 0),
  );
  return {
    first: clamp(first, 0, stage.step_count - stepCount),
    stepCount,
    row: clamp(group * rowMultiple, 0, stage.neuron_count - rowCount),
    rowCount,
  };
}

/**
 * @param {StageView} stage
 * @param {Viewport} viewport
 * @returns {Zoom} The zoom that keeps the close-up where it is.
 */
export function toZoom({ step_ms }, { first, stepCount, row }) {
  return { start: first * step_ms, span: stepCount * step_ms, row };
}

/**
 * @param {AnalysisView} view
 * @param {StageView} stage
 * @param {Viewport} viewport
 * @returns {[number, number, number, number][]} x0, y0, x1 and y1 in each panel of the figure.
 */
export function listPanelExtents(view, stage, { first, stepCount, row, rowCount }) {
  const end = first + stepCount;
  return listPanelStages(stage).map((name, panel) => {
    if (stage.kind === "input" && panel === 0) {
      const neuronsPerBand = countNeuronsPerBand(view);
      return [first, row / neuronsPerBand, end, (row + rowCount) / neuronsPerBand];
    }
    if (!stage.windows || name === stage.name) return [first, row, end, row + rowCount];
    // Steps that no window covers are shown too, up to the next window or the end.
    const sourceEnd = Math.max(
      stage.windows[end - 1][1],
      stage.windows[end]?.[0] ?? getStage(view, name).step_count,
    );
    return [stage.windows[first][0], row, sourceEnd, row + rowCount];
  });
}
