// Starts the page of the static site, and shows the progress of loading Python.

import { start } from "../main.js";
import { showError } from "../shell/messages.js";
import { getElement } from "../ui/dom.js";
import { loadBackend, onLoadProgress } from "./backend.js";

const loadingNotice = getElement("#loading");
const progressBar = getElement("#loading progress");
// The microphone cannot be heard until Python runs. Any other request just waits for it.
const inputSlots = [getElement("#primary-input"), getElement("#secondary-inputs")];

for (const slot of inputSlots) slot.inert = true;
getElement("#privacy").textContent = "The network runs in this browser, so your recording never leaves it.";
onLoadProgress((fraction) => {
  loadingNotice.hidden = false;
  // A bar without a value is indeterminate, for the start-up that follows the download.
  if (fraction < 1) progressBar.setAttribute("value", String(fraction));
  else progressBar.removeAttribute("value");
});

// The download would compete with the first screen, so it starts afterwards.
await start(getElement("#lens"));
try {
  await loadBackend();
  for (const slot of inputSlots) slot.inert = false;
} catch (error) {
  showError(/** @type {Error} */ (error).message);
}
loadingNotice.hidden = true;
