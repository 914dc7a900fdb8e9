// A section under the input row, with the link that opens it. One is open at a time.

import { createButton, createElement } from "../ui/dom.js";

/** @type {(() => void) | null} */
let closeOpenDrawer = null;

/**
 * @param {{secondary: HTMLElement, drawer: HTMLElement}} slots
 * @param {object} options
 * @param {string} options.id
 * @param {string} options.label
 * @param {HTMLElement[]} options.header
 * @param {HTMLElement[]} options.content
 * @param {() => void} options.onOpen
 * @param {() => void} options.onClose
 */
export function createDrawer(slots, { id, label, header, content, onOpen, onClose }) {
  const openButton = createButton(label, () => (section.hidden ? openDrawer() : closeDrawer()), {
    id: `${id}-open`,
    class: "link",
    "aria-controls": id,
    "aria-expanded": "false",
  });
  const closeButton = createButton("Close", closeAndRestoreFocus, { class: "link close" });
  const section = createElement(
    "section.drawer",
    { id, "aria-label": label, hidden: true },
    createElement("div.drawer-header", {}, header, closeButton),
    content,
  );
  section.addEventListener("keydown", (event) => event.key === "Escape" && closeAndRestoreFocus());

  function openDrawer() {
    closeOpenDrawer?.();
    closeOpenDrawer = closeDrawer;
    section.hidden = false;
    openButton.setAttribute("aria-expanded", "true");
    onOpen();
  }

  function closeDrawer() {
    closeOpenDrawer = null;
    section.hidden = true;
    openButton.setAttribute("aria-expanded", "false");
    onClose();
  }

  function closeAndRestoreFocus() {
    closeDrawer();
    openButton.focus();
  }

  slots.secondary.append(openButton);
  slots.drawer.append(section);
  return section;
}
