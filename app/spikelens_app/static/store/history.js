// Writes the state to the browser's history. A recording is kept in this tab, never in the URL.

import { state } from "./state.js";
import { formatQuery } from "./url.js";

// Safari throws after 100 changes of the URL in 30 seconds.
const REPLACE_INTERVAL_MS = 350;
const MAX_KEPT_RECORDINGS = 8;
const STORAGE_KEY = "spikelens-recording";

/** @type {Map<number, Recording>} The recordings that Back can return to, oldest first. */
const recordings = new Map();
/** @type {number | undefined} */
let replaceTimer;

/**
 * @param {Recording} recording
 */
function keepRecording(recording) {
  if (recordings.has(recording.id)) return;
  recordings.set(recording.id, recording);
  if (recordings.size > MAX_KEPT_RECORDINGS) recordings.delete([...recordings.keys()][0]);
  try {
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify(recording));
  } catch {
    // Storage is blocked or too small for it. A reload then says that the recording is gone.
  }
}

/**
 * @param {number} id
 * @returns {Recording | undefined}
 */
export function findRecording(id) {
  if (recordings.has(id)) return recordings.get(id);
  try {
    const recording = JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "null");
    return recording?.id === id ? recording : undefined;
  } catch {
    return undefined;
  }
}

/** @param {"push" | "replace"} mode */
function writeEntry(mode) {
  cancelHistoryWrite();
  const { recording, segmentIndex } = state;
  const entry = recording && { recordingId: recording.id, segmentIndex };
  const query = formatQuery(state);
  if (query === location.search && JSON.stringify(entry) === JSON.stringify(history.state)) return;
  if (recording) keepRecording(recording);
  // A relative URL keeps the user name and password of a link, which the browser requires.
  history[mode === "push" ? "pushState" : "replaceState"](entry, "", query || location.pathname);
}

/** @param {"push" | "replace"} mode */
export function writeHistory(mode) {
  if (!state.view) return;
  if (mode === "push") writeEntry(mode);
  else replaceTimer ??= setTimeout(() => writeEntry("replace"), REPLACE_INTERVAL_MS);
}

/** Completes the current entry before another is pushed. */
export function flushHistory() {
  if (replaceTimer !== undefined) writeEntry("replace");
}

export function cancelHistoryWrite() {
  clearTimeout(replaceTimer);
  replaceTimer = undefined;
}
