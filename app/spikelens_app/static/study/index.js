// The "Do TR and NAR help?" tab: the study's answer, its figures, and its networks on this sound.

import { createFigureView } from "../figures/figure-view.js";
import { bindView } from "../store/bound-view.js";
import { buildRequest, showModel, state, subscribe } from "../store/store.js";
import { createTable } from "../ui/controls.js";
import { createButton, createElement, setPressed } from "../ui/dom.js";
import { formatEnergy, formatKeyword, formatPercent } from "../ui/format.js";

const HEADER = ["Network", "Our accuracy (%)", "Our energy (µJ)", "Our spikes", "The paper's accuracy (%)"];
const CAVEAT = "These are small networks, briefly trained. Larger ones may behave differently.";
const GLOSSARY =
  "The baseline has neither part. TR-o has overlapping windows and TR-no has none that overlap. " +
  "Pooling is TR without its tail, and “both” is TR-o followed by TR-no.";
const SLIDE_SUBTITLE = "SpikeLens's study, on the Speech Commands test set";

/** @typedef {Prediction & {name: string, title: string, energy_uj: number}} VariantOutcome */

function isVisible() {
  return state.tab === "study";
}

/** @type {(value: string, unit: string, meaning: string) => HTMLElement} */
function createFinding(value, unit, meaning) {
  const amount = createElement("strong", {}, value);
  return createElement(
    "p.finding",
    {},
    amount,
    ` ${unit}`,
    meaning && createElement("span.note", {}, meaning),
  );
}

/** @param {Figure} figure */
function createTitledFigure(figure) {
  const view = createFigureView({ height: "19em", getSlideOptions: () => ({ subtitle: SLIDE_SUBTITLE }) });
  view.setFigure(figure);
  return createElement("div", {}, createElement("h3", {}, figure.title), view.element);
}

/** @param {HTMLElement} container */
function mountVariants(container) {
  const list = createElement("div.variants");
  container.append(
    createElement("h3", {}, "Each network on this sound. Pick one to put it on the map."),
    list,
    createElement("p.note", {}, GLOSSARY),
  );

  function renderSelection() {
    for (const button of list.querySelectorAll("button")) {
      setPressed(button, button.dataset.model === state.model && !state.overrides);
    }
  }

  /** @param {VariantOutcome} outcome */
  function createVariantButton(outcome) {
    const { name, title, confidence, energy_uj } = outcome;
    const result = `“${formatKeyword(outcome)}” ${formatPercent(confidence)} · ${formatEnergy(energy_uj)}`;
    const label = [createElement("strong", {}, title), createElement("span", {}, result)];
    return createButton(label, () => showModel(name), { "data-model": name });
  }

  bindView({
    container,
    isVisible,
    // The request names one model, so that picking another keeps these buttons and their focus.
    buildViewRequest: () => [
      "study_variants",
      buildRequest({ model: state.config.default_model, overrides: null }),
    ],
    /** @param {VariantOutcome[]} outcomes */
    renderResponse(outcomes) {
      list.replaceChildren(...outcomes.map(createVariantButton));
      renderSelection();
    },
  });
  subscribe(["view"], renderSelection);
}

/** @param {HTMLElement} panel */
export function mountStudy(panel) {
  const [summary, variants, details] = ["summary", "variants", "details"].map((name) =>
    createElement(`div.study-${name}`),
  );
  panel.append(summary, variants, details);
  mountVariants(variants);
  bindView({
    container: panel,
    isVisible,
    buildViewRequest: () => ["study", {}],
    renderResponse({ headline, featured, figures, rows, conclusion, method }) {
      const answer = createElement(
        "div.study-answer",
        {},
        createElement("h2", {}, headline),
        createElement("p", {}, `${featured.title}, against the same network trained with neither:`),
        createFinding(`${featured.energy}%`, "estimated energy", ""),
        createFinding(
          featured.accuracy,
          "points of accuracy",
          `The paper reports ${featured.paper}, from one run on 35 words.`,
        ),
        createElement("p.note", {}, CAVEAT),
      );
      summary.replaceChildren(answer, ...figures.map(createTitledFigure));
      details.replaceChildren(
        createTable("The study's results, with 95% intervals", HEADER, rows),
        createElement("div", {}, createElement("p", {}, conclusion), createElement("p.note", {}, method)),
      );
    },
  });
}
