// The last seconds of a live stream, scrolling left: input spikes, levels, words and gaps.

import { state } from "../store/store.js";
import { observeSize, prefersReducedMotion } from "../ui/dom.js";
import { createRasterImage } from "./raster-image.js";

const LABEL_HEIGHT = 20;
const RASTER_HEIGHT = 76;
const LEVEL_HEIGHT = 18;
const RASTER_BOTTOM = LABEL_HEIGHT + RASTER_HEIGHT;
const TOTAL_HEIGHT = RASTER_BOTTOM + LEVEL_HEIGHT;
const MIN_VISIBLE_SECONDS = 4;
const MAX_PIXELS_PER_SECOND = 200;
const HISTORY_SECONDS = 20;
const MAX_EXTRAPOLATION_SECONDS = 0.1;

/**
 * @import {LiveRaster} from "../transport/speech-stream.js"
 * @typedef {{start: number, end: number}} Span
 */

export function createScope() {
  const canvas = document.createElement("canvas");
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", "The input spikes and the sound level of the last few seconds");
  canvas.style.height = `${TOTAL_HEIGHT}px`;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  /** @type {(Span & {image: HTMLCanvasElement, label: string | null})[]} */
  let sounds = [];
  /** @type {(Span & {level: number})[]} */
  let levels = [];
  /** @type {Span[]} */
  let gaps = [];
  let lastBlockTime = 0;
  let frameId = 0;

  /** Blocks come ten times a second, so the scroll position is extrapolated between them. */
  function draw() {
    const elapsedSeconds = prefersReducedMotion() ? Infinity : (performance.now() - lastBlockTime) / 1000;
    const now = (levels.at(-1)?.end ?? 0) + Math.min(elapsedSeconds, MAX_EXTRAPOLATION_SECONDS);
    const width = canvas.clientWidth;
    const pixelsPerSecond = Math.min(width / MIN_VISIBLE_SECONDS, MAX_PIXELS_PER_SECOND);
    /** @type {(span: Span) => [number, number]} The left edge and the width. */
    const locateSpan = ({ start, end }) => [
      width - (now - start) * pixelsPerSecond,
      (end - start) * pixelsPerSecond,
    ];
    const { colors } = state.config;
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, width, TOTAL_HEIGHT);
    context.font = "bold 15px system-ui, sans-serif";
    context.textAlign = "center";
    context.imageSmoothingEnabled = false;

    context.fillStyle = colors.textMuted.dark;
    for (const block of levels) {
      const [x, barWidth] = locateSpan(block);
      const barHeight = Math.max(block.level * (LEVEL_HEIGHT - 4), 1);
      context.fillRect(x, RASTER_BOTTOM + (LEVEL_HEIGHT - barHeight) / 2, barWidth - 1, barHeight);
    }
    context.fillStyle = colors.text.dark;
    for (const sound of sounds) {
      const [x, imageWidth] = locateSpan(sound);
      context.drawImage(sound.image, x, LABEL_HEIGHT, imageWidth, RASTER_HEIGHT);
      if (sound.label) context.fillText(sound.label, x + imageWidth / 2, LABEL_HEIGHT - 5, imageWidth);
    }
    for (const gap of gaps) {
      const [x, gapWidth] = locateSpan(gap);
      context.fillStyle = colors.grid.dark;
      context.fillRect(x, 0, gapWidth, RASTER_BOTTOM);
      context.fillStyle = colors.text.dark;
      context.fillText("not heard", x + gapWidth - pixelsPerSecond / 2, RASTER_BOTTOM / 2);
    }
    if (elapsedSeconds < MAX_EXTRAPOLATION_SECONDS) requestDraw();
  }

  function requestDraw() {
    cancelAnimationFrame(frameId);
    frameId = requestAnimationFrame(draw);
  }

  observeSize(canvas, () => {
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = TOTAL_HEIGHT * devicePixelRatio;
    draw();
  });

  return {
    element: canvas,

    clear() {
      [sounds, levels, gaps] = [[], [], []];
      requestDraw();
    },

    removeLabels() {
      sounds = sounds.map((sound) => ({ ...sound, label: "" }));
      requestDraw();
    },

    /** @param {import("../recording/listening.js").Block} block */
    addBlock({ level, end }) {
      const isRecent = (/** @type {Span} */ span) => span.end > end - HISTORY_SECONDS;
      levels = [...levels.filter(isRecent), { start: levels.at(-1)?.end ?? 0, end, level }];
      sounds = sounds.filter(isRecent);
      gaps = gaps.filter(isRecent);
      lastBlockTime = performance.now();
      requestDraw();
    },

    /**
     * @param {LiveRaster} raster it replaces an earlier raster of the same unfinished sound
     * @param {string | null} label null until the sound has ended as a word
     */
    addRaster(raster, label = null) {
      const { start } = raster;
      const end = start + (raster.step_count * raster.step_ms) / 1000;
      const previous = sounds.at(-1);
      if (previous?.label === null && previous.end > start) sounds.pop();
      sounds.push({ start, end, label, image: createRasterImage(raster, RASTER_HEIGHT) });
      requestDraw();
    },

    /** @type {(start: number, end: number) => void} */
    addGap: (start, end) => gaps.push({ start, end }),
  };
}
