// Restores the state from the URL: when the page opens, and on Back and Forward.

import { showError, showNotice } from "../shell/messages.js";
import { cancelHistoryWrite, findRecording } from "./history.js";
import { buildRequest, load, state, subscribe, update } from "./store.js";
import { parseQuery } from "./url.js";
import { reconcileSelection } from "./view.js";

export const LOAD_FAILED = "The page could not be loaded; check the connection and reload it.";
const RECORDING_GONE = "Your recording is no longer held in this tab, so this is an example instead.";
const LINK_UNUSABLE = "This link could not be opened as it is, so its changes to the network are left out.";

/** @param {string} text It is withdrawn when the visitor moves on from the default example. */
function showNoticeForExample(text) {
  const dismiss = showNotice(text);
  const previousView = state.view;
  const unsubscribe = subscribe(["view"], () => {
    if (state.view === previousView || state.example === state.config.default_example) return;
    dismiss();
    unsubscribe();
  });
}

/** @returns {Partial<State>} The state of the current history entry. */
function readEntry() {
  const changes = {
    ...parseQuery(location.search, state.config),
    masked: null,
    recording: null,
    playing: false,
  };
  if (changes.example) return changes;
  const recordingId = history.state?.recordingId;
  const recording = recordingId && findRecording(recordingId);
  if (recording) return { ...changes, recording, segmentIndex: history.state.segmentIndex };
  if (recordingId) showNoticeForExample(RECORDING_GONE);
  // These keys described a recording that is not here.
  return { ...changes, example: state.config.default_example, silenced: [], cell: null };
}

async function restoreEntry() {
  cancelHistoryWrite();
  const changes = { ...readEntry(), largeText: state.largeText, dark: state.dark };
  const isSameSubject = JSON.stringify(buildRequest(changes)) === JSON.stringify(buildRequest());
  if (state.view && isSameSubject && !state.busy) {
    update({ ...changes, ...reconcileSelection(state.view, { ...state, ...changes }) });
  } else {
    await load(changes, { history: "replace" });
  }
}

export async function startNavigation() {
  addEventListener("popstate", restoreEntry);
  const changes = readEntry();
  const { largeText, dark, model } = changes;
  update({ largeText, dark, model });
  const options = { history: /** @type {const} */ ("replace"), play: changes.cursor === null, muted: true };
  await load(changes, options);
  if (!state.view && changes.overrides && (await load({ ...changes, overrides: null }, options)))
    showNotice(LINK_UNUSABLE);
  if (!state.view && document.querySelector("#message .error")) showError(LOAD_FAILED);
}
