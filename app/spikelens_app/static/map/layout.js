// Where each stage lies on the map. A stage is as wide as it has steps.

import { clamp, sum } from "../ui/math.js";

// A gap that holds a NAR or TR symbol, relative to one that holds an arrow.
const OPERATOR_GAP_WEIGHT = 1.9;
const GAP_FRACTION = 0.26;
const MIN_GAP = 5;
const MIN_RASTER_WIDTH = 10;
const INPUT_HEIGHT_FRACTION = 0.78;
/** The least mean width per stage, in pixels. A narrower map scrolls. */
export const MIN_SLOT_WIDTH = 36;

/**
 * @typedef {object} MapItem
 * @property {string} pick
 * @property {StageView} stage For the sound, the input stage, which has the same steps.
 * @property {StageView["kind"] | "sound"} kind
 * @property {Box} box
 * @property {number} gap The space to its left.
 */

/** @param {string} kind */
export function hasOperator(kind) {
  return kind === "nar" || kind === "tr" || kind === "pool";
}

/**
 * @param {StageView[]} stages
 * @param {Box} area For the rasters alone. It ends with a gap, for the arrow to the keyword.
 * @param {number} maxGap
 * @returns {MapItem[]}
 */
export function layOutMap(stages, area, maxGap) {
  const entries = [
    { pick: "sound", kind: /** @type {const} */ ("sound"), stage: stages[0] },
    ...stages.map((stage) => ({ pick: stage.name, kind: stage.kind, stage })),
  ];
  const gapWeights = entries.map(({ kind }, index) =>
    index ? (hasOperator(kind) ? OPERATOR_GAP_WEIGHT : 1) : 0,
  );
  const totalGapWeight = sum(gapWeights) + 1;
  const gapUnit = clamp((area.width * GAP_FRACTION) / totalGapWeight, MIN_GAP, maxGap);
  const widths = distributeWidth(
    entries.map(({ stage }) => stage.step_count),
    area.width - gapUnit * totalGapWeight,
  );
  let right = area.left;
  return entries.map((entry, index) => {
    const gap = gapWeights[index] * gapUnit;
    const left = right + gap;
    right = left + widths[index];
    const height = Math.round(area.height * (index < 2 ? INPUT_HEIGHT_FRACTION : 1));
    const top = Math.round(area.top + (area.height - height) / 2);
    return { ...entry, gap, box: { left: Math.round(left), top, width: Math.round(widths[index]), height } };
  });
}

/**
 * @param {number[]} stepCounts
 * @param {number} totalWidth
 * @returns {number[]} Widths in proportion to `stepCounts`, except that none is too thin to see.
 */
function distributeWidth(stepCounts, totalWidth) {
  const initialScale = totalWidth / sum(stepCounts);
  const wideCounts = stepCounts.filter((count) => count * initialScale >= MIN_RASTER_WIDTH);
  const thinWidth = (stepCounts.length - wideCounts.length) * MIN_RASTER_WIDTH;
  const scale = (totalWidth - thinWidth) / sum(wideCounts);
  return stepCounts.map((count) => (wideCounts.includes(count) ? count * scale : MIN_RASTER_WIDTH));
}

/** @param {Box} box */
export function getCenterX({ left, width }) {
  return left + width / 2;
}

/**
 * @param {MapItem[]} items
 * @param {number[]} labelWidths
 * @returns {boolean} Whether labels of these widths fit side by side under the items.
 */
export function canFitLabels(items, labelWidths) {
  return items.every(
    ({ box }, index) =>
      !index ||
      getCenterX(box) - getCenterX(items[index - 1].box) >=
        (labelWidths[index] + labelWidths[index - 1]) / 2 + 5,
  );
}
