// The words of a recording that has several.

import { buildModelDescription, createLatestRequest, showSegment, state, subscribe } from "../store/store.js";
import { createButton, createElement, getElement, setPressed } from "../ui/dom.js";
import { formatKeyword } from "../ui/format.js";
import { clamp } from "../ui/math.js";

// The most segments that the "predictions" view takes.
const BATCH_SIZE = 8;

const requestPredictions = createLatestRequest();

/** @type {(prediction: Prediction, segment: SegmentPayload) => (HTMLElement | string)[]} */
function createChipLabel(prediction, { start }) {
  return [createElement("strong", {}, formatKeyword(prediction)), ` ${start.toFixed(1)} s`];
}

/** @param {Recording} recording */
function createTimeline(recording) {
  const { segments, seconds } = recording;
  const blocks = segments.map(({ segment: { start, end } }, index) =>
    createElement("span", {
      style: `left: ${(start / seconds) * 100}%; width: ${((end - start) / seconds) * 100}%`,
      onclick: () => showSegment(recording, index),
    }),
  );
  const chips = segments.map((entry, index) =>
    createButton(createChipLabel(entry, entry.segment), () => showSegment(recording, index)),
  );
  return [
    createElement("p.note", {}, `${segments.length} words in ${seconds.toFixed(1)} seconds. Pick one:`),
    createElement("div.ribbon", { "aria-hidden": "true" }, blocks),
    createElement("div.chips", {}, chips),
  ];
}

/**
 * Labels every word with what the model on show hears in it.
 * @param {Recording} recording
 * @param {HTMLElement} timeline
 */
async function relabelWords({ segments }, timeline) {
  const model = buildModelDescription();
  const chips = timeline.querySelectorAll("button");
  for (let first = 0; first < segments.length; first += BATCH_SIZE) {
    const batch = segments.slice(first, first + BATCH_SIZE).map(({ segment }) => segment);
    /** @type {Prediction[] | null} */
    const predictions = await requestPredictions("predictions", { model, segments: batch });
    if (!predictions || !chips[0].isConnected) return;
    predictions.forEach((prediction, index) =>
      chips[first + index].replaceChildren(...createChipLabel(prediction, batch[index])),
    );
  }
}

export function mountTimeline() {
  const timeline = getElement("#timeline");
  /** @type {Recording | null} */
  let shownRecording = null;
  let labelledModel = "";
  subscribe(["view", "activity"], () => {
    const { recording, segmentIndex, activity } = state;
    timeline.hidden = !recording || recording.segments.length < 2 || activity !== null;
    if (!recording || timeline.hidden) return;
    if (recording !== shownRecording) {
      timeline.replaceChildren(...createTimeline(recording));
      shownRecording = recording;
      labelledModel = recording.labelledBy;
    }
    const model = JSON.stringify(buildModelDescription());
    if (model !== labelledModel) relabelWords(recording, timeline);
    labelledModel = model;
    timeline.querySelectorAll("button").forEach((chip, index) => setPressed(chip, index === segmentIndex));
    const chips = getElement(".chips", timeline);
    const { offsetTop, offsetHeight } = getElement("[aria-pressed=true]", chips);
    chips.scrollTop = clamp(chips.scrollTop, offsetTop + offsetHeight - chips.clientHeight, offsetTop);
    timeline
      .querySelectorAll(".ribbon span")
      .forEach((block, index) => block.classList.toggle("current", index === segmentIndex));
  });
}
