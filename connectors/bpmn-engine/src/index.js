import { EventEmitter } from "node:events";
import { Client } from "./client.js";
import { compensate } from "./compensation.js";
import { isDigest } from "./digest.js";
import { reportOrphans } from "./orphans.js";
import { Run } from "./run.js";
import { StartValues, valuesToRestartWith } from "./start.js";
import { receiver } from "./webhook.js";

/**
 * @import { BpmnEngineOptions } from "bpmn-engine"
 * @import { ItemKey } from "./instances.js"
 * @import { Values } from "./json.js"
 */

/**
 * @typedef {import("./task.js").Service} Service
 * @typedef {import("./compensation.js").Undo} Undo
 *
 * @typedef {object} Options
 * @property {string} url Backstitch's address.
 * @property {string} token A token with the engine role.
 * @property {string} definition The definition's key. Its activities' keys are the ids of the tasks and catch events.
 * @property {BpmnEngineOptions} engine What each new Engine is given: source, services, listener and so on.
 * @property {Record<string, (undo: Undo) => unknown>} [compensations] By activity. Throw or reject to fail.
 * @property {Record<string, ItemKey>} [itemKeys] What tells the elements of a collection apart, by the id of
 *   its multi-instance task or subprocess. A table needs none.
 * @property {boolean} [ifChanged] False keeps plans from setting work aside.
 */

/**
 * Runs the cases of one definition on bpmn-engine. Each run, first or restarted, ends with "completed" or
 * "failed", unless a restart replaces it. "retrying" tells of a request to Backstitch that will be sent again.
 * @extends {EventEmitter<{ completed: [key: string, variables: Values, output: Values],
 *   failed: [key: string, error: Error], retrying: [error: unknown] }>}
 */
export class Connector extends EventEmitter {
  #options;
  #client;
  /** @type {Map<string, Run>} */
  #runs = new Map();
  /** @type {Set<string>} The keys whose cases are being opened, and have no run yet. */
  #opening = new Set();
  /** @type {Map<string, StartValues>} For the cases of which Backstitch lacks a start value. */
  #startValues = new Map();
  /** @type {Promise<void> | undefined} */
  #orphansReported;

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
    const own = new StartValues(variables);
    const run = new Run(this.#client, key, this.#options);
    await this.#orphansReported?.catch(() => {}); // a key that is taken must not hide its orphan
    const { version, definition } = await this.#client.latestDefinition();
    const fields = own.fields(definition);
    const { ifChanged = true } = this.#options;
    this.#opening.add(key);
    const answer = await run.outbox
      .send("case.started", { fields, definition_version: version, if_changed: ifChanged })
      .finally(() => this.#opening.delete(key));
    if (answer.note) throw new Error(`The key ${key} is taken. ${answer.note}`);

    if (answer.deviations || Object.values(fields).some(isDigest)) this.#startValues.set(key, own);
    this.#follow(key, run);
    await run.launch({ id: answer.case, definition, start: own.copy() });
    return answer.case;
  }

  /**
   * Gives a case's run a message, a signal or the answer to a user task, as the engine's own `execution.signal` does.
   * @param {string} key
   * @param {Values} message
   */
  signal(key, message) {
    const run = this.#runs.get(key);
    if (!run) throw new Error(`The case ${key} has no run in this process`);
    run.signal(message);
  }

  /** Stops every run, each with an incident. Call it before the process exits. */
  async close() {
    const error = Object.assign(new Error("The process that was running it was shut down."), { code: "bpmn-engine.exited" });
    await Promise.all([...this.#runs.values()].map((run) => run.fail(error).then(() => run.ending)));
  }

  /**
   * Returns the listener for Backstitch's webhook. It must be given the request with its body unread.
   * This process thereby takes charge of the definition's cases, and reports those that an earlier one left running.
   * @param {string} secret
   */
  webhook(secret) {
    this.#takeCharge().catch((error) => this.emit("retrying", error));
    return receiver(secret, async ({ type, data }) => {
      if (data?.definition !== this.#options.definition) return;
      await this.#takeCharge();
      if (type === "backstitch.compensation.requested") await compensate(this.#client, this.#options.compensations ?? {}, data);
      if (type === "backstitch.recovery.ready") await this.#restart(data);
      if (type === "backstitch.activity.committed") this.#runs.get(data.case_key)?.takeFromPerson(data);
    });
  }

  /** If Backstitch refuses, the next delivery tries again. */
  #takeCharge() {
    const isHere = (/** @type {string} */ key) => this.#runs.has(key) || this.#opening.has(key);
    this.#orphansReported ??= reportOrphans(this.#client, this.#options.definition, isHere).catch((error) => {
      this.#orphansReported = undefined;
      throw error;
    });
    return this.#orphansReported;
  }

  /**
   * @param {string} key
   * @param {Run} run
   */
  async #follow(key, run) {
    this.#runs.set(key, run);
    const ending = await run.ending;
    if (this.#runs.get(key) === run) this.#runs.delete(key);
    if (!ending) return;
    if ("error" in ending) return void this.emit("failed", key, ending.error);
    this.#startValues.delete(key);
    this.emit("completed", key, ending.variables, ending.output);
  }

  /** @param {Values} ready The data of recovery.ready. */
  async #restart({ case: id, case_key: key, plan }) {
    const client = this.#client;
    if ((await client.get(`/cases/${id}`)).resume?.plan !== plan) return;
    await this.#runs.get(key)?.abandon();
    // The old run's last events may have held the case up. It is then ready again later.
    const { resume } = await client.get(`/cases/${id}`);
    if (resume?.plan !== plan) return;

    const run = new Run(client, key, this.#options);
    if ((await run.outbox.send("case.resumed", { plan, replays: "all" })).note) return;
    this.#follow(key, run);
    try {
      const definition = await client.definitionOf(id);
      const { fields: first } = await client.get(`/cases/${id}/versions/1`);
      const start = valuesToRestartWith(resume.start ?? {}, first, definition, this.#startValues.get(key));
      await run.launch({ id, definition, start, executions: await client.list(`/cases/${id}/executions`) });
    } catch (error) {
      await run.fail(error);
    }
  }
}
