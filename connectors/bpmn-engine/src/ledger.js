import { entryOf, Scope } from "./scope.js";

/**
 * @import { Definition } from "./definition.js"
 * @import { Values } from "./json.js"
 * @import { Origin } from "./scope.js"
 * @import { Work } from "./work.js"
 */

/**
 * Knows who made each change to a run's data, and so which values Backstitch can vouch for.
 *
 * A change is a task's if the task had the value in hand. Otherwise it is a listener's or an extension's if it came while
 * the engine was moving. Those make it again after a restart, so it is not reported. Any other goes with the next execution to end.
 */
export class Ledger {
  /** @type {Set<Work>} The executions that may be changing data now. */
  running = new Set();
  #start;
  /** @type {WeakMap<object, Scope>} By environment. */
  #scopes = new WeakMap();
  /** @type {Map<string, Origin>} Who wrote the value that Backstitch has. It has one document for all scopes. */
  #reported = new Map();
  /** @type {Map<Scope, string[]>} The scopes that the engine is moving in, each with what had changed before. */
  #moving = new Map();

  /**
   * @param {Definition} definition
   * @param {Values} start
   */
  constructor(definition, start) {
    this.definition = definition;
    const entries = Object.entries(start).map(([name, value]) => [
      name,
      entryOf(value, undefined, Boolean(definition.table(name))),
    ]);
    this.#start = new Map(/** @type {[string, import("./scope.js").Entry][]} */ (entries));
  }

  /**
   * @param {any} element One of the engine's activities or processes.
   * @returns {Scope}
   */
  scopeOf({ environment, context: { owner } }) {
    let scope = this.#scopes.get(environment);
    if (scope) return scope;
    const parent = owner?.isSubProcess ? this.scopeOf(owner) : undefined;
    if (parent) this.#accountForListeners(parent);
    scope = new Scope(environment, this.definition, parent);
    scope.inherit(parent?.entries ?? this.#start);
    this.#scopes.set(environment, scope);
    this.#watchMove(scope, []);
    return scope;
  }

  /** @param {Scope} scope Says that the engine is about to move on, there and in the scopes around. */
  beforeMove(scope) {
    if (!this.#moving.has(scope))
      this.#watchMove(
        scope,
        scope.names().filter((name) => scope.hasChanged(name)),
      );
    if (scope.parent) this.beforeMove(scope.parent);
  }

  /**
   * @param {Scope} scope
   * @param {string} name
   * @param {Origin} origin
   */
  account(scope, name, origin) {
    scope.account(name, origin);
    this.noteReported(name, origin);
  }

  /**
   * @param {string} name
   * @param {Origin} origin
   */
  noteReported(name, origin) {
    // Backstitch works out a derived field for itself, whatever it is told.
    if (origin !== "outside") this.#reported.set(name, this.definition.field(name)?.formula ? "outside" : origin);
  }

  /**
   * Reports whether a value is the one that Backstitch has, from the writer that Backstitch knows.
   * @param {Scope} scope
   * @param {string} name
   */
  isOnRecord(scope, name) {
    return this.hasKnownWriter(scope, name) && !scope.hasChanged(name);
  }

  /**
   * Reports whether the last change that was accounted for is the last that Backstitch has heard of.
   * @param {Scope} scope
   * @param {string} name
   */
  hasKnownWriter(scope, name) {
    const origin = scope.entries.get(name)?.origin;
    return origin !== "outside" && origin === this.#reported.get(name);
  }

  /**
   * Returns the running executions that have a value in hand.
   * @param {Scope} scope
   * @param {string} name
   */
  holders(scope, name) {
    const entry = scope.entries.get(name);
    const seesSame = (/** @type {Work} */ work) => work.scope === scope || (entry && work.scope.entries.get(name) === entry);
    return [...this.running].filter((work) => work.holds(name) && seesSame(work));
  }

  /**
   * The engine moves synchronously, so it has stopped by the next microtask.
   * @param {Scope} scope
   * @param {string[]} changedBefore
   */
  #watchMove(scope, changedBefore) {
    this.#moving.set(scope, changedBefore);
    queueMicrotask(() => {
      this.#accountForListeners(scope);
      this.#moving.delete(scope);
    });
  }

  /** @param {Scope} scope */
  #accountForListeners(scope) {
    const changedBefore = this.#moving.get(scope);
    if (!changedBefore) return;
    for (const name of scope.names()) {
      if (changedBefore.includes(name) || this.holders(scope, name).length > 0) continue;
      if (scope.hasChanged(name)) scope.account(name, "outside");
    }
  }
}
