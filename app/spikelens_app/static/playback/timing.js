// The clock of the map's fill, in which each stage starts a little after the one before it.

import { getDuration } from "../store/view.js";

// By how much the last stage follows the sound.
const TOTAL_LAG_MS = 500;

/** @param {AnalysisView} view */
export function getFillLag(view) {
  return TOTAL_LAG_MS / view.stages.length;
}

/** @param {AnalysisView} view */
export function getFillDuration(view) {
  return Math.max(...view.stages.map((stage) => stage.step_count * stage.step_ms)) + TOTAL_LAG_MS;
}

/**
 * @param {AnalysisView} view
 * @param {Pick<State, "fillTime" | "cursor">} playback
 * @returns {number | null} How far the readout has got in ms, or null if it has finished.
 */
export function getReadoutTime(view, { fillTime, cursor }) {
  if (fillTime === null) return cursor;
  // The readout may run on after the last raster. In a fill it finishes with it.
  return ((fillTime - TOTAL_LAG_MS) / (getFillDuration(view) - TOTAL_LAG_MS)) * getDuration(view);
}
