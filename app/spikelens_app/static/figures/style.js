// The colours, font size and unit with which a figure is drawn.

import { state } from "../store/state.js";

// Fine enough that every cell of an export has its own place.
const EXPORT_PIXEL_RATIO = 20;

/** @param {string} name A colour of the Python palette, such as "textMuted". */
export function toCssVariable(name) {
  return `--color-${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

/** @param {string} name */
export function getCssColor(name) {
  return `var(${toCssVariable(name)})`;
}

/**
 * @param {Element} element
 * @returns {RenderStyle} It follows the theme through CSS, with no need to draw again.
 */
export function getScreenStyle(element) {
  const fontSize = parseFloat(getComputedStyle(element).fontSize);
  return { fontSize, pixelRatio: devicePixelRatio, unit: state.unit, getColor: getCssColor };
}

/**
 * @param {number} fontSize
 * @returns {RenderStyle} The light theme, with literal colours.
 */
export function getExportStyle(fontSize) {
  return {
    fontSize,
    pixelRatio: EXPORT_PIXEL_RATIO,
    unit: state.unit,
    getColor: (name) => state.config.colors[name].light,
  };
}
