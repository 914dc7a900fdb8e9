// Runs on the audio thread, and posts the microphone's samples as mono 16-bit blocks.

const BLOCKS_PER_SECOND = 10;
const DECAY = 0.99; // per render quantum, so averages span about 0.3 s
const INVERTED_CORRELATION = -0.5;

/** @type {{sampleRate: number, registerProcessor: Function, AudioWorkletProcessor: new () => {port: MessagePort}}} */
const workletScope = /** @type {any} */ (globalThis);

class CaptureProcessor extends workletScope.AudioWorkletProcessor {
  #block = new Int16Array(Math.round(workletScope.sampleRate / BLOCKS_PER_SECOND));
  #sampleCount = 0;
  #covariance = 0;
  #power = 0;

  /** @param {Float32Array[][]} inputs */
  process([[left = new Float32Array(), right = left]]) {
    // The voice may be on either channel, or inverted on one, where a plain mean would cancel it.
    const sumProducts = (/** @type {Float32Array} */ first, /** @type {Float32Array} */ second) =>
      first.reduce((sum, sample, index) => sum + sample * second[index], 0);
    this.#covariance = this.#covariance * DECAY + sumProducts(left, right);
    this.#power = this.#power * DECAY + (sumProducts(left, left) + sumProducts(right, right)) / 2;
    const polarity = this.#covariance < INVERTED_CORRELATION * this.#power ? -1 : 1;
    left.forEach((sample, index) => this.#appendSample((sample + polarity * right[index]) / 2));
    return true;
  }

  /** @param {number} sample */
  #appendSample(sample) {
    this.#block[this.#sampleCount++] = Math.round(Math.max(-1, Math.min(1, sample)) * 32767);
    if (this.#sampleCount < this.#block.length) return;
    this.port.postMessage(this.#block);
    this.#sampleCount = 0;
  }
}

workletScope.registerProcessor("capture", CaptureProcessor);
