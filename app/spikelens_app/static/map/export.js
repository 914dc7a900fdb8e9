// The map as a slide.

import { composeSlide } from "../figures/export.js";
import { drawText } from "../figures/text.js";
import { formatEnergy, formatKeyword, formatPercent } from "../ui/format.js";
import { drawMap } from "./draw.js";

const TITLE = "One word's way through a spiking network";
const CAPTION = "Each dot is one spike. A row is a neuron, and time runs to the right.";

/**
 * @param {AnalysisView} view
 * @param {import("../figures/export.js").SlideOptions & {title?: string}} options
 */
export function renderMapSlide(view, { title = TITLE, ...options } = {}) {
  /** @type {(box: Box, style: RenderStyle) => SVGElement[]} */
  function drawBody(box, exportStyle) {
    const style = { ...exportStyle, fontSize: exportStyle.fontSize * 0.78 };
    const { fontSize, getColor } = style;
    const answerWidth = fontSize * 8;
    const [x, y] = [box.left + box.width - answerWidth / 2, box.top + box.height / 2];
    const font = { size: fontSize * 1.2, color: getColor("text"), maxWidth: answerWidth };
    return [
      ...drawMap(view, { ...box, width: box.width - answerWidth }, style).elements,
      drawText(formatKeyword(view), x, y - fontSize * 0.5, { ...font, size: fontSize * 2.6, bold: true }),
      drawText(formatPercent(view.confidence), x, y + fontSize * 1.9, font),
      drawText(`about ${formatEnergy(view.energy.network_uj)}`, x, y + fontSize * 3.6, font),
    ];
  }
  return composeSlide({ ...view.figures.network, title, caption: CAPTION }, drawBody, options);
}
