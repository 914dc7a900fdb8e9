// Says when what is on show is not the plain model on the plain sound, and offers the way back.

import { load, state, subscribe } from "../store/store.js";
import { createButton, createElement, getElement } from "../ui/dom.js";

/** @type {(text: string, action?: string, changes?: Partial<State>) => HTMLElement} */
function createNotice(text, action, changes = {}) {
  const button = action && createButton(action, () => load(changes), { class: "link" });
  return createElement("p.notice", {}, createElement("span", {}, text), button);
}

export function mountNotices() {
  subscribe(["view", "activity", "tab", "pick"], () => {
    const { recording, overrides, silenced, activity, tab, pick } = state;
    // Where these changes are made, a notice that appeared would move the controls.
    const isBrushing = tab === "explore" && pick === "keyword";
    const notices = [
      recording?.hint && createNotice(recording.hint),
      overrides &&
        tab !== "experiment" &&
        createNotice("This network was altered under “What if”.", "Restore it", { overrides: null }),
      silenced.length > 0 &&
        !isBrushing &&
        createNotice("Part of the sound is silenced.", "Restore the sound", { silenced: [] }),
    ];
    getElement("#notices").replaceChildren(
      ...notices.flatMap((notice) => (activity === null && notice) || []),
    );
  });
}
