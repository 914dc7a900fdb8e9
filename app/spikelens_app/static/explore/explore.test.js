import assert from "node:assert/strict";
import test from "node:test";
import { createFrame } from "../figures/frame.js";
import { computeRegion } from "./brush.js";
import { findCellForKey } from "./cell-keys.js";
import { findOrigins, relateCell } from "./relations.js";
import { computeViewport, listPanelExtents } from "./viewport.js";

/** A stage of two neurons. Neuron 1, which is in row 0, has `values`, and neuron 0 is silent. */
function createStage(name, sources, values, fields = {}) {
  return {
    ...{ name, sources, kind: name.replace(/\d/, ""), step_count: values.length, step_ms: 10 },
    ...{ neuron_count: 2, neurons: [1, 0], rows: [1, 0], focus: { stage: name, neuron: 1, step: 0 } },
    cells: { values: Uint8Array.from([...values, ...values.map(() => 0)]) },
    ...fields,
  };
}

const nar = createStage("nar1", ["module1", "module2"], [0, 2, 0, 0, 1, 0, 0, 0, 0, 1, 0], {
  padding: [8, 11],
});
const tr = createStage("tr1", ["nar1"], [2, 1, 0, 0], {
  step_ms: 30,
  windows: [
    [0, 3],
    [3, 6],
    [6, 9],
    [10, 11],
  ],
  has_tail: true,
});
const view = {
  stages: [
    createStage("module1", [], [0, 1, 0, 0, 1, 0, 0, 0]),
    createStage("module2", ["module1"], [0, 1, 0, 0, 0, 0, 0, 0, 0, 1, 0]),
    nar,
    tr,
  ],
};
const createCell = (stage, step) => ({ stage, neuron: 1, step });

test("TR explains a window, a lost spike and the tail", () => {
  assert.equal(
    relateCell(view, tr, createCell("nar1", 2)).text,
    "The window of steps 0 to 2: max(0, 2, 0) = 2.",
  );
  assert.match(relateCell(view, tr, createCell("nar1", 9)).text, /this spike is lost/);
  assert.match(relateCell(view, tr, createCell("tr1", 3)).text, /^The tail/);
});

test("NAR explains its padding on either side", () => {
  assert.match(relateCell(view, nar, createCell("nar1", 9)).text, /^Padding 0 \+ output 1 = 1/);
  const { highlights } = relateCell(view, { ...nar, padding: [0, 3] }, createCell("module1", 1));
  assert.deepEqual(
    highlights.map(({ first }) => first),
    [4, 4, 4],
  );
});

test("a strong spike has both of its origins", () => {
  assert.deepEqual(findOrigins(view, createCell("tr1", 0)), [
    createCell("module1", 1),
    createCell("module2", 1),
  ]);
  assert.deepEqual(findOrigins(view, createCell("tr1", 2)), []);
});

test("the close-up stays inside its stage, and includes steps that no window covers", () => {
  const space = { width: 240, height: 100, cellSize: 20, isStacked: false };
  for (const selection of [
    { zoom: { start: 9000, span: 90, row: 50 } },
    { cursor: 5000 },
    { cell: createCell("nar1", 9) },
  ]) {
    const viewport = computeViewport(view, tr, { zoom: null, cell: null, cursor: null, ...selection }, space);
    assert.deepEqual(listPanelExtents(view, tr, viewport), [
      [3, 0, 11, 2],
      [1, 0, 4, 2],
    ]);
  }
});

test("keys move by row, and N wraps around to the next spike", () => {
  assert.equal(findCellForKey({ key: "ArrowUp" }, view, createCell("nar1", 0)).neuron, 0);
  assert.deepEqual(findCellForKey({ key: "n" }, view, createCell("nar1", 9)), createCell("nar1", 1));
  assert.equal(findCellForKey({ key: "ArrowLeft", altKey: true }, view, createCell("nar1", 1)), null);
});

test("the brush takes a rectangle, a stretch of time, or a strip", () => {
  const panel = { x: { start: 0, end: 100 }, y: { start: 0, end: 64 } };
  const frame = createFrame(panel, { left: 0, top: 0, width: 200, height: 128 });
  assert.deepEqual(computeRegion(frame, [81, 63], [21, -50]), [10, 41, 32, 64]);
  assert.deepEqual(computeRegion(frame, [21, 60], [999, 65]), [10, 100, 0, 64]);
  assert.deepEqual(computeRegion(frame, [100, 60], [101, 60]), [46, 54, 0, 64]);
});
