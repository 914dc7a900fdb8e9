// Every change to the state goes through here, so that controls, figures and the URL agree.

import { clearError, showError } from "../shell/messages.js";
import { requestView } from "../transport/client.js";
import { flushHistory, writeHistory } from "./history.js";
import { commitChanges, notifySubscribers, state, subscribe } from "./state.js";
import { registerUrlParameter } from "./url.js";
import { decodeView, reconcileSelection } from "./view.js";

export { registerUrlParameter, state, subscribe };

/** @typedef {{history?: "push" | "replace"}} HistoryOptions */

const NEW_SOUND = { silenced: [], cell: null, masked: null, zoom: null, cursor: null };

let pendingRequestCount = 0;
/** @type {Partial<State>} The changes of the `load` that is in flight. */
let pendingChanges = {};

/**
 * Changes keys that need no new analysis.
 * @param {Partial<State>} changes
 * @param {HistoryOptions} options
 */
export function update(changes, { history = "replace" } = {}) {
  if (history === "push") flushHistory();
  commitChanges(changes);
  writeHistory(history);
}

/**
 * Changes keys of `state.parameters`. An undefined value removes its key from the URL.
 * @param {State["parameters"]} parameters
 * @param {HistoryOptions} options
 */
export function setParameters(parameters, options = {}) {
  update({ parameters: { ...state.parameters, ...parameters } }, options);
}

/**
 * Counts `promise` in `state.busy` until it settles.
 * @template T
 * @param {Promise<T>} promise
 */
async function trackBusy(promise) {
  commitChanges({ busy: ++pendingRequestCount > 0 });
  try {
    return await promise;
  } finally {
    // The caller draws the response first, and may request more.
    setTimeout(() => commitChanges({ busy: --pendingRequestCount > 0 }));
  }
}

/**
 * Returns a function that requests a view, and aborts its own previous request.
 * It resolves to null if it was superseded, or if it failed, in which case the error is shown.
 * @param {() => void} onError
 */
export function createLatestRequest(onError = () => {}) {
  let latestController = new AbortController();
  let dismissError = () => {};
  /** @type {(name: string, body: object) => Promise<any>} */
  return async (name, body) => {
    latestController.abort();
    latestController = new AbortController();
    const { signal } = latestController;
    try {
      const response = await trackBusy(requestView(name, body, { signal }));
      dismissError();
      return signal.aborted ? null : response;
    } catch (error) {
      if (signal.aborted) return null;
      dismissError = showError(/** @type {Error} */ (error).message);
      onError();
      return null;
    }
  };
}

const requestAnalysis = createLatestRequest(() => {
  const rejectedKeys = Object.keys(pendingChanges);
  pendingChanges = {};
  notifySubscribers(rejectedKeys);
});

/**
 * @param {Partial<State>} changes
 * @returns {ModelDescription}
 */
export function buildModelDescription(changes = {}) {
  const { model, overrides, taughtWords } = { ...state, ...changes };
  return {
    name: model,
    overrides,
    taught_words: Object.hasOwn(taughtWords, model) ? taughtWords[model] : [],
  };
}

/**
 * @param {Partial<State>} changes
 * @returns {AnalysisRequest} The request for what is on show, with `changes` applied.
 */
export function buildRequest(changes = {}) {
  const { example, recording, segmentIndex, silenced, energyConstants } = { ...state, ...changes };
  return {
    model: buildModelDescription(changes),
    example,
    segment: example === null && recording ? recording.segments[segmentIndex].segment : null,
    silenced,
    energy_constants: energyConstants,
  };
}

/**
 * Requests the analysis that `changes` describe, and commits them together with it.
 * The changes of an earlier call that is still in flight are carried along.
 * @param {Partial<State>} changes
 * @param {HistoryOptions & {play?: boolean, muted?: boolean}} options
 * @returns {Promise<boolean>} false if nothing changed, because it failed or was superseded.
 */
export async function load(changes, { history = "push", play = false, muted = false } = {}) {
  pendingChanges = { ...pendingChanges, ...changes };
  const response = await requestAnalysis("analysis", buildRequest(pendingChanges));
  if (!response) return false;
  const view = decodeView(response);
  const selection = reconcileSelection(view, { ...state, ...pendingChanges });
  const fillRequest = play ? { muted } : null;
  const committed = { ...pendingChanges, ...selection, view, fillRequest, playing: false, fillTime: null };
  pendingChanges = {};
  clearError();
  update(committed, { history });
  return true;
}

/** @param {string} name */
export function showExample(name) {
  return load({ ...NEW_SOUND, example: name, recording: null, segmentIndex: 0 }, { play: true });
}

/**
 * @param {RecordingView} recordingView
 * @param {string} title What the visitor calls it, such as its file name.
 * @param {HistoryOptions & {play?: boolean, muted?: boolean}} options
 */
export function showRecording(recordingView, title, options = {}) {
  const labelledBy = JSON.stringify(buildModelDescription());
  const recording = { ...recordingView, title, labelledBy, id: Math.random() };
  const subject = { example: null, recording, segmentIndex: recording.selected };
  return load({ ...NEW_SOUND, ...subject, activity: null }, { play: true, ...options });
}

/**
 * @param {Recording} recording
 * @param {number} segmentIndex
 */
export function showSegment(recording, segmentIndex) {
  return load({ ...NEW_SOUND, example: null, recording, segmentIndex }, { play: true });
}

/** @param {string} model */
export function showModel(model) {
  return load({ model, overrides: null, cell: null, masked: null, zoom: null, silenced: [] });
}

/**
 * Opens a part of the network in the detail panel.
 * @param {string} pick
 * @param {Cell | null} cell
 */
export function showPick(pick, cell = null) {
  update({ tab: "explore", lesson: 0, pick, cell, zoom: null }, { history: "push" });
}
