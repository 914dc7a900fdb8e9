// Connects the map and the answer beside it to the store.

import { createKeyItems } from "../figures/key.js";
import { getFillLag } from "../playback/timing.js";
import { showPick, state, subscribe } from "../store/store.js";
import { getElement } from "../ui/dom.js";
import { mountAnswer } from "./answer.js";
import { createMap } from "./map.js";

/** @param {string} pick */
function openPick(pick) {
  showPick(pick);
  // On a phone the map stays in view, and the start of the panel may have scrolled under it.
  const hiddenHeight =
    getElement("#map-band").getBoundingClientRect().bottom -
    getElement("#notices").getBoundingClientRect().top;
  if (hiddenHeight > 1) scrollBy(0, -hiddenHeight);
}

export function mountMap() {
  const band = getElement("#map-band");
  const map = createMap({ onPick: openPick });
  band.prepend(map.element);
  mountAnswer(openPick);

  subscribe(["tab"], () => band.classList.toggle("compact", state.tab !== "explore"));
  subscribe(["view", "unit"], () => {
    if (!state.view) return;
    map.setView(state.view);
    getElement("#map-key").replaceChildren(...createKeyItems(state.view.figures.network.key));
  });
  subscribe(["pick", "spotlight", "tab"], () => {
    const isLesson = state.tab === "learn";
    const pick = state.tab === "explore" ? state.pick : null;
    map.setSelection({ pick, spotlight: isLesson ? state.spotlight : null });
  });
  subscribe(["view", "activity", "fillTime", "cursor"], () => {
    const { view, activity, fillTime, cursor } = state;
    const isFilling = fillTime !== null;
    band.classList.toggle("filling", isFilling || activity !== null);
    if (activity !== null) map.setTimes(() => 0);
    else if (view && isFilling) map.setTimes((index) => fillTime - index * getFillLag(view));
    else map.setTimes(() => cursor);
  });
}
