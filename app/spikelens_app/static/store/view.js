// Reads an analysis as the server sends it.

import { decodeBase64, decodeCells, decodeFigure } from "../figures/decode.js";
import { range } from "../ui/math.js";

/** The picks that are not stages. */
const OTHER_PICKS = ["sound", "keyword", "energy"];

/**
 * Decodes, in place, the response of the "analysis" view.
 * @param {any} response
 * @returns {AnalysisView}
 */
export function decodeView(response) {
  for (const stage of response.stages) {
    decodeCells(stage.cells);
    stage.neurons = stage.kind === "input" ? range(0, stage.neuron_count) : response.neuron_order;
    stage.rows = new Array(stage.neuron_count);
    for (const row of range(0, stage.neuron_count)) stage.rows[stage.neurons[row]] = row;
  }
  response.front_end.attenuation = decodeBase64(response.front_end.attenuation);
  for (const figure of Object.values(response.figures)) {
    for (const layer of decodeFigure(figure).panels.flatMap((panel) => panel.layers)) {
      if (layer.type !== "Cells" || !layer.stage) continue;
      const { values, column_count, row_count } = getStage(response, layer.stage).cells;
      Object.assign(layer, { values, column_count, row_count });
    }
  }
  return response;
}

/**
 * @param {AnalysisView} view
 * @param {string} name
 */
export function findStage(view, name) {
  return view.stages.find((stage) => stage.name === name);
}

/**
 * @param {AnalysisView} view
 * @param {string} name
 */
export function getStage(view, name) {
  const stage = findStage(view, name);
  if (!stage) throw new Error(`The analysis has no stage named ${name}.`);
  return stage;
}

/**
 * @param {StageView} stage
 * @param {number} neuron
 * @param {number} step
 * @returns {number} 0 outside the stage's steps.
 */
export function getValue(stage, neuron, step) {
  if (step < 0 || step >= stage.step_count) return 0;
  return stage.cells.values[stage.rows[neuron] * stage.step_count + step];
}

/**
 * @param {AnalysisView} view
 * @returns {number} The duration of the readout, which is the longest stage, in ms.
 */
export function getDuration(view) {
  return view.evidence[0][1].length * view.readout_step_ms;
}

/**
 * @param {AnalysisView} view
 * @returns {string} The first stage with a before and an after, or else the first module.
 */
export function getDefaultPick({ stages }) {
  return (stages.find((stage) => stage.windows) ?? stages.find((stage) => stage.padding) ?? stages[1]).name;
}

/**
 * @param {AnalysisView} view
 * @param {Cell | null} cell
 */
export function hasCell(view, cell) {
  const stage = cell && findStage(view, cell.stage);
  return Boolean(stage && cell.neuron < stage.neuron_count && cell.step < stage.step_count);
}

/**
 * Replaces the parts of a selection that do not exist in `view`.
 * @param {AnalysisView} view
 * @param {Pick<State, "pick" | "cell" | "masked" | "cursor">} selection
 */
export function reconcileSelection(view, { pick, cell, masked, cursor }) {
  return {
    pick: OTHER_PICKS.includes(pick) || findStage(view, pick) ? pick : getDefaultPick(view),
    cell: hasCell(view, cell) ? cell : null,
    masked: hasCell(view, masked) ? masked : null,
    cursor: cursor !== null && cursor < getDuration(view) ? cursor : null,
  };
}
