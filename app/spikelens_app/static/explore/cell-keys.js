// The keys that move through every cell of a stage.

import { ARROW_KEYS } from "../figures/keyboard.js";
import { getStage } from "../store/view.js";
import { clamp } from "../ui/math.js";

const PAGE_ROW_COUNT = 16;

/** @type {Record<string, [number, number]>} The change of step and of row. */
const MOVES = {
  ...ARROW_KEYS,
  PageUp: [0, PAGE_ROW_COUNT],
  PageDown: [0, -PAGE_ROW_COUNT],
  Home: [-Infinity, 0],
  End: [Infinity, 0],
};

/**
 * @param {Pick<KeyboardEvent, "key" | "ctrlKey" | "metaKey" | "altKey">} event
 * @param {AnalysisView} view
 * @param {Cell} cell
 * @returns {Cell | null} The cell that the key leads to, or null if it is not one of ours.
 */
export function findCellForKey({ key, ctrlKey, metaKey, altKey }, view, cell) {
  if (ctrlKey || metaKey || altKey) return null;
  const stage = getStage(view, cell.stage);
  const row = stage.rows[cell.neuron];
  if (key.toLowerCase() === "n") {
    const { values } = stage.cells;
    const start = row * stage.step_count + cell.step;
    for (let offset = 1; offset <= values.length; offset++) {
      const index = (start + offset) % values.length;
      if (!values[index]) continue;
      return {
        ...cell,
        neuron: stage.neurons[Math.floor(index / stage.step_count)],
        step: index % stage.step_count,
      };
    }
    return cell;
  }
  if (!Object.hasOwn(MOVES, key)) return null;
  const [stepChange, rowChange] = MOVES[key];
  return {
    ...cell,
    neuron: stage.neurons[clamp(row + rowChange, 0, stage.neuron_count - 1)],
    step: clamp(cell.step + stepChange, 0, stage.step_count - 1),
  };
}
