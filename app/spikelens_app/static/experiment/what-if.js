// Changes the trained network, and shows the effect on this sound and on every example clip.

import { createFigureView } from "../figures/figure-view.js";
import { bindView } from "../store/bound-view.js";
import { buildRequest, load, state, subscribe } from "../store/store.js";
import { createCheckbox, createSelect, createTable } from "../ui/controls.js";
import { createButton, createElement, isPhoneLayout, setPressed } from "../ui/dom.js";
import { range } from "../ui/math.js";
import { PRESETS, areOverridesEqual, normalizeOverrides } from "./alterations.js";
import { mountExampleResults } from "./example-results.js";

const ADVICE =
  "This damages a network that has learned to rely on every part. " +
  "“Do TR and NAR help?” has networks that were trained without them.";
/** @type {[string, string][]} */
const SKIP_OPTIONS = [
  ["right", "pad right"],
  ["left", "pad left"],
  ["cut", "cut"],
];
/** @type {[Junction["reduce"], string][]} */
const REDUCTION_OPTIONS = [
  ["tr", "TR"],
  ["pool", "pool"],
  ["none", "no"],
];
/** @type {[number, string][]} */
const SIZE_OPTIONS = range(1, 9).map((size) => [size, String(size)]);

/**
 * @param {number} number The junction's, from 1.
 * @param {(changes: Partial<Junction>) => void} onChange
 */
function createJunctionControls(number, onChange) {
  const skip = createSelect(`Skip ${number}`, SKIP_OPTIONS, (value) =>
    onChange({ nar: value !== "cut", pad: value === "left" ? "left" : "right" }),
  );
  const reduction = createSelect(`Shorten ${number}`, REDUCTION_OPTIONS, (reduce) => onChange({ reduce }));
  const windowSize = createSelect(`Window ${number}`, SIZE_OPTIONS, (window) => onChange({ window }));
  const hopSize = createSelect(`Hop ${number}`, SIZE_OPTIONS, (hop) => onChange({ hop }));
  return {
    row: [String(number), skip.element, reduction.element, windowSize.element, hopSize.element],
    /** @param {Junction} junction */
    setValue({ nar, pad, reduce, window, hop }) {
      skip.setValue(nar ? pad : "cut");
      reduction.setValue(reduce);
      windowSize.setValue(window);
      hopSize.setValue(hop);
      for (const { element } of [windowSize, hopSize])
        element.querySelector("select")?.toggleAttribute("disabled", reduce === "none");
    },
  };
}

/** @type {(container: HTMLElement, isVisible: () => boolean) => void} */
export function mountWhatIf(container, isVisible) {
  /** @type {Junction[]} */
  let trained = [];
  /** @type {NetworkOverrides | null} Those that are being loaded. */
  let pendingOverrides = null;
  /** @type {ReturnType<typeof createJunctionControls>[]} */
  let junctionControls = [];

  function getOverrides() {
    return (
      pendingOverrides ?? { junctions: state.view?.junctions ?? [], delays: state.overrides?.delays ?? true }
    );
  }

  /** @param {NetworkOverrides} overrides */
  async function applyOverrides(overrides) {
    pendingOverrides = overrides;
    await load({ overrides: normalizeOverrides(overrides, trained) });
    if (pendingOverrides === overrides) pendingOverrides = null;
    renderControls();
  }

  /** @type {(index: number, changes: Partial<Junction>) => void} */
  function changeJunction(index, changes) {
    const { junctions, delays } = getOverrides();
    applyOverrides({ junctions: junctions.with(index, { ...junctions[index], ...changes }), delays });
  }

  const resetButton = createButton("As trained", () => applyOverrides({ junctions: trained, delays: true }));
  const presetButtons = Object.entries(PRESETS).map(([label, buildOverrides]) => ({
    buildOverrides,
    button: createButton(label, () => applyOverrides(buildOverrides(trained))),
  }));
  const delayCheckbox = createCheckbox("Zero every delay", (isZero) =>
    applyOverrides({ ...getOverrides(), delays: !isZero }),
  );
  const junctionTable = createElement("div.junctions");

  function renderControls() {
    const overrides = getOverrides();
    if (junctionControls.length !== overrides.junctions.length) {
      junctionControls = overrides.junctions.map((_, index) =>
        createJunctionControls(index + 1, (changes) => changeJunction(index, changes)),
      );
      const rows = junctionControls.map(({ row }) => row);
      junctionTable.replaceChildren(
        createTable("Each junction's wiring", ["No.", "Skip", "Shorten", "Window", "Hop"], rows),
      );
    }
    junctionControls.forEach((control, index) => control.setValue(overrides.junctions[index]));
    delayCheckbox.setValue(!overrides.delays);
    setPressed(resetButton, normalizeOverrides(overrides, trained) === null);
    for (const { button, buildOverrides } of presetButtons) {
      const preset = normalizeOverrides(buildOverrides(trained), trained);
      button.hidden = preset === null;
      setPressed(button, preset !== null && areOverridesEqual(preset, overrides));
    }
  }

  const figureView = createFigureView({ height: "var(--tool-figure-height)", stackable: isPhoneLayout() });
  const exampleResults = createElement("div.example-results");
  const presets = createElement(
    "div.chips",
    {},
    resetButton,
    presetButtons.map(({ button }) => button),
  );
  const advice = createElement("p.note", {}, ADVICE);
  const controls = createElement(
    "div.tool-controls",
    { hidden: true },
    presets,
    junctionTable,
    delayCheckbox.element,
    advice,
  );
  const caption = createElement("p.tool-caption", { role: "status" });
  container.append(
    controls,
    createElement("div.tool-result", {}, exampleResults, caption, figureView.element),
  );

  mountExampleResults(exampleResults, isVisible);
  bindView({
    container,
    isVisible,
    buildViewRequest: () => ["what_if", buildRequest()],
    renderResponse({ junctions, figure }) {
      trained = junctions;
      controls.hidden = false;
      caption.replaceChildren(createElement("strong", {}, "This sound. "), figure.caption);
      figureView.setFigure(figure);
      renderControls();
    },
  });
  subscribe(["view"], renderControls);
}
