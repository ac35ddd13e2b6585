import { readArguments } from "./arguments.js";
import { hash } from "./digest.js";
import { splitFields } from "./failure.js";
import { memoField, unpack } from "./record.js";
import { asStored } from "./tables.js";
import { fingerprint, isContainer } from "./values.js";

/**
 * @import { Values } from "./json.js"
 * @import { Ledger } from "./ledger.js"
 * @import { Recorded } from "./record.js"
 * @import { Scope } from "./scope.js"
 */

/**
 * The executions of earlier runs that this one may be handed. Backstitch decides which are kept, by what it knows.
 * This looks for what it cannot know: values that never reached it, and changes that cannot be told apart.
 */
export class History {
  #ledger;
  /** @type {Map<string, Values[]>} By activity and item, those that the run has yet to come to, in the order of their ends. */
  #ahead = new Map();
  /** @type {Map<string, Values>} By the engine's id, those that are still kept. */
  #kept = new Map();
  /** @type {Map<number, Values>} */
  #byNumber;
  /** @type {Set<Values>} Those of #ahead, in the order of their starts. */
  #unasked;
  /** @type {Set<Values>} */
  #reused = new Set();

  /**
   * @param {Values[]} executions As the API lists them.
   * @param {Ledger} ledger
   */
  constructor(executions, ledger) {
    this.#ledger = ledger;
    const standing = executions.filter(stands);
    this.#unasked = new Set(standing);
    this.#byNumber = new Map(standing.map((execution) => [execution.id, execution]));
    for (const execution of standing.sort((a, b) => endOf(a) - endOf(b))) {
      const key = keyOf(execution.activity, execution.item);
      if (!this.#ahead.get(key)?.push(execution)) this.#ahead.set(key, [execution]);
      if (execution.state === "committed") this.#kept.set(execution.engine_execution, execution);
    }
  }

  /** True once the run has come to every one. */
  get isSpent() {
    return this.#unasked.size === 0;
  }

  /** @param {number} time Reports whether one that the run has yet to come to had started by then. */
  hasStartsBefore(time) {
    const [first] = this.#unasked;
    return first !== undefined && microseconds(first.started_at) < time;
  }

  /** @param {number} number */
  get(number) {
    return this.#byNumber.get(number);
  }

  /**
   * Returns the execution that a start will most likely be answered with.
   * @param {string} activity
   * @param {string} [item]
   */
  next(activity, item) {
    return this.#ahead.get(keyOf(activity, item))?.[0];
  }

  /** @param {Values} execution */
  noteReused(execution) {
    this.#reused.add(execution);
    this.#pass(execution);
  }

  /**
   * @param {Values} execution
   * @throws If a replay has already brought back some of its changes.
   */
  noteRedone(execution) {
    this.#kept.delete(execution.engine_execution);
    this.#pass(execution);
    const reused = this.#partnersOf(execution).find((partner) => partner && this.#reused.has(partner));
    if (reused)
      throw new Error(
        `${reused.activity} was kept, but its changes cannot be told from those of ${execution.activity}, which is redone.`,
      );
  }

  /**
   * Returns what an execution wrote, whether it committed or its failure was handled.
   * @param {Values} execution
   * @param {Values} [outputs] As corrected.
   * @returns {Recorded}
   */
  recordOf(execution, outputs = { ...execution.outputs, ...execution.corrections }) {
    const fields = execution.failure ? splitFields(execution.failure.reason).fields : outputs;
    return unpack(fields, memoField(execution.activity), this.#ledger.definition);
  }

  /**
   * Returns why an execution cannot be known to hold in a scope as it is now, if it cannot. The same doubt has the same text.
   * @param {Values} execution
   * @param {Scope} scope
   */
  doubt(execution, scope) {
    const { memo } = this.recordOf(execution);
    if (memo.isLost) return `Execution ${execution.id} left a value that is not recorded.`;
    if (this.#partnersOf(execution).includes(undefined)) {
      return `Execution ${execution.id} changed an object together with one that is not kept.`;
    }
    const { saw = {} } = memo;
    const differing = [
      ...Object.keys(saw).filter((name) => saw[name] !== hash(fingerprint(scope.get(name)))),
      ...Object.keys(execution.inputs).filter(
        (name) => !(name in saw) && scope.entries.get(name)?.origin === "outside" && this.#differs(execution, scope, name),
      ),
      ...this.overtaken(execution, scope),
    ];
    if (differing.length === 0) return undefined;
    const now = hash(fingerprint(differing.map((name) => scope.get(name))));
    return `Execution ${execution.id} read ${[...new Set(differing)].join(", ")}, which is now otherwise (${now}).`;
  }

  /**
   * Returns the doubt to ask with. One that an execution was itself started with must be repeated, or its arguments would differ.
   * @param {Values | undefined} execution
   * @param {Scope} scope
   */
  doubtToSend(execution, scope) {
    const fresh = execution && this.doubt(execution, scope);
    return { isFresh: Boolean(fresh), text: fresh ?? readArguments(execution?.arguments).doubt };
  }

  /**
   * Returns the values that an execution built on, and that new work has changed since. A replay would wipe that change out.
   * @param {Values} execution
   * @param {Scope} scope
   */
  overtaken(execution, scope) {
    return Object.keys(execution.outputs ?? {}).filter((name) => {
      if (!(name in execution.inputs) || (execution.item && this.#ledger.definition.table(name))) return false;
      const origin = scope.entries.get(name)?.origin;
      const isNew =
        (typeof origin === "object" && !origin.isKept) ||
        (this.#ledger.holders(scope, name).length > 0 && scope.hasChanged(name));
      return isNew && this.#differs(execution, scope, name);
    });
  }

  /**
   * @param {Values} execution
   * @param {Scope} scope
   * @param {string} name One of its inputs.
   */
  #differs(execution, scope, name) {
    const { definition } = this.#ledger;
    const table = definition.table(name);
    /** @param {any} value */
    const stored = (value) => {
      if (table && Array.isArray(value) && value.every(isContainer)) return value.map((row) => asStored(table, row));
      return definition.field(name)?.type === "decimal" ? String(value) : value;
    };
    return fingerprint(stored(execution.inputs[name])) !== fingerprint(stored(scope.get(name)));
  }

  /**
   * Returns the partners of an execution, and theirs, with undefined for one that is not kept.
   * @param {Values} execution
   */
  #partnersOf(execution) {
    /** @type {Set<Values | undefined>} */
    const found = new Set([execution]);
    for (const member of found) {
      for (const id of (member && this.recordOf(member).memo.partners) ?? []) found.add(this.#kept.get(id));
    }
    found.delete(execution);
    return [...found];
  }

  /** @param {Values} execution */
  #pass(execution) {
    this.#unasked.delete(execution);
    const queue = this.#ahead.get(keyOf(execution.activity, execution.item)) ?? [];
    if (queue.includes(execution)) queue.splice(queue.indexOf(execution), 1);
  }
}

/** @param {Values} execution Reports whether it may yet be reused. */
export function stands({ state }) {
  return state === "committed" || state === "set_aside";
}

/** @param {Values} execution */
export function endOf(execution) {
  return microseconds(execution.ended_at);
}

/** @param {string} time Date alone would round it to milliseconds, in which two events can tie. */
function microseconds(time) {
  const [fraction = ""] = /\.\d+/.exec(time) ?? [];
  return Date.parse(time.replace(fraction, "")) * 1000 + Number(`0${fraction}`) * 1e6;
}

/**
 * @param {string} activity
 * @param {string} [item]
 */
function keyOf(activity, item = "") {
  return `${activity} ${item}`;
}
