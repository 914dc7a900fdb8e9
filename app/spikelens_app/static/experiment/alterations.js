// The changes that What if offers at one press, and the arithmetic of overrides.

/**
 * @param {Partial<Junction>} changes
 * @param {(junction: Junction) => boolean} isAffected
 * @returns {(trained: Junction[]) => NetworkOverrides}
 */
function changeJunctions(changes, isAffected) {
  return (trained) => ({
    junctions: trained.map((junction) => (isAffected(junction) ? { ...junction, ...changes } : junction)),
    delays: true,
  });
}

/** @type {Record<string, (trained: Junction[]) => NetworkOverrides>} */
export const PRESETS = {
  "Cut the skips": changeJunctions({ nar: false }, ({ nar }) => nar),
  "Pad on the left": changeJunctions({ pad: "left" }, ({ nar }) => nar),
  "Pool in place of TR": changeJunctions({ reduce: "pool" }, ({ reduce }) => reduce === "tr"),
  "No delays": (junctions) => ({ junctions, delays: false }),
};

/**
 * @param {NetworkOverrides} overrides
 * @param {Junction[]} trained
 * @returns {NetworkOverrides | null} null if they describe the trained network.
 */
export function normalizeOverrides(overrides, trained) {
  return areOverridesEqual(overrides, { junctions: trained, delays: true }) ? null : overrides;
}

/** @type {(first: NetworkOverrides, second: NetworkOverrides) => boolean} */
export function areOverridesEqual(first, second) {
  /** @param {NetworkOverrides} overrides */
  const describeOverrides = ({ junctions, delays }) =>
    // A setting of a part that is switched off has no effect.
    JSON.stringify([
      delays,
      junctions.map(({ nar, pad, reduce, window, hop }) => [
        nar && pad,
        reduce !== "none" && [reduce, window, hop],
      ]),
    ]);
  return describeOverrides(first) === describeOverrides(second);
}
