// HTTP requests to the server. It keeps no state, so any request can be repeated.

import { buildUrl, UNREACHABLE_MESSAGE } from "./urls.js";

const RETRY_DELAYS_MS = [300, 700];
const GATEWAY_ERROR_STATUSES = [502, 504];

/**
 * @param {number} status
 * @param {string} responseText
 */
function createResponseError(status, responseText) {
  if (GATEWAY_ERROR_STATUSES.includes(status)) return new Error(UNREACHABLE_MESSAGE);
  if (status === 401) return new Error("The demo needs its password; reload the page to enter it.");
  try {
    return new Error(JSON.parse(responseText).detail);
  } catch {
    return new Error(`The server answered with error ${status}; please try again.`);
  }
}

/**
 * Runs a view, and retries briefly if a server has just gone away.
 * @param {string} name
 * @param {object} body
 * @param {{signal?: AbortSignal}} [options]
 * @returns {Promise<any>} JSON, or a Blob for a download. Rejects with a message for the visitor.
 */
export async function requestView(name, body, { signal } = {}) {
  const headers = { "content-type": "application/json" };
  const options = { method: "POST", headers, body: JSON.stringify(body), signal };
  const sendRequest = () => fetch(buildUrl(`views/${name}`), options).catch(() => null);

  let response = await sendRequest();
  for (const delayMs of RETRY_DELAYS_MS) {
    if (signal?.aborted || (response && !GATEWAY_ERROR_STATUSES.includes(response.status))) break;
    await new Promise((resolve) => setTimeout(resolve, delayMs));
    response = await sendRequest();
  }
  signal?.throwIfAborted();
  if (!response) throw new Error(UNREACHABLE_MESSAGE);
  if (!response.ok) throw createResponseError(response.status, await response.text());
  const isJson = response.headers.get("content-type") === "application/json";
  return (isJson ? response.json() : response.blob()).catch(() => {
    signal?.throwIfAborted();
    throw new Error(UNREACHABLE_MESSAGE);
  });
}

/**
 * Uploads an audio file. This uses XMLHttpRequest because fetch reports no upload progress.
 * @param {Blob} file
 * @param {object} model a model description
 * @param {{signal: AbortSignal, onProgress: (fraction: number) => void}} options
 * @returns {Promise<RecordingView>}
 */
export function uploadRecording(file, model, { signal, onProgress }) {
  const form = new FormData();
  form.append("model", JSON.stringify(model));
  form.append("file", file, "recording");
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onload = () =>
      request.status === 200
        ? resolve(JSON.parse(request.responseText))
        : reject(createResponseError(request.status, request.responseText));
    request.onerror = () => reject(new Error(UNREACHABLE_MESSAGE));
    request.onabort = () => reject(signal.reason);
    signal.addEventListener("abort", () => request.abort());
    request.open("POST", buildUrl("recording"));
    request.send(form);
  });
}

export function openLiveSocket() {
  return new WebSocket(buildUrl("listen").replace("http", "ws"));
}
