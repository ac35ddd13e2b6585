import { inspect, types } from "node:util";
import { isLosslessNumber } from "lossless-json";

/**
 * Reports whether a value is an array or a plain object. A script's objects have another realm's prototypes.
 * @param {unknown} value
 * @returns {value is Record<string, any>}
 */
export function isContainer(value) {
  if (typeof value !== "object" || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return Array.isArray(value) || prototype === null || Object.getPrototypeOf(prototype) === null;
}

const inFull = { depth: Infinity, maxArrayLength: null, maxStringLength: null, sorted: true };

/**
 * Returns a text that two values share only if they are equal. It takes any value, JSON or not.
 * @param {unknown} value
 * @param {object[]} around The containers that it is in.
 * @returns {string}
 */
export function fingerprint(value, around = []) {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value !== "object" || value === null || isLosslessNumber(value)) return String(value);
  if (types.isDate(value)) return `Date(${value.getTime()})`;
  if (!isContainer(value)) return inspect(value, inFull);
  if (around.includes(value)) return `Cycle(${around.indexOf(value)})`;

  const inside = [...around, value];
  if (Array.isArray(value)) return `[${value.map((element) => fingerprint(element, inside))}]`;
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  return `{${keys.sort().map((key) => `${JSON.stringify(key)}:${fingerprint(value[key], inside)}`)}}`;
}

/**
 * Copies containers and dates, and shares whatever else. What was one object in two places stays so.
 * @param {any} value
 * @param {Map<object, object>} copies
 * @returns {any}
 */
export function clone(value, copies = new Map()) {
  if (types.isDate(value)) return new Date(value);
  if (!isContainer(value)) return value;
  if (copies.has(value)) return copies.get(value);
  const copy = Array.isArray(value) ? new Array(value.length) : {};
  copies.set(value, copy);
  for (const [key, inner] of Object.entries(value)) put(copy, key, clone(inner, copies));
  return copy;
}

/**
 * Sets a property, even one that is called __proto__.
 * @param {object} container
 * @param {string | number} key
 * @param {unknown} value
 */
export function put(container, key, value) {
  Object.defineProperty(container, key, { value, writable: true, enumerable: true, configurable: true });
}
