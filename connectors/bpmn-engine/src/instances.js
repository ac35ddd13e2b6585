import { encode } from "./encoding.js";
import { asStored } from "./tables.js";

/**
 * @import { Definition } from "./definition.js"
 * @import { Values } from "./json.js"
 * @import { Ledger } from "./ledger.js"
 * @import { Table } from "./tables.js"
 */

/**
 * @typedef {string | ((element: any) => unknown)} ItemKey A property of the element, or a function of it.
 *
 * @typedef {object} Frame An activity that a task runs in or is, with the engine's message content for that run of it.
 * @property {any} host
 * @property {Values} content
 *
 * @typedef {object} Instance Which of its activity's many executions one is.
 * @property {Frame[]} frames Outermost first.
 * @property {string} [item]
 * @property {string[]} collections The variables that its elements are from.
 * @property {Map<string, string>} rows The key of its own row, by table.
 * @property {() => unknown} elements As JSON, and as they are now.
 */

/** Names the instances of one run. */
export class Instances {
  #ledger;
  #itemKeys;
  /** @type {Map<string, Frame[]>} By the engine's id for a call, the frames that the called process runs in. */
  #calls = new Map();
  /** @type {WeakMap<Values, string>} By content, which all the tasks in a turn of a subprocess share. */
  #keys = new WeakMap();
  /** @type {Map<string, string>} The turn that has taken an item. */
  #claims = new Map();

  /**
   * @param {Ledger} ledger
   * @param {Record<string, ItemKey>} itemKeys
   */
  constructor(ledger, itemKeys) {
    this.#ledger = ledger;
    this.#itemKeys = itemKeys;
  }

  /**
   * @param {any} activity
   * @param {Values} content That of its execute message.
   */
  noteCall(activity, content) {
    this.#calls.set(content.executionId, this.#framesOf(activity, content));
  }

  /**
   * @param {any} activity
   * @param {Values} content
   * @returns {Instance}
   */
  identify(activity, content) {
    const { definition } = this.#ledger;
    const frames = this.#framesOf(activity, content);
    /** @type {string[]} */
    const names = [];
    /** @type {(() => unknown)[]} */
    const elements = [];
    /** @type {Instance} */
    const instance = {
      frames,
      collections: [],
      rows: new Map(),
      elements: () => (elements.length > 1 ? elements.map((element) => element()) : elements[0]?.()),
    };

    for (const frame of frames) {
      const { host } = frame;
      // Two calls of one process run the same tasks, which must never get each other's results.
      if (host !== activity && !host.isSubProcess) names.push(host.id);
      if (!isMultiInstance(host)) continue;

      const { collection, elementVariable } = host.behaviour.loopCharacteristics.behaviour;
      const element = collection ? frame.content[elementVariable || "item"] : undefined;
      const [, variable = "", rest] = /^\$\{environment\.variables\.(\w+)(.*)\}$/.exec(collection ?? "") ?? [];
      const table = (rest ? undefined : definition.table(variable)) ?? definition.table(forEach(definition, host));
      const key = this.#keyOf(frame, element, table);
      names.push(key);
      instance.collections.push(table?.key ?? variable);
      if (table) instance.rows.set(table.key, key);
      elements.push(() =>
        element === undefined ? undefined : encode({ "": table ? asStored(table, element) : element }, definition).json[""],
      );
    }
    if (names.length > 0) instance.item = names.join("/");
    return instance;
  }

  /**
   * @param {any} activity
   * @param {Values} content
   * @returns {Frame[]}
   */
  #framesOf(activity, content) {
    const { owner } = activity.context;
    const around = this.#ledger.scopeOf(activity).content;
    const outer = owner?.isSubProcess ? this.#framesOf(owner, around) : this.#calls.get(around.inbound?.[0]?.executionId);
    return [...(outer ?? []), { host: activity, content }];
  }

  /**
   * @param {Frame} frame
   * @param {any} element
   * @param {Table} [table]
   */
  #keyOf({ host, content }, element, table) {
    const itemKey = table?.row_key ?? this.#itemKeys[host.id] ?? (() => content.index);
    const key = this.#keys.get(content) ?? (typeof itemKey === "function" ? itemKey(element) : element?.[itemKey]);
    if (!["string", "number", "bigint"].includes(typeof key) || key === "") {
      throw new Error(`The element at ${content.index} of ${host.id} has no key`);
    }
    const claim = `${content.parent.executionId} ${key}`;
    if (!this.#claims.has(claim)) this.#claims.set(claim, content.executionId);
    if (this.#claims.get(claim) !== content.executionId) throw new Error(`Two elements of ${host.id} have the key ${key}`);
    this.#keys.set(content, String(key));
    return String(key);
  }
}

/** @param {any} activity */
function isMultiInstance(activity) {
  return activity.behaviour.loopCharacteristics?.type === "bpmn:MultiInstanceLoopCharacteristics";
}

/**
 * Returns the table that the definition runs a task for, or the tasks of a subprocess.
 * @param {Definition} definition
 * @param {any} host
 */
function forEach(definition, host) {
  /** @type {Values[]} */
  const inside = host.context.definitionContext.getActivities(host.id);
  const ids = [host.id, ...inside.filter((task) => !isMultiInstance(task)).map((task) => task.id)];
  return ids.map((id) => definition.activity(id)?.for_each).find(Boolean) ?? "";
}
