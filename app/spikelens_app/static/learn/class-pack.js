// One download with the lesson's slides, its worksheet and the worksheet's answers.

import { serializeSvg } from "../figures/export.js";
import { renderMapSlide } from "../map/export.js";
import { buildFileName } from "../store/description.js";
import { state } from "../store/store.js";
import { downloadBlob } from "../ui/download.js";
import { serializeDeck, serializeWorksheet } from "./documents.js";
import { renderStepSlide } from "./slide.js";
import { createZip } from "./zip.js";

/** @param {LessonStep[]} allSteps Those that the model does not support are left out. */
export function downloadClassPack(allSteps) {
  if (!state.view) return;
  const steps = allSteps.flatMap((step, index) => ("question" in step ? [{ step, number: index + 1 }] : []));
  /** @type {[string, SVGElement][]} */
  const slides = [["00-map", renderMapSlide(state.view)]];
  for (const { step, number } of steps) {
    const stem = `${String(number).padStart(2, "0")}-${step.key}`;
    slides.push([`${stem}-1-question`, renderStepSlide(step, number, false)]);
    slides.push([`${stem}-2-answer`, renderStepSlide(step, number, true)]);
  }
  /** @type {[string, string][]} */
  const files = slides.map(([stem, svg]) => [`slides/${stem}.svg`, serializeSvg(svg)]);
  files.push(["slides.html", serializeDeck(slides.map(([, svg]) => svg))]);
  files.push(["worksheet.html", serializeWorksheet(steps, false)]);
  files.push(["answers.html", serializeWorksheet(steps, true)]);
  downloadBlob(createZip(files), buildFileName(state, "lesson", "zip"));
}
