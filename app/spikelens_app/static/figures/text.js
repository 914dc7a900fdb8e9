// Text in SVG, which neither measures nor wraps it.

import { createSvgElement } from "../ui/dom.js";

export const FONT_FAMILY = '-apple-system, BlinkMacSystemFont, "Segoe UI", Roboto, Arial, sans-serif';

/** @type {CanvasRenderingContext2D | null} */
let context = null;

/**
 * @param {string} text
 * @param {number} fontSize
 * @param {boolean} isBold
 */
export function measureText(text, fontSize, isBold = false) {
  context ??= /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
  context.font = `${isBold ? "bold " : ""}${fontSize}px ${FONT_FAMILY}`;
  return context.measureText(text).width;
}

/**
 * @param {string} text
 * @param {number} width
 * @param {number} fontSize
 * @param {boolean} isBold
 * @returns {string[]}
 */
export function wrapText(text, width, fontSize, isBold = false) {
  /** @type {string[]} */
  const lines = [];
  for (const word of text.split(" ").filter(Boolean)) {
    const extended = `${lines.at(-1)} ${word}`;
    if (lines.length && measureText(extended, fontSize, isBold) <= width) lines[lines.length - 1] = extended;
    else lines.push(word);
  }
  return lines;
}

/**
 * @param {string} text
 * @param {number} x
 * @param {number} y The height of the text's middle.
 * @param {{size: number, color: string, anchor?: string, bold?: boolean, maxWidth?: number}} options
 */
export function drawText(text, x, y, { size, color, anchor = "middle", bold = false, maxWidth }) {
  const fontSize = maxWidth ? Math.min(size, (size * maxWidth) / measureText(text, size, bold)) : size;
  // Slide programs ignore dominant-baseline, so the baseline is computed.
  const position = { x: x.toFixed(1), y: (y + fontSize * 0.35).toFixed(1), "text-anchor": anchor };
  const font = { "font-size": fontSize.toFixed(1), "font-weight": bold && "bold" };
  return createSvgElement("text", { ...position, ...font, fill: color }, text);
}
