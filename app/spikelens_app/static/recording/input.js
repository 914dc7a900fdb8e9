// A recording or an upload in progress. It takes the old answer's place, and the newest one wins.

import { showError } from "../shell/messages.js";
import { buildModelDescription, showRecording, state, subscribe, update } from "../store/store.js";
import { uploadRecording } from "../transport/client.js";
import { formatPercent } from "../ui/format.js";

export const ANALYZING_TEXT = "Analysing…";

/** @type {AbortController | undefined} */
let currentController;

/**
 * Aborts any earlier input. The new one ends, and the answer returns, when its controller aborts.
 * That also happens when the visitor picks another sound.
 * @param {string} activity
 */
export function beginInput(activity) {
  currentController?.abort();
  const controller = (currentController = new AbortController());
  update({ activity });

  // A sound that was already loading is older than this input, so it does not replace it.
  let isEarlierLoadPending = state.busy;
  let { fillRequest } = state;
  const unsubscribe = subscribe(["fillRequest", "busy"], () => {
    const isReplaced = state.fillRequest && state.fillRequest !== fillRequest && !isEarlierLoadPending;
    fillRequest = state.fillRequest;
    isEarlierLoadPending &&= state.busy;
    if (isReplaced) controller.abort();
  });
  controller.signal.addEventListener("abort", () => {
    unsubscribe();
    update({ activity: null });
  });
  return controller;
}

/**
 * @param {Blob} file
 * @param {string} title
 */
export async function uploadFile(file, title) {
  const { megabytes } = state.config.limits;
  if (file.size > megabytes * 1e6) {
    return showError(`The file is larger than the limit of ${megabytes} MB; trim it.`);
  }
  const controller = beginInput("Uploading…");
  const { signal } = controller;
  /** @param {number} fraction */
  const onProgress = (fraction) =>
    update({ activity: fraction < 1 ? `Uploading ${formatPercent(fraction)}` : ANALYZING_TEXT });
  try {
    await showRecording(await uploadRecording(file, buildModelDescription(), { signal, onProgress }), title);
  } catch (error) {
    if (!signal.aborted) showError(/** @type {Error} */ (error).message);
  } finally {
    controller.abort();
  }
}
