import assert from "node:assert/strict";
import { test } from "node:test";

import {
  MODES,
  cycleCell,
  formatSandbox,
  parseGrid,
  parseSandbox,
  replaceGrid,
  setStepCount,
} from "./sandbox-state.js";

test("every preset survives a round trip through the URL", () => {
  for (const [mode, { presets }] of Object.entries(MODES)) {
    for (const text of Object.values(presets)) assert.equal(formatSandbox(parseSandbox(mode, text)), text);
  }
});

test("malformed text gives the mode's first preset", () => {
  const [expected] = Object.values(MODES.tr.presets);
  for (const text of ["", "tr_01_0_1", "tr_04_1_1", "tr_01_2", "tr_1.1.1_1_1", "nar_1_11_0", "tr_<b>_1_1"]) {
    assert.equal(formatSandbox(parseSandbox("tr", text)), expected);
  }
  assert.equal(formatSandbox(parseSandbox("constructor", "")), expected);
});

test("parseGrid pads short rows, and refuses values and lengths past the limits", () => {
  assert.deepEqual(parseGrid("1 0 2, 1", 2)?.flat(), [1, 0, 2, 1, 0, 0]);
  for (const text of ["", "1 3", "1 x", "0".repeat(13)]) assert.equal(parseGrid(text, 2), null);
});

test("the skip never has more steps or other rows than the output", () => {
  const sandbox = parseSandbox("nar", "nar_101.111_11001.00000_0");
  assert.equal(formatSandbox(setStepCount(sandbox, 1, 2)), "nar_10.11_11.00_0");
  assert.equal(formatSandbox(replaceGrid(sandbox, 0, [[1, 1, 1, 1, 1, 1]])), "nar_111111_110010_0");
  assert.equal(formatSandbox(parseSandbox("delays", "delays_01_1_2")), "delays_01.00_1_2");
});

test("cycleCell changes the input cell under the point, and wraps at the grid's maximum", () => {
  /** @type {(text: string, x: number, y: number) => string | null} */
  function cycleAt(text, x, y) {
    const sandbox = cycleCell(parseSandbox("nar", text), [0, 2], { x, y });
    return sandbox && formatSandbox(sandbox);
  }
  assert.equal(cycleAt("nar_10_110_0", 0.5, 0.5), "nar_20_110_0");
  assert.equal(cycleAt("nar_10_110_0", 1.5, 2.5), "nar_10_100_0");
  assert.equal(cycleAt("nar_10_110_1", 2.5, 0.5), "nar_11_110_1");
  assert.equal(cycleAt("nar_10_110_0", 2.5, 0.5), null);
  assert.equal(cycleAt("nar_10_110_0", 0.5, 4.5), null);
});
