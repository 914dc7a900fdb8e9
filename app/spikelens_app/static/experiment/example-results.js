// How many of the example clips the network on show gets right, since one word proves little.

import { bindView } from "../store/bound-view.js";
import { buildModelDescription, state } from "../store/store.js";
import { createElement } from "../ui/dom.js";

/** @typedef {{example: string, keyword: string, is_correct: boolean}} ExampleResult */

/** @param {ExampleResult} result */
function createResultItem({ example, keyword, is_correct }) {
  return is_correct
    ? createElement("li", {}, `✓ ${example}`)
    : createElement("li.wrong", {}, `${example} → ${keyword}`);
}

/** @type {(container: HTMLElement, isVisible: () => boolean) => void} */
export function mountExampleResults(container, isVisible) {
  const heading = createElement("h2", { "aria-live": "polite" });
  const list = createElement("ul.chips", {
    "aria-label": "Each example clip, and what a wrong one was taken for",
  });
  container.append(heading, list);
  bindView({
    container,
    isVisible,
    buildViewRequest: () => ["example_results", buildModelDescription()],
    /** @param {{results: ExampleResult[], correct_count: number, trained_correct_count: number}} response */
    renderResponse({ results, correct_count, trained_correct_count }) {
      const score = `${correct_count} of ${results.length} example clips right`;
      heading.textContent = state.overrides
        ? `Changed: ${score} (${trained_correct_count} as trained)`
        : `As trained: ${score}`;
      list.replaceChildren(...results.map(createResultItem));
    },
  });
}
