import assert from "node:assert/strict";
import test from "node:test";
import { layOutMap } from "./layout.js";

function layOutSteps(stepCounts, width) {
  const stages = stepCounts.map((step_count, index) => ({ name: `${index}`, kind: "module", step_count }));
  return layOutMap(stages, { left: 0, top: 0, width, height: 200 }, 20).map(({ box }) => box);
}

test("a stage is as wide as it has steps", () => {
  assert.deepEqual(
    layOutSteps([100, 120, 60], 840).map(({ width }) => width),
    [200, 200, 240, 120],
  );
});

test("very short stages stay visible, and all fit side by side", () => {
  const boxes = layOutSteps([101, 116, 131, 17, 32, 4, 19, 3], 360);
  for (const [index, { left, width }] of boxes.entries()) {
    assert.ok(width >= 9);
    assert.ok(left + width < (boxes[index + 1]?.left ?? 360));
  }
});
