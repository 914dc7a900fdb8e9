// The state as a query string, and back. A parameter that is malformed is ignored.

import { getDefaultPick } from "./view.js";

/** @type {Tab[]} */
const TABS = ["explore", "learn", "experiment", "study"];
const MAX_PICOJOULES = 1e6;

/** @type {Set<string>} */
const registeredParameters = new Set();

/**
 * Makes `state.parameters[name]` part of the URL. Call it at import time.
 * @param {string} name
 */
export function registerUrlParameter(name) {
  registeredParameters.add(name);
}

/** @param {Junction} junction */
function formatJunction({ nar, pad, reduce, window, hop }) {
  return [nar ? "nar" : "cut", pad, reduce, window, hop].join(".");
}

/**
 * @param {Readonly<State>} state
 * @returns {string} The query with its leading "?", or "" for the opening state.
 */
export function formatQuery(state) {
  const { config, view, cell, zoom, overrides, energyConstants } = state;
  const fields = {
    example: state.example,
    model: state.model !== config.default_model && state.model,
    tab: state.tab !== "explore" && !(state.tab === "learn" && state.lesson) && state.tab,
    lesson: state.tab === "learn" && state.lesson > 0 && state.lesson,
    pick: view && state.pick !== getDefaultPick(view) && state.pick,
    cell: cell && `${cell.stage}.${cell.neuron}.${cell.step}`,
    zoom: zoom && `${zoom.start}-${zoom.start + zoom.span}`,
    row: zoom?.row,
    cursor: !state.playing && state.cursor !== null && Math.round(state.cursor),
    marks: state.marks && 1,
    junctions: overrides?.junctions.map(formatJunction).join("_"),
    delays: overrides?.delays === false && 0,
    silenced: state.silenced.length > 0 && state.silenced.map((region) => region.join(".")).join("_"),
    pj: energyConstants && `${energyConstants.accumulate_pj}_${energyConstants.multiply_pj}`,
    unit: state.unit === "ms" && "ms",
    big: state.largeText && 1,
    theme: state.dark !== null && (state.dark ? "dark" : "light"),
    ...state.parameters,
  };
  const entries = Object.entries(fields).filter(([, value]) => value != null && value !== false);
  const query = String(new URLSearchParams(entries.map(([name, value]) => [name, String(value)])));
  return query === "" || query === `example=${config.default_example}` ? "" : `?${query}`;
}

/** @param {string | null} text */
function parseInteger(text) {
  return /^\d{1,5}$/.test(text ?? "") ? Number(text) : null;
}

/** @param {string | null} text */
function parseCell(text) {
  const match = /^(\w+)\.(\d{1,5})\.(\d{1,5})$/.exec(text ?? "");
  return match && { stage: match[1], neuron: Number(match[2]), step: Number(match[3]) };
}

/** @param {URLSearchParams} query */
function parseZoom(query) {
  const [start, end] = (query.get("zoom") ?? "").split("-").map(parseInteger);
  if (start == null || end == null || end <= start) return null;
  const row = parseInteger(query.get("row"));
  return { start, span: end - start, ...(row === null ? {} : { row }) };
}

/**
 * @param {URLSearchParams} query
 * @returns {NetworkOverrides | null}
 */
function parseOverrides(query) {
  const junctions = [];
  for (const text of (query.get("junctions") ?? "").split("_")) {
    const match = /^(nar|cut)\.(right|left)\.(tr|pool|none)\.([1-8])\.([1-8])$/.exec(text);
    if (!match) return null;
    const [, skip, pad, reduce, window, hop] = match;
    junctions.push(
      /** @type {Junction} */ ({ nar: skip === "nar", pad, reduce, window: +window, hop: +hop }),
    );
  }
  return { junctions, delays: query.get("delays") !== "0" };
}

/** @param {string | null} text */
function parseRegions(text) {
  const regions = (text ?? "").split("_").map((region) => region.split(".").map(parseInteger));
  return /** @type {Region[]} */ (regions.filter((region) => region.length === 4 && !region.includes(null)));
}

/** @param {string | null} text */
function parseEnergyConstants(text) {
  const values = (text ?? "").split("_").map(parseFloat);
  const isValid = values.length === 2 && values.every((value) => value >= 0 && value <= MAX_PICOJOULES);
  return isValid ? { accumulate_pj: values[0], multiply_pj: values[1] } : null;
}

/**
 * @param {string} search
 * @param {Config} config
 * @returns {Partial<State>} Every key that the URL holds. `example` is null if it names none.
 */
export function parseQuery(search, config) {
  const query = new URLSearchParams(search);
  const [example, model] = [query.get("example") ?? "", query.get("model") ?? ""];
  const lesson = parseInteger(query.get("lesson")) ?? 0;
  const theme = query.get("theme");
  return {
    example: Object.hasOwn(config.examples, example) ? example : null,
    model: Object.hasOwn(config.models, model) ? model : config.default_model,
    tab: TABS.find((tab) => tab === query.get("tab")) ?? (lesson ? "learn" : "explore"),
    lesson,
    pick: query.get("pick") ?? "",
    cell: parseCell(query.get("cell")),
    zoom: parseZoom(query),
    cursor: parseInteger(query.get("cursor")),
    marks: query.has("marks"),
    overrides: parseOverrides(query),
    silenced: parseRegions(query.get("silenced")).slice(0, config.max_silenced_regions),
    energyConstants: parseEnergyConstants(query.get("pj")),
    unit: query.get("unit") === "ms" ? "ms" : "steps",
    largeText: query.has("big"),
    dark: theme === "dark" || theme === "light" ? theme === "dark" : null,
    parameters: Object.fromEntries([...query].filter(([name]) => registeredParameters.has(name))),
  };
}
