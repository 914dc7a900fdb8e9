// Mounts each part of the page, then opens what the URL asks for.

import { mountTimeline } from "./examples/timeline.js";
import { mountVocabulary } from "./examples/vocabulary.js";
import { mountExperiment } from "./experiment/index.js";
import { mountExplore } from "./explore/index.js";
import { redrawFiguresOnUnitChange } from "./figures/figure-view.js";
import { mountLearn } from "./learn/index.js";
import { mountLive } from "./live/index.js";
import { mountMap } from "./map/index.js";
import { mountPlaybackControls } from "./playback/controls.js";
import { mountPlayer } from "./playback/player.js";
import { mountRecording } from "./recording/index.js";
import { mountAppearance } from "./shell/appearance.js";
import { showError } from "./shell/messages.js";
import { mountNotices } from "./shell/notices.js";
import { mountSettings } from "./shell/settings.js";
import { mountTabs } from "./shell/tabs.js";
import { LOAD_FAILED, startNavigation } from "./store/navigation.js";
import { update } from "./store/store.js";
import { mountStudy } from "./study/index.js";
import { mountTeach } from "./teach/index.js";
import { requestView } from "./transport/client.js";
import { getElement } from "./ui/dom.js";

// This is fetched while Gradio is still starting.
const configRequest = requestView("config", {});

/** @param {HTMLElement} root */
export async function start(root) {
  try {
    const config = await configRequest;
    update({ config, model: config.default_model });
  } catch {
    showError(LOAD_FAILED);
    return;
  } finally {
    root.hidden = false;
  }
  mountAppearance(root);
  mountSettings();
  mountVocabulary();
  mountTimeline();
  mountNotices();
  mountMap();
  mountPlayer();
  mountPlaybackControls();
  redrawFiguresOnUnitChange();
  const slots = {
    primary: getElement("#primary-input"),
    secondary: getElement("#secondary-inputs"),
    drawer: getElement("#drawer"),
  };
  mountRecording(slots);
  mountLive(slots);
  await mountTeach(slots);
  mountTabs({ explore: mountExplore, learn: mountLearn, experiment: mountExperiment, study: mountStudy });
  await startNavigation();
}
