// Teaching one word: collect the takes, fit them, then listen once more to try the result.

import { startListening } from "../recording/listening.js";
import { createLatestRequest, showRecording, state } from "../store/store.js";
import { listOtherWords, saveWord } from "./storage.js";

export const TAKE_COUNT = 5;
const IDLE_TIMEOUT_SECONDS = 20;

const requestFit = createLatestRequest();

/**
 * @import {Block, Listening, ListeningStatus} from "../recording/listening.js"
 * @import {LiveWord} from "../transport/speech-stream.js"
 */

export class TeachingSession {
  /** @type {(LiveWord | null)[]} */
  takes = new Array(TAKE_COUNT).fill(null);
  /** @type {"collecting" | "fitting" | "refused" | "taught"} */
  phase = "collecting";
  /** @type {ListeningStatus | null} null while the microphone is closed */
  status = null;
  /** Why the word, or one take, was not accepted. */
  refusal = "";
  /** @type {string | null} What the network heard when the taught word was tried. */
  trialKeyword = null;
  /** @type {Listening | null} */
  #listening = null;
  #lastWordEnd = 0;
  #handlers;

  /**
   * @param {string} word
   * @param {{onChange: () => void, onBlock: (block: Block) => void}} handlers
   */
  constructor(word, handlers) {
    this.word = word;
    this.#handlers = handlers;
  }

  /** The index of the take that is recorded next, or -1. */
  get nextIndex() {
    return this.takes.indexOf(null);
  }

  /** Opens the microphone, or repeats a fit whose request failed. Call it during a click. */
  resume() {
    this.trialKeyword = null;
    if (!this.#listening) this.#openMicrophone();
    if (this.phase === "collecting" && this.nextIndex < 0) this.#fitWord();
    this.#handlers.onChange();
  }

  pause() {
    this.#listening?.cancel();
  }

  /** @param {number} index */
  redoTake(index) {
    if (this.phase === "fitting") return;
    this.takes[index] = null;
    this.phase = "collecting";
    this.refusal = "";
    this.resume();
  }

  #openMicrophone() {
    this.#lastWordEnd = 0;
    this.#listening = startListening({
      newWord: this.word,
      onStatus: (status) => {
        this.status = status;
        this.#handlers.onChange();
      },
      onBlock: (block) => {
        this.#handlers.onBlock(block);
        if (block.end - this.#lastWordEnd > IDLE_TIMEOUT_SECONDS) this.pause();
      },
      onWord: (word) => {
        this.#lastWordEnd = word.end;
        if (this.phase === "collecting") this.#addTake(word);
        else if (this.phase === "taught") this.#tryWord(word);
      },
      onStop: () => {
        this.#listening = this.status = null;
        this.#handlers.onChange();
      },
    });
  }

  /** @param {LiveWord} take */
  #addTake(take) {
    const title = `Take ${this.nextIndex + 1} of “${this.word}”`;
    this.takes[this.nextIndex] = take;
    this.refusal = "";
    showRecording(take.recording, title, { play: false, history: "replace" });
    if (this.nextIndex < 0) this.#fitWord();
    this.#handlers.onChange();
  }

  async #fitWord() {
    this.phase = "fitting";
    const model = { name: state.model, taught_words: listOtherWords(state.model, this.word) };
    const takes = this.takes.map((take) => take?.recording.segments[0].segment);
    const result = await requestFit("fit_word", { model, word: this.word, takes });
    this.refusal = result?.refusal ?? "";
    if (!result) {
      this.phase = "collecting";
      this.pause();
    } else if (!result.refusal) {
      this.phase = "taught";
      saveWord(result.stored_word);
    } else if (result.take_index === null) {
      this.phase = "refused";
      this.pause();
    } else {
      this.phase = "collecting";
      this.takes[result.take_index] = null;
    }
    this.#handlers.onChange();
  }

  /** @param {LiveWord} word */
  async #tryWord({ recording }) {
    this.pause();
    if (await showRecording(recording, "Your recording")) this.trialKeyword = state.view?.keyword ?? null;
    this.#handlers.onChange();
  }
}
