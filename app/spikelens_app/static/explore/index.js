// The Explore tab: one detail panel, which shows whatever was picked on the map.

import { state, subscribe, update } from "../store/store.js";
import { findStage } from "../store/view.js";
import { createEnergyDetail } from "./energy-detail.js";
import { createKeywordDetail } from "./keyword-detail.js";
import { createSoundDetail } from "./sound-detail.js";
import { createStageDetail } from "./stage-detail.js";

/** @import {Detail} from "./detail.js" */

/** @type {Record<string, () => Detail>} */
const FACTORIES = {
  sound: createSoundDetail,
  keyword: createKeywordDetail,
  energy: createEnergyDetail,
  stage: createStageDetail,
};

/** @param {HTMLElement} panel */
export function mountExplore(panel) {
  /** @type {Record<string, Detail>} */
  const details = {};
  subscribe(["view", "tab", "pick", "cell", "marks"], () => {
    const { view, tab, pick } = state;
    if (!view || tab !== "explore") return;
    const kind = findStage(view, pick) ? "stage" : pick;
    const detail = (details[kind] ??= FACTORIES[kind]());
    if (panel.firstChild !== detail.element) panel.replaceChildren(detail.element);
    detail.render(view);
  });
  // The previous word's details give way while a new one is recorded.
  subscribe(["activity"], () => panel.classList.toggle("outdated", state.activity !== null));
  addEventListener("keydown", (event) => {
    const isExploring = state.tab === "explore" && !document.querySelector("dialog[open]");
    if (event.key === "Escape" && isExploring) update({ cell: null, zoom: null });
  });
}
