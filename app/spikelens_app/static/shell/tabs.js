// The tabs under the map. Each is mounted when it is first opened.

import { state, subscribe, update } from "../store/store.js";
import { createButton, createElement, getElement } from "../ui/dom.js";

/** @type {[Tab, string][]} */
const TABS = [
  ["explore", "Explore"],
  ["learn", "Learn"],
  ["experiment", "Experiment"],
  ["study", "Do TR and NAR help?"],
];

/** @param {Tab} tab */
function openTab(tab) {
  update({ tab, masked: null, spotlight: null }, { history: "push" });
}

/** @param {Partial<Record<Tab, (panel: HTMLElement) => unknown>>} mountFunctions */
export function mountTabs(mountFunctions) {
  const buttons = TABS.map(([tab, label]) =>
    createButton(label, () => openTab(tab), {
      id: `tab-${tab}`,
      role: "tab",
      "aria-controls": `panel-${tab}`,
    }),
  );
  const panels = TABS.map(([tab]) =>
    createElement("section.panel", { id: `panel-${tab}`, role: "tabpanel", "aria-labelledby": `tab-${tab}` }),
  );
  getElement("#tabs").append(...buttons);
  getElement("#panels").append(...panels);

  const mountedTabs = new Set();
  subscribe(["tab"], () => {
    getElement("#lens").dataset.tab = state.tab;
    TABS.forEach(([tab], index) => {
      panels[index].hidden = tab !== state.tab;
      buttons[index].setAttribute("aria-selected", String(tab === state.tab));
    });
    if (mountedTabs.has(state.tab)) return;
    mountedTabs.add(state.tab);
    mountFunctions[state.tab]?.(getElement(`#panel-${state.tab}`));
  });
}
