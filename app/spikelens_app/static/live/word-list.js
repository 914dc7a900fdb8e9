// The words heard live, newest first. Each opens on the map.

import { buildModelDescription, createLatestRequest } from "../store/store.js";
import { createButton, createElement } from "../ui/dom.js";
import { formatEnergy, formatKeyword } from "../ui/format.js";

const MAX_WORD_COUNT = 24;
const PREDICTION_BATCH_SIZE = 8;

const requestPredictions = createLatestRequest();

/** @param {Prediction & {energy_uj?: number}} prediction */
function createChipLabel(prediction) {
  const energy = prediction.energy_uj === undefined ? "" : ` ${formatEnergy(prediction.energy_uj)}`;
  return [createElement("strong", {}, formatKeyword(prediction)), energy];
}

/** @param {(recording: RecordingView) => void} onSelect */
export function createWordList(onSelect) {
  const element = createElement("div.chips", { role: "log", "aria-label": "The words heard" });
  /** @type {WeakMap<Element, SegmentPayload>} */
  const segmentsByChip = new WeakMap();

  /** @param {HTMLElement} item */
  function prependItem(item) {
    element.prepend(item);
    element.children[MAX_WORD_COUNT]?.remove();
  }

  return {
    element,

    /** @param {RecordingView} recording */
    addWord(recording) {
      const [entry] = recording.segments;
      const chip = createButton(createChipLabel(entry), () => onSelect(recording));
      segmentsByChip.set(chip, entry.segment);
      prependItem(chip);
    },

    /** @type {(start: number, end: number) => void} */
    addGap: (start, end) =>
      prependItem(createElement("span.gap.problem", {}, `${Math.round(end - start)} s not heard`)),

    /** Labels every word with what the current model hears in it. */
    async relabelWords() {
      const model = buildModelDescription();
      const chips = [...element.querySelectorAll("button")];
      while (chips.length) {
        const batch = chips.splice(0, PREDICTION_BATCH_SIZE);
        const segments = batch.map((chip) => segmentsByChip.get(chip));
        /** @type {Prediction[] | null} */
        const predictions = await requestPredictions("predictions", { model, segments });
        if (!predictions) return;
        batch.forEach((chip, index) => chip.replaceChildren(...createChipLabel(predictions[index])));
      }
    },
  };
}
