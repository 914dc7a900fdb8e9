// The link, its QR code, the map as a slide, and the data.

import { createSaveButtons } from "../figures/export.js";
import { renderMapSlide } from "../map/export.js";
import { buildFileName } from "../store/description.js";
import { buildRequest, createLatestRequest, state, subscribe } from "../store/store.js";
import { formatQuery } from "../store/url.js";
import { createButton, createElement, createInput } from "../ui/dom.js";
import { downloadBlob } from "../ui/download.js";

const LOCAL_HOSTS = ["localhost", "127.0.0.1", "[::1]"];
const LOCAL_ADVICE =
  "This address works only on this computer. For a class's phones, serve the page over HTTPS.";

function buildLink() {
  const sharedState = state.recording
    ? { ...state, cell: null, zoom: null, cursor: null, silenced: [] }
    : state;
  return location.origin + location.pathname + formatQuery(sharedState);
}

export function createShareDialog() {
  const requestQrCode = createLatestRequest(() => dialog.close());
  const requestNpz = createLatestRequest(() => dialog.close());
  const linkInput = createInput({ id: "link", readonly: true, "aria-label": "Link" });
  const qrImage = createElement("img", { id: "qr-code", alt: "QR code of the link" });
  const linkNote = createElement("p.note");
  const copyStatus = createElement("span.note", { role: "status" });
  const mapButtons = createSaveButtons(() => state.view && { name: "map", svg: renderMapSlide(state.view) });
  mapButtons.setTitle("the map");

  async function copyLink() {
    linkInput.select();
    try {
      await navigator.clipboard.writeText(linkInput.value);
      copyStatus.textContent = "Copied.";
    } catch {
      copyStatus.textContent = "The link is selected: copy it from there.";
    }
  }

  async function downloadNpz() {
    const fileName = buildFileName(state, "stages", "npz");
    const blob = await requestNpz("npz", buildRequest());
    if (blob) downloadBlob(blob, fileName);
  }

  async function renderLink() {
    if (!dialog.open || linkInput.value === buildLink()) return;
    linkInput.value = buildLink();
    copyStatus.textContent = "";
    qrImage.removeAttribute("src");
    const response = await requestQrCode("qr-code", { url: linkInput.value });
    if (response) qrImage.setAttribute("src", response.image);
  }

  const content = createElement(
    "div.share",
    {},
    createElement(
      "div.row.spread",
      {},
      createElement("h2", { id: "share-title" }, "Share this view"),
      createButton("Close", () => dialog.close()),
    ),
    qrImage,
    linkInput,
    createElement("div.row", {}, createButton("Copy the link", copyLink), copyStatus),
    linkNote,
    createElement("div.row.spread", {}, "The map, as a slide", mapButtons.element),
    createElement(
      "div.row.spread",
      {},
      "Every stage, for NumPy",
      createButton("Download NPZ", downloadNpz, { class: "link" }),
    ),
  );
  const dialog = /** @type {HTMLDialogElement} */ (
    createElement("dialog", { "aria-labelledby": "share-title" }, content)
  );
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  subscribe(["view", "tab", "pick", "cell", "zoom", "lesson", "playing", "parameters"], renderLink);

  return {
    element: dialog,
    open() {
      const scope = state.recording
        ? "The link holds the view, but never your recording."
        : "The link opens exactly this view.";
      linkNote.textContent = `${scope} ${LOCAL_HOSTS.includes(location.hostname) ? LOCAL_ADVICE : ""}`;
      linkInput.value = "";
      dialog.showModal();
      renderLink();
    },
  };
}
