// The words taught to the model on show, with the buttons to forget one and to download the model.

import { createLatestRequest, state, subscribe } from "../store/store.js";
import { createButton, createElement } from "../ui/dom.js";
import { downloadBlob } from "../ui/download.js";
import { forgetWord, listOutdatedWords, listTaughtWords } from "./storage.js";

const FILE_NAME = "spikelens-taught.safetensors";
const INTRODUCTION =
  "A new word is one more neuron at the end of the network, worked out from your five takes. It stays in this browser.";

const requestCheckpoint = createLatestRequest();

async function downloadModel() {
  const model = { name: state.model, taught_words: listTaughtWords(state.model) };
  const checkpoint = await requestCheckpoint("checkpoint", { model });
  if (checkpoint) downloadBlob(checkpoint, FILE_NAME);
}

/** @param {(word: string) => void} onForget */
export function createTaughtWordList(onForget) {
  const element = createElement("div.taught-words");

  /** @type {(label: string, words: string[]) => HTMLElement | null} */
  function createChips(label, words) {
    const chips = words.map((word) => {
      const handleClick = () => {
        onForget(word);
        forgetWord(state.model, word);
      };
      const forgetButton = createButton("Forget", handleClick, {
        class: "link",
        "aria-label": `Forget ${word}`,
      });
      return createElement("span.taught-word", {}, createElement("strong", {}, word), forgetButton);
    });
    return words.length ? createElement("div.chips", {}, createElement("span.note", {}, label), chips) : null;
  }

  subscribe(["taughtWords", "model"], () => {
    const words = listTaughtWords(state.model).map(({ word }) => word);
    const downloadRow = createElement(
      "p",
      {},
      createButton("Download the model", downloadModel, { id: "download-model", class: "link" }),
      " to use it with ",
      createElement("code", {}, "spikelens classify --model"),
    );
    const children = [
      createChips("Kept in this browser:", words),
      createChips("The model has changed, so teach these again:", listOutdatedWords(state.model)),
      words.length ? downloadRow : createElement("p", {}, INTRODUCTION),
    ];
    element.replaceChildren(...children.filter((child) => child !== null));
  });
  return element;
}
