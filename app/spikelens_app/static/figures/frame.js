// The mapping between a panel's data coordinates and pixels.

/**
 * @param {Panel} panel
 * @param {Box} box
 * @returns {Frame}
 */
export function createFrame(panel, box) {
  const { x, y } = panel;
  // Whole pixels keep the outermost cells of a raster inside the frame.
  const [left, top, width, height] = [box.left, box.top, box.width, box.height].map(Math.round);
  return {
    ...{ panel, left, top, width, height },
    toX: (value) => left + ((value - x.start) / (x.end - x.start)) * width,
    toY: (value) => top + ((y.end - value) / (y.end - y.start)) * height,
  };
}

/**
 * @param {Frame} frame
 * @param {number} pixelX
 * @param {number} pixelY
 */
export function toDataCoordinates({ panel: { x, y }, left, top, width, height }, pixelX, pixelY) {
  return {
    x: x.start + ((pixelX - left) / width) * (x.end - x.start),
    y: y.end - ((pixelY - top) / height) * (y.end - y.start),
  };
}

/**
 * @param {Frame[]} frames
 * @param {number} pixelX
 * @param {number} pixelY
 * @returns {FigurePoint | null}
 */
export function locatePoint(frames, pixelX, pixelY) {
  const panel = frames.findIndex(
    ({ left, top, width, height }) =>
      pixelX >= left && pixelX < left + width && pixelY > top && pixelY <= top + height,
  );
  return panel < 0 ? null : { panel, ...toDataCoordinates(frames[panel], pixelX, pixelY) };
}
