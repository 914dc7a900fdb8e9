// Teach it a word: type it, say it five times, and the network knows it.

import { createDrawer } from "../recording/drawer.js";
import { PROBLEM_TEXTS } from "../recording/listening.js";
import { clearError } from "../shell/messages.js";
import { createLatestRequest, state, subscribe } from "../store/store.js";
import { createButton, createElement, createInput } from "../ui/dom.js";
import { buildPrompt } from "./prompt.js";
import { TeachingSession } from "./session.js";
import { listTaughtWords, restoreWords } from "./storage.js";
import { createTakeRow } from "./takes.js";
import { createTaughtWordList } from "./taught-words.js";

const requestWordCheck = createLatestRequest();

/**
 * Resolves once the words from earlier visits are in the store.
 * @param {{secondary: HTMLElement, drawer: HTMLElement}} slots
 */
export async function mountTeach(slots) {
  await restoreWords();
  /** @type {TeachingSession | null} */
  let session = null;

  const wordInput = createInput({
    id: "new-word",
    maxlength: 40,
    placeholder: "such as banana",
    autocomplete: "off",
    autocapitalize: "none",
    enterkeyhint: "go",
  });
  const form = createElement(
    "form.row",
    { onsubmit: startSession },
    createElement("label", { for: "new-word" }, "Type a word that it does not know"),
    wordInput,
    createElement("button.action", { id: "teach-start" }, "Start"),
  );
  const promptText = createElement("p", { id: "teach-prompt", role: "status", tabindex: -1 });
  const resumeButton = createButton("", () => session?.resume(), { id: "teach-resume", class: "action" });
  const resetButton = createButton("", showForm, { id: "teach-reset" });
  const takeRow = createTakeRow((index) => session?.redoTake(index));
  const taughtWordList = createTaughtWordList((word) => word === session?.word && endSession());

  function render() {
    const prompt = session && buildPrompt(session);
    const problemText = PROBLEM_TEXTS[/** @type {keyof typeof PROBLEM_TEXTS} */ (session?.status)];
    // A microphone that gates its noise sends digital silence between takes.
    const isShowingProblem = problemText && (session?.status !== "muted" || !session.takes.some(Boolean));
    promptText.textContent = isShowingProblem ? problemText : (prompt?.text ?? "");
    promptText.className = isShowingProblem ? "problem" : (prompt?.tone ?? "");
    form.hidden = session !== null;
    resumeButton.hidden = !prompt?.action;
    resumeButton.textContent = prompt?.action ?? "";
    resetButton.hidden = !session;
    resetButton.textContent = ["taught", "refused"].includes(session?.phase ?? "")
      ? "Another word"
      : "Cancel";
    takeRow.renderTakes(session);
  }

  function endSession() {
    const endedSession = session;
    session = null;
    endedSession?.pause();
    render();
  }

  function showForm() {
    wordInput.value = "";
    endSession();
    wordInput.focus();
  }

  /** @param {string} reason */
  function refuseWord(reason) {
    endSession();
    promptText.textContent = reason;
    promptText.className = "problem";
    wordInput.focus();
  }

  /** @param {SubmitEvent} event */
  async function startSession(event) {
    event.preventDefault();
    const word = wordInput.value.trim();
    if (!word) return refuseWord("Type the word first.");
    clearError();
    const newSession = (session = new TeachingSession(word, {
      onChange: () => session && render(),
      onBlock: ({ level }) => takeRow.meter.push(level),
    }));
    // The microphone has to open during this event, so the word is checked meanwhile.
    newSession.resume();
    promptText.focus();
    const model = { name: state.model, taught_words: listTaughtWords(state.model) };
    const result = await requestWordCheck("new_word", { model, word });
    if (result?.refusal && session === newSession) refuseWord(result.refusal);
  }

  createDrawer(slots, {
    id: "teach",
    label: "Teach it a word",
    header: [form, promptText, resumeButton, resetButton],
    content: [createElement("div.teach-body", {}, takeRow.element, taughtWordList)],
    onOpen: () => session ?? wordInput.focus(),
    onClose: () => (session?.phase === "collecting" ? session.pause() : endSession()),
  });
  // A word that was taught to one model is unknown to the next.
  subscribe(["model"], () => (session?.phase === "taught" ? endSession() : render()));
}
