// Where an axis has ticks, and what they say.

import { range } from "../ui/math.js";

/**
 * @param {number} minimum
 * @returns {number} The smallest 1, 2 or 5 times a power of ten that is at least `minimum`.
 */
function computeInterval(minimum) {
  const magnitude = 10 ** Math.floor(Math.log10(minimum));
  return ([1, 2, 5].find((factor) => factor * magnitude >= minimum) ?? 10) * magnitude;
}

/**
 * @param {Axis} axis
 * @param {number} maxCount
 * @param {RenderStyle["unit"]} unit
 * @returns {[number, string][]}
 */
export function computeTicks(axis, maxCount, unit) {
  const [low, high] = [Math.min(axis.start, axis.end), Math.max(axis.start, axis.end)];
  if (axis.ticks) return axis.ticks.filter(([value]) => value >= low && value <= high);
  if (low === high) return [];
  const offset = axis.cells ? 0.5 : 0;
  const minInterval = axis.cells ? 1 : 0;
  /** @param {number} size */
  const listIndices = (size) =>
    range(Math.ceil((low - offset) / size), Math.floor((high - offset) / size) + 1);
  let interval = Math.max(computeInterval((high - low) / Math.max(maxCount, 2)), minInterval);
  // A single tick gives no scale.
  while (listIndices(interval).length < 2 && interval > minInterval)
    interval = computeInterval(interval * 0.39);
  const scale = unit === "ms" && axis.step_ms ? axis.step_ms : 1;
  return listIndices(interval).map((index) => {
    const label = String(Number((index * interval * scale).toPrecision(10))).replace("-", "−");
    return [index * interval + offset, label];
  });
}

/**
 * @param {Axis} axis
 * @param {RenderStyle["unit"]} unit
 */
export function getAxisLabel(axis, unit) {
  return unit === "ms" && axis.step_ms ? "ms" : (axis.label ?? "");
}
