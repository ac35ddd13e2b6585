/**
 * @import { Values } from "./json.js"
 * @import { Table } from "./tables.js"
 */

/** What the connector needs to know of one version of a Backstitch definition. */
export class Definition {
  /** @type {Map<string, Values>} */
  #fields;
  /** @type {Map<string, Values>} */
  #activities;
  /** @type {Values[]} */
  #flows;

  /** @param {Values} stored As the API gives it. */
  constructor({ fields, activities, flows }) {
    const byKey = (/** @type {Values[] | undefined} */ list) => new Map(list?.map((part) => [part.key, part]));
    this.#fields = byKey(fields);
    this.#activities = byKey(activities);
    this.#flows = flows ?? [];
  }

  /** @param {string} name */
  field(name) {
    return this.#fields.get(name);
  }

  /** @param {string} name */
  table(name) {
    const field = this.field(name);
    return field?.type === "table" ? /** @type {Table} */ (field) : undefined;
  }

  get tableNames() {
    return [...this.#fields.keys()].filter((name) => this.table(name));
  }

  /** @param {string} key */
  activity(key) {
    return this.#activities.get(key);
  }

  /**
   * Returns the fields that an activity is declared to read from, or nothing if it may read any.
   * @param {string} key
   * @returns {string[] | undefined}
   */
  declaredReads(key) {
    const { reads, reads_more: isPartial } = this.activity(key) ?? {};
    return isPartial ? undefined : reads?.map((/** @type {string} */ path) => (this.field(path) ? path : path.split(/[.[]/)[0]));
  }

  /**
   * Returns the name under which a decision can report one of the engine's flows, if the definition has that flow.
   * @param {{ id: string, sourceId: string, targetId: string }} flow
   */
  nameOfFlow({ id, sourceId, targetId }) {
    if (this.#flows.some((flow) => flow.id === id)) return id;
    const isSame = (/** @type {Values} */ { from, to }) => to === targetId && (from === sourceId || from === `${sourceId}:split`);
    return this.#flows.some(isSame) ? targetId : undefined;
  }
}
