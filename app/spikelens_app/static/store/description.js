// What is on show, in words, for headings, exports and file names.

import { formatPercent } from "../ui/format.js";

/** @param {Readonly<State>} state */
export function describeSource({ example, recording }) {
  return example === null ? (recording?.title ?? "") : `Synthetic “${example}”`;
}

/**
 * @param {Readonly<State>} state
 * @returns {string[]} How the network or the sound differs from the original.
 */
export function listAlterations({ overrides, silenced }) {
  return [
    ...(overrides ? ["altered network"] : []),
    ...(silenced.length ? ["part of the sound silenced"] : []),
  ];
}

/** @param {Readonly<State>} state */
export function describeSubject(state) {
  if (!state.view) return "";
  const { keyword, confidence, model_title } = state.view;
  const answer = `heard as “${keyword}” (${formatPercent(confidence)})`;
  return [`${describeSource(state)}, ${answer}`, `Model: ${model_title}`, ...listAlterations(state)].join(
    " · ",
  );
}

/**
 * @param {Readonly<State>} state
 * @param {string} name
 * @param {string} extension
 */
export function buildFileName(state, name, extension) {
  const suffixes = [state.overrides && "altered", state.silenced.length > 0 && "silenced"];
  const parts = ["spikelens", state.example ?? state.view?.keyword, state.model, ...suffixes, name];
  const stem = parts.filter(Boolean).join("-");
  return `${stem.replace(/[^\p{L}\p{N}]+/gu, "-")}.${extension}`;
}
