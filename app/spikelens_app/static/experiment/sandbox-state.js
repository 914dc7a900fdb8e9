// The sandbox's inputs, and their text in a URL, such as "tr_01002.10010_2_1".

import { range } from "../ui/math.js";

/**
 * @typedef {number[][]} Grid A row per neuron.
 * @typedef {{mode: string, grids: Grid[], settings: number[]}} Sandbox
 * @typedef {object} Mode
 * @property {string} title
 * @property {string} advice
 * @property {{label: string, maxValue: number}[]} grids
 * @property {{label: string, min: number, max: number}[]} settings
 * @property {Record<string, string>} presets The first is the default.
 * @property {(sandbox: Sandbox) => object} buildBody The request of the mode's view.
 */

export const MAX_STEP_COUNT = 12;
const MAX_ROW_COUNT = 2;

/** @type {Record<string, Mode>} */
export const MODES = {
  tr: {
    title: "TR",
    advice: "The window is how many steps are compared, and the hop is how far it moves each time.",
    grids: [{ label: "Input", maxValue: 3 }],
    settings: [
      { label: "Window", min: 1, max: 8 },
      { label: "Hop", min: 1, max: 8 },
    ],
    presets: {
      "A spike is lost": "tr_01000020.00110001_3_3",
      "TR-o (Fig. 3a)": "tr_01002.10010_2_1",
      "TR-o with a tail (3b)": "tr_010020.100001_3_2",
      "TR-no (Fig. 4a)": "tr_100021.011000_2_2",
      "TR-no with a tail (4b)": "tr_1000210.0110001_2_2",
    },
    buildBody: ({ grids: [cells], settings: [window, hop] }) => ({ cells, window, hop }),
  },
  nar: {
    title: "NAR",
    advice: "A module's output is longer than the skip that goes round it. Where should the zeros go?",
    grids: [
      { label: "Skip", maxValue: 2 },
      { label: "Output", maxValue: 1 },
    ],
    settings: [{ label: "Put the zeros on the left", min: 0, max: 1 }],
    presets: {
      "NAR (Fig. 5)": "nar_10110.01001_10100100.01001011_0",
      "A second NAR": "nar_20100.01201_1010010.0110001_0",
    },
    buildBody: ({ grids: [skip, output], settings: [padLeft] }) => ({
      skip,
      output,
      pad_left: padLeft === 1,
    }),
  },
  delays: {
    title: "Delays",
    advice: "One neuron listens to two inputs. It fires only if their spikes arrive together.",
    grids: [{ label: "Inputs", maxValue: 1 }],
    settings: [
      { label: "Delay of A", min: 0, max: 8 },
      { label: "Delay of B", min: 0, max: 8 },
    ],
    presets: {
      "They miss": "delays_0100000000.0000010000_2_1",
      "They meet": "delays_0100000000.0000010000_5_1",
    },
    buildBody: ({ grids: [cells], settings: delays }) => ({ cells, delays }),
  },
};

/** @type {(grid: Grid, rowCount: number, stepCount: number) => Grid} */
function resizeGrid(grid, rowCount, stepCount) {
  return range(0, rowCount).map((row) => range(0, stepCount).map((step) => grid[row]?.[step] ?? 0));
}

/**
 * @param {string} text Digits, with any spaces, and a comma or a full stop between rows.
 * @param {number} maxValue
 * @returns {Grid | null} Short rows are padded with zeros.
 */
export function parseGrid(text, maxValue) {
  const rows = text.replace(/\s/g, "").split(/[,.]/).filter(Boolean);
  const rowPattern = new RegExp(`^[0-${maxValue}]{1,${MAX_STEP_COUNT}}$`);
  if (!rows.length || rows.length > MAX_ROW_COUNT || !rows.every((row) => rowPattern.test(row))) return null;
  const grid = rows.map((row) => [...row].map(Number));
  return resizeGrid(grid, grid.length, Math.max(...rows.map((row) => row.length)));
}

/** @param {Grid} grid */
export function formatGrid(grid) {
  return grid.map((row) => row.join(" ")).join(", ");
}

/** @param {Sandbox} sandbox */
export function formatSandbox({ mode, grids, settings }) {
  return [mode, ...grids.map((grid) => grid.map((row) => row.join("")).join(".")), ...settings].join("_");
}

/**
 * Replaces one grid, and resizes the others so that the mode can run.
 * @param {Sandbox} sandbox
 * @param {number} gridIndex
 * @param {Grid} grid
 * @returns {Sandbox}
 */
export function replaceGrid(sandbox, gridIndex, grid) {
  const rowCount = sandbox.mode === "delays" ? sandbox.settings.length : grid.length;
  const grids = sandbox.grids.map((other, index) => {
    if (index === gridIndex) return resizeGrid(grid, rowCount, grid[0].length);
    // NAR's skip, which comes first, cannot be longer than its output.
    const selectLength = index < gridIndex ? Math.min : Math.max;
    return resizeGrid(other, rowCount, selectLength(other[0].length, grid[0].length));
  });
  return { ...sandbox, grids };
}

/** @type {(sandbox: Sandbox, gridIndex: number, stepCount: number) => Sandbox} */
export function setStepCount(sandbox, gridIndex, stepCount) {
  const grid = sandbox.grids[gridIndex];
  return replaceGrid(sandbox, gridIndex, resizeGrid(grid, grid.length, stepCount));
}

/**
 * @param {Sandbox} sandbox
 * @param {number[]} inputTops The y coordinate at which each grid starts in the figure.
 * @param {{x: number, y: number}} point
 * @returns {Sandbox | null} With the next value in the cell at `point`, or null if there is none.
 */
export function cycleCell(sandbox, inputTops, { x, y }) {
  const padsLeft = sandbox.mode === "nar" && sandbox.settings[0] === 1;
  const endStep = sandbox.grids[sandbox.grids.length - 1][0].length;
  for (const [gridIndex, top] of inputTops.entries()) {
    const grid = structuredClone(sandbox.grids[gridIndex]);
    const [row, step] = [Math.floor(y) - top, Math.floor(x) - (padsLeft ? endStep - grid[0].length : 0)];
    if (grid[row]?.[step] === undefined) continue;
    grid[row][step] = (grid[row][step] + 1) % (MODES[sandbox.mode].grids[gridIndex].maxValue + 1);
    return replaceGrid(sandbox, gridIndex, grid);
  }
  return null;
}

/**
 * @param {string} mode An unknown one is "tr".
 * @param {string} text If it is malformed or of another mode, the mode's first preset is used.
 * @returns {Sandbox}
 */
export function parseSandbox(mode, text) {
  if (!Object.hasOwn(MODES, mode)) return parseSandbox("tr", text);
  const specification = MODES[mode];
  const [prefix, ...fields] = text.split("_");
  const grids = specification.grids.map(({ maxValue }, index) => parseGrid(fields[index] ?? "", maxValue));
  const settings = specification.settings.map((_, index) => parseInt(fields[grids.length + index]));
  const areSettingsValid = specification.settings.every(
    ({ min, max }, index) => settings[index] >= min && settings[index] <= max,
  );
  if (prefix !== mode || !areSettingsValid || !grids.every((grid) => grid !== null)) {
    return parseSandbox(mode, Object.values(specification.presets)[0]);
  }
  return replaceGrid({ mode, grids, settings }, 0, grids[0]);
}
