import assert from "node:assert/strict";
import { test } from "node:test";

import { PRESETS, normalizeOverrides } from "./alterations.js";

/** @type {Junction} */
const FULL = { nar: true, pad: "right", reduce: "tr", window: 2, hop: 2 };
/** @type {Junction} */
const BARE = { ...FULL, nar: false, reduce: "none" };

test("a preset changes only the junctions that have its part", () => {
  assert.deepEqual(PRESETS["Pool in place of TR"]([FULL, BARE]).junctions, [
    { ...FULL, reduce: "pool" },
    BARE,
  ]);
  assert.equal(normalizeOverrides(PRESETS["Pad on the left"]([BARE]), [BARE]), null);
});

test("overrides are null only if they have no effect", () => {
  assert.equal(
    normalizeOverrides({ junctions: [{ ...BARE, pad: "left", hop: 5 }], delays: true }, [BARE]),
    null,
  );
  assert.notEqual(normalizeOverrides({ junctions: [{ ...FULL, hop: 1 }], delays: true }, [FULL]), null);
  assert.notEqual(normalizeOverrides({ junctions: [FULL], delays: false }, [FULL]), null);
});
