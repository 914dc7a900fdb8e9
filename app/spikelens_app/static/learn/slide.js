// One lesson step as a 16:9 slide. Its question and answer versions have the same layout.

import { composeSlide } from "../figures/export.js";
import { drawKey } from "../figures/key.js";
import { drawFigure } from "../figures/render.js";
import { drawText, measureText, wrapText } from "../figures/text.js";
import { createSvgElement } from "../ui/dom.js";

const TEXT_WIDTH_FRACTION = 0.38;
// In multiples of the font size.
const LINE_HEIGHT = 1.35;

/**
 * @param {string} text
 * @param {Box} box Its height is ignored.
 * @param {{size: number, color: string, bold?: boolean}} font
 * @returns {{elements: SVGElement[], bottom: number}}
 */
function drawParagraph(text, { left, top, width }, font) {
  const lineHeight = font.size * LINE_HEIGHT;
  const elements = wrapText(text, width, font.size, font.bold).map((line, index) =>
    drawText(line, left, top + (index + 0.5) * lineHeight, { ...font, anchor: "start", maxWidth: width }),
  );
  return { elements, bottom: top + elements.length * lineHeight };
}

/**
 * Draws a figure under its title and above its key.
 * @type {(figure: Figure, box: Box, style: RenderStyle) => SVGElement[]}
 */
export function drawTitledFigure(figure, box, style) {
  const title = drawParagraph(figure.title, box, {
    size: style.fontSize,
    color: style.getColor("text"),
    bold: true,
  });
  const key = drawKey(figure.key, box.width, { ...style, fontSize: style.fontSize * 0.8 });
  const keyTop = box.top + box.height - key.height;
  key.element.setAttribute("transform", `translate(${box.left} ${keyTop})`);
  const plot = drawFigure(figure, { ...box, top: title.bottom, height: keyTop - title.bottom }, style);
  return [...title.elements, ...plot.elements, key.element];
}

/** @type {(step: QuestionStep, box: Box, style: RenderStyle) => SVGElement[]} */
function drawProse({ text, equation }, box, { fontSize, getColor }) {
  let { top } = box;
  return [...text, equation].flatMap((paragraph) => {
    const color = getColor(paragraph === equation ? "accent" : "text");
    const { elements, bottom } = drawParagraph(paragraph, { ...box, top }, { size: fontSize, color });
    top = bottom + fontSize * 0.6;
    return elements;
  });
}

/** @type {(step: QuestionStep, isRevealed: boolean, box: Box, style: RenderStyle) => SVGElement[]} */
function drawChoices({ choices, correct_index }, isRevealed, { left, top, height }, { fontSize, getColor }) {
  let x = left;
  return choices.flatMap((choice, index) => {
    const isMarked = isRevealed && index === correct_index;
    const width = measureText(choice, fontSize, true) + fontSize * 2.4;
    const paint = { fill: isMarked ? getColor("tr") : "#ffffff", stroke: getColor("grid") };
    const pill = createSvgElement("rect", { x, y: top, width, height, rx: height / 2, ...paint });
    const font = { size: fontSize, color: getColor(isMarked ? "page" : "text"), bold: true };
    const label = drawText(choice, x + width / 2, top + height / 2, font);
    x += width + fontSize * 0.7;
    return [pill, label];
  });
}

/**
 * Draws the question at the bottom of `box`, with room for the answer in both versions.
 * @type {(step: QuestionStep, isRevealed: boolean, box: Box, style: RenderStyle) => {element: SVGElement, height: number}}
 */
function drawCard(step, isRevealed, box, style) {
  const { fontSize, getColor } = style;
  const gap = fontSize / 2;
  const inner = { left: 2 * gap, top: gap, width: box.width - 4 * gap, height: 0 };
  const font = { size: fontSize, color: getColor("text") };
  const question = drawParagraph(step.question, inner, { ...font, bold: true });
  const choiceBox = { ...inner, top: question.bottom + gap, height: fontSize * 1.9 };
  const answer = drawParagraph(step.answer, { ...inner, top: choiceBox.top + choiceBox.height + gap }, font);
  const height = answer.bottom + gap;
  const element = createSvgElement(
    "g",
    { transform: `translate(${box.left} ${box.top + box.height - height})` },
    createSvgElement("rect", { width: box.width, height, rx: gap, fill: getColor("surface") }),
    question.elements,
    drawChoices(step, isRevealed, choiceBox, style),
    isRevealed && answer.elements,
  );
  return { element, height };
}

/**
 * @param {QuestionStep} step
 * @param {number} number
 * @param {boolean} isRevealed
 */
export function renderStepSlide(step, number, isRevealed) {
  const figure = isRevealed ? step.answer_figure : step.question_figure;

  /** @type {(box: Box, style: RenderStyle) => SVGElement[]} */
  function drawBody(box, exportStyle) {
    const style = { ...exportStyle, fontSize: exportStyle.fontSize * 1.25 };
    const card = drawCard(step, isRevealed, box, style);
    const height = box.height - card.height - style.fontSize / 2;
    const textWidth = box.width * TEXT_WIDTH_FRACTION;
    const figureOffset = textWidth + style.fontSize * 1.5;
    const figureBox = { ...box, left: box.left + figureOffset, width: box.width - figureOffset, height };
    return [
      ...drawProse(step, { ...box, width: textWidth }, style),
      ...drawTitledFigure(figure, figureBox, style),
      card.element,
    ];
  }

  const heading = {
    title: `${number}. ${step.title}`,
    caption: "",
    key: [],
    description: figure.description,
  };
  return composeSlide(heading, drawBody, {});
}
