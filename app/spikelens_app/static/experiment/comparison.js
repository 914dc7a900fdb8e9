// A second map under the first: another word through the same model, or this word through another.

import { createFigureView } from "../figures/figure-view.js";
import { createMap } from "../map/map.js";
import { bindView } from "../store/bound-view.js";
import { buildRequest, load, registerUrlParameter, showExample, state, subscribe } from "../store/store.js";
import { decodeView } from "../store/view.js";
import { createSelect } from "../ui/controls.js";
import { createButton, createElement, isPhoneLayout } from "../ui/dom.js";
import { formatEnergy, formatKeyword, formatPercent } from "../ui/format.js";

/** @import {UrlParameters} from "../store/bound-view.js" */

registerUrlParameter("second_example");
registerUrlParameter("second_model");

// It starts a value of `second_example` that stands for a recording, which no link can hold.
const KEPT_PREFIX = "kept-";
const SIMILAR_PAIRS = [
  ["no", "go"],
  ["on", "off"],
  ["up", "stop"],
];

/**
 * @param {string | undefined} requested
 * @param {string[]} names
 * @param {string[]} defaults The first that is not `current` is used unless `requested` is in `names`.
 * @param {string | null} current
 */
function selectName(requested, names, defaults, current) {
  if (requested !== undefined && names.includes(requested)) return requested;
  return defaults.find((name) => name !== current && names.includes(name)) ?? names[0];
}

/**
 * @param {HTMLElement} container
 * @param {HTMLElement[]} controls
 * @param {object} binding
 * @param {() => boolean} binding.isVisible
 * @param {(parameters: UrlParameters) => AnalysisRequest} binding.buildSecondRequest
 * @param {(parameters: UrlParameters) => void} binding.renderControls
 */
function mountComparison(container, controls, { isVisible, buildSecondRequest, renderControls }) {
  const map = createMap({ interactive: false });
  const answer = createElement("p.second-answer", { role: "status" });
  const figureView = createFigureView({ height: "var(--tool-figure-height)", stackable: isPhoneLayout() });
  const caption = createElement("p.tool-caption.numbers", { role: "status" });
  const restoreButton = createButton("Restore it", () => load({ overrides: null }), { class: "link" });
  const alteredNotice = createElement(
    "p.note",
    {},
    "The network has your changes from “What if”. ",
    restoreButton,
  );
  subscribe(["overrides"], () => (alteredNotice.hidden = !state.overrides));
  container.append(
    createElement("div.second-map.night", {}, map.element, answer),
    createElement("div.tool-controls", {}, controls, caption, alteredNotice),
    createElement("div.tool-result", {}, figureView.element),
  );
  return bindView({
    container,
    isVisible,
    renderControls,
    buildViewRequest: (parameters) => [
      "comparison",
      { first: buildRequest(), second: buildSecondRequest(parameters) },
    ],
    renderResponse({ figure, second, second_label }) {
      const view = decodeView(second);
      map.setView(view);
      answer.replaceChildren(
        createElement("span.note", {}, `Second: ${second_label}`),
        createElement("strong", {}, formatKeyword(view)),
        createElement(
          "span",
          {},
          `${formatPercent(view.confidence)} · ${formatEnergy(view.energy.network_uj)}`,
        ),
      );
      caption.textContent = figure.caption;
      figureView.setFigure(figure);
    },
  });
}

/** @type {(container: HTMLElement, isVisible: () => boolean) => void} */
export function mountWordComparison(container, isVisible) {
  /** @type {Map<string, SegmentPayload>} */
  const keptSegments = new Map();
  const examples = Object.keys(state.config.examples);

  /** @param {UrlParameters} parameters */
  function getSecondName({ second_example }) {
    return selectName(second_example, [...examples, ...keptSegments.keys()], ["go", "no"], state.example);
  }

  function keepRecording() {
    const { segment } = buildRequest();
    if (!segment) return;
    const name = `${KEPT_PREFIX}${Date.now()}`;
    keptSegments.clear();
    keptSegments.set(name, segment);
    changeParameters({ second_example: name });
  }

  /** @type {[string, string][]} */
  const options = [
    ...examples.map((name) => /** @type {[string, string]} */ ([name, name])),
    [KEPT_PREFIX, "the kept recording"],
  ];
  const picker = createSelect("Second word", options, (name) =>
    changeParameters({ second_example: name === KEPT_PREFIX ? [...keptSegments.keys()][0] : name }),
  );
  const keepButton = createButton("Keep my recording as the second", keepRecording);
  const pairButtons = SIMILAR_PAIRS.map(([first, second]) =>
    createButton(`${first} / ${second}`, async () => {
      if (await showExample(first)) changeParameters({ second_example: second }, "replace");
    }),
  );
  const pairs = createElement("div.chips", {}, pairButtons);
  const advice = createElement("p.note", {}, "Say or pick a word for the upper map.");
  const changeParameters = mountComparison(container, [picker.element, pairs, keepButton, advice], {
    isVisible,
    buildSecondRequest(parameters) {
      const name = getSecondName(parameters);
      const segment = keptSegments.get(name) ?? null;
      return { ...buildRequest({ silenced: [] }), example: segment ? null : name, segment };
    },
    renderControls(parameters) {
      const name = getSecondName(parameters);
      picker.setValue(keptSegments.has(name) ? KEPT_PREFIX : name);
      picker.element.querySelector("option:last-child")?.toggleAttribute("disabled", !keptSegments.size);
      keepButton.hidden = state.example !== null;
    },
  });
}

/** @type {(container: HTMLElement, isVisible: () => boolean) => void} */
export function mountModelComparison(container, isVisible) {
  const { models, default_model } = state.config;

  /** @param {UrlParameters} parameters */
  function getSecondName({ second_model }) {
    return selectName(
      second_model,
      Object.keys(models),
      ["baseline", "nar-tr-no", default_model],
      state.model,
    );
  }

  const picker = createSelect("Second model", Object.entries(models), (name) =>
    changeParameters({ second_model: name }),
  );
  const advice = createElement("p.note", {}, "The first model is the one picked at the top of the page.");
  const changeParameters = mountComparison(container, [picker.element, advice], {
    isVisible,
    buildSecondRequest: (parameters) => buildRequest({ model: getSecondName(parameters), overrides: null }),
    renderControls: (parameters) => picker.setValue(getSecondName(parameters)),
  });
}
