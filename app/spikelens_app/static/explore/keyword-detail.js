// Why this word: which sound mattered, which spikes voted, and how the evidence grew.

import { createFigureView } from "../figures/figure-view.js";
import { buildRectangles } from "../figures/layers.js";
import { showNotice } from "../shell/messages.js";
import { buildRequest, createLatestRequest, load, state, subscribe } from "../store/store.js";
import { createTable } from "../ui/controls.js";
import { createButton, createElement } from "../ui/dom.js";
import { formatPercent, formatSigned } from "../ui/format.js";
import { roundWithTotal } from "../ui/math.js";
import { listenForBrush } from "./brush.js";
import { buildCursorLayers } from "./close-up.js";
import { createDetailLayout, setStatus } from "./detail.js";

/** @typedef {{label: string, positive: number, negative: number, offset: number, logit: number}} Tally */

const TEXT =
  "Each spike of the last stage votes for or against each word. The highest score wins: a word's votes plus its fixed offset.";
const BRUSH_HELP = "Drag across the sound to silence part of it.";
const KEY_HELP = "Left and right arrows choose a strip of time, and Enter silences it.";
const TOP_PATCH_COUNT = 3;

/** @param {Tally[]} tallies */
function createTallyTable(tallies) {
  const columns = tallies.map(({ positive, negative, offset }) =>
    roundWithTotal([positive, negative, offset]),
  );
  return createTable(
    "The votes for the two best answers",
    ["Answer", ...tallies.map(({ label }) => `“${label}”`)],
    ["Votes for", "Votes against", "Offset", "Score"].map((name, row) => [
      name,
      ...columns.map((column) => formatSigned(column[row])),
    ]),
  );
}

/** @param {Region[]} regions */
function silenceRegions(regions) {
  if (!regions.length) return;
  const silenced = [...state.silenced, ...regions];
  if (silenced.length <= state.config.max_silenced_regions) load({ silenced });
  else showNotice("No more parts can be silenced. Restore the sound to start again.");
}

/** @type {(regions: Region[], color: string) => Layer} */
function outlineRegions(regions, color) {
  return buildRectangles(
    regions.map(([first, end, low, high]) => [first, low, end, high]),
    color,
    { outline: true },
  );
}

/** @returns {import("./detail.js").Detail} */
export function createKeywordDetail() {
  const [soundView, voteView] = [0, 1].map(() =>
    createFigureView({ height: "var(--figure-height)", stackable: false }),
  );
  const evidenceView = createFigureView({ height: "var(--overview-height)" });
  const tallyTable = createElement("div.sum", { id: "tally" });
  const finding = createElement("p.finding");
  const topButton = createButton(`Silence the top ${TOP_PATCH_COUNT} patches`, () =>
    silenceRegions(supportingRegions.slice(0, TOP_PATCH_COUNT)),
  );
  const restoreButton = createButton("Restore the sound", () => load({ silenced: [] }));
  const brushTools = createElement(
    "div.brush-tools",
    {},
    createElement("p", {}, createElement("strong", {}, BRUSH_HELP)),
    finding,
    createElement("div.row", {}, topButton, restoreButton),
  );
  const layout = createDetailLayout(
    [tallyTable],
    [
      createElement(
        "div.figure-row",
        {},
        createElement("div.stack", {}, soundView.element, brushTools),
        createElement("div.stack", {}, voteView.element, evidenceView.element),
      ),
    ],
  );
  layout.element.dataset.kind = "keyword";
  const voteParts = [tallyTable, voteView.element];
  const requestVotes = createLatestRequest(() => {
    shownView = null;
    setStatus(voteParts, "failed");
  });
  const requestImportance = createLatestRequest(() => (finding.textContent = ""));
  /** @type {AnalysisView | null} */
  let shownView = null;
  /** @type {Region[]} */
  let supportingRegions = [];

  /** @param {Region | null} preview */
  function drawRegions(preview) {
    soundView.setOverlay([
      [outlineRegions(state.silenced, "textMuted"), outlineRegions(preview ? [preview] : [], "highlight")],
    ]);
  }

  /** @type {(figure: Figure, regions: Region[], text: string) => void} */
  function showSound(figure, regions, text) {
    /** @type {KeyEntry[]} */
    const silencedKey = state.silenced.length
      ? [{ label: "silenced", color: "textMuted", shape: "line" }]
      : [];
    soundView.setFigure({
      ...figure,
      key: [...figure.key, ...silencedKey],
      description: `${figure.description} ${KEY_HELP}`,
    });
    drawRegions(null);
    supportingRegions = regions;
    finding.textContent = text;
    // `disabled` would take the focus away from a button that has just been pressed.
    topButton.setAttribute("aria-disabled", String(!regions.length));
    restoreButton.setAttribute("aria-disabled", String(!state.silenced.length));
  }

  /** @param {AnalysisView} view */
  async function renderImportance(view) {
    const { sound } = view.figures;
    const spectrogram = { ...sound.panels[1], title: "Which sound mattered" };
    showSound({ ...sound, panels: [spectrogram] }, [], "Silencing each patch in turn, to see which matter…");
    const response = await requestImportance("importance", buildRequest());
    if (response) showSound(response.figure, response.supporting_regions, response.text);
  }

  async function renderVotes() {
    setStatus(voteParts, "pending");
    const response = await requestVotes("votes", buildRequest());
    if (!response) return;
    tallyTable.replaceChildren(createTallyTable(response.tallies));
    voteView.setFigure(response.figure);
    setStatus(voteParts, "ready");
  }

  listenForBrush(soundView, { onPreview: drawRegions, onCommit: (region) => silenceRegions([region]) });
  subscribe(["cursor"], () => {
    evidenceView.setOverlay(
      state.view?.figures.readout.panels.map((panel) => buildCursorLayers(panel, state.cursor)) ?? [],
    );
  });

  return {
    element: layout.element,
    render(view) {
      if (view === shownView) return;
      shownView = view;
      const leaders = view.ranked
        .slice(0, 2)
        .map(([label, probability]) => `“${label}” ${formatPercent(probability)}`);
      layout.setText(`Why “${view.keyword}”?`, TEXT, leaders.join(", then "));
      evidenceView.setFigure(view.figures.readout);
      renderVotes();
      renderImportance(view);
    },
  };
}
