import assert from "node:assert/strict";
import test from "node:test";
import { buildFileName } from "./description.js";
import { INITIAL_STATE } from "./state.js";
import { formatQuery, parseQuery, registerUrlParameter } from "./url.js";

const config = {
  default_model: "default",
  default_example: "stop",
  models: { default: "", "my model": "" },
  examples: { stop: {}, go: {} },
  max_silenced_regions: 2,
};
const view = { stages: [{ name: "input" }, { name: "module1" }] };
const openingState = { ...INITIAL_STATE, config, view, model: "default", example: "stop", pick: "module1" };

test("the opening state has no query", () => {
  assert.equal(formatQuery(openingState), "");
});

test("every key of the URL survives a round trip", () => {
  registerUrlParameter("tool");
  const changes = {
    example: "go",
    model: "my model",
    tab: "learn",
    lesson: 3,
    pick: "energy",
    cell: { stage: "nar1", neuron: 0, step: 0 },
    zoom: { start: 0, span: 240, row: 0 },
    cursor: 0,
    marks: true,
    overrides: { junctions: [{ nar: false, pad: "left", reduce: "pool", window: 3, hop: 1 }], delays: false },
    silenced: [
      [0, 8, 0, 64],
      [20, 30, 5, 6],
    ],
    energyConstants: { accumulate_pj: 1e-7, multiply_pj: 0 },
    unit: "ms",
    largeText: true,
    dark: false,
    parameters: { tool: "a&b=<c>" },
  };
  assert.deepEqual(parseQuery(formatQuery({ ...openingState, ...changes }), config), changes);
});

test("links of the first release still open", () => {
  const { tab, lesson, zoom, unit, largeText } = parseQuery(
    "?example=go&lesson=4&unit=ms&zoom=400-640&big=1",
    config,
  );
  assert.deepEqual([tab, lesson, zoom, unit, largeText], ["learn", 4, { start: 400, span: 240 }, "ms", true]);
});

test("malformed values are ignored", () => {
  const query =
    "?example=constructor&model=x&tab=y&lesson=-1&cell=a.b&zoom=5-5&junctions=nar.up.tr.9.9&silenced=1.2&pj=NaN_1&other=1";
  assert.deepEqual(parseQuery(query, config), parseQuery("", config));
});

test("a file name has only letters, digits and hyphens before its extension", () => {
  const state = { ...openingState, example: null, view: { keyword: "../<b>é</b>" } };
  assert.equal(buildFileName(state, "map", "svg"), "spikelens-b-é-b-default-map.svg");
});
