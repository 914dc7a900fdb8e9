// A figure's key: HTML on the page, where it wraps, and SVG in an export.

import { createElement, createSvgElement } from "../ui/dom.js";
import { drawMarkers } from "./layers.js";
import { getCssColor } from "./style.js";
import { drawText, measureText } from "./text.js";

/**
 * @param {KeyEntry} entry
 * @param {[number, number, number]} marker The x, y and radius, in pixels.
 * @param {RenderStyle["getColor"]} getColor
 */
function drawSwatch({ shape, color }, [x, y, radius], getColor) {
  if (shape !== "line" && shape !== "dash") return drawMarkers(shape, [[x, y, radius]], getColor(color));
  return createSvgElement("path", {
    d: `M${x - radius * 1.4} ${y}h${radius * 2.8}`,
    stroke: getColor(color),
    "stroke-width": radius / 2,
    "stroke-dasharray": shape === "dash" && `${radius} ${radius * 0.8}`,
  });
}

/** @param {KeyEntry[]} entries */
export function createKeyItems(entries) {
  return entries.map((entry) => {
    const swatch = drawSwatch(entry, [7, 7, 5], getCssColor);
    const icon = createSvgElement("svg", { viewBox: "0 0 14 14", "aria-hidden": "true" }, swatch);
    return createElement("span", {}, icon, entry.label);
  });
}

/**
 * @param {KeyEntry[]} entries
 * @param {number} width
 * @param {RenderStyle} style
 * @returns {{element: SVGElement, height: number}} The key, with its top left corner at the origin.
 */
export function drawKey(entries, width, { fontSize, getColor }) {
  const lineHeight = fontSize * 1.5;
  const font = { size: fontSize, color: getColor("text"), anchor: "start" };
  let [x, y] = [0, lineHeight / 2];
  const children = entries.flatMap((entry) => {
    const entryWidth = measureText(entry.label, fontSize) + fontSize * 2.8;
    if (x > 0 && x + entryWidth > width) [x, y] = [0, y + lineHeight];
    const swatch = drawSwatch(entry, [x + fontSize / 2, y, fontSize * 0.38], getColor);
    const label = drawText(entry.label, x + fontSize * 1.4, y, font);
    x += entryWidth;
    return [swatch, label];
  });
  const element = createSvgElement("g", { "data-key": true }, children);
  return { element, height: entries.length ? y + lineHeight / 2 : 0 };
}
