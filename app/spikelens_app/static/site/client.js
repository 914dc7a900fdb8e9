// The static site's replacement for transport/client.js: the same exports, with no server.

import { buildUrl } from "../transport/urls.js";
import { callBackend } from "./backend.js";
import { BackendSocket } from "./socket.js";

const SAMPLE_RATE = 16_000;
const UNDECODABLE_MESSAGE =
  "This browser cannot read the file as audio; try WAV, MP3, M4A, FLAC, Ogg or WebM.";

/** @type {Promise<{name: string, body: object, response: object}[]>} computed by the builder */
const openingViews = fetch(buildUrl("opening.json")).then((response) => response.json());

/** @type {typeof import("../transport/client.js").requestView} */
export async function requestView(name, body, { signal } = {}) {
  const text = JSON.stringify(body);
  const view = (await openingViews).find(
    (entry) => entry.name === name && JSON.stringify(entry.body) === text,
  );
  if (view) return structuredClone(view.response);
  return callBackend("respond_to_view", { name, body: text }, { signal });
}

/** @type {typeof import("../transport/client.js").uploadRecording} */
export async function uploadRecording(file, model, { signal, onProgress }) {
  onProgress(1);
  const context = new OfflineAudioContext(1, 1, SAMPLE_RATE);
  const audio = await context.decodeAudioData(await file.arrayBuffer()).catch(() => {
    throw new Error(UNDECODABLE_MESSAGE);
  });
  const buffers = Array.from({ length: audio.numberOfChannels }, (_, index) => audio.getChannelData(index));
  return callBackend("analyze_upload", { model }, { buffers, signal });
}

/** @type {typeof import("../transport/client.js").openLiveSocket} */
export function openLiveSocket() {
  return /** @type {any} */ (new BackendSocket());
}
