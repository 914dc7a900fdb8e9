// Live mode: the input spikes as they happen, and each word as it ends.

import { PROBLEM_TEXTS, startListening } from "../recording/listening.js";
import { clearError } from "../shell/messages.js";
import { buildModelDescription, showRecording, subscribe } from "../store/store.js";
import { createButton, createElement } from "../ui/dom.js";
import { formatKeyword } from "../ui/format.js";
import { createDrawer } from "../recording/drawer.js";
import { createScope } from "./scope.js";
import { createWordList } from "./word-list.js";

const TITLE = "Heard live";
const STATUS_TEXTS = {
  opening: "Opening the microphone…",
  ok: "Listening. Say words one at a time.",
  stopped: "Stopped. Pick a word to open it.",
  ...PROBLEM_TEXTS,
};

/** @param {{secondary: HTMLElement, drawer: HTMLElement}} slots */
export function mountLive(slots) {
  /** @type {import("../recording/listening.js").Listening | null} */
  let listening = null;
  const scope = createScope();
  // The microphone would hear a word that is played while it is open.
  const wordList = createWordList((recording) => showRecording(recording, TITLE, { play: !listening }));
  const statusText = createElement("p", { id: "live-status", role: "status" });
  const toggleButton = createButton("", () => (listening ? listening.finish() : listen()), {
    id: "live-toggle",
  });
  const drawer = createDrawer(slots, {
    id: "live",
    label: "Listen live",
    header: [statusText, toggleButton],
    content: [createElement("div.scope.night", {}, scope.element), wordList.element],
    onOpen: listen,
    onClose: () => listening?.cancel(),
  });

  /** @param {keyof typeof STATUS_TEXTS} status */
  function renderStatus(status) {
    drawer.dataset.status = status;
    statusText.textContent = STATUS_TEXTS[status];
    statusText.classList.toggle("problem", status in PROBLEM_TEXTS);
    toggleButton.textContent = status === "stopped" ? "Listen again" : "Stop listening";
  }

  function listen() {
    clearError();
    scope.clear();
    listening = startListening({
      onStatus: renderStatus,
      onBlock: scope.addBlock,
      onRaster: scope.addRaster,
      onWord({ raster, recording }, isServerCrowded) {
        scope.addRaster(raster, formatKeyword(recording.segments[0]));
        wordList.addWord(recording);
        if (!isServerCrowded) showRecording(recording, TITLE, { play: false, history: "replace" });
      },
      onGap(start, end) {
        scope.addGap(start, end);
        wordList.addGap(start, end);
      },
      onStop() {
        listening = null;
        renderStatus("stopped");
      },
    });
  }

  let labelledBy = "";
  subscribe(["model", "overrides", "taughtWords"], () => {
    const model = JSON.stringify(buildModelDescription());
    if (model === labelledBy) return;
    labelledBy = model;
    listening?.reconnect();
    scope.removeLabels();
    wordList.relabelWords();
  });
}
