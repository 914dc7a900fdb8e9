// Controls that report a change and wait to be told their value, so they always match the store.

import { createButton, createElement, createInput, setPressed } from "./dom.js";

/** @import {Child} from "./dom.js" */

/**
 * @template T
 * @param {string} label
 * @param {[T, string][]} options
 * @param {(value: T) => unknown} onChange
 */
export function createSegmented(label, options, onChange) {
  const buttons = options.map(([value, text]) => createButton(text, () => onChange(value)));
  return {
    element: createElement("span.segmented", { role: "group", "aria-label": label }, buttons),
    /** @param {T} value */
    setValue(value) {
      buttons.forEach((button, index) => setPressed(button, options[index][0] === value));
    },
  };
}

/**
 * @param {string} label
 * @param {(isChecked: boolean) => unknown} onChange
 */
export function createCheckbox(label, onChange) {
  const input = createInput({ type: "checkbox", onchange: () => onChange(input.checked) });
  return {
    element: createElement("label.field", {}, input, label),
    /** @param {boolean} isChecked */
    setValue(isChecked) {
      input.checked = isChecked;
    },
  };
}

/**
 * @template T
 * @param {string} label
 * @param {[T, string][]} options
 * @param {(value: T) => unknown} onChange
 */
export function createSelect(label, options, onChange) {
  const select = /** @type {HTMLSelectElement} */ (
    createElement(
      "select",
      { "aria-label": label, onchange: () => onChange(options[select.selectedIndex][0]) },
      options.map(([value, text]) => createElement("option", { value: String(value) }, text)),
    )
  );
  return {
    element: createElement("label.field", {}, createElement("span", {}, label), select),
    /** @param {T} value */
    setValue(value) {
      select.selectedIndex = options.findIndex(([candidate]) => candidate === value);
    },
  };
}

/**
 * @param {string} caption For screen readers.
 * @param {string[]} header
 * @param {(Child | Child[])[][]} rows The first cell of each is its heading.
 */
export function createTable(caption, header, rows) {
  const headings = header.map((text) => createElement("th", { scope: "col" }, text));
  const rowElements = rows.map(([heading, ...cells]) =>
    createElement(
      "tr",
      {},
      createElement("th", { scope: "row" }, heading),
      cells.map((cell) => createElement("td", {}, cell)),
    ),
  );
  return createElement(
    "table",
    {},
    createElement("caption.visually-hidden", {}, caption),
    createElement("thead", {}, createElement("tr", {}, headings)),
    createElement("tbody", {}, rowElements),
  );
}
