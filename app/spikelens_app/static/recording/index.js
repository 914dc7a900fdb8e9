// The ways to bring a sound of one's own: the microphone, the file picker, and drag and drop.

import { createButton, createElement, createInput } from "../ui/dom.js";
import { uploadFile } from "./input.js";
import { createRecordButton } from "./recorder.js";

/** @param {FileList | null | undefined} files */
function uploadFirstFile(files) {
  if (files?.length) uploadFile(files[0], files[0].name);
}

function createDropOverlay() {
  const overlay = createElement(
    "div",
    { id: "drop-overlay", hidden: true },
    createElement("strong", {}, "Drop a recording here"),
  );
  /** @param {DragEvent} event */
  function handleDrag(event) {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    overlay.hidden = event.type === "drop";
    if (event.type === "drop") uploadFirstFile(event.dataTransfer.files);
  }
  addEventListener("dragover", handleDrag);
  addEventListener("drop", handleDrag);
  // The overlay covers the window, so leaving it is leaving the page.
  overlay.addEventListener("dragleave", () => (overlay.hidden = true));
  return overlay;
}

/** @param {{primary: HTMLElement, secondary: HTMLElement}} slots */
export function mountRecording({ primary, secondary }) {
  const fileInput = createInput({ id: "file", type: "file", hidden: true });
  fileInput.addEventListener("change", () => {
    uploadFirstFile(fileInput.files);
    fileInput.value = ""; // so that the same file can be chosen again
  });
  const uploadButton = createButton("Upload", () => fileInput.click(), { id: "upload", class: "link" });
  primary.append(createRecordButton());
  secondary.append(uploadButton, fileInput, createDropOverlay());
}
