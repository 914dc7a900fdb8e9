// Calls to site/backend.py in the worker, one at a time.

const LOAD_FAILED =
  "The network could not be loaded into this browser. Check the connection and reload, or try a newer browser.";

/** @type {Promise<Worker> | undefined} */
let workerPromise;
/** @type {Promise<unknown>} */
let lastCall = Promise.resolve();
/** @type {(fraction: number) => void} */
let progressListener = () => {};

/** @param {(fraction: number) => void} listener */
export function onLoadProgress(listener) {
  progressListener = listener;
}

export function loadBackend() {
  return (workerPromise ??= new Promise((resolve, reject) => {
    const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    progressListener(0);
    worker.onerror = () => reject(new Error(LOAD_FAILED));
    worker.onmessage = ({ data }) => (data === "ready" ? resolve(worker) : progressListener(data));
  }));
}

/**
 * A call whose `signal` aborts while it waits for its turn is skipped.
 * @param {string} method
 * @param {object} parameters
 * @param {{buffers?: ArrayBufferView[], signal?: AbortSignal}} [options]
 * @returns {Promise<any>} JSON, or a Blob for a download
 */
export function callBackend(method, parameters, { buffers = [], signal } = {}) {
  const call = lastCall.then(async () => {
    const worker = await loadBackend();
    signal?.throwIfAborted();
    worker.postMessage({ method, parameters: JSON.stringify(parameters), buffers });
    const { data } = await new Promise((resolve) => (worker.onmessage = resolve));
    signal?.throwIfAborted();
    const [mediaType, content] = data;
    if (mediaType === "error") throw new Error(new TextDecoder().decode(content));
    if (mediaType === "application/json") return JSON.parse(new TextDecoder().decode(content));
    return new Blob([content], { type: mediaType });
  });
  lastCall = call.catch(() => {});
  return call;
}
