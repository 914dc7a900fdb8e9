// The energy estimate, with its working. Other constants are part of the request.

import { createFigureView } from "../figures/figure-view.js";
import { load, state, subscribe } from "../store/store.js";
import { createTable } from "../ui/controls.js";
import { createElement, createInput } from "../ui/dom.js";
import { formatCount, formatEnergy } from "../ui/format.js";
import { sum } from "../ui/math.js";
import { createDetailLayout, createLink } from "./detail.js";

const TEXT =
  "A quiet neuron costs nothing, so the estimate counts the spikes that each module received " +
  "in this run. It is not a measurement of the computer that runs this page.";
const NOTE =
  "A strong spike counts by its value. The standard constants are for 32-bit arithmetic on a 45 nm " +
  "chip (Horowitz, ISSCC 2014). Neuron updates and memory are left out: one read from a small " +
  "memory costs about 5 pJ.";
const MAX_PICOJOULES = 1e6;
const INVALID_TEXT = "Enter a number from 0 to 1,000,000. The figures still use";

/** @type {[keyof EnergyConstants, string][]} */
const CONSTANTS = [
  ["accumulate_pj", "One addition"],
  ["multiply_pj", "One multiply-add"],
];

/** @param {EnergyView} energy */
function createWorking(energy) {
  const [addition, multiplication] = [` × ${energy.accumulate_pj} pJ`, ` × ${energy.multiply_pj} pJ`];
  const rows = energy.modules.map((module) => [
    module.label,
    module.multiplications ? "analogue" : formatCount(module.spike_count),
    `≈ ${formatCount(module.mean_fan_out)}`,
    module.multiplications
      ? formatCount(module.multiplications) + multiplication
      : formatCount(module.accumulations) + addition,
    formatEnergy(module.energy_uj),
  ]);
  const spikeCount = formatCount(sum(energy.modules.map((module) => module.spike_count)));
  return createTable(
    "The working of the energy estimate",
    ["Part", "Spikes in", "Synapses each", "Operations", "Energy"],
    [
      ...rows,
      ["The network", spikeCount, "", "", formatEnergy(energy.network_uj)].map((text) =>
        createElement("strong", {}, text),
      ),
      [
        "Front end",
        "",
        "",
        formatCount(energy.front_end_operations) + multiplication,
        formatEnergy(energy.front_end_uj),
      ],
    ],
  );
}

/** @returns {import("./detail.js").Detail} */
export function createEnergyDetail() {
  const inputs = CONSTANTS.map(([name]) =>
    createInput({
      name,
      type: "number",
      min: 0,
      max: MAX_PICOJOULES,
      step: "any",
      required: true,
      oninput: submitConstants,
    }),
  );
  const problem = createElement("p.problem", { role: "status" });
  const resetLink = createLink("Use the standard constants", () => load({ energyConstants: null }));
  const fields = CONSTANTS.map(([, label], index) =>
    createElement("label.field.constant", {}, createElement("span", {}, label), inputs[index], "pJ"),
  );
  const figureView = createFigureView({ height: "var(--figure-height)" });
  const working = createElement("div", { id: "energy-working" });
  const layout = createDetailLayout(
    [...fields, problem, resetLink],
    [
      createElement(
        "div.pair",
        {},
        figureView.element,
        createElement("div", {}, working, createElement("p.note", {}, NOTE)),
      ),
    ],
  );

  function submitConstants() {
    const invalidIndex = inputs.findIndex((input) => !input.checkValidity());
    const valueInUse = invalidIndex >= 0 && state.view?.energy[CONSTANTS[invalidIndex][0]];
    problem.textContent = invalidIndex < 0 ? "" : `${INVALID_TEXT} ${valueInUse} pJ.`;
    const [accumulate_pj, multiply_pj] = inputs.map((input) => input.valueAsNumber);
    if (invalidIndex < 0) load({ energyConstants: { accumulate_pj, multiply_pj } }, { history: "replace" });
  }

  // An entry that is still being typed, such as "1." or "", is left as it is.
  subscribe(["view", "energyConstants"], () => {
    CONSTANTS.forEach(([name], index) => {
      const [input, value] = [inputs[index], state.view?.energy[name]];
      const isBeingTyped = input === document.activeElement && !input.checkValidity();
      if (!isBeingTyped && input.valueAsNumber !== value) input.value = String(value);
    });
    if (inputs.every((input) => input.checkValidity())) problem.textContent = "";
    resetLink.hidden = !state.energyConstants;
  });

  return {
    element: layout.element,
    render({ energy, figures }) {
      layout.setText(figures.energy.title, TEXT, figures.energy.caption);
      working.replaceChildren(createWorking(energy));
      figureView.setFigure(figures.energy);
    },
  };
}
