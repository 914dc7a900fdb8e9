// The order of the lesson's screens: each step's question, then its answer.

/** @typedef {{number: number, isRevealed: boolean}} Position `number` counts from 1. */

/** @type {Record<string, 1 | -1>} A clicker sends either the page keys or the arrows. */
const KEY_DIRECTIONS = { PageDown: 1, ArrowRight: 1, PageUp: -1, ArrowLeft: -1 };

/**
 * @param {Position} position
 * @param {1 | -1} direction
 * @param {boolean[]} hasQuestions Whether each step has a question.
 * @returns {Position | null} null past either end.
 */
export function movePosition({ number, isRevealed }, direction, hasQuestions) {
  const isForward = direction > 0;
  if (hasQuestions[number - 1] && isRevealed !== isForward) return { number, isRevealed: isForward };
  const nextNumber = number + direction;
  if (nextNumber < 1 || nextNumber > hasQuestions.length) return null;
  return { number: nextNumber, isRevealed: !isForward && hasQuestions[nextNumber - 1] };
}

/**
 * @param {Pick<KeyboardEvent, "key" | "altKey" | "ctrlKey" | "metaKey" | "shiftKey">} event
 * @param {boolean} isEditingText Whether the focus is where the arrows move a caret.
 * @returns {1 | -1 | null}
 */
export function getKeyDirection({ key, altKey, ctrlKey, metaKey, shiftKey }, isEditingText) {
  if (altKey || ctrlKey || metaKey || shiftKey || !Object.hasOwn(KEY_DIRECTIONS, key)) return null;
  return isEditingText && key.startsWith("Arrow") ? null : KEY_DIRECTIONS[key];
}
