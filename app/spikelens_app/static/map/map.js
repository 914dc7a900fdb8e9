// The whole network on one band. It is also the navigation.

import { getScreenStyle } from "../figures/style.js";
import { createButton, createElement, createSvgElement, observeSize, setPressed } from "../ui/dom.js";
import { formatCount } from "../ui/format.js";
import { clamp } from "../ui/math.js";
import { drawMap } from "./draw.js";
import { MIN_SLOT_WIDTH, hasOperator } from "./layout.js";

/** @import {MapItem} from "./layout.js" */

/** @param {Box} box */
function toPosition({ left, top, width, height }) {
  return `left: ${left}px; top: ${top}px; width: ${width}px; height: ${height}px`;
}

/** @param {MapItem} item */
function describeItem({ kind, stage }) {
  if (kind === "sound") return "Sound: 1 second";
  const spikes = stage.cells.scale === "level" ? "analogue" : `${formatCount(stage.spike_count)} spikes`;
  return `${stage.label}: ${stage.step_count} steps, ${spikes}`;
}

/**
 * @param {MapItem[]} items
 * @param {number} height
 * @returns {Box[]} The area that picks each item: its raster, its symbol and its labels.
 */
function computeButtonBoxes(items, height) {
  const edges = items.map(({ kind, box, gap }, index) =>
    index ? box.left - (hasOperator(kind) ? gap - Math.min(gap / 10, 3) : gap / 2) : 0,
  );
  const last = items[items.length - 1];
  edges.push(last.box.left + last.box.width + last.gap / 3);
  const top = Math.min(...items.map(({ box }) => box.top)) - 5;
  return items.map((_, index) => ({
    left: edges[index],
    top,
    width: edges[index + 1] - edges[index],
    height: height - top - 1,
  }));
}

/** @param {{interactive?: boolean, onPick?: (pick: string) => unknown}} options */
export function createMap({ interactive = true, onPick = () => {} } = {}) {
  /** @type {AnalysisView | null} */
  let view = null;
  /** @type {MapItem[]} */
  let items = [];
  /** @type {HTMLElement[]} */
  let curtains = [];
  /** @type {{pick: string | null, spotlight: string[] | null}} */
  let selection = { pick: null, spotlight: null };
  /** @type {(itemIndex: number) => number | null} */
  let getTime = () => null;
  let drawnSize = "";

  const svg = createSvgElement("svg", interactive ? { "aria-hidden": "true" } : { role: "img" });
  const curtainLayer = createElement("div");
  const buttonLayer = createElement("div");
  const content = createElement("div.map-content", {}, svg, curtainLayer, buttonLayer);
  const element = createElement("div.map.night", { tabindex: !interactive && 0 }, content);

  function getSize() {
    return JSON.stringify([content.clientWidth, content.clientHeight, getScreenStyle(content).fontSize]);
  }

  function drawButtons() {
    const picks = items.map(({ pick }) => pick);
    // The same buttons are kept for the same stages, so that the focus stays where it is.
    if (buttonLayer.dataset.picks !== String(picks)) {
      buttonLayer.dataset.picks = String(picks);
      const buttons = items.map(({ pick, kind }) =>
        createButton("", () => onPick(pick), { class: "map-button", "data-pick": pick, "data-kind": kind }),
      );
      buttonLayer.replaceChildren(...buttons);
    }
    computeButtonBoxes(items, content.clientHeight).forEach((box, index) => {
      const button = /** @type {HTMLElement} */ (buttonLayer.children[index]);
      const { kind, box: raster, gap } = items[index];
      // The outline hugs the raster, so that it does not cut through an arrow.
      const padding = Math.min(Math.max(gap, items[1].gap) * 0.2, 6);
      const outlineLeft = hasOperator(kind) ? 0 : Math.max(raster.left - padding - box.left, 0);
      const outlineRight = box.left + box.width - raster.left - raster.width - padding;
      const outlineHeight = items[2].box.height + 2 * (items[2].box.top - box.top) - 1;
      button.style.cssText = `${toPosition(box)}; --left: ${outlineLeft}px; --right: ${outlineRight}px; --height: ${outlineHeight}px`;
      button.setAttribute("aria-label", describeItem(items[index]));
    });
  }

  function drawSelection() {
    const { pick, spotlight } = selection;
    items.forEach((item, index) => {
      svg.children[index].classList.toggle("dimmed", spotlight !== null && !spotlight.includes(item.pick));
      if (interactive) setPressed(buttonLayer.children[index], item.pick === pick);
    });
  }

  function drawCurtains() {
    items.forEach(({ stage }, index) => {
      const fraction = clamp((getTime(index) ?? Infinity) / (stage.step_count * stage.step_ms), 0, 1);
      curtains[index].style.transform = `translateX(${fraction * 100}%)`;
      curtains[index].classList.toggle("moving", fraction > 0);
      curtains[index].hidden = fraction === 1;
    });
  }

  function drawAll() {
    if (!view || !content.clientWidth) return;
    drawnSize = getSize();
    const box = { left: 0, top: 0, width: content.clientWidth, height: content.clientHeight };
    const drawing = drawMap(view, box, getScreenStyle(content));
    items = drawing.items;
    svg.replaceChildren(...drawing.elements);
    curtains = items.map(() => createElement("div.map-curtain"));
    curtainLayer.replaceChildren(
      ...items.map((item, index) =>
        createElement("div.map-window", { style: toPosition(item.box) }, curtains[index]),
      ),
    );
    if (interactive) drawButtons();
    else svg.setAttribute("aria-label", view.figures.network.description);
    drawSelection();
    drawCurtains();
  }

  observeSize(content, () => getSize() === drawnSize || drawAll());

  return {
    element,
    /** @param {AnalysisView} nextView */
    setView(nextView) {
      view = nextView;
      content.style.minWidth = `${(view.stages.length + 1) * MIN_SLOT_WIDTH}px`;
      drawAll();
    },
    /** @param {typeof selection} nextSelection */
    setSelection(nextSelection) {
      selection = nextSelection;
      drawSelection();
    },
    /** @param {typeof getTime} timeFunction Each item is covered after its time in ms, unless null. */
    setTimes(timeFunction) {
      getTime = timeFunction;
      drawCurtains();
    },
  };
}
