// The waveform and the spectrogram.

import { createFigureView } from "../figures/figure-view.js";
import { play } from "../playback/player.js";
import { showPick, state, subscribe } from "../store/store.js";
import { createElement } from "../ui/dom.js";
import { buildCursorLayers } from "./close-up.js";
import { createDetailLayout, createLink } from "./detail.js";

const TEXT =
  "The network listens to the second around the word. At every step, the front end measures how " +
  "loud each band of pitch is, much as the inner ear does.";

/** @returns {import("./detail.js").Detail} */
export function createSoundDetail() {
  const figureView = createFigureView({ height: "var(--figure-height)" });
  const links = [createLink("Hear it", play), createLink("See it become spikes", () => showPick("input"))];
  const layout = createDetailLayout([createElement("div.links", {}, links)], [figureView.element]);
  subscribe(["cursor"], () => {
    figureView.setOverlay(
      state.view?.figures.sound.panels.map((panel) => buildCursorLayers(panel, state.cursor)) ?? [],
    );
  });
  return {
    element: layout.element,
    render({ figures: { sound } }) {
      layout.setText(sound.title, TEXT, sound.caption);
      figureView.setFigure(sound);
    },
  };
}
