// The words that the model knows, in view before anyone speaks. Those with a clip can be heard.

import { showExample, showSegment, state, subscribe } from "../store/store.js";
import { createButton, createElement, getElement, setPressed } from "../ui/dom.js";

/** @type {(name: string, label: string) => HTMLElement} */
function createExampleButton(name, label) {
  return createButton(label, () => showExample(name), { "data-example": name });
}

/** @param {string} word */
function createWordChip(word) {
  if (Object.hasOwn(state.config.examples, word)) return createExampleButton(word, word);
  return createElement("span.word", { title: "There is no clip of this word: say it yourself." }, word);
}

export function mountVocabulary() {
  const container = getElement("#vocabulary");
  let shownKeywords = "";
  /** @type {{recording: Recording, segmentIndex: number} | null} */
  let latest = null;
  // Trying an example must not cost the visitor their own recording.
  const recordingButton = createButton(
    "Back to your recording",
    () => latest && showSegment(latest.recording, latest.segmentIndex),
    { id: "own-recording", class: "link", hidden: true },
  );
  getElement("#prompt").append(recordingButton);
  subscribe(["view"], () => {
    const keywords = state.view?.keywords;
    if (!keywords || JSON.stringify(keywords) === shownKeywords) return;
    shownKeywords = JSON.stringify(keywords);
    const failureButtons = Object.entries(state.config.examples).flatMap(([name, { failure }]) =>
      failure && !keywords.includes(name) ? createExampleButton(name, failure) : [],
    );
    const failures = createElement(
      "span.chips",
      {},
      createElement("span.note", {}, "or trip it up:"),
      failureButtons,
    );
    container.replaceChildren(...keywords.map(createWordChip), failures);
    const hasClips = keywords.some((word) => Object.hasOwn(state.config.examples, word));
    const invitation = hasClips ? "Say one, or pick one to hear it." : "Say one.";
    const words = keywords.length === 1 ? "this word" : `these ${keywords.length} words`;
    getElement("#vocabulary-prompt").textContent = `It knows ${words}. ${invitation}`;
  });
  subscribe(["view", "activity"], () => {
    const { recording, segmentIndex, example, activity } = state;
    if (recording) latest = { recording, segmentIndex };
    recordingButton.hidden = !latest || example === null;
    for (const button of container.querySelectorAll("button")) {
      setPressed(button, activity === null && button.dataset.example === example);
    }
  });
}
