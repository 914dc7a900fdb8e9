import { createElement } from "./dom.js";

const URL_LIFETIME_MS = 30_000;

/**
 * @param {Blob} blob
 * @param {string} fileName
 */
export function downloadBlob(blob, fileName) {
  const href = URL.createObjectURL(blob);
  createElement("a", { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), URL_LIFETIME_MS);
}
