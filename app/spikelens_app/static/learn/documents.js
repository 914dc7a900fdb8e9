// The slide deck and the worksheets, as HTML files that need nothing else to open or print.

import { getExportStyle } from "../figures/style.js";
import { FONT_FAMILY } from "../figures/text.js";
import { describeSubject } from "../store/description.js";
import { state } from "../store/store.js";
import { createElement, createSvgElement } from "../ui/dom.js";
import { drawTitledFigure } from "./slide.js";

/** @typedef {{step: QuestionStep, number: number}} NumberedStep */

const FIGURE_BOX = { left: 0, top: 0, width: 480, height: 240 };
const FIGURE_FONT_SIZE = 15;

const DECK_CSS = `
@page { size: 16in 9in; margin: 0 }
html { scroll-snap-type: y mandatory }
body { margin: 0; background: white }
body > svg { display: block; width: 100%; height: 100vh; scroll-snap-align: start; break-inside: avoid }`;

const WORKSHEET_CSS = `
@page { margin: 14mm }
body { max-width: 182mm; margin: auto; padding: 2mm; font: 10pt/1.35 ${FONT_FAMILY}; background: white; color: black }
h1 { margin: 0; font-size: 16pt }
h2 { margin: 0; font-size: 11.5pt }
p { margin: 0.45em 0 }
section { display: grid; grid-template-columns: 1fr 84mm; gap: 6mm; padding: 3mm 0; border-top: 1px solid gray; break-inside: avoid }
section > svg { width: 100%; height: auto; align-self: center }
.question, .correct { font-weight: bold }
.choice { display: inline-block; margin-right: 1.2em }`;

/** @type {(title: string, css: string, children: Element[]) => string} */
function serializeDocument(title, css, children) {
  const head = [
    createElement("meta", { charset: "utf-8" }),
    createElement("meta", { name: "viewport", content: "width=device-width" }),
    createElement("title", {}, title),
    createElement("style", {}, css),
  ];
  const body = createElement("body", {}, children);
  return `<!doctype html>\n${createElement("html", { lang: "en" }, createElement("head", {}, head), body).outerHTML}\n`;
}

/** @param {SVGElement[]} slides */
export function serializeDeck(slides) {
  return serializeDocument("SpikeLens: slides", DECK_CSS, slides);
}

/** @type {(numberedStep: NumberedStep, isRevealed: boolean) => HTMLElement} */
function createExercise({ step, number }, isRevealed) {
  const choices = step.choices.map((choice, index) => {
    const isMarked = isRevealed && index === step.correct_index;
    return createElement(
      isMarked ? "span.choice.correct" : "span.choice",
      {},
      `${isMarked ? "●" : "○"} ${choice}`,
    );
  });
  const paragraphs = isRevealed ? [] : [...step.text, step.equation];
  const prose = createElement(
    "div",
    {},
    createElement("h2", {}, `${number}. ${step.title}`),
    paragraphs.map((paragraph) => createElement("p", {}, paragraph)),
    createElement("p.question", {}, step.question),
    createElement("p", {}, choices),
    isRevealed && createElement("p.answer", {}, step.answer),
  );
  const figure = isRevealed ? step.answer_figure : step.question_figure;
  const attributes = {
    viewBox: `0 0 ${FIGURE_BOX.width} ${FIGURE_BOX.height}`,
    role: "img",
    "aria-label": figure.description,
  };
  const svg = createSvgElement(
    "svg",
    attributes,
    drawTitledFigure(figure, FIGURE_BOX, getExportStyle(FIGURE_FONT_SIZE)),
  );
  return createElement("section", {}, prose, svg);
}

/** @type {(steps: NumberedStep[], isRevealed: boolean) => string} */
export function serializeWorksheet(steps, isRevealed) {
  const title = `How a spiking network hears a word: ${isRevealed ? "answers" : "worksheet"}`;
  return serializeDocument(title, WORKSHEET_CSS, [
    createElement("h1", {}, title),
    createElement("p", {}, describeSubject(state)),
    ...steps.map((step) => createExercise(step, isRevealed)),
  ]);
}
