// The "Say a word" button: one press, and the server's segmenter ends the recording.

import { clearError } from "../shell/messages.js";
import { showRecording, state, update } from "../store/store.js";
import { createButton, createElement } from "../ui/dom.js";
import { ANALYZING_TEXT, beginInput, uploadFile } from "./input.js";
import { PROBLEM_TEXTS, startListening } from "./listening.js";
import { createLevelMeter } from "./meter.js";
import { encodeWav } from "./samples.js";

const TITLE = "Your recording";
const MAX_RECORDING_SECONDS = 8;
/** A second press this soon is a double click, not a request to stop. */
const DOUBLE_CLICK_MS = 700;
const ACTIVITY_TEXTS = {
  opening: "Opening the microphone…",
  ok: "Say a word now",
  ...PROBLEM_TEXTS,
  // The whole recording is uploaded if the stream fails, so the visitor can go on speaking.
  offline: "Say a word, then press the red button",
};

export function createRecordButton() {
  const meter = createLevelMeter();
  const label = createElement("span.label");
  const button = createButton([meter.element, label], () => (handlePress ?? record)(), {
    id: "record",
    class: "primary",
  });
  /** @type {(() => void) | null} Set while recording. */
  let handlePress = null;

  /** @param {string | null} status null when idle */
  function renderButton(status) {
    button.classList.toggle("recording", status !== null);
    label.textContent = status === null ? "Say a word" : status === "opening" ? "One moment…" : "Listening…";
    meter.reset();
  }

  function record() {
    const controller = beginInput(ACTIVITY_TEXTS.opening);
    const startTime = performance.now();
    /** @type {import("./listening.js").Block[]} */
    const blocks = [];
    let hasWord = false;

    /** Without a word from the stream, the whole recording is analysed as a file. */
    function stopRecording() {
      listening.cancel();
      const samples = blocks.map((block) => block.samples);
      if (samples.length) uploadFile(encodeWav(samples, blocks[0].sampleRate), TITLE);
    }

    clearError();
    const listening = startListening({
      onStatus(status) {
        renderButton(status);
        update({ activity: ACTIVITY_TEXTS[status] });
      },
      onBlock(block) {
        blocks.push(block);
        meter.push(block.level);
        if (block.end >= Math.min(MAX_RECORDING_SECONDS, state.config.limits.seconds)) stopRecording();
      },
      async onWord({ recording }) {
        hasWord = true;
        listening.cancel();
        update({ activity: ANALYZING_TEXT });
        await showRecording(recording, TITLE);
        controller.abort();
      },
      onStop() {
        handlePress = null;
        renderButton(null);
        if (!hasWord) controller.abort();
      },
    });
    handlePress = () => performance.now() - startTime > DOUBLE_CLICK_MS && stopRecording();
    controller.signal.addEventListener("abort", listening.cancel);
  }

  renderButton(null);
  return button;
}
