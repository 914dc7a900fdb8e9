// A level meter: a bar for each of the newest blocks.

import { createElement } from "../ui/dom.js";

const BAR_COUNT = 5;

export function createLevelMeter() {
  const bars = Array.from({ length: BAR_COUNT }, () => createElement("i"));
  let levels = bars.map(() => 0);

  /** @param {number[]} newLevels */
  function setLevels(newLevels) {
    levels = newLevels;
    bars.forEach((bar, index) => bar.style.setProperty("--level", levels[index].toFixed(2)));
  }

  return {
    element: createElement("span.meter", { "aria-hidden": "true" }, bars),
    /** @param {number} level from 0 to 1 */
    push: (level) => setLevels([...levels.slice(1), level]),
    reset: () => setLevels(bars.map(() => 0)),
  };
}
