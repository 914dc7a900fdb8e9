// What a cell was computed from, and what it feeds. All of it is in the view already.

import { getStage, getValue } from "../store/view.js";
import { formatCount } from "../ui/format.js";
import { range } from "../ui/math.js";

// A level nearer than this to a threshold is not given a number, which rounding could contradict.
const MIN_REPORTED_MARGIN_DB = 1;
const SILENT_LEVEL_DB = -100;

/**
 * @typedef {object} Highlight
 * @property {number} panel An index into the panels of the picked stage's figure.
 * @property {number} row
 * @property {number} first The first step, on the panel's axis.
 * @property {number} end
 * @property {"source" | "result"} role
 * @typedef {{text: string, highlights: Highlight[]}} Relation
 */

/**
 * @param {StageView} stage
 * @returns {string[]} The stage that each panel of the figure of `stage` shows.
 */
export function listPanelStages({ kind, name, sources }) {
  if (kind === "input") return [name, name];
  return kind === "module" ? [name] : [...sources, name];
}

/**
 * @param {StageView} stage
 * @param {string} name A stage in the figure of `stage`.
 * @returns {number} The position of its step 0 on its panel's axis: left padding shifts a skip.
 */
export function getStepOffset({ padding, sources }, name) {
  return padding && name === sources[0] && padding[0] === 0 ? padding[1] : 0;
}

/** @param {AnalysisView} view */
export function countNeuronsPerBand(view) {
  return view.stages[0].neuron_count / view.front_end.band_hz.length;
}

/** @type {(panel: number, row: number, first: number, role: Highlight["role"], end?: number) => Highlight} */
function createHighlight(panel, row, first, role, end = first + 1) {
  return { panel, row, first, end, role };
}

/** @type {(view: AnalysisView, stage: StageView, cell: Cell) => Relation} */
function relateInputCell(view, stage, { neuron, step }) {
  const { band_hz, thresholds_db, attenuation, attenuation_unit_db } = view.front_end;
  const band = Math.floor(neuron / countNeuronsPerBand(view));
  const level = -attenuation[band * stage.step_count + step] * attenuation_unit_db;
  const highlights = [createHighlight(0, band, step, "source"), createHighlight(1, neuron, step, "result")];
  const subject = `The band near ${formatCount(band_hz[band])} Hz is`;
  if (level < SILENT_LEVEL_DB) return { text: `${subject} silent.`, highlights };
  if (stage.cells.scale === "level")
    return { text: `${subject} ${Math.round(-level)} dB below the peak.`, highlights };
  const margin = Math.abs(level - thresholds_db[neuron]);
  const distance = margin < MIN_REPORTED_MARGIN_DB ? "just" : `${Math.round(margin)} dB`;
  const outcome = getValue(stage, neuron, step)
    ? "above this neuron's threshold, so it fires"
    : "below this neuron's threshold, so it is quiet";
  return { text: `${subject} ${distance} ${outcome}.`, highlights };
}

/** @type {(view: AnalysisView, stage: StageView, cell: Cell) => Relation} */
function relateModuleCell(_, stage, { neuron, step }) {
  const text = getValue(stage, neuron, step)
    ? "Its voltage reached the threshold: a spike."
    : "Its voltage stayed below the threshold.";
  return { text, highlights: [createHighlight(0, stage.rows[neuron], step, "result")] };
}

/** @type {(view: AnalysisView, stage: StageView, cell: Cell) => Relation} */
function relateNarCell(view, stage, cell) {
  const { neuron } = cell;
  const [skip, output] = stage.sources.map((name) => getStage(view, name));
  const step = cell.step + getStepOffset(stage, cell.stage);
  const skipStep = step - getStepOffset(stage, skip.name);
  const isPadding = skipStep < 0 || skipStep >= skip.step_count;
  const total = getValue(stage, neuron, step);
  const addends = `${isPadding ? "Padding" : "Skip"} ${getValue(skip, neuron, skipStep)} + output ${getValue(output, neuron, step)}`;
  const remark = isPadding
    ? " The skip has no such step, so NAR pads it with a zero."
    : total > 1
      ? " A strong spike."
      : "";
  const highlights = range(0, 3).map((panel) =>
    createHighlight(panel, stage.rows[neuron], step, panel < 2 ? "source" : "result"),
  );
  return { text: `${addends} = ${total}.${remark}`, highlights };
}

/**
 * @param {StageView} stage A TR or pooling stage.
 * @param {Cell} cell Of it, or of its source.
 * @returns {number[]} The steps of `stage` that the cell is, or feeds.
 */
export function findWindowIndices({ name, windows = [] }, cell) {
  if (cell.stage === name) return [cell.step];
  return range(0, windows.length).filter(
    (index) => windows[index][0] <= cell.step && cell.step < windows[index][1],
  );
}

/** @type {(view: AnalysisView, stage: StageView, cell: Cell) => Relation} */
function relateWindowCell(view, stage, cell) {
  const { neuron, step } = cell;
  const { windows = [] } = stage;
  const source = getStage(view, stage.sources[0]);
  const row = stage.rows[neuron];
  const indices = findWindowIndices(stage, cell);
  if (!indices.length) {
    const fate = getValue(source, neuron, step) ? "this spike is lost" : "a spike here would be lost";
    return {
      text: `No window covers this step, so ${fate}.`,
      highlights: [createHighlight(0, row, step, "source")],
    };
  }
  const results = indices.map((index) => createHighlight(1, row, index, "result"));
  if (indices.length > 1) {
    const text = `The windows overlap, so this step feeds ${indices.length} of them: steps ${indices.join(", ")} after.`;
    return { text, highlights: [createHighlight(0, row, step, "source"), ...results] };
  }
  const [first, end] = windows[indices[0]];
  const values = range(first, end).map((sourceStep) => getValue(source, neuron, sourceStep));
  const result = getValue(stage, neuron, indices[0]);
  const steps = values.length > 1 ? `steps ${first} to ${end - 1}` : `step ${first}`;
  const remark = values.filter(Boolean).length > 1 ? " The spikes merge into one." : "";
  const text =
    stage.has_tail && indices[0] === windows.length - 1
      ? `The tail: too few steps are left for a window, so the last is copied: ${values[0]} → ${result}.`
      : `The window of ${steps}: max(${values.join(", ")}) = ${result}.${remark}`;
  return { text, highlights: [createHighlight(0, row, first, "source", end), ...results] };
}

const RELATERS = {
  input: relateInputCell,
  module: relateModuleCell,
  nar: relateNarCell,
  tr: relateWindowCell,
  pool: relateWindowCell,
};

/**
 * @param {AnalysisView} view
 * @param {StageView} stage The picked stage.
 * @param {Cell} cell Of any stage in its figure.
 * @returns {Relation}
 */
export function relateCell(view, stage, cell) {
  return RELATERS[stage.kind](view, stage, cell);
}

/**
 * Follows a spike back through TR and NAR.
 * @param {AnalysisView} view
 * @param {Cell} cell
 * @returns {Cell[]} The spikes of modules, or of the input, that it consists of.
 */
export function findOrigins(view, cell) {
  const { neuron, step } = cell;
  const stage = getStage(view, cell.stage);
  const value = getValue(stage, neuron, step);
  if (!value) return [];
  if (stage.padding) {
    return stage.sources.flatMap((name) =>
      findOrigins(view, { stage: name, neuron, step: step - getStepOffset(stage, name) }),
    );
  }
  if (!stage.windows) return [cell];
  const source = getStage(view, stage.sources[0]);
  const [keptStep] = range(...stage.windows[step]).filter(
    (sourceStep) => getValue(source, neuron, sourceStep) === value,
  );
  return findOrigins(view, { stage: source.name, neuron, step: keptStep });
}
