// Small grids to work by hand. The server runs the library's own TR, NAR and neuron on them.

import { createFigureView } from "../figures/figure-view.js";
import { bindView } from "../store/bound-view.js";
import { registerUrlParameter } from "../store/store.js";
import { createCheckbox, createSegmented } from "../ui/controls.js";
import { createButton, createElement, createInput, setPressed } from "../ui/dom.js";
import {
  MAX_STEP_COUNT,
  MODES,
  cycleCell,
  formatGrid,
  formatSandbox,
  parseGrid,
  parseSandbox,
  replaceGrid,
  setStepCount,
} from "./sandbox-state.js";

/** @import {Sandbox} from "./sandbox-state.js" */
/** @typedef {{element: HTMLElement, render: (sandbox: Sandbox) => void}} Control */
/** @typedef {(edit: (sandbox: Sandbox) => Sandbox | null, history?: "push" | "replace") => void} EditSandbox */

registerUrlParameter("sandbox_mode");
registerUrlParameter("sandbox");

/** @param {State["parameters"]} parameters */
function readSandbox({ sandbox_mode, sandbox = "" }) {
  return parseSandbox(sandbox_mode ?? sandbox.split("_")[0], sandbox);
}

/**
 * @param {{label: string, min: number, max: number}} specification
 * @param {(sandbox: Sandbox) => number} getValue
 * @param {(value: number) => void} onChange
 * @returns {Control}
 */
function createNumberControl({ label, min, max }, getValue, onChange) {
  if (max === 1) {
    const checkbox = createCheckbox(label, (isChecked) => onChange(Number(isChecked)));
    return { element: checkbox.element, render: (sandbox) => checkbox.setValue(getValue(sandbox) === 1) };
  }
  const input = createInput({
    type: "range",
    min,
    max,
    "aria-label": label,
    oninput: () => onChange(input.valueAsNumber),
  });
  const valueText = createElement("strong");
  return {
    element: createElement("label.sandbox-field", {}, createElement("span", {}, label), input, valueText),
    render: (sandbox) => (valueText.textContent = input.value = String(getValue(sandbox))),
  };
}

/** @type {(mode: string, gridIndex: number, editSandbox: EditSandbox) => Control} */
function createGridField(mode, gridIndex, editSandbox) {
  const { label, maxValue } = MODES[mode].grids[gridIndex];
  const rule = `Type up to ${MAX_STEP_COUNT} digits from 0 to ${maxValue}, with a comma before a second row.`;
  const problem = createElement("span.note.problem", { role: "status" });
  const input = createInput({ type: "text", autocomplete: "off", "aria-label": label, onchange: applyText });

  /** @param {string} message */
  function setProblem(message) {
    input.setCustomValidity((problem.textContent = message));
  }

  function applyText() {
    const grid = parseGrid(input.value, maxValue);
    if (grid) editSandbox((sandbox) => replaceGrid(sandbox, gridIndex, grid));
    else setProblem(rule);
  }

  let shownText = "";
  return {
    element: createElement("label.sandbox-field", {}, createElement("span", {}, label), input, problem),
    render(sandbox) {
      const text = formatGrid(sandbox.grids[gridIndex]);
      // A response that arrives while the visitor types must not undo the typing.
      if (text === shownText && input === document.activeElement) return;
      input.value = shownText = text;
      setProblem("");
    },
  };
}

/** @type {(mode: string, editSandbox: EditSandbox) => Control[]} */
function createModeControls(mode, editSandbox) {
  const { grids, settings, presets } = MODES[mode];
  const presetButtons = Object.entries(presets).map(([label, text]) =>
    createButton(label, () => editSandbox(() => parseSandbox(mode, text)), { "data-preset": text }),
  );
  const presetControl = {
    element: createElement("div.chips", {}, presetButtons),
    /** @param {Sandbox} sandbox */
    render(sandbox) {
      for (const button of presetButtons)
        setPressed(button, button.dataset.preset === formatSandbox(sandbox));
    },
  };
  const lastIndex = grids.length - 1;
  const lengthControl = createNumberControl(
    { label: lastIndex ? "Output length" : "Length", min: 1, max: MAX_STEP_COUNT },
    (sandbox) => sandbox.grids[lastIndex][0].length,
    (stepCount) => editSandbox((sandbox) => setStepCount(sandbox, lastIndex, stepCount), "replace"),
  );
  const settingControls = settings.map((setting, index) =>
    createNumberControl(
      setting,
      (sandbox) => sandbox.settings[index],
      (value) =>
        editSandbox((sandbox) => ({ ...sandbox, settings: sandbox.settings.with(index, value) }), "replace"),
    ),
  );
  const gridFields = grids.map((_, index) => createGridField(mode, index, editSandbox));
  return [presetControl, ...settingControls, lengthControl, ...gridFields];
}

/** @type {(container: HTMLElement, isVisible: () => boolean) => void} */
export function mountSandbox(container, isVisible) {
  let sandbox = readSandbox({});
  /** @type {Control[]} */
  let controls = [];
  /** @type {number[]} */
  let inputTops = [];

  /** @type {EditSandbox} */
  function editSandbox(edit, history = "push") {
    const edited = edit(sandbox);
    if (edited) changeParameters({ sandbox_mode: undefined, sandbox: formatSandbox(edited) }, history);
  }

  /** @type {[string, string][]} */
  const modeOptions = Object.entries(MODES).map(([mode, { title }]) => [mode, title]);
  const modePicker = createSegmented("What to work by hand", modeOptions, (mode) =>
    editSandbox(() => parseSandbox(mode, "")),
  );
  const figureView = createFigureView({
    height: "var(--tool-figure-height)",
    onSelect: (point) => editSandbox((current) => cycleCell(current, inputTops, point), "replace"),
    getSlideOptions: () => ({ subtitle: "Worked by hand in the SpikeLens sandbox" }),
  });
  const [title, advice] = [createElement("h2"), createElement("p")];
  const caption = createElement("p.tool-caption", { role: "status" });
  const controlList = createElement("div.sandbox-controls");
  const heading = createElement(
    "div.row",
    {},
    title,
    createElement("span.note", {}, "Pick an input cell to change it."),
  );
  container.append(
    createElement("div.tool-controls", {}, modePicker.element, advice, controlList),
    createElement("div.tool-result", {}, heading, figureView.element, caption),
  );

  const changeParameters = bindView({
    container,
    isVisible,
    buildViewRequest(parameters) {
      const requested = readSandbox(parameters);
      return [`sandbox_${requested.mode}`, MODES[requested.mode].buildBody(requested)];
    },
    renderControls(parameters) {
      sandbox = readSandbox(parameters);
      if (controlList.dataset.mode !== sandbox.mode) {
        controlList.dataset.mode = sandbox.mode;
        controls = createModeControls(sandbox.mode, editSandbox);
        controlList.replaceChildren(...controls.map((control) => control.element));
      }
      modePicker.setValue(sandbox.mode);
      advice.textContent = MODES[sandbox.mode].advice;
      for (const control of controls) control.render(sandbox);
    },
    renderResponse({ figure, input_tops }) {
      inputTops = input_tops;
      title.textContent = figure.title;
      caption.textContent = figure.caption;
      // This keeps the cells about square.
      figureView.element.style.maxWidth = `${Math.max(figure.panels[0].x.end * 3.2 + 5, 26)}em`;
      figureView.setFigure(figure);
    },
  });
}
