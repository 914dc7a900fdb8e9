// The part of WebSocket that SpeechStream uses, connected to the worker.

import { callBackend } from "./backend.js";

let streamCount = 0;

export class BackendSocket {
  /** @type {number} */
  readyState = WebSocket.CONNECTING;
  bufferedAmount = 0;
  /** @type {(() => void) | null} */
  onopen = null;
  /** @type {((event: {data: string}) => void) | null} */
  onmessage = null;
  #streamId = ++streamCount;
  /** @type {ArrayBufferView[]} */
  #blocks = [];
  #isPushing = false;

  constructor() {
    queueMicrotask(() => {
      this.readyState = WebSocket.OPEN;
      this.onopen?.();
    });
  }

  /** @param {string | ArrayBufferView} message the stream's request, a block, or "finish" */
  send(message) {
    if (message === "finish") {
      if (this.#blocks.length) this.#call("push_blocks", {}, this.#blocks.splice(0));
      this.#call("finish_stream");
      this.close();
    } else if (typeof message === "string") {
      this.#call("open_stream", { request: message });
    } else {
      this.#blocks.push(message);
      this.#pushBlocks();
    }
  }

  close() {
    this.readyState = WebSocket.CLOSED;
    this.#blocks = [];
    this.#call("close_stream");
  }

  /** Blocks that arrive while the worker is busy go together in the next call. */
  async #pushBlocks() {
    if (this.#isPushing) return;
    this.#isPushing = true;
    while (this.#blocks.length) await this.#call("push_blocks", {}, this.#blocks.splice(0));
    this.#isPushing = false;
  }

  /**
   * @param {string} method
   * @param {object} parameters
   * @param {ArrayBufferView[]} buffers
   */
  async #call(method, parameters = {}, buffers = []) {
    const report = await callBackend(method, { stream_id: this.#streamId, ...parameters }, { buffers }).catch(
      (error) => ({ error: error.message }),
    );
    if (report) this.onmessage?.({ data: JSON.stringify(report) });
  }
}
