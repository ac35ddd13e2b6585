import { matches, snapshot } from "./snapshot.js";
import { clone, put } from "./values.js";

/**
 * @import { Definition } from "./definition.js"
 * @import { Values } from "./json.js"
 */

/**
 * @typedef {"outside" | { isKept: boolean } | undefined} Origin Who last wrote a value: code that is no task, an execution, or the start.
 *
 * @typedef {object} Entry A value as it was when its last change was accounted for.
 * @property {any} value
 * @property {unknown} state Its snapshot.
 * @property {Origin} origin
 * @property {Values[]} [rows] A copy, if it is a table.
 * @property {boolean} [isShared] A subprocess holds it too.
 *
 * @typedef {{ read: (name: string) => void, assign: (name: string) => void }} Watcher
 */

/** The engine keeps its own start message in these variables. */
const enginesOwn = ["fields", "content", "properties"];
const outputPrefix = "output:";

/**
 * The data of a process, or of one run of a subprocess: `environment.variables` under their own names,
 * and `environment.output.x` as `output:x`. Tasks work on the engine's real objects, and are only watched.
 */
export class Scope {
  /** @type {Map<string, Entry>} */
  entries = new Map();
  /** @type {Set<Watcher>} Those who hear of what listeners, extensions and conditions do. */
  watchers = new Set();
  #definition;
  /** @type {Values} */
  #output;
  /** @type {Values | undefined} */
  #content;

  /**
   * @param {any} environment The engine's.
   * @param {Definition} definition
   * @param {Scope} [parent]
   */
  constructor(environment, definition, parent) {
    this.environment = environment;
    this.parent = parent;
    this.#definition = definition;
    this.#output = environment.output;

    /** @type {Watcher} */
    const all = {
      read: (name) => this.watchers.forEach((watcher) => watcher.read(name)),
      assign: (name) => this.watchers.forEach((watcher) => watcher.assign(name)),
    };
    const [variables, output] = this.#views(all);
    Object.defineProperties(environment, {
      variables: { get: () => (this.watchers.size > 0 ? variables : this.#variables) },
      output: { get: () => (this.watchers.size > 0 ? output : this.#output), set: this.#replaceOutput.bind(this) },
    });
  }

  /** @returns {Values} The engine replaces this object now and then. */
  get #variables() {
    return Reflect.get(Object.getPrototypeOf(this.environment), "variables", this.environment);
  }

  /** @returns {Values} That of the message which began the process or subprocess. It is read before any task can replace it. */
  get content() {
    return (this.#content ??= this.#variables.content ?? {});
  }

  /** @param {Map<string, Entry>} entries Those of the scope that the engine has copied this one's variables from. */
  inherit(entries) {
    for (const [name, entry] of entries) {
      if (name.startsWith(outputPrefix) || enginesOwn.includes(name)) continue;
      entry.isShared ||= Boolean(this.parent);
      this.entries.set(name, entry);
    }
  }

  /** @param {string} name Returns false for one of the engine's own variables, until a task has taken its name. */
  isData(name) {
    return !enginesOwn.includes(name) || this.entries.has(name);
  }

  /** Returns every name that has a value, or has had one. */
  names() {
    const output = Object.keys(this.#output).map((key) => outputPrefix + key);
    return [...new Set([...Object.keys(this.#variables), ...output, ...this.entries.keys()])].filter((name) => this.isData(name));
  }

  /** Returns the variables, without the engine's own. */
  variables() {
    return Object.fromEntries(Object.entries(this.#variables).filter(([name]) => this.isData(name)));
  }

  /** @param {string} name */
  get(name) {
    const [holder, key] = this.#place(name);
    return Object.hasOwn(holder, key) ? holder[key] : undefined;
  }

  /**
   * @param {string} name
   * @param {unknown} value Undefined removes it.
   */
  set(name, value) {
    const [holder, key] = this.#place(name);
    if (value === undefined) delete holder[key];
    else put(holder, key, value);
  }

  /** @param {string} name Reports whether it has changed since that was last accounted for. */
  hasChanged(name) {
    const [value, entry] = [this.get(name), this.entries.get(name)];
    return entry ? !Object.is(value, entry.value) || !matches(value, entry.state) : value !== undefined;
  }

  /**
   * Accounts for a value as it is now. A change in place also counts in every scope that holds the same object.
   * @param {string} name
   * @param {Origin} origin
   */
  account(name, origin) {
    const [value, old] = [this.get(name), this.entries.get(name)];
    const entry = entryOf(value, origin, Boolean(this.#definition.table(name)));
    this.entries.set(
      name,
      old && typeof value === "object" && value !== null && value === old.value ? Object.assign(old, entry) : entry,
    );
  }

  /**
   * Returns an environment for one task, which tells the watcher of all that is done through it.
   * @param {Watcher} watcher
   */
  environmentFor(watcher) {
    const [variables, output] = this.#views(watcher);
    return Object.create(this.environment, {
      variables: { value: variables },
      output: { get: () => output, set: this.#replaceOutput.bind(this) },
      assignVariables: {
        value: (/** @type {unknown} */ values) => void (typeof values === "object" && Object.assign(variables, values)),
      },
    });
  }

  /** @param {Values} output */
  #replaceOutput(output) {
    this.#output = output;
  }

  /** @param {Watcher} watcher */
  #views(watcher) {
    return [watch(() => this.#variables, "", watcher), watch(() => this.#output, outputPrefix, watcher)];
  }

  /** @param {string} name @returns {[Values, string]} */
  #place(name) {
    return name.startsWith(outputPrefix) ? [this.#output, name.slice(outputPrefix.length)] : [this.#variables, name];
  }
}

/**
 * @param {unknown} value
 * @param {Origin} origin
 * @param {boolean} isTable
 * @returns {Entry}
 */
export function entryOf(value, origin, isTable) {
  return { value, state: snapshot(value), origin, rows: isTable && Array.isArray(value) ? clone(value) : undefined };
}

/**
 * Returns a view that passes everything on to an object. To ask for a name that has no value is to read it.
 * @param {() => Values} object
 * @param {string} prefix
 * @param {Watcher} watcher
 * @returns {Values}
 */
function watch(object, prefix, watcher) {
  /** @param {"read" | "assign"} what @param {string | symbol} key */
  function after(what, key) {
    const isBuiltIn = key in Object.prototype && !Object.hasOwn(object(), key);
    if (typeof key === "string" && !isBuiltIn) watcher[what](prefix + key);
    return object();
  }
  return new Proxy(object(), {
    get: (_, key) => Reflect.get(after("read", key), key),
    has: (_, key) => Reflect.has(after("read", key), key),
    getOwnPropertyDescriptor: (_, key) => Reflect.getOwnPropertyDescriptor(after("read", key), key),
    set: (_, key, value) => Reflect.set(after("assign", key), key, value),
    defineProperty: (_, key, descriptor) => Reflect.defineProperty(after("assign", key), key, descriptor),
    deleteProperty: (_, key) => Reflect.deleteProperty(after("assign", key), key),
    ownKeys: () => Reflect.ownKeys(object()),
  });
}
