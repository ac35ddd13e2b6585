import { fingerprint, isContainer, put } from "./values.js";

/**
 * @import { Values } from "./json.js"
 * @typedef {[from: string[], to: string[]]} Link Two paths that lead to one object, as after `current = list[0]`.
 */

/**
 * Finds the objects that can be reached in more than one way. Of two paths, the one that comes later in `values` is the link's `from`.
 * @param {[string, unknown][]} values
 */
export function findAliases(values) {
  /** @type {Map<object, string[]>} */
  const paths = new Map();
  /** @type {Link[]} */
  const links = [];
  /** @type {Set<object>} */
  const aliased = new Set();

  /** @param {unknown} value @param {string[]} path */
  function visit(value, path) {
    if (!isContainer(value)) return;
    const first = paths.get(value);
    if (first) {
      links.push([path, first]);
      aliased.add(value);
      return;
    }
    paths.set(value, path);
    for (const [key, inner] of Object.entries(value)) if (typeof inner === "object") visit(inner, [...path, key]);
  }
  for (const [name, value] of values) visit(value, [name]);
  return { links, aliased, has: (/** @type {object} */ value) => paths.has(value) };
}

/**
 * Makes one object of the two ends of a link again, unless a correction has made them differ.
 * @param {{ get: (name: string) => any, set: (name: string, value: unknown) => void }} scope
 * @param {Link} link
 */
export function relink(scope, [from, to]) {
  const at = (/** @type {string[]} */ [name, ...keys]) => keys.reduce((outer, key) => outer?.[key], scope.get(name));
  const target = at(to);
  if (!isContainer(target) || fingerprint(target) !== fingerprint(at(from))) return;
  if (from.length === 1) scope.set(from[0], target);
  else put(at(from.slice(0, -1)), from[from.length - 1], target);
}

/**
 * Gives an object the contents of another, and returns it. Subprocesses and instances hold the very same objects as the
 * process, so a change reaches them only in place. An object inside that is `aliased` is replaced,
 * since the change may not be the other place's.
 * @param {any} live
 * @param {any} value
 * @param {Set<object>} aliased
 * @returns {unknown} `value` itself, if it is not of the same kind.
 */
export function overwrite(live, value, aliased) {
  if (!isContainer(value)) return value;
  const isArray = Array.isArray(value);
  const target = isContainer(live) && Array.isArray(live) === isArray && Object.isExtensible(live) ? live : value;
  /** @type {Values} */
  const old = target === value ? {} : { ...live };
  const entries = Object.entries(value).filter(([, inner]) => inner !== undefined);

  if (isArray) target.length = value.length;
  else for (const key of Object.keys(target)) delete target[key];
  for (const [key, inner] of entries) {
    const was = Object.hasOwn(old, key) ? old[key] : undefined;
    const isKept = aliased.has(was) && fingerprint(was) === fingerprint(inner);
    put(target, key, isKept ? was : overwrite(aliased.has(was) ? undefined : was, inner, aliased));
  }
  return target;
}
