// The microphone, streamed to the server's segmenter. Recording, live mode and teaching all use it.

import { showError } from "../shell/messages.js";
import { buildModelDescription } from "../store/store.js";
import { openLiveSocket as openSocket } from "../transport/client.js";
import { SpeechStream } from "../transport/speech-stream.js";
import { captureMicrophone } from "./microphone.js";
import { computeLevel } from "./samples.js";

const MUTED_TIMEOUT_MS = 3000;
const STATUS_INTERVAL_MS = 200;
/** What the visitor reads for each status that is a problem. */
export const PROBLEM_TEXTS = {
  muted: "Not hearing: the microphone is sending no sound. Is it muted?",
  offline: "Not hearing: the server is not answering. Trying again…",
  slow: "The connection is slow, so words will appear late.",
};

/**
 * @import {StreamOptions} from "../transport/speech-stream.js"
 * @typedef {keyof typeof PROBLEM_TEXTS} Problem
 * @typedef {"opening" | "ok" | Problem} ListeningStatus
 * @typedef {{samples: Int16Array<ArrayBuffer>, sampleRate: number, level: number, end: number}} Block
 * @typedef {Pick<StreamOptions, "onWord" | "onRaster" | "onGap" | "newWord"> & {
 *   onBlock: (block: Block) => void,
 *   onStatus: (status: ListeningStatus) => void,
 *   onStop: () => void,
 * }} ListeningHandlers
 * @typedef {{cancel: () => void, finish: () => void, reconnect: () => void}} Listening
 */

/** @type {Listening | undefined} */
let currentListening;

export function cancelListening() {
  currentListening?.cancel();
}

/**
 * Takes the microphone over from any other user of it. Call it during a click.
 * `onStop` runs exactly once, whatever ends the listening.
 * @param {ListeningHandlers} handlers
 * @returns {Listening} `finish` still reports a word in progress, and `cancel` does not
 */
export function startListening({ onBlock, onStatus, onStop, ...streamHandlers }) {
  cancelListening();
  const controller = new AbortController();
  /** @type {SpeechStream | undefined} */
  let stream;
  /** @type {ListeningStatus} */
  let status = "opening";
  let lastSoundTime = 0;

  function cancel() {
    stream?.disconnect();
    controller.abort();
  }

  function finish() {
    stream?.finish();
    controller.abort();
  }

  /** @param {Error} error */
  function onError(error) {
    if (controller.signal.aborted) return;
    cancel();
    showError(error.message);
  }

  function updateStatus() {
    if (!stream) return;
    const isMuted = performance.now() - lastSoundTime > MUTED_TIMEOUT_MS;
    const newStatus = isMuted && stream.status === "ok" ? "muted" : stream.status;
    if (newStatus !== status) onStatus((status = newStatus));
  }

  /** @type {(samples: Int16Array<ArrayBuffer>, sampleRate: number) => void} */
  function handleBlock(samples, sampleRate) {
    if (!stream || samples.some(Boolean)) lastSoundTime = performance.now();
    const getModel = buildModelDescription;
    stream ??= new SpeechStream({ sampleRate, openSocket, getModel, onError, ...streamHandlers });
    stream.push(samples);
    updateStatus();
    onBlock({ samples, sampleRate, level: computeLevel(samples), end: stream.capturedSeconds });
  }

  // A suspended AudioContext delivers no blocks, so the status needs a clock of its own.
  const statusTimer = setInterval(updateStatus, STATUS_INTERVAL_MS);
  controller.signal.addEventListener("abort", () => {
    clearInterval(statusTimer);
    onStop();
  });
  onStatus(status);
  captureMicrophone({ signal: controller.signal, onBlock: handleBlock, onError }).catch(onError);
  return (currentListening = { cancel, finish, reconnect: () => stream?.disconnect() });
}
