// One neuron of a module: the spikes behind its voltage, its synapses, and the module's delays.

import { createFigureView } from "../figures/figure-view.js";
import { buildRequest, createLatestRequest, showPick } from "../store/store.js";
import { getStage } from "../store/view.js";
import { createTable } from "../ui/controls.js";
import { createElement } from "../ui/dom.js";
import { formatCount, formatSigned } from "../ui/format.js";
import { roundWithTotal } from "../ui/math.js";
import { createLink, replaceKeepingFocus, setStatus } from "./detail.js";

/**
 * @typedef {{neuron: number, step: number, delay: number, value: number, amount: number}} Arrival
 * @typedef {object} NeuronView
 * @property {Arrival[]} arrivals
 * @property {number} other_count
 * @property {number} other_amount
 * @property {number} offset
 * @property {number} resets
 * @property {Figure} voltage_figure
 * @property {Figure} synapse_figure
 * @property {Figure} delay_figure
 */

/**
 * @param {NeuronView} neuronView
 * @param {StageView} source
 * @param {(arrival: Arrival) => void} openArrival
 */
function createVoltageTable({ arrivals, other_count, other_amount, offset, resets }, source, openArrival) {
  const terms = [
    ...arrivals.map((arrival) => ({
      name: createLink(`neuron ${arrival.neuron}${arrival.value > 1 ? ` ×${arrival.value}` : ""}`, () =>
        openArrival(arrival),
      ),
      timing: `${arrival.step} + ${arrival.delay} = ${arrival.step + arrival.delay}`,
      amount: arrival.amount,
    })),
    ...(other_count
      ? [{ name: `${formatCount(other_count)} smaller`, timing: "", amount: other_amount }]
      : []),
    { name: "Constant offset", timing: "", amount: offset },
    ...(resets ? [{ name: "Earlier resets", timing: "", amount: resets }] : []),
  ];
  const amounts = roundWithTotal(terms.map(({ amount }) => amount));
  return createTable(
    "What makes up the voltage",
    [`From ${source.label}`, "Fired + delay", "Adds"],
    [...terms, { name: "Voltage", timing: "" }].map(({ name, timing }, index) => [
      name,
      timing,
      formatSigned(amounts[index]),
    ]),
  );
}

export function createNeuronDetail() {
  const voltageView = createFigureView({ height: "var(--voltage-height)" });
  const [delayView, synapseView] = [0, 1].map(() => createFigureView({ height: "var(--overview-height)" }));
  const table = createElement("div.sum", { id: "voltage-table" });
  const parts = [voltageView.element, delayView.element, synapseView.element, table];
  /** @type {{view: AnalysisView, key: string} | null} */
  let requested = null;
  const requestNeuron = createLatestRequest(() => {
    requested = null;
    setStatus(parts, "failed");
  });

  return {
    table,
    voltageElement: voltageView.element,
    delayElements: [delayView.element, synapseView.element],
    /** @param {boolean} isHidden */
    setHidden(isHidden) {
      for (const part of parts) part.hidden = isHidden;
    },
    /** @type {(view: AnalysisView, cell: Cell) => Promise<void>} */
    async render(view, cell) {
      const key = JSON.stringify(cell);
      if (requested?.view === view && requested.key === key) return;
      requested = { view, key };
      setStatus(parts, "pending");
      /** @type {NeuronView | null} */
      const neuronView = await requestNeuron("neuron", { ...buildRequest(), ...cell });
      if (!neuronView) return;
      const source = getStage(view, getStage(view, cell.stage).sources[0]);
      /** @param {Arrival} arrival */
      const openArrival = ({ neuron, step }) => showPick(source.name, { stage: source.name, neuron, step });
      replaceKeepingFocus(table, [createVoltageTable(neuronView, source, openArrival)]);
      voltageView.setFigure(neuronView.voltage_figure);
      delayView.setFigure(neuronView.delay_figure);
      synapseView.setFigure(neuronView.synapse_figure);
      setStatus(parts, "ready");
    },
  };
}
