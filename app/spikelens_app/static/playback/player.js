// Plays what the network heard, and moves the map's fill or the cursor in time with it.

import { commitChanges } from "../store/state.js";
import { state, subscribe, update } from "../store/store.js";
import { getDuration } from "../store/view.js";
import { prefersReducedMotion } from "../ui/dom.js";
import { getFillDuration } from "./timing.js";

const SOUND_DURATION_MS = 1000;
const MAX_DRIFT_MS = 60;

const audio = new Audio();
let animationFrame = 0;
let speed = 1;

/** @param {number} nextSpeed */
export function setSpeed(nextSpeed) {
  speed = nextSpeed;
  if (state.playing) audio.playbackRate = speed;
}

function stopPlayback() {
  cancelAnimationFrame(animationFrame);
  audio.pause();
}

/**
 * @param {AnalysisView} view
 * @param {number} time
 * @param {number} rate
 */
function startSound(view, time, rate) {
  if (time >= SOUND_DURATION_MS) return;
  const source = `data:audio/wav;base64,${view.wav}`;
  if (audio.src !== source) audio.src = source;
  audio.currentTime = time / 1000;
  audio.playbackRate = rate;
  // Without a loudspeaker, or permission to play, the animation still runs.
  audio.play().catch(() => {});
}

/**
 * @param {number} startTime
 * @param {() => number} getRate
 * @param {(time: number) => boolean} onFrame Returns whether to go on.
 */
function runClock(startTime, getRate, onFrame) {
  let [time, previousTimestamp] = [startTime, performance.now()];
  function advanceClock() {
    const timestamp = performance.now();
    time += (timestamp - previousTimestamp) * getRate();
    previousTimestamp = timestamp;
    const soundTime = audio.currentTime * 1000;
    const isSounding = !audio.paused && soundTime > startTime;
    if (isSounding && Math.abs(soundTime - time) > MAX_DRIFT_MS) time += (soundTime - time) / 4;
    if (onFrame(time)) animationFrame = requestAnimationFrame(advanceClock);
  }
  advanceClock();
}

function fillMap() {
  const { view, fillRequest } = state;
  stopPlayback();
  if (!view || !fillRequest) return;
  if (!fillRequest.muted) startSound(view, 0, 1);
  if (prefersReducedMotion()) return;
  runClock(
    0,
    () => 1,
    (time) => {
      const isFilling = time < getFillDuration(view);
      commitChanges({ fillTime: isFilling ? time : null });
      return isFilling;
    },
  );
}

/** Plays from the cursor, or from the start. */
export function play() {
  const { view } = state;
  if (!view) return;
  stopPlayback();
  const startTime = state.cursor ?? 0;
  update({ playing: true, fillTime: null });
  startSound(view, startTime, speed);
  runClock(
    startTime,
    () => speed,
    (time) => {
      if (!state.playing) audio.pause();
      else if (time < getDuration(view)) commitChanges({ cursor: time });
      else update({ cursor: null, playing: false });
      return state.playing;
    },
  );
}

/** @param {number | null} cursor In ms. null, or a time past the end, shows the whole run. */
export function pauseAt(cursor) {
  stopPlayback();
  const isInside = state.view && cursor !== null && cursor < getDuration(state.view);
  update({ playing: false, fillTime: null, cursor: isInside ? Math.max(cursor, 0) : null });
}

export function mountPlayer() {
  subscribe(["view"], fillMap);
  // The microphone must not hear the loudspeaker.
  subscribe(["activity"], () => state.activity !== null && pauseAt(null));
  // Safari lets an element play after a request only if a gesture has loaded it before.
  addEventListener("click", () => audio.src || audio.load(), { capture: true, once: true });
}
