// Numbers and words as the visitor reads them.

const countFormat = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** @param {number} count */
export function formatCount(count) {
  return countFormat.format(count);
}

/**
 * A probability is never rounded to certainty.
 * @param {number} fraction
 */
export function formatPercent(fraction) {
  if (fraction > 0 && fraction < 0.005) return "<1%";
  if (fraction >= 0.995) return ">99%";
  return `${Math.round(fraction * 100)}%`;
}

/**
 * Two decimals, or two significant digits of a smaller amount.
 * @param {number} microjoules
 */
export function formatEnergy(microjoules) {
  const isSmall = microjoules > 0 && microjoules < 0.1;
  const digits = isSmall
    ? { minimumSignificantDigits: 2, maximumSignificantDigits: 2 }
    : { minimumFractionDigits: 2, maximumFractionDigits: 2 };
  return `${microjoules.toLocaleString("en-US", digits)} µJ`;
}

/** @param {number} value */
export function formatSigned(value) {
  const magnitude = Math.abs(value).toFixed(2);
  return `${value < 0 && Number(magnitude) ? "−" : "+"}${magnitude}`;
}

/** @param {{keyword: string, sure: boolean}} prediction */
export function formatKeyword({ keyword, sure }) {
  return sure ? keyword : `${keyword}?`;
}

/** @param {string} text */
export function capitalize(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
