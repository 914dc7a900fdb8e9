// The row of takes. Each recorded one shows its input spikes, and is the button that redoes it.

import { createRasterImage } from "../live/raster-image.js";
import { createLevelMeter } from "../recording/meter.js";
import { createButton, createElement } from "../ui/dom.js";
import { TAKE_COUNT } from "./session.js";

const IMAGE_HEIGHT = 64;

/** @param {(index: number) => void} onRedo */
export function createTakeRow(onRedo) {
  const meter = createLevelMeter();
  const buttons = Array.from({ length: TAKE_COUNT }, (_, index) =>
    createButton(null, () => onRedo(index), { class: "take" }),
  );

  /** @param {import("./session.js").TeachingSession | null} session */
  function renderTakes(session) {
    buttons.forEach((button, index) => {
      const take = session?.takes[index];
      const isRecording = session?.nextIndex === index && session.status !== null;
      const placeholder = isRecording ? meter.element : String(index + 1);
      const picture = take ? createRasterImage(take.raster, IMAGE_HEIGHT) : placeholder;
      button.disabled = !take;
      button.classList.toggle("current", isRecording);
      button.setAttribute("aria-label", take ? `Redo ${index + 1}` : `Take ${index + 1}, not recorded`);
      button.replaceChildren(
        createElement(take ? "span.picture.night" : "span.picture", {}, picture),
        createElement("span.caption", {}, take ? `Redo ${index + 1}` : ""),
      );
    });
  }

  const element = createElement("div.takes", { role: "group", "aria-label": "Your takes" }, buttons);
  return { element, renderTakes, meter };
}
