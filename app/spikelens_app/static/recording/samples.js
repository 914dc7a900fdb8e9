// Mono 16-bit blocks as a meter level and as a file.

const METER_RANGE_DB = 50;
const WAV_HEADER_BYTES = 44;

/**
 * The block's peak on a decibel scale, from 0 to 1.
 * @param {Int16Array} samples
 */
export function computeLevel(samples) {
  const peak = samples.reduce((largest, sample) => Math.max(largest, Math.abs(sample)), 0);
  return Math.max(1 + (20 * Math.log10(peak / 32768)) / METER_RANGE_DB, 0);
}

/**
 * @param {Int16Array<ArrayBuffer>[]} blocks
 * @param {number} sampleRate
 */
export function encodeWav(blocks, sampleRate) {
  const dataBytes = blocks.reduce((sum, block) => sum + block.byteLength, 0);
  return new Blob([
    "RIFF",
    Uint32Array.of(WAV_HEADER_BYTES - 8 + dataBytes),
    "WAVEfmt ",
    Uint32Array.of(16),
    Uint16Array.of(1, 1), // PCM, one channel
    Uint32Array.of(sampleRate, sampleRate * 2),
    Uint16Array.of(2, 16), // bytes a frame, bits a sample
    "data",
    Uint32Array.of(dataBytes),
    ...blocks,
  ]);
}
