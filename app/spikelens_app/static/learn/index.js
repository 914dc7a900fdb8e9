// The Learn tab: the lesson's position, and the buttons and keys that change it.

import { bindView } from "../store/bound-view.js";
import {
  buildRequest,
  registerUrlParameter,
  setParameters,
  state,
  subscribe,
  update,
} from "../store/store.js";
import { createButton, createElement, getElement, observeSize } from "../ui/dom.js";
import { clamp } from "../ui/math.js";
import { downloadClassPack } from "./class-pack.js";
import { getKeyDirection, movePosition } from "./progress.js";
import { createStepView } from "./step-view.js";

/** @import {Position} from "./progress.js" */

// Its value is the index of the visitor's choice, or SHOWN if the answer was revealed with none.
registerUrlParameter("answer");
const SHOWN = "shown";
const TEXT_FIELD_SELECTOR = "textarea, input:not([type=range], [type=checkbox], [type=radio])";

/** @param {State["parameters"]} parameters */
function openExperiment(parameters = {}) {
  const changes = {
    tab: /** @type {const} */ ("experiment"),
    parameters: { ...state.parameters, ...parameters },
  };
  update(changes, { history: "push" });
}

/** Hides the answer when the sound or the model changes, and when the visitor leaves the tab. */
function resetAnswerOnChange() {
  let { view, parameters } = state;
  subscribe(["view", "tab", "parameters"], () => {
    // Back and Forward replace `parameters` too, and restore the answer with them.
    const isNewQuestion = view !== null && state.view !== view && state.parameters === parameters;
    ({ view, parameters } = state);
    if (parameters.answer && (isNewQuestion || state.tab !== "learn")) setParameters({ answer: undefined });
  });
}

/** @param {HTMLElement} panel */
export function mountLearn(panel) {
  /** @type {LessonStep[]} */
  let steps = [];
  let shownNumber = 1; // The lesson resumes here after a pick on the map has cleared `state.lesson`.

  const stepView = createStepView({
    onChoose(index) {
      setParameters({ answer: String(index) });
      stepView.card.scrollIntoView({ block: "nearest" });
    },
    onOpenSandbox: (mode) => openExperiment({ tool: "sandbox", sandbox_mode: mode }),
  });
  const stepButtons = createElement("span.lesson-numbers");
  const backButton = createButton("Back", () => moveLesson(-1));
  const nextButton = createButton("", () => moveLesson(1) || openExperiment(), { class: "primary" });
  const slidesButton = createButton("Slides and worksheet", downloadSlides, {
    class: "link",
  });
  const buttons = createElement("span.lesson-buttons", {}, backButton, nextButton);
  const navigation = createElement(
    "nav.lesson-navigation",
    { "aria-label": "Lesson steps" },
    stepButtons,
    slidesButton,
    buttons,
  );
  const lesson = createElement("div.lesson", { hidden: true }, stepView.element, navigation);
  panel.append(lesson);

  function downloadSlides() {
    // Until the lesson has caught up with the map, its steps are about another sound.
    if (!panel.classList.contains("outdated")) downloadClassPack(steps);
  }

  /** @returns {Position} */
  function getPosition() {
    return {
      number: clamp(state.lesson || shownNumber, 1, steps.length),
      isRevealed: state.parameters.answer !== undefined,
    };
  }

  /** @param {1 | -1} direction */
  function findPosition(direction) {
    const hasQuestions = steps.map((step) => "question" in step);
    return movePosition(getPosition(), direction, hasQuestions);
  }

  /** @param {Position} position */
  function showPosition({ number, isRevealed }) {
    const history = number === state.lesson ? "replace" : "push";
    update(
      { lesson: number, parameters: { ...state.parameters, answer: isRevealed ? SHOWN : undefined } },
      { history },
    );
    // Where a step is taller than the screen, this scrolls to the part that has just changed.
    stepView.card.scrollIntoView({ block: "nearest" });
    if (!isRevealed) stepView.title.scrollIntoView({ block: "nearest" });
  }

  /**
   * @param {1 | -1} direction
   * @returns {boolean} false at either end of the lesson.
   */
  function moveLesson(direction) {
    const position = findPosition(direction);
    if (position) showPosition(position);
    return position !== null;
  }

  function renderLesson() {
    const isVisible = state.tab === "learn" && steps.length > 0;
    const { number, isRevealed } = getPosition();
    if (!isVisible) return;
    shownNumber = number;
    const step = steps[number - 1];
    const { answer = "" } = state.parameters;
    lesson.hidden = false;
    stepView.setStep(step, isRevealed, /^\d$/.test(answer) ? Number(answer) : null);
    [...stepButtons.children].forEach((button, index) => {
      button.setAttribute("aria-current", index + 1 === number ? "step" : "false");
    });
    const next = findPosition(1);
    nextButton.textContent = next ? (next.isRevealed ? "Show the answer" : "Next") : "Go and experiment";
    backButton.disabled = !findPosition(-1);
    update({ lesson: number, spotlight: "spotlight" in step ? step.spotlight : null });
  }

  /** @param {KeyboardEvent} event */
  function handleKey(event) {
    const target = /** @type {Element} */ (event.target);
    if (state.tab !== "learn" || !steps.length || target.closest("dialog")) return;
    const isInputOpen = state.activity !== null || document.querySelector(".drawer:not([hidden])");
    if (event.key === "Escape" && !isInputOpen) update({ tab: "explore" }, { history: "push" });
    const direction = getKeyDirection(event, target.matches(TEXT_FIELD_SELECTOR));
    if (!direction) return;
    event.preventDefault();
    event.stopPropagation();
    moveLesson(direction);
  }

  resetAnswerOnChange();
  const measureTop = () =>
    lesson.style.setProperty("--lesson-top", `${panel.getBoundingClientRect().top + scrollY}px`);
  observeSize(getElement("#lens"), measureTop);
  bindView({
    container: panel,
    isVisible: () => state.tab === "learn",
    buildViewRequest: () => ["lesson", buildRequest()],
    renderResponse(response) {
      steps = response.steps;
      // The buttons are kept, so that the focus stays where it is.
      if (!stepButtons.children.length) stepButtons.append(...steps.map(createStepButton));
      renderLesson();
    },
  });

  /** @type {(step: LessonStep, index: number) => HTMLElement} */
  function createStepButton({ title }, index) {
    const number = index + 1;
    const attributes = { "aria-label": `Step ${number}: ${title}`, title };
    return createButton(String(number), () => showPosition({ number, isRevealed: false }), attributes);
  }

  subscribe(["tab", "lesson", "parameters"], renderLesson);
  // The capture phase comes before a focused slider or list, which would take a clicker's keys.
  addEventListener("keydown", handleKey, { capture: true });
}
