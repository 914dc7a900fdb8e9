// Streams microphone blocks over a WebSocket, across reconnections. All times are seconds of
// captured audio, so the blocks themselves are the clock.
//
// The server's state ends with its connection, so recent audio is kept and sent again after a
// reconnection. Audio is never spliced: after a gap, the rest goes to a new connection.

/** Longer than a word and the segmenter's look-ahead, so that a replay covers an unreported word. */
const REPLAY_SECONDS = 4;
/** A word that starts this soon into a resumed stream may have lost its beginning. */
const TRUNCATION_SECONDS = 0.3;
const MAX_BACKLOG_SECONDS = 8;
const SLOW_BACKLOG_SECONDS = 1.5;
const RESPONSE_TIMEOUT_SECONDS = 2.5;
const RECONNECT_DELAY_SECONDS = 0.3;
const MAX_BUFFERED_BYTES = 100_000;
const SOCKET_OPEN = 1;

/**
 * @typedef {{start: number, step_ms: number, step_count: number, neuron_count: number, bits: string}} LiveRaster
 * @typedef {{start: number, end: number, recording: RecordingView, raster: LiveRaster}} LiveWord
 * @typedef {{seconds: number, raster: LiveRaster | null, words: LiveWord[], is_crowded?: boolean, error?: string}} LiveMessage
 *
 * @typedef {object} StreamOptions
 * @property {number} sampleRate
 * @property {() => WebSocket} openSocket
 * @property {() => object} getModel
 * @property {string} [newWord] the word that is being taught, so that a phrase is heard whole
 * @property {(word: LiveWord, isServerCrowded: boolean) => void} onWord
 * @property {(error: Error) => void} onError the server refused the stream
 * @property {(raster: LiveRaster) => void} [onRaster] the input spikes of a sound in progress
 * @property {(start: number, end: number) => void} [onGap] this span was discarded
 */

export class SpeechStream {
  capturedSeconds = 0;
  #processedSeconds = 0;
  #sentSeconds = 0;
  #lastWordEnd = 0;
  #lastResponseTime = 0;
  #reconnectTime = 0;
  #socketStart = 0;
  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {{start: number, end: number, samples: Int16Array<ArrayBuffer>}[]} */
  #blocks = [];
  #options;

  /** @param {StreamOptions} options */
  constructor(options) {
    this.#options = options;
  }

  /** @returns {"ok" | "slow" | "offline"} */
  get status() {
    if (this.capturedSeconds - this.#lastResponseTime > RESPONSE_TIMEOUT_SECONDS) return "offline";
    return this.#backlogSeconds > SLOW_BACKLOG_SECONDS ? "slow" : "ok";
  }

  get #backlogSeconds() {
    return this.capturedSeconds - this.#processedSeconds;
  }

  /** @param {Int16Array<ArrayBuffer>} samples */
  push(samples) {
    if (this.#backlogSeconds > MAX_BACKLOG_SECONDS) this.#discardBacklog();
    const start = this.capturedSeconds;
    this.capturedSeconds += samples.length / this.#options.sampleRate;
    this.#blocks = this.#blocks.filter(({ end }) => end > this.#processedSeconds - REPLAY_SECONDS);
    this.#blocks.push({ start, end: this.capturedSeconds, samples });
    if (!this.#socket && start >= this.#reconnectTime) this.#connect();
    this.#sendBlocks(MAX_BUFFERED_BYTES);
  }

  /** Asks for any word still in progress. The server then closes the connection. */
  finish() {
    if (this.#socket?.readyState !== SOCKET_OPEN) return this.disconnect();
    this.#sendBlocks(Infinity);
    this.#socket.send("finish");
  }

  /** Closes the connection. Another `push` resumes on a new one, with the current model. */
  disconnect() {
    if (!this.#socket) return;
    Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
    this.#socket = null;
  }

  #discardBacklog() {
    this.#options.onGap?.(this.#processedSeconds, this.capturedSeconds);
    this.disconnect();
    this.#blocks = [];
    this.#processedSeconds = this.capturedSeconds;
  }

  #connect() {
    const socket = (this.#socket = this.#options.openSocket());
    socket.onopen = () => {
      const { sampleRate, getModel, newWord } = this.#options;
      socket.send(JSON.stringify({ sample_rate: sampleRate, model: getModel(), new_word: newWord }));
      this.#socketStart = this.#sentSeconds = this.#blocks[0].start;
      this.#sendBlocks(MAX_BUFFERED_BYTES);
    };
    socket.onmessage = ({ data }) => this.#handleMessage(JSON.parse(data));
    socket.onclose = () => {
      this.#socket = null;
      this.#reconnectTime = this.capturedSeconds + RECONNECT_DELAY_SECONDS;
    };
  }

  /** @param {number} maxBufferedBytes the browser's buffer cannot be discarded, so it is kept short */
  #sendBlocks(maxBufferedBytes) {
    const socket = this.#socket;
    if (socket?.readyState !== SOCKET_OPEN) return;
    for (const block of this.#blocks.filter(({ end }) => end > this.#sentSeconds)) {
      if (socket.bufferedAmount > maxBufferedBytes) return;
      socket.send(block.samples);
      this.#sentSeconds = block.end;
    }
  }

  /** @param {LiveMessage} message its times count from the start of the connection */
  #handleMessage({ seconds, raster, words, is_crowded: isCrowded = false, error }) {
    if (error) return this.#options.onError(new Error(error));
    const offset = this.#socketStart;
    /** @param {LiveRaster} original */
    const shiftRaster = (original) => ({ ...original, start: original.start + offset });
    this.#lastResponseTime = this.capturedSeconds;
    this.#processedSeconds = Math.max(this.#processedSeconds, offset + seconds);
    for (const word of words) {
      const [start, end] = [word.start + offset, word.end + offset];
      const isTruncated = offset > 0 && word.start < TRUNCATION_SECONDS;
      const isDuplicate = (start + end) / 2 < this.#lastWordEnd;
      if (isTruncated || isDuplicate || !this.#socket) continue;
      this.#lastWordEnd = end;
      this.#options.onWord({ ...word, start, end, raster: shiftRaster(word.raster) }, isCrowded);
    }
    if (raster) this.#options.onRaster?.(shiftRaster(raster));
  }
}
