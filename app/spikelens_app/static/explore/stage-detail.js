// The input, a module, a NAR or a TR: close up and whole, with what belongs to its kind.

import { createFigureView } from "../figures/figure-view.js";
import { buildRequest, createLatestRequest, showPick, state, update } from "../store/store.js";
import { getStage } from "../store/view.js";
import { createCheckbox } from "../ui/controls.js";
import { createButton, createElement } from "../ui/dom.js";
import {
  createDetailLayout,
  createExperimentLink,
  createLink,
  replaceKeepingFocus,
  setStatus,
} from "./detail.js";
import { createNeuronDetail } from "./neuron-detail.js";
import { countNeuronsPerBand, findOrigins, getStepOffset } from "./relations.js";
import { createStageFigure, getShownCell } from "./stage-figure.js";

const ZOOM_FACTOR = 1.5;

/** @type {Record<StageView["kind"], [string, State["parameters"]][]>} */
const EXPERIMENTS = {
  input: [],
  module: [["Work a delay by hand", { tool: "sandbox", sandbox_mode: "delays" }]],
  nar: [
    ["Work it by hand", { tool: "sandbox", sandbox_mode: "nar" }],
    ["Cut the skip", { tool: "what-if" }],
  ],
  tr: [
    ["Work it by hand", { tool: "sandbox", sandbox_mode: "tr" }],
    ["Change the window", { tool: "what-if" }],
  ],
  pool: [["Change the window", { tool: "what-if" }]],
};

/**
 * @param {AnalysisView} view
 * @param {StageView} stage A NAR, TR or pooling stage.
 * @returns {HTMLElement[]} A link to each module's spike that is part of the cell on show.
 */
function createOriginLinks(view, stage) {
  const cell = getShownCell(stage);
  const sum = { ...cell, stage: stage.name, step: cell.step + getStepOffset(stage, cell.stage) };
  return findOrigins(view, stage.padding ? sum : cell).map((origin) =>
    createLink(`Why did it fire in ${getStage(view, origin.stage).label}?`, () =>
      showPick(origin.stage, origin),
    ),
  );
}

function createBandFigure() {
  const figureView = createFigureView({ height: "var(--figure-height)" });
  const requestBand = createLatestRequest(() => {
    shown = null;
    setStatus([figureView.element], "failed");
  });
  /** @type {{view: AnalysisView, band: number} | null} */
  let shown = null;
  return {
    element: figureView.element,
    /** @type {(view: AnalysisView, cell: Cell) => Promise<void>} */
    async render(view, { neuron }) {
      const band = Math.floor(neuron / countNeuronsPerBand(view));
      if (shown?.view === view && shown.band === band) return;
      shown = { view, band };
      setStatus([figureView.element], "pending");
      const response = await requestBand("band", { ...buildRequest(), neuron });
      if (!response) return;
      figureView.setFigure(response.figure);
      setStatus([figureView.element], "ready");
    },
  };
}

/** @returns {import("./detail.js").Detail} */
export function createStageDetail() {
  // Until the layout has changed for a new kind of stage, the figure's size is not known.
  const isActive = () =>
    state.tab === "explore" && state.view === arrangedView && state.pick === arrangedPick;
  /** @type {AnalysisView | null} */
  let arrangedView = null;
  let arrangedPick = "";

  const stageFigure = createStageFigure({ height: "var(--figure-height)", isActive });
  const neuronDetail = createNeuronDetail();
  const bandFigure = createBandFigure();
  const marksCheckbox = createCheckbox("Mark merged and lost spikes", (marks) => update({ marks }));
  const originLinks = createElement("div.links");
  const links = createElement("div.links");
  const zoomButtons = createElement(
    "span.segmented",
    { role: "group", "aria-label": "Zoom of the close-up" },
    createButton("−", () => stageFigure.zoomBy(ZOOM_FACTOR), { "aria-label": "Zoom out" }),
    createButton("+", () => stageFigure.zoomBy(1 / ZOOM_FACTOR), { "aria-label": "Zoom in" }),
  );
  stageFigure.element.querySelector("figcaption .key")?.after(zoomButtons);
  const overviewNote = createElement(
    "p.note.overview-note",
    {},
    "The whole run. Pick a spot to move the close-up there.",
  );
  const layout = createDetailLayout(
    [
      createElement("div.cell-card", {}, stageFigure.readout, originLinks, neuronDetail.table),
      marksCheckbox.element,
      links,
    ],
    [
      createElement(
        "div.figure-row",
        {},
        stageFigure.element,
        neuronDetail.voltageElement,
        bandFigure.element,
      ),
      overviewNote,
      createElement("div.figure-row", {}, stageFigure.overviewElement, neuronDetail.delayElements),
    ],
  );

  /** @type {(view: AnalysisView, stage: StageView) => void} */
  function arrangeLayout(view, stage) {
    const { title, caption } = view.figures[stage.name];
    layout.element.dataset.kind = stage.kind;
    layout.setText(title, stage.text, caption);
    bandFigure.element.hidden = stage.kind !== "input";
    marksCheckbox.element.hidden = !stage.windows;
    neuronDetail.setHidden(stage.kind !== "module");
    replaceKeepingFocus(links, [
      ...stage.shortcuts.map(([label, cell]) =>
        createLink(label, () => update({ cell, zoom: null, cursor: null })),
      ),
      ...EXPERIMENTS[stage.kind].map(([label, parameters]) => createExperimentLink(label, parameters)),
    ]);
    [arrangedView, arrangedPick] = [view, stage.name];
  }

  return {
    element: layout.element,
    render(view) {
      const stage = getStage(view, state.pick);
      if (!isActive()) arrangeLayout(view, stage);
      marksCheckbox.setValue(state.marks);
      originLinks.replaceChildren(...(stage.padding || stage.windows ? createOriginLinks(view, stage) : []));
      stageFigure.render();
      if (stage.kind === "module") neuronDetail.render(view, getShownCell(stage));
      if (stage.kind === "input") bandFigure.render(view, getShownCell(stage));
    },
  };
}
