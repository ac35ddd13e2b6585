import { copy } from "./json.js";
import { asStored } from "./tables.js";

/**
 * @import { Values } from "./json.js"
 * @import { Table } from "./tables.js"
 */

/**
 * @typedef {string | ((element: any) => unknown)} ItemKey A property of the element, or a function of it.
 *
 * @typedef {object} Loop One turn of a multi-instance task or subprocess.
 * @property {any} host The engine's activity that is multi-instance.
 * @property {Values} content The engine's message content for this turn.
 *
 * @typedef {object} Identity
 * @property {string} item With those of the turns around it.
 * @property {unknown} argument The element, as it was when the turn began.
 * @property {string} name The element's name in the content.
 * @property {Table} [table] The table that the element is a row of.
 *
 * @typedef {Loop & Identity} Turn
 */

/**
 * Returns the turns that a task runs in, outermost first.
 * @param {any} activity
 * @param {Values} content That of its execute message.
 * @returns {Loop[]}
 */
export function loopsAround(activity, content) {
  const parent = activity.context.getActivityParentById(activity.id);
  const outer = parent?.isSubProcess ? loopsAround(parent, activity.environment.variables.content) : [];
  return isMultiInstance(activity) ? [...outer, { host: activity, content }] : outer;
}

/** @param {any} activity */
function isMultiInstance(activity) {
  return activity.behaviour.loopCharacteristics?.type === "bpmn:MultiInstanceLoopCharacteristics";
}

/** Names the instances of one run. */
export class Instances {
  #definition;
  #itemKeys;
  /** @type {WeakMap<Values, Turn>} By content, which all the tasks in a turn of a subprocess share. */
  #turns = new WeakMap();
  /** @type {Map<string, string>} The turn that has taken an item, or a variable to write. */
  #claims = new Map();

  /**
   * @param {Values} definition
   * @param {Record<string, ItemKey>} itemKeys
   */
  constructor(definition, itemKeys) {
    this.#definition = definition;
    this.#itemKeys = itemKeys;
  }

  /** @param {string} name @returns {Table | undefined} */
  table(name) {
    return this.#definition.fields.find((/** @type {Values} */ field) => field.key === name && field.type === "table");
  }

  /**
   * @param {Loop[]} loops
   * @returns {Turn[]}
   */
  identify(loops) {
    const pass = loops[0].content.parent.executionId;
    /** @type {Turn[]} */
    const turns = [];
    for (const loop of loops) {
      const turn = this.#turns.get(loop.content) ?? this.#name(loop, turns.at(-1));
      if (!this.claim(`${pass} item ${loop.host.id} ${turn.item}`, turn)) {
        throw new Error(`Two elements of ${loop.host.id} have the key ${turn.item}`);
      }
      this.#turns.set(loop.content, turn);
      turns.push(turn);
    }
    return turns;
  }

  /**
   * Returns false if another turn has claimed the same.
   * @param {string} what
   * @param {Turn} turn
   */
  claim(what, { content: { executionId } }) {
    if (!this.#claims.has(what)) this.#claims.set(what, executionId);
    return this.#claims.get(what) === executionId;
  }

  /**
   * @param {Loop} loop
   * @param {Turn} [outer]
   * @returns {Turn}
   */
  #name(loop, outer) {
    const { host, content } = loop;
    const { collection, elementVariable } = host.behaviour.loopCharacteristics.behaviour;
    const name = elementVariable || "item";
    const element = collection ? content[name] : undefined;
    const variable = /^\$\{environment\.variables\.(\w+)\}$/.exec(collection ?? "")?.[1];
    const table = this.table(variable ?? "") ?? this.table(this.#forEach(host));

    const itemKey = table?.row_key ?? this.#itemKeys[host.id] ?? (() => content.index);
    const key = typeof itemKey === "function" ? itemKey(element) : element?.[itemKey];
    if (!["string", "number", "bigint"].includes(typeof key) || key === "") {
      throw new Error(`The element at ${content.index} of ${host.id} has no key`);
    }
    const item = outer ? `${outer.item}/${key}` : String(key);
    return { ...loop, item, name, table, argument: copy(table ? asStored(table, element) : element) };
  }

  /**
   * Returns the table that the definition runs a task for, or the tasks of a subprocess.
   * @param {any} host
   */
  #forEach(host) {
    /** @type {Values[]} */
    const inside = host.context.definitionContext.getActivities(host.id);
    const ids = [host.id, ...inside.filter((task) => !isMultiInstance(task)).map((task) => task.id)];
    return this.#definition.activities.find((/** @type {Values} */ a) => a.for_each && ids.includes(a.key))?.for_each;
  }
}
