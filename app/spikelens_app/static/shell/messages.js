// One message at a time, above the map.

import { createButton, createElement, getElement } from "../ui/dom.js";

/**
 * @param {"error" | "info"} severity
 * @param {string} text
 * @returns {() => void} A function that removes this message, if it is still shown.
 */
function showMessage(severity, text) {
  const dismissButton = createButton("Dismiss", clearMessage, { class: "link" });
  const message = createElement(`p.notice.${severity}`, {}, createElement("span", {}, text), dismissButton);
  getElement("#message").replaceChildren(message);
  return () => message.remove();
}

/** @param {string} text It stays until it is dismissed, or until an analysis succeeds. */
export function showError(text) {
  return showMessage("error", text);
}

/** @param {string} text It stays until it is dismissed or replaced. */
export function showNotice(text) {
  return showMessage("info", text);
}

export function clearMessage() {
  getElement("#message").replaceChildren();
}

export function clearError() {
  document.querySelector("#message .error")?.remove();
}
