import { apply, draft } from "./draft.js";
import { copy, stringify } from "./json.js";
import { changedCells, mergeCells } from "./tables.js";

/**
 * @import { Instances, Turn } from "./instances.js"
 * @import { Values } from "./json.js"
 */

/**
 * @typedef {object} Attempt A task's private view of its data, and what it has done with that.
 * @property {Values} view The variables.
 * @property {Values} message The engine's execute message.
 * @property {() => string[]} reads
 * @property {() => Values} outputs
 *
 * @typedef {object} Work How a task stands to the variables.
 * @property {{ item?: string, arguments?: unknown }} names What its events say beside its activity.
 * @property {() => Attempt} begin
 * @property {(outputs: Values) => void} apply Takes outputs, fresh or recorded.
 */

/**
 * The work of a task that is no instance.
 * @param {any} activity
 * @param {Values} message
 * @returns {Work}
 */
export function singleWork({ environment }, message) {
  return {
    names: {},
    begin: () => ({ ...draft(environment.variables), message }),
    apply: (outputs) => apply(environment.variables, outputs),
  };
}

/**
 * The work of one instance. Of a table it reports only the cells that it changed, so no sibling's are among its outputs.
 * @implements {Work}
 */
export class InstanceWork {
  #activity;
  #message;
  #instances;
  #turns;

  /**
   * @param {any} activity
   * @param {Values} message
   * @param {Instances} instances
   * @param {Turn[]} turns
   */
  constructor(activity, message, instances, turns) {
    this.#activity = activity;
    this.#message = message;
    this.#instances = instances;
    this.#turns = turns;
    const elements = turns.map((turn) => turn.argument);
    this.names = { item: turns[turns.length - 1].item, arguments: turns.length > 1 ? elements : elements[0] };
  }

  /** @returns {Attempt} */
  begin() {
    const { variables } = this.#activity.environment;
    const elements = this.#turns.map(draftElement);
    /** @param {Values} content */
    const withElement = (content) => ({ ...content, ...elements.find((e) => e.turn.content === content)?.content });
    const work = draft({ ...variables, content: withElement(variables.content) });
    return {
      view: work.view,
      message: { ...this.#message, content: withElement(this.#message.content) },
      reads: () => [...work.reads(), ...elements.flatMap((element) => element.reads())],
      outputs: () => {
        const outputs = this.#ownPart(work);
        for (const { turn, changes } of elements) {
          const rows = changes();
          if (turn.table && rows.length > 0) outputs[turn.table.key] = joined(turn.table.row_key, outputs[turn.table.key], rows);
        }
        return outputs;
      },
    };
  }

  /** @param {Values} outputs */
  apply(outputs) {
    const { variables } = this.#activity.environment;
    for (const [name, value] of Object.entries(outputs)) {
      const table = this.#instances.table(name);
      if (table) mergeCells(table, (variables[name] ??= []), value ?? []);
      else apply(variables, { [name]: value });
      this.#isOnlyWriter(name);
    }
  }

  /**
   * Returns what the task wrote to the variables. It refuses a write that would be lost, or would lose a sibling's.
   * @param {ReturnType<typeof draft>} work
   */
  #ownPart(work) {
    const outputs = work.outputs();
    const { variables } = this.#activity.environment;
    for (const name of Object.keys(outputs)) {
      const table = this.#instances.table(name);
      if (table) {
        outputs[name] = changedCells(table, work.before(name) ?? [], outputs[name] ?? []);
        if (outputs[name].length === 0) delete outputs[name];
        continue;
      }
      const isOutside = this.#turns.some(({ host }) => host !== this.#activity && host.environment.variables[name] === variables[name]);
      if ((isOutside && !work.isAssigned(name)) || (!this.#isOnlyWriter(name) && work.reads().includes(name))) {
        throw new Error(`The instances of ${this.#activity.id} cannot each change ${name}. Write to a row of a table.`);
      }
    }
    return outputs;
  }

  /** @param {string} name Returns false if an instance that runs beside this one, on the same variables, wrote it. */
  #isOnlyWriter(name) {
    const turn = this.#turns[this.#turns.length - 1];
    if (turn.host !== this.#activity || turn.content.isSequential) return true;
    return this.#instances.claim(`${turn.content.parent.executionId} variable ${name}`, turn);
  }
}

/**
 * Gives a task its own copy of an element. What it does with a row counts cell by cell, and no other element may change.
 * @param {Turn} turn
 */
function draftElement(turn) {
  const { table, name, host } = turn;
  const element = turn.content[name];
  if (!table) {
    const own = copy(element);
    const changes = () => {
      if (stringify(own) === stringify(element)) return [];
      throw new Error(`An element of ${host.id} cannot be changed, unless its collection is a table.`);
    };
    return { turn, content: element === undefined ? {} : { [name]: own }, reads: () => [], changes };
  }
  const row = draft(element, new Set());
  const key = element[table.row_key];
  const isCell = (/** @type {string} */ column) => column !== table.row_key && table.columns.some((c) => c.key === column);
  return {
    turn,
    content: { [name]: row.view },
    reads: () => row.reads().filter(isCell).map((column) => `${table.key}[${key}].${column}`),
    changes: () => (Object.keys(row.outputs()).length > 0 ? [{ ...row.outputs(), [table.row_key]: key }] : []),
  };
}

/**
 * Puts the changes to each row together.
 * @param {string} rowKey
 * @param {...(Values[] | undefined)} lists
 */
function joined(rowKey, ...lists) {
  /** @type {Map<string, Values>} */
  const rows = new Map();
  for (const row of lists.flatMap((list) => list ?? [])) {
    rows.set(String(row[rowKey]), { ...rows.get(String(row[rowKey])), ...row });
  }
  return [...rows.values()];
}
