// Figures as 16:9 slides: vector, light, with a title, the word, the model and the key.

import { showError } from "../shell/messages.js";
import { buildFileName, describeSubject } from "../store/description.js";
import { state } from "../store/state.js";
import { createButton, createElement, createSvgElement } from "../ui/dom.js";
import { downloadBlob } from "../ui/download.js";
import { decodeFigure } from "./decode.js";
import { drawKey } from "./key.js";
import { drawFigure } from "./render.js";
import { getExportStyle } from "./style.js";
import { FONT_FAMILY, drawText, wrapText } from "./text.js";

/**
 * @typedef {object} SlideOptions
 * @property {string} [subtitle] By default, the word and the model on show.
 * @property {string[]} [notes] Paragraphs under the key.
 * @property {number} [width]
 * @property {number} [height]
 * @property {number} [maxAspect] The most that the figure's height may be, as a fraction of its width.
 */

const PNG_SCALE = 2;

/**
 * @param {Pick<Figure, "title" | "caption" | "key" | "description">} figure
 * @param {(box: Box, style: RenderStyle) => SVGElement[]} drawBody
 * @param {SlideOptions} options
 */
export function composeSlide(figure, drawBody, options) {
  const {
    subtitle = describeSubject(state),
    notes = [],
    width = 1280,
    height = 720,
    maxAspect = 1,
  } = options;
  const style = getExportStyle(width / 70);
  const { fontSize, getColor } = style;
  const margin = fontSize * 2.4;
  const innerWidth = width - 2 * margin;

  /** @type {(text: string, scale: number, color: string, bold?: boolean) => SVGElement} */
  function drawParagraph(text, scale, color, bold = false) {
    const font = {
      size: fontSize * scale,
      color: getColor(color),
      anchor: "start",
      bold,
      maxWidth: innerWidth,
    };
    const lines = wrapText(text, innerWidth, font.size, bold).map((line) => {
      top += font.size * 1.35;
      return drawText(line, margin, top - font.size * 0.7, font);
    });
    return createSvgElement("g", {}, lines);
  }

  let top = margin * 0.7;
  const header = [
    drawParagraph(figure.title, 1.75, "text", true),
    drawParagraph(subtitle, 0.95, "textMuted"),
    drawParagraph(figure.caption, 1.1, "text"),
  ];
  const bodyTop = top + fontSize;
  const key = drawKey(figure.key, innerWidth, style);
  key.element.setAttribute("transform", `translate(${margin} 0)`);
  top = key.height + (notes.length ? fontSize / 2 : 0);
  const noteElements = notes.map((note) => drawParagraph(note, 1.1, "text"));
  const footerTop = height - margin * 0.6 - top;
  const footer = createSvgElement("g", { transform: `translate(0 ${footerTop})` }, key.element, noteElements);
  const freeHeight = footerTop - bodyTop - fontSize / 2;
  const bodyHeight = Math.min(freeHeight, innerWidth * maxAspect);
  const bodyBox = {
    left: margin,
    top: bodyTop + (freeHeight - bodyHeight) / 2,
    width: innerWidth,
    height: bodyHeight,
  };
  const body = drawBody(bodyBox, style);
  const svg = createSvgElement(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": FONT_FAMILY, role: "img" },
    createSvgElement("title", {}, figure.title),
    createSvgElement("desc", {}, figure.description),
    createSvgElement("rect", { width, height, fill: "#ffffff" }),
    [...header, ...body, footer],
  );
  return /** @type {SVGSVGElement} */ (svg);
}

/**
 * @param {Figure} figure
 * @param {SlideOptions} options
 */
export function renderSlide(figure, options = {}) {
  decodeFigure(figure);
  return composeSlide(figure, (box, style) => drawFigure(figure, box, style).elements, options);
}

/** @param {SVGElement} svg */
export function serializeSvg(svg) {
  // XML cannot hold most control characters, which a file name can.
  return new XMLSerializer().serializeToString(svg).replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, " ");
}

/**
 * @param {SVGSVGElement} svg
 * @returns {Promise<Blob>}
 */
async function encodePng(svg) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(serializeSvg(svg))}`;
  await image.decode();
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [image.width * PNG_SCALE, image.height * PNG_SCALE];
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve, reject) => canvas.toBlob((blob) => (blob ? resolve(blob) : reject())));
}

/**
 * @param {() => {name: string, svg: SVGSVGElement} | null} renderExport
 * @returns {{element: HTMLElement, setTitle(title: string): void}} The title names the buttons.
 */
export function createSaveButtons(renderExport) {
  /** @param {string} extension */
  async function saveExport(extension) {
    const slide = renderExport();
    if (!slide) return;
    const fileName = buildFileName(state, slide.name, extension);
    if (extension === "svg")
      return downloadBlob(new Blob([serializeSvg(slide.svg)], { type: "image/svg+xml" }), fileName);
    try {
      downloadBlob(await encodePng(slide.svg), fileName);
    } catch {
      showError("This browser could not make a PNG. Save the figure as SVG instead.");
    }
  }

  const formats = ["SVG", "PNG"];
  const buttons = formats.map((format) =>
    createButton(format, () => saveExport(format.toLowerCase()), { class: "link" }),
  );
  return {
    element: createElement("span.save", {}, "Save", buttons),
    setTitle(title) {
      buttons.forEach((button, index) =>
        button.setAttribute("aria-label", `Save “${title}” as ${formats[index]}`),
      );
    },
  };
}
