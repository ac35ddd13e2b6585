import { fingerprint, isContainer } from "./values.js";

/** Stands for an object that is not looked into part by part, such as a date, a Map or the way back in a cycle. */
class Whole {
  /** @param {unknown} value */
  constructor(value) {
    this.text = fingerprint(value);
  }
}

/**
 * Returns a value's state, to be given to matches(). Every step compares every variable, and this is far cheaper to compare than a text.
 * @param {unknown} value
 * @param {Set<object>} around The containers that it is in.
 * @returns {unknown}
 */
export function snapshot(value, around = new Set()) {
  if (typeof value !== "object" || value === null) return value;
  if (!isContainer(value) || around.has(value)) return new Whole(value);
  around.add(value);
  const parts = Array.isArray(value) ? Array.from(value, (element) => snapshot(element, around)) : new Map();
  if (parts instanceof Map) for (const key of Object.keys(value)) parts.set(key, snapshot(value[key], around));
  around.delete(value);
  return parts;
}

/**
 * @param {any} value
 * @param {unknown} state
 * @returns {boolean}
 */
export function matches(value, state) {
  if (state instanceof Whole) return fingerprint(value) === state.text;
  if (Array.isArray(state)) {
    return Array.isArray(value) && value.length === state.length && state.every((part, i) => matches(value[i], part));
  }
  if (!(state instanceof Map)) return Object.is(value, state);
  if (!isContainer(value) || Array.isArray(value)) return false;
  const keys = Object.keys(value);
  return keys.length === state.size && keys.every((key) => state.has(key) && matches(value[key], state.get(key)));
}
