// A live raster as a canvas, with one column of pixels per step.

import { decodeBase64 } from "../figures/decode.js";
import { state } from "../store/store.js";

/**
 * Neurons that share a row of pixels show their maximum, so no spike vanishes.
 * @param {import("../transport/speech-stream.js").LiveRaster} raster
 * @param {number} height in pixels
 */
export function createRasterImage(raster, height) {
  const { step_count: stepCount, neuron_count: neuronCount } = raster;
  const bytes = decodeBase64(raster.bits);
  const canvas = Object.assign(document.createElement("canvas"), { width: stepCount, height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const rowHeight = Math.ceil(height / neuronCount);
  context.fillStyle = state.config.colors.spike1.dark;
  for (let index = 0; index < stepCount * neuronCount; index++) {
    const hasSpike = bytes[index >> 3] & (0x80 >> (index % 8));
    if (!hasSpike) continue;
    const row = Math.floor(((index % neuronCount) * height) / neuronCount);
    context.fillRect(Math.floor(index / neuronCount), height - row - rowHeight, 1, rowHeight);
  }
  return canvas;
}
