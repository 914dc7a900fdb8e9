// The keyword, its rivals and the energy, at the end of the map.

import { getReadoutTime } from "../playback/timing.js";
import { describeSource } from "../store/description.js";
import { state, subscribe } from "../store/store.js";
import { createElement, getElement, setPressed } from "../ui/dom.js";
import { formatEnergy, formatPercent } from "../ui/format.js";
import { clamp } from "../ui/math.js";

const BAR_COUNT = 3;
const MEANINGS = new Map([
  ["unknown", "not a word that it knows"],
  ["silence", "nobody spoke"],
]);

/** @param {AnalysisView} view */
function describeConfidence({ keyword, confidence, sure, near_miss }) {
  if (sure && near_miss) return `but nearly “${near_miss}”`;
  if (!sure) return `perhaps “${keyword}”, ${formatPercent(confidence)}`;
  return MEANINGS.get(keyword) ?? `${formatPercent(confidence)} sure`;
}

function renderAnswer() {
  const { view, activity } = state;
  getElement("#answer").classList.toggle("waiting", activity !== null || !view);
  getElement("#activity").textContent = activity ?? "";
  const keyword = getElement("#keyword");
  const isShown = view && activity === null;
  keyword.textContent = isShown ? (view.sure ? view.keyword : "Not sure") : "";
  getElement("#confidence").textContent = isShown ? describeConfidence(view) : "";
  if (!view) return;
  keyword.style.setProperty("--length", String(Math.max(keyword.textContent.length, 4)));
  getElement("#source").textContent = describeSource(state);
  getElement("#energy-total").textContent = formatEnergy(view.energy.network_uj);
  getElement("#energy-front-end").textContent = formatEnergy(view.energy.front_end_uj);
}

/** Shows the leading labels' probabilities, as far as playback has got. */
function renderBars() {
  const { view } = state;
  if (!view) return;
  const time = getReadoutTime(view, state);
  getElement("#answer").classList.toggle("undecided", time !== null);
  const evidence = new Map(view.evidence);
  const bars = view.ranked.slice(0, BAR_COUNT).flatMap(([label, finalProbability]) => {
    const curve = evidence.get(label) ?? [];
    const step = clamp(Math.floor((time ?? 0) / view.readout_step_ms), 0, curve.length - 1);
    const probability = time === null ? finalProbability : curve[step];
    const fill = createElement("span", { style: `width: ${probability * 100}%` });
    return [
      createElement("span", {}, label),
      createElement("span.track", {}, fill),
      createElement("span", {}, formatPercent(probability)),
    ];
  });
  getElement("#bars").replaceChildren(...bars);
}

/** @param {(pick: string) => void} onPick */
export function mountAnswer(onPick) {
  for (const pick of ["keyword", "energy"]) {
    const button = getElement(`#answer [data-pick=${pick}]`);
    button.addEventListener("click", () => onPick(pick));
    subscribe(["pick", "tab"], () => setPressed(button, state.tab === "explore" && state.pick === pick));
  }
  subscribe(["view", "activity"], renderAnswer);
  subscribe(["view", "fillTime", "cursor"], renderBars);
}
