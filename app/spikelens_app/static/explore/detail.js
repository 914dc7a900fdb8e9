// What every kind of detail has: a column of text beside its figures.

import { state, update } from "../store/store.js";
import { createButton, createElement } from "../ui/dom.js";

/**
 * @typedef {{element: HTMLElement, render(view: AnalysisView): void}} Detail
 * @import {Child} from "../ui/dom.js"
 */

/**
 * @param {Child[]} textChildren What follows the heading, the explanation and the numbers.
 * @param {Child[]} figures
 */
export function createDetailLayout(textChildren, figures) {
  const heading = createElement("h2");
  const explanation = createElement("p.explanation");
  const numbers = createElement("p.numbers");
  const element = createElement(
    "div.detail",
    {},
    createElement("div.detail-heading", {}, heading, explanation, numbers),
    createElement("div.detail-figures", {}, figures),
    createElement("div.detail-tools", {}, textChildren),
  );
  return {
    element,
    /** @type {(title: string, text: string, caption: string) => void} */
    setText(title, text, caption) {
      [heading.textContent, explanation.textContent, numbers.textContent] = [title, text, caption];
    },
  };
}

/** @type {(label: string, onClick: () => unknown) => HTMLElement} */
export function createLink(label, onClick) {
  return createButton(label, onClick, { class: "link" });
}

/** @type {(label: string, parameters: State["parameters"]) => HTMLElement} */
export function createExperimentLink(label, parameters) {
  return createLink(label, () =>
    update({ tab: "experiment", parameters: { ...state.parameters, ...parameters } }, { history: "push" }),
  );
}

/**
 * Replaces the children of `container`. If that removes the focus, its first button gets it.
 * @param {HTMLElement} container
 * @param {HTMLElement[]} children
 */
export function replaceKeepingFocus(container, children) {
  const focusedText = container.contains(document.activeElement) && document.activeElement?.textContent;
  container.replaceChildren(...children);
  if (focusedText === false) return;
  const buttons = [...container.querySelectorAll("button")];
  (buttons.find((button) => button.textContent === focusedText) ?? buttons[0])?.focus({
    preventScroll: true,
  });
}

/**
 * Marks parts that need a request, so that an old response never stands beside a new selection.
 * @param {HTMLElement[]} parts
 * @param {"pending" | "ready" | "failed"} status
 */
export function setStatus(parts, status) {
  for (const part of parts) part.dataset.status = status;
}
