// The model picker, large type, the theme and Share.

import { showModel, state, subscribe, update } from "../store/store.js";
import { createSelect } from "../ui/controls.js";
import { createButton, createElement, getElement, setPressed } from "../ui/dom.js";
import { isDark, subscribeToTheme } from "./appearance.js";
import { createShareDialog } from "./share.js";

/** @type {(id: string, label: string, symbol: HTMLElement | string, onClick: () => void) => HTMLElement} */
function createToggle(id, label, symbol, onClick) {
  return createButton(symbol, onClick, { id, class: "icon", "aria-label": label, title: label });
}

export function mountSettings() {
  const { models, limits } = state.config;
  const modelPicker = createSelect("Model", Object.entries(models), showModel);
  modelPicker.element.id = "model-picker";
  const largeTextButton = createToggle("large-text", "Large type", "Aa", () =>
    update({ largeText: !state.largeText }),
  );
  const darkButton = createToggle("dark", "Dark theme", createElement("span.moon"), () =>
    update({ dark: !isDark() }),
  );
  const shareDialog = createShareDialog();
  const shareButton = createButton("Share", shareDialog.open, { id: "share", "aria-haspopup": "dialog" });
  getElement("#settings").append(modelPicker.element, largeTextButton, darkButton, shareButton);
  getElement("#lens").append(shareDialog.element);
  getElement("#limits").textContent =
    `A file may be up to ${limits.megabytes} MB and ${limits.seconds} seconds.`;

  subscribe(["model"], () => modelPicker.setValue(state.model));
  subscribe(["largeText"], () => setPressed(largeTextButton, state.largeText));
  subscribeToTheme(() => setPressed(darkButton, isDark()));
}
