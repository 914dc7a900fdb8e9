// Opening and releasing the microphone.

import { buildUrl, UNREACHABLE_MESSAGE } from "../transport/urls.js";

/** @type {Record<string, string>} */
const ADVICE_BY_ERROR_NAME = {
  NotAllowedError:
    "The microphone is blocked. Allow it from the icon beside the address bar, then try again. Uploading still works.",
  NotFoundError: "No microphone was found. Plug one in, or upload a file.",
};
const DEFAULT_ADVICE = "The microphone could not be opened; another program may be using it.";
const INSECURE_CONTEXT_ADVICE =
  "Browsers give the microphone only to pages on HTTPS or localhost. Uploads and examples still work.";
const UNPLUGGED_ADVICE = "The microphone was disconnected. Plug it in, then try again.";
// Processing meant for calls removes the quiet starts and ends of words.
const CONSTRAINTS = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };

/**
 * Captures mono 16-bit blocks until `signal` aborts, which releases the microphone.
 * Call it during a click: Safari suspends an AudioContext that is created later.
 * @param {object} options
 * @param {AbortSignal} options.signal
 * @param {(samples: Int16Array<ArrayBuffer>, sampleRate: number) => void} options.onBlock
 * @param {(error: Error) => void} options.onError
 */
export async function captureMicrophone({ signal, onBlock, onError }) {
  if (!navigator.mediaDevices) throw new Error(INSECURE_CONTEXT_ADVICE);
  const context = new AudioContext();
  /** @param {() => void} release */
  const releaseOnAbort = (release) =>
    signal.aborted ? release() : signal.addEventListener("abort", release);
  // iOS also suspends the context for a phone call or a locked screen.
  const resumeContext = () => context.resume().catch(() => {});
  resumeContext();
  document.addEventListener("visibilitychange", resumeContext, { signal });
  releaseOnAbort(() => context.close());

  // This comes first, so that capture starts as soon as the microphone opens.
  await context.audioWorklet.addModule(buildUrl("static/recording/capture-worklet.js")).catch(() => {
    throw new Error(UNREACHABLE_MESSAGE);
  });
  signal.throwIfAborted();
  const stream = await navigator.mediaDevices.getUserMedia({ audio: CONSTRAINTS }).catch((error) => {
    throw new Error(ADVICE_BY_ERROR_NAME[error.name] ?? DEFAULT_ADVICE);
  });
  for (const track of stream.getTracks()) {
    releaseOnAbort(() => track.stop());
    track.onended = () => onError(new Error(UNPLUGGED_ADVICE));
  }
  signal.throwIfAborted();
  const capture = new AudioWorkletNode(context, "capture", { numberOfOutputs: 0 });
  capture.port.onmessage = ({ data }) => onBlock(data, context.sampleRate);
  releaseOnAbort(() => (capture.port.onmessage = null));
  context.createMediaStreamSource(stream).connect(capture);
  resumeContext();
}
