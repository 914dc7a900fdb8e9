import assert from "node:assert/strict";
import test from "node:test";
import { createFrame, locatePoint } from "./frame.js";
import { buildRasterPaths } from "./raster.js";
import { computeTicks } from "./ticks.js";

function createRaster(rows, box) {
  const [column_count, row_count] = [rows[0].length, rows.length];
  const cells = {
    values: Uint8Array.from(rows.flat()),
    column_count,
    row_count,
    scale: "spikes",
    x: 0,
    y: 0,
  };
  const panel = { x: { start: 0, end: column_count }, y: { start: 0, end: row_count } };
  return [cells, createFrame(panel, { left: 0, top: 0, ...box })];
}

test("adjacent spikes of one value become one rectangle", () => {
  const raster = createRaster([[1, 1, 2, 0, 5]], { width: 10, height: 3 });
  assert.deepEqual(buildRasterPaths(...raster, 1), ["", "M0 0h4v3h-4z", "M4 0h2v3h-2z", "M8 0h2v3h-2z"]);
});

test("a spike smaller than a pixel fills one, inside the frame", () => {
  const rows = Array.from({ length: 512 }, () => new Array(131).fill(0));
  rows[0][130] = 1;
  rows[511][0] = 2;
  const paths = buildRasterPaths(...createRaster(rows, { width: 40, height: 170 }), 1);
  assert.deepEqual(paths, ["", "M39 169h1v1h-1z", "M0 0h1v1h-1z", ""]);
});

test("ticks of steps stand at cell centres, and convert to ms", () => {
  const axis = { start: 58, end: 70, cells: true, step_ms: 20 };
  assert.deepEqual(computeTicks(axis, 3, "steps"), [
    [60.5, "60"],
    [65.5, "65"],
  ]);
  assert.deepEqual(computeTicks(axis, 3, "ms"), [
    [60.5, "1200"],
    [65.5, "1300"],
  ]);
});

test("an axis has at least two ticks", () => {
  assert.deepEqual(
    computeTicks({ start: -4.6, end: 3.2 }, 2, "steps").map(([, text]) => text),
    ["−4", "−2", "0", "2"],
  );
});

test("a pixel is located in its panel, with a reversed axis too", () => {
  const panel = { x: { start: 10, end: 20 }, y: { start: 4, end: 0 } };
  const frames = [0, 200].map((left) => createFrame(panel, { left, top: 0, width: 100, height: 40 }));
  assert.deepEqual(locatePoint(frames, 225, 10), { panel: 1, x: 12.5, y: 1 });
  assert.equal(locatePoint(frames, 150, 10), null);
});
