// Keeps part of a tab in step with the state, through one of the server's views.

import { clearError } from "../shell/messages.js";
import { createButton, createElement } from "../ui/dom.js";
import { createLatestRequest, setParameters, state, subscribe } from "./store.js";

/**
 * @typedef {State["parameters"]} UrlParameters
 * @typedef {object} Binding
 * @property {HTMLElement} container It has the class "outdated" while it shows an earlier state.
 * @property {() => boolean} isVisible
 * @property {(parameters: UrlParameters) => [string, object]} buildViewRequest A view and its body.
 * @property {(response: any) => void} renderResponse
 * @property {(parameters: UrlParameters) => void} [renderControls]
 */

/**
 * @param {Binding} binding
 * @returns {(changes: UrlParameters, history?: "push" | "replace") => Promise<void>} A function that
 *   changes URL parameters once their response has arrived, and not at all if it fails.
 */
export function bindView({ container, isVisible, buildViewRequest, renderResponse, renderControls }) {
  /** @type {UrlParameters} */
  let pendingChanges = {};
  let [shownKey, requestedKey] = ["", ""];
  let hasFailed = false;

  const retryButton = createButton("Try again", refreshView);
  const retryNotice = createElement(
    "p.notice.retry",
    { hidden: true },
    "This could not be loaded. ",
    retryButton,
  );
  container.prepend(retryNotice);

  const requestLatest = createLatestRequest(() => {
    pendingChanges = {};
    hasFailed = true;
    renderControls?.(state.parameters);
    const isCurrent = JSON.stringify(buildViewRequest(state.parameters)) === shownKey;
    requestedKey = isCurrent ? shownKey : "";
    retryNotice.hidden = isCurrent;
    container.classList.toggle("outdated", !isCurrent);
  });

  /** @type {ReturnType<typeof bindView>} */
  async function changeParameters(changes, history = "push") {
    pendingChanges = { ...pendingChanges, ...changes };
    const parameters = { ...state.parameters, ...pendingChanges };
    renderControls?.(parameters);
    const request = buildViewRequest(parameters);
    const key = (requestedKey = JSON.stringify(request));
    const response = await requestLatest(...request);
    if (!response) return;
    const committedChanges = pendingChanges;
    [shownKey, pendingChanges] = [key, {}];
    if (hasFailed) clearError();
    hasFailed = false;
    retryNotice.hidden = true;
    container.classList.remove("outdated");
    renderResponse(response);
    if (Object.keys(committedChanges).length) setParameters(committedChanges, { history });
  }

  function refreshView() {
    if (!state.view || !isVisible()) return;
    const parameters = { ...state.parameters, ...pendingChanges };
    if (JSON.stringify(buildViewRequest(parameters)) === requestedKey) return renderControls?.(parameters);
    container.classList.add("outdated");
    changeParameters({});
  }

  subscribe(["view", "tab", "parameters"], refreshView);
  return changeParameters;
}
