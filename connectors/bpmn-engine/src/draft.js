import { copy, stringify } from "./json.js";

/** @import { Values } from "./json.js" */

/** The engine keeps its own start message in these variables. */
const enginesOwn = new Set(["fields", "content", "properties"]);

/**
 * Gives one task a private view of the variables, and records what it reads and writes.
 * A value is copied when first read, so a change deep inside it shows as a difference from the original.
 * @param {Values} variables
 * @param {Set<string>} reserved The names that are no variables.
 */
export function draft(variables, reserved = enginesOwn) {
  const original = new Map(Object.entries(variables));
  /** @type {Map<string, unknown>} */
  const touched = new Map();
  /** @type {Set<string>} */
  const reads = new Set();
  /** @type {Set<string>} */
  const assigned = new Set();

  /** @param {string} name It is copied, since other instances may write to the rows of a table meanwhile. */
  const touch = (name) => original.set(name, copy(original.get(name)));

  /** @param {string | symbol} name */
  function read(name) {
    if (typeof name === "symbol") return undefined;
    if (reserved.has(name)) return original.get(name);
    if (!touched.has(name)) {
      reads.add(name);
      touch(name);
      touched.set(name, copy(original.get(name)));
    }
    return touched.get(name);
  }

  /**
   * @param {string | symbol} name
   * @param {unknown} value
   */
  function write(name, value) {
    if (typeof name === "symbol" || reserved.has(name)) {
      throw new TypeError(`${String(name)} cannot be the name of a variable`);
    }
    if (!touched.has(name)) touch(name);
    assigned.add(name);
    touched.set(name, value);
    return true;
  }

  /** @type {Values} */
  const view = new Proxy(
    {},
    {
      get: (target, name) => (name in target && !original.has(String(name)) ? Reflect.get(target, name) : read(name)),
      has: (_, name) => read(name) !== undefined,
      set: (_, name, value) => write(name, value),
      defineProperty: (_, name, { value }) => write(name, value),
      deleteProperty: (_, name) => write(name, undefined),
      ownKeys: () => [...new Set([...original.keys(), ...touched.keys()])].filter((name) => read(name) !== undefined),
      getOwnPropertyDescriptor(_, name) {
        const value = read(name);
        if (value === undefined) return undefined;
        return { value, writable: true, configurable: true, enumerable: !reserved.has(String(name)) };
      },
    },
  );

  return {
    view,
    reads: () => [...reads],
    /** @param {string} name Returns its value as the task found it. */
    before: (name) => original.get(name),
    /** @param {string} name Returns false if it was only changed inside. */
    isAssigned: (name) => assigned.has(name),
    /** @returns {Values} Every variable written, with null for one that was deleted. */
    outputs() {
      const written = [...touched].filter(
        ([name, value]) => assigned.has(name) || stringify(value) !== stringify(original.get(name)),
      );
      return Object.fromEntries(written.map(([name, value]) => [name, copy(value) ?? null]));
    },
  };
}

/**
 * Writes a task's outputs, fresh or recorded, to the variables. Null removes a variable.
 * @param {Values} variables
 * @param {Values} outputs
 */
export function apply(variables, outputs) {
  for (const [name, value] of Object.entries(outputs)) {
    if (value === null) delete variables[name];
    else variables[name] = value;
  }
}

/**
 * Returns the variables without the engine's own.
 * @param {Values} variables
 */
export function ownVariables(variables) {
  return Object.fromEntries(Object.entries(variables).filter(([name]) => !enginesOwn.has(name)));
}
