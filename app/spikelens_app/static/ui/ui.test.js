import assert from "node:assert/strict";
import test from "node:test";
import { formatEnergy, formatPercent, formatSigned } from "./format.js";
import { roundWithTotal } from "./math.js";

test("a small energy keeps two significant digits", () => {
  assert.deepEqual([1234.5, 4.251, 0.000432, 0].map(formatEnergy), [
    "1,234.50 µJ",
    "4.25 µJ",
    "0.00043 µJ",
    "0.00 µJ",
  ]);
});

test("a probability is not rounded to certainty", () => {
  assert.deepEqual([0, 0.001, 0.974, 1].map(formatPercent), ["0%", "<1%", "97%", ">99%"]);
});

test("a signed number has no negative zero", () => {
  assert.deepEqual([-0.001, -1.5, 2].map(formatSigned), ["+0.00", "−1.50", "+2.00"]);
});

test("rounded terms add up to the rounded total", () => {
  assert.deepEqual(roundWithTotal([11.256, -5.694, 0.388]), [11.25, -5.69, 0.39, 5.95]);
  assert.deepEqual(roundWithTotal([0.004, 0.003, 0.002]), [0.01, 0, 0, 0.01]);
});
