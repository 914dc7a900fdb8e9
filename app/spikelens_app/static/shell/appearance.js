// The theme and the size of type.

import { toCssVariable } from "../figures/style.js";
import { state, subscribe } from "../store/store.js";
import { createElement } from "../ui/dom.js";

const systemDarkQuery = matchMedia("(prefers-color-scheme: dark)");

export function isDark() {
  return state.dark ?? systemDarkQuery.matches;
}

/** @param {() => void} listener */
export function subscribeToTheme(listener) {
  subscribe(["dark"], listener);
  systemDarkQuery.addEventListener("change", listener);
}

/** @type {(selector: string, theme: "light" | "dark") => string} */
function formatColorRule(selector, theme) {
  const declarations = Object.entries(state.config.colors).map(
    ([name, color]) => `${toCssVariable(name)}: ${color[theme]}`,
  );
  return `${selector} { ${declarations.join("; ")} }`;
}

/** @param {HTMLElement} root */
export function mountAppearance(root) {
  // Gradio defines --color-accent on the page's ancestors, so #lens repeats the definitions.
  document.head.append(
    createElement(
      "style",
      {},
      formatColorRule("html, #lens", "light"),
      formatColorRule(".night, .night #lens, #lens .night", "dark"),
    ),
  );
  subscribeToTheme(() => document.documentElement.classList.toggle("night", isDark()));
  subscribe(["largeText"], () => root.classList.toggle("large-text", state.largeText));
  subscribe(["busy"], () => root.setAttribute("aria-busy", String(state.busy)));
}
