// One step's text, figure and question.

import { createFigureView } from "../figures/figure-view.js";
import { load, showModel, state } from "../store/store.js";
import { createButton, createElement, prefersReducedMotion, setPressed } from "../ui/dom.js";

const FRAME_INTERVAL_MS = 130;
const REFERENCE_MODEL = "default";

/** @type {Record<string, string>} The sandbox's mode for the steps that have one. */
const SANDBOX_MODES = { delays: "delays", nar: "nar", tr: "tr" };

/** @param {UnsupportedStep} step */
function createUnsupportedNotice({ reason }) {
  const remedy = state.overrides
    ? createButton("Undo my changes to the network", () => load({ overrides: null }))
    : state.model !== REFERENCE_MODEL &&
      createButton("Switch to the default model", () => showModel(REFERENCE_MODEL));
  return createElement("p.notice", {}, `${reason} `, remedy);
}

/** @param {{onChoose: (index: number) => void, onOpenSandbox: (mode: string) => void}} handlers */
export function createStepView({ onChoose, onOpenSandbox }) {
  const figureView = createFigureView({ stackable: false });
  const title = createElement("h2", { id: "lesson-title" });
  const text = createElement("div.lesson-text");
  const figureTitle = createElement("h3");
  const question = createElement("p", { id: "lesson-question" });
  const choices = createElement("div.lesson-choices", {
    role: "group",
    "aria-labelledby": "lesson-question",
  });
  const answer = createElement("p", { id: "lesson-answer", role: "status" });
  const figureColumn = createElement("div.lesson-figure", {}, figureTitle, figureView.element);
  const card = createElement("div.lesson-card", {}, question, choices, answer);
  const textColumn = createElement("div.lesson-prose", { "aria-live": "polite" }, title, text);
  const element = createElement("div.lesson-step", {}, textColumn, figureColumn, card);

  /** @type {LessonStep | null} */
  let shownStep = null;
  /** @type {Figure | null} */
  let targetFigure = null;
  /** @type {number | undefined} */
  let frameTimer;

  /** @param {Figure[]} frames */
  function playFrames([frame, ...laterFrames]) {
    clearTimeout(frameTimer);
    figureView.setFigure(frame);
    if (laterFrames.length) frameTimer = setTimeout(() => playFrames(laterFrames), FRAME_INTERVAL_MS);
  }

  /** @param {QuestionStep} step */
  function renderContent(step) {
    const mode = SANDBOX_MODES[step.key];
    const sandboxLink = mode && createButton("Try it", () => onOpenSandbox(mode), { class: "link" });
    text.replaceChildren(
      ...step.text.map((paragraph) => createElement("p", {}, paragraph)),
      createElement("p.lesson-equation", {}, createElement("code", {}, step.equation), sandboxLink),
    );
    figureTitle.textContent = step.question_figure.title;
    question.textContent = step.question;
    choices.replaceChildren(
      ...step.choices.map((label, index) => createButton(label, () => onChoose(index))),
    );
  }

  /**
   * @param {QuestionStep} step
   * @param {boolean} isRevealed
   * @param {number | null} chosenIndex
   */
  function renderAnswer(step, isRevealed, chosenIndex) {
    [...choices.children].forEach((button, index) => {
      const isCorrect = index === step.correct_index;
      setPressed(button, index === chosenIndex);
      button.classList.toggle("correct", isRevealed && isCorrect);
      button.classList.toggle("incorrect", index === chosenIndex && !isCorrect);
    });
    const verdict =
      chosenIndex === null ? "Answer: " : chosenIndex === step.correct_index ? "Right. " : "Not quite. ";
    answer.replaceChildren(...(isRevealed ? [createElement("strong", {}, verdict), step.answer] : []));

    const figure = isRevealed ? step.answer_figure : step.question_figure;
    if (figure === targetFigure) return;
    targetFigure = figure;
    playFrames([...(isRevealed && !prefersReducedMotion() ? step.animation : []), figure]);
  }

  return {
    element,
    title,
    card,
    /**
     * @param {LessonStep} step
     * @param {boolean} isRevealed
     * @param {number | null} chosenIndex
     */
    setStep(step, isRevealed, chosenIndex) {
      const isNewStep = step !== shownStep;
      shownStep = step;
      element.dataset.step = step.key;
      figureColumn.hidden = card.hidden = "reason" in step;
      if (isNewStep) title.textContent = step.title;
      if ("reason" in step) return text.replaceChildren(createUnsupportedNotice(step));
      if (isNewStep) renderContent(step);
      renderAnswer(step, isRevealed, chosenIndex);
    },
  };
}
