/**
 * @param {number} value
 * @param {number} minimum It wins if the bounds cross.
 * @param {number} maximum
 */
export function clamp(value, minimum, maximum) {
  return Math.max(Math.min(value, maximum), minimum);
}

/**
 * @param {number} start
 * @param {number} end Exclusive.
 */
export function range(start, end) {
  return Array.from({ length: Math.max(end - start, 0) }, (_, index) => start + index);
}

/** @param {number[]} values */
export function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

/**
 * Rounds terms to hundredths so that they add up to their rounded total, as a reader will check.
 * @param {number[]} terms
 * @returns {number[]} The terms, each within 0.01 of its true value, and then the total.
 */
export function roundWithTotal(terms) {
  const hundredths = terms.map((term) => Math.round(term * 100));
  const total = Math.round(sum(terms) * 100);
  while (sum(hundredths) !== total) {
    const direction = Math.sign(total - sum(hundredths));
    const errors = terms.map((term, index) => (term * 100 - hundredths[index]) * direction);
    hundredths[errors.indexOf(Math.max(...errors))] += direction;
  }
  return [...hundredths, total].map((value) => value / 100);
}
