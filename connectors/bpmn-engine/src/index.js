import { EventEmitter } from "node:events";
import { Client } from "./client.js";
import { Run } from "./run.js";
import { receiver } from "./webhook.js";

/**
 * @import { BpmnEngineOptions } from "bpmn-engine"
 * @import { ItemKey } from "./instances.js"
 * @import { Values } from "./json.js"
 */

/**
 * @typedef {import("./service.js").Service} Service
 *
 * @typedef {object} Undo The execution that a compensation is to undo.
 * @property {string} key Its case's key.
 * @property {string} effectKey
 * @property {string} [item] The instance that it was, if it was one.
 * @property {any} [arguments] That instance's element.
 * @property {Values} inputs
 * @property {Values} outputs
 *
 * @typedef {object} Options
 * @property {string} url Backstitch's address.
 * @property {string} token A token with the engine role.
 * @property {string} definition The definition's key. Its activities' keys are the ids of the service tasks.
 * @property {BpmnEngineOptions} engine What each new Engine is given: source, services and so on.
 * @property {Record<string, (undo: Undo) => unknown>} [compensations] By activity. Throw or reject to fail.
 * @property {Record<string, ItemKey>} [itemKeys] What tells the elements of a collection apart, by the id of
 *   its multi-instance task or subprocess. A table needs none.
 * @property {boolean} [ifChanged] Lets plans set work aside, and undo only what comes out otherwise.
 */

/**
 * Runs the cases of one definition on bpmn-engine. Each run, first or restarted, ends with "completed" or
 * "failed", unless a restart replaces it. "retrying" tells of a request to Backstitch that will be sent again.
 * @extends {EventEmitter<{
 *   completed: [key: string, variables: Values], failed: [key: string, error: Error], retrying: [error: unknown] }>}
 */
export class Connector extends EventEmitter {
  #options;
  #client;
  /** @type {Map<string, Run>} */
  #runs = new Map();

  /** @param {Options} options */
  constructor(options) {
    super();
    this.#options = options;
    this.#client = new Client({ ...options, onRetry: (error) => this.emit("retrying", error) });
  }

  /**
   * Opens a case and sets its process going.
   * @param {string} key A key that no case of the definition has had.
   * @param {Values} variables
   * @returns {Promise<string>} The case's id.
   */
  async start(key, variables = {}) {
    const answer = await this.#client.send(key, "case.started", { fields: variables, if_changed: this.#options.ifChanged });
    this.#launch(answer.case, key, variables);
    return answer.case;
  }

  /**
   * Returns the listener for Backstitch's webhook. It must be given the request with its body unread.
   * @param {string} secret
   */
  webhook(secret) {
    return receiver(secret, async ({ type, data }) => {
      if (data?.definition !== this.#options.definition) return;
      if (type === "backstitch.compensation.requested") await this.#compensate(data);
      if (type === "backstitch.recovery.ready") await this.#restart(data);
    });
  }

  /**
   * @param {string} id
   * @param {string} key
   * @param {Values} start
   */
  #launch(id, key, start) {
    const run = new Run(this.#client, { id, key }, this.#options);
    this.#runs.set(key, run);
    run
      .execute(start)
      .then(
        (variables) => variables && this.emit("completed", key, variables),
        (error) => this.emit("failed", key, error),
      )
      .finally(async () => {
        await run.abandon();
        if (this.#runs.get(key) === run) this.#runs.delete(key);
      });
  }

  /** @param {Values} request The data of compensation.requested. */
  async #compensate(request) {
    const { case_key: key, activity, item, effect_key: effectKey, inputs = {}, outputs = {} } = request;
    const { compensation: due } = await this.#client.get(`/cases/${request.case}/executions/${request.execution}`);
    if (due?.result !== "pending" || due.attempt !== request.attempt) return;

    let outcome;
    try {
      const compensation = this.#options.compensations?.[activity];
      if (!compensation) throw new Error(`No compensation is set for ${activity}`);
      await compensation({ key, effectKey, inputs, outputs, ...(item && { item, arguments: request.arguments }) });
      outcome = { result: "done" };
    } catch (error) {
      outcome = { result: "failed", reason: String(error) };
    }
    await this.#client.send(key, "activity.compensated", { execution: request.engine_execution, item, ...outcome });
  }

  /** @param {Values} ready The data of recovery.ready. */
  async #restart({ case: id, case_key: key, plan }) {
    const { resume } = await this.#client.get(`/cases/${id}`);
    if (resume?.plan !== plan) return;
    await this.#runs.get(key)?.abandon();
    await this.#client.send(key, "case.resumed", { plan, replays: "all" });
    this.#launch(id, key, resume.start ?? {});
  }
}
