import assert from "node:assert/strict";
import { test } from "node:test";

import { getKeyDirection, movePosition } from "./progress.js";

/** @type {(start: import("./progress.js").Position, direction: 1 | -1) => string[]} */
function listPositions(start, direction) {
  const next = movePosition(start, direction, [true, false, true]);
  const name = `${start.number}${start.isRevealed ? " answer" : ""}`;
  return next ? [name, ...listPositions(next, direction)] : [name];
}

test("moving forward reveals each answer, and moving back retraces the same screens", () => {
  const expected = ["1", "1 answer", "2", "3", "3 answer"];
  assert.deepEqual(listPositions({ number: 1, isRevealed: false }, 1), expected);
  assert.deepEqual(listPositions({ number: 3, isRevealed: true }, -1), [...expected].reverse());
});

test("page keys always move, and arrows do unless text is being edited", () => {
  const modifiers = { altKey: false, ctrlKey: false, metaKey: false, shiftKey: false };
  assert.equal(getKeyDirection({ ...modifiers, key: "PageDown" }, true), 1);
  assert.equal(getKeyDirection({ ...modifiers, key: "ArrowLeft" }, false), -1);
  assert.equal(getKeyDirection({ ...modifiers, key: "ArrowLeft" }, true), null);
  assert.equal(getKeyDirection({ ...modifiers, key: "ArrowLeft", altKey: true }, false), null);
  assert.equal(getKeyDirection({ ...modifiers, key: "constructor" }, false), null);
});
