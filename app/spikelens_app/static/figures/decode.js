// Figures arrive with their rasters in base64.

/** @param {string} text */
export function decodeBase64(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

/** @param {CellsLayer} cells Decoded in place. */
export function decodeCells(cells) {
  if (typeof cells.values === "string") cells.values = decodeBase64(cells.values);
}

/** @param {Figure} figure Decoded in place, unless it already is. */
export function decodeFigure(figure) {
  for (const layer of figure.panels.flatMap((panel) => panel.layers)) {
    if (layer.type === "Cells") decodeCells(layer);
  }
  return figure;
}
