// Replay, slow motion, the time slider and the unit of time.

import { state, subscribe, update } from "../store/store.js";
import { getDuration } from "../store/view.js";
import { createSegmented } from "../ui/controls.js";
import { createButton, createElement, createInput, getElement, setPressed } from "../ui/dom.js";
import { pauseAt, play, setSpeed } from "./player.js";

const SLOW_SPEED = 0.25;

function getStepMs() {
  return state.view?.stages[0].step_ms ?? 1;
}

function togglePlayback() {
  if (state.playing) pauseAt(state.cursor);
  else play();
}

/** @param {KeyboardEvent} event */
function handleKey(event) {
  const target = /** @type {Element} */ (event.target);
  const isModified = event.ctrlKey || event.metaKey || event.altKey;
  if (state.tab !== "explore" || isModified || event.defaultPrevented) return;
  if (target.closest("select, dialog, input:not([type=range])")) return;
  if (event.key === "," || event.key === ".") {
    const step = Math.floor((state.cursor ?? 0) / getStepMs());
    pauseAt((step + (event.key === "." ? 1 : -1)) * getStepMs());
  } else if (event.key === " " && !target.closest("button, summary")) {
    event.preventDefault();
    togglePlayback();
  }
}

/** @param {AnalysisView} view */
function describeCursor(view) {
  if (state.cursor === null) return "the end";
  const step = Math.floor(state.cursor / view.readout_step_ms);
  const [leader] = view.evidence.reduce((best, entry) => (entry[1][step] > best[1][step] ? entry : best));
  return `${Math.round(state.cursor)} ms: “${leader}” leads`;
}

export function mountPlaybackControls() {
  const playButton = createButton("", togglePlayback, { id: "play" });
  const slowButton = createButton("Slow", () => {
    const isSlow = slowButton.getAttribute("aria-pressed") === "false";
    setPressed(slowButton, isSlow);
    setSpeed(isSlow ? SLOW_SPEED : 1);
  });
  setPressed(slowButton, false);
  const slider = createInput({ id: "cursor", type: "range", min: 0, "aria-label": "Time" });
  slider.addEventListener("input", () => pauseAt(slider.valueAsNumber));
  /** @type {[State["unit"], string][]} */
  const units = [
    ["steps", "steps"],
    ["ms", "ms"],
  ];
  const unitControl = createSegmented("Unit of time", units, (unit) => update({ unit }));
  getElement("#map-toolbar").append(
    createElement("div.playback", {}, playButton, slider, slowButton, unitControl.element),
  );

  addEventListener("keydown", handleKey);
  subscribe(
    ["view"],
    () => state.view && Object.assign(slider, { max: getDuration(state.view), step: getStepMs() }),
  );
  subscribe(["unit"], () => unitControl.setValue(state.unit));
  subscribe(["view", "cursor", "playing"], () => {
    const { view, cursor, playing } = state;
    const label = playing ? "Pause" : cursor === null ? "Replay" : "Play";
    if (playButton.textContent !== label) playButton.textContent = label;
    playButton.classList.toggle("playing", playing);
    if (!view) return;
    slider.valueAsNumber = cursor ?? getDuration(view);
    if (!playing) slider.setAttribute("aria-valuetext", describeCursor(view));
  });
}
