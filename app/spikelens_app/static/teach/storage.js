// Taught words in localStorage. Each has a key of its own, so that two tabs cannot overwrite each other's.

import { showNotice } from "../shell/messages.js";
import { load, state, update } from "../store/store.js";
import { requestView } from "../transport/client.js";

const KEY_PREFIX = "spikelens.taught-word.";
const NOT_STORED_MESSAGE =
  "This browser does not let the page store the word, so it lasts until you reload. Download the model to keep it.";

/** @typedef {{model_name: string, fingerprint: string, taught_word: TaughtWordPayload}} StoredWord */

/** @type {StoredWord[]} Words that were fitted to weights which this server does not have. */
let outdatedWords = [];

/** @type {(modelName: string, word: string) => string} */
const buildKey = (modelName, word) => KEY_PREFIX + JSON.stringify([modelName, word]);

/** @returns {StoredWord[]} oldest first */
function readStoredWords() {
  try {
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(KEY_PREFIX))
      .map((key) => JSON.parse(localStorage[key]))
      .sort((first, second) => first.time - second.time)
      .map(({ storedWord }) => storedWord);
  } catch {
    return []; // Browsers throw if the visitor has blocked storage.
  }
}

/** @param {string} modelName */
export function listTaughtWords(modelName) {
  return Object.hasOwn(state.taughtWords, modelName) ? state.taughtWords[modelName] : [];
}

/** @param {string} modelName */
export function listOutdatedWords(modelName) {
  const taughtWords = listTaughtWords(modelName).map(({ word }) => word);
  return outdatedWords
    .filter((storedWord) => storedWord.model_name === modelName)
    .map((storedWord) => storedWord.taught_word.word)
    .filter((word) => !taughtWords.includes(word));
}

/** @type {(modelName: string, word: string) => TaughtWordPayload[]} */
export const listOtherWords = (modelName, word) =>
  listTaughtWords(modelName).filter((taughtWord) => taughtWord.word !== word);

/** @param {StoredWord} storedWord it replaces any word with the same spelling */
function addToState({ model_name: modelName, taught_word: taughtWord }) {
  const modelWords = [...listOtherWords(modelName, taughtWord.word), taughtWord];
  update({ taughtWords: { ...state.taughtWords, [modelName]: modelWords } });
}

/** Call it before the first analysis. */
export async function restoreWords() {
  const storedWords = readStoredWords();
  if (!storedWords.length) return;
  try {
    /** @type {boolean[]} */
    const isUsable = await requestView("stored_words", { stored_words: storedWords });
    storedWords.filter((_, index) => isUsable[index]).forEach(addToState);
    outdatedWords = storedWords.filter((_, index) => !isUsable[index]);
  } catch (error) {
    showNotice(`The words that you taught could not be loaded. ${/** @type {Error} */ (error).message}`);
  }
}

/** @param {StoredWord} storedWord */
export function saveWord(storedWord) {
  try {
    const key = buildKey(storedWord.model_name, storedWord.taught_word.word);
    localStorage.setItem(key, JSON.stringify({ time: Date.now(), storedWord }));
  } catch {
    showNotice(NOT_STORED_MESSAGE);
  }
  addToState(storedWord);
  return load({}, { history: "replace" });
}

/** @type {(modelName: string, word: string) => Promise<boolean>} */
export function forgetWord(modelName, word) {
  const key = buildKey(modelName, word);
  if (readStoredWords().length) localStorage.removeItem(key);
  outdatedWords = outdatedWords.filter(
    (stored) => buildKey(stored.model_name, stored.taught_word.word) !== key,
  );
  update({ taughtWords: { ...state.taughtWords, [modelName]: listOtherWords(modelName, word) } });
  return load({}, { history: "replace" });
}
