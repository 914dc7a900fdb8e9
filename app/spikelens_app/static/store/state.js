// The page's one state object, and its subscribers.

/** @type {Omit<State, "config">} */
export const INITIAL_STATE = {
  example: null,
  recording: null,
  segmentIndex: 0,
  model: "",
  overrides: null,
  taughtWords: {},
  silenced: [],
  energyConstants: null,
  view: null,
  busy: false,
  activity: null,
  tab: "explore",
  lesson: 0,
  pick: "",
  cell: null,
  masked: null,
  spotlight: null,
  zoom: null,
  cursor: null,
  fillTime: null,
  playing: false,
  fillRequest: null,
  unit: "steps",
  marks: false,
  largeText: false,
  dark: null,
  parameters: {},
};

/** `config` is set before any part of the page is mounted. */
export const state = /** @type {Readonly<State>} */ ({ ...INITIAL_STATE });

/** @type {Set<{keys: (keyof State)[], listener: () => void}>} */
const subscriptions = new Set();

/**
 * Calls `listener` now, and whenever one of `keys` changes.
 * @param {(keyof State)[]} keys
 * @param {() => void} listener
 * @returns {() => void} A function that unsubscribes.
 */
export function subscribe(keys, listener) {
  const subscription = { keys, listener };
  subscriptions.add(subscription);
  listener();
  return () => subscriptions.delete(subscription);
}

/** @param {string[]} changedKeys */
export function notifySubscribers(changedKeys) {
  for (const { keys, listener } of [...subscriptions]) {
    if (keys.some((key) => changedKeys.includes(key))) listener();
  }
}

/** @param {Partial<State>} changes */
export function commitChanges(changes) {
  const keys = /** @type {(keyof State)[]} */ (Object.keys(changes));
  const changedKeys = keys.filter((key) => state[key] !== changes[key]);
  Object.assign(state, changes);
  notifySubscribers(changedKeys);
}
