import { randomUUID } from "node:crypto";
import { Engine } from "bpmn-engine";
import { apply, draft, ownVariables } from "./draft.js";
import { copy } from "./json.js";
import { callService } from "./service.js";

/**
 * @import { BpmnEngineOptions } from "bpmn-engine"
 * @import { Client } from "./client.js"
 * @import { Values } from "./json.js"
 */

/** One pass of the engine through a case's process, from its start. */
export class Run {
  #client;
  #key;
  #engine;
  #over = new AbortController();
  /** @type {Set<Promise<unknown>>} */
  #questions = new Set();

  /**
   * @param {Client} client
   * @param {string} key The case's key.
   * @param {BpmnEngineOptions} options
   */
  constructor(client, key, options) {
    this.#client = client;
    this.#key = key;
    const perform = this.#perform.bind(this);
    const { signal } = this.#over;

    class ServiceImplementation {
      /** @param {any} activity */
      constructor(activity) {
        this.activity = activity;
      }

      /**
       * @param {Values} message
       * @param {(error: unknown, results?: unknown[]) => void} callback
       */
      execute(message, callback) {
        perform(this.activity, message).then(
          (results) => signal.aborted || callback(null, results),
          (error) => signal.aborted || callback(error),
        );
      }
    }
    this.#engine = new Engine({ ...options, elements: { ...options.elements, ServiceImplementation } });
  }

  /**
   * @param {Values} start
   * @returns {Promise<Values | undefined>} The final variables, or nothing if the run was abandoned.
   */
  async execute(start) {
    /** @type {Values} */
    let variables = {};
    const listener = {
      /** @type {(event: string, element: any) => void} */
      emit: (event, element) => {
        if (event === "process.end") variables = element.owner.environment.variables;
      },
    };
    /** @type {any} */
    const engine = this.#engine;
    const { signal } = this.#over;
    try {
      await new Promise((resolve, reject) => {
        signal.addEventListener("abort", resolve);
        const callback = (/** @type {unknown} */ error) => (error ? reject(error) : resolve(undefined));
        engine.execute({ variables: copy(start), listener }, callback).catch(reject);
      });
      if (signal.aborted) return undefined;
    } finally {
      this.#over.abort();
    }
    await this.#client.send(this.#key, "case.completed", {});
    return ownVariables(variables);
  }

  /**
   * Makes sure that this run asks about no more tasks, and so cannot take an answer meant for the next.
   * Tasks that are running carry on, and are reported when they end.
   */
  async abandon() {
    const running = !this.#over.signal.aborted;
    this.#over.abort();
    if (running) await this.#engine.stop();
    await Promise.allSettled(this.#questions);
  }

  /**
   * @param {any} activity
   * @param {Values} message
   * @returns {Promise<unknown[]>}
   */
  async #perform(activity, message) {
    const names = { activity: activity.id, execution: randomUUID() };
    const question = this.#client.ask(this.#key, names, this.#over.signal);
    this.#questions.add(question);
    const answer = await question.finally(() => this.#questions.delete(question));
    if (answer.action === "wait") return [];
    if (answer.action === "reuse") {
      apply(activity.environment.variables, answer.outputs ?? {});
      return [];
    }

    const work = draft(activity.environment.variables);
    let acted = false;
    try {
      const results = await callService(activity, message, work.view, answer.effect_key);
      acted = true;
      const outputs = work.outputs();
      await this.#client.send(this.#key, "activity.committed", { ...names, outputs, reads: work.reads() });
      apply(activity.environment.variables, outputs);
      return results;
    } catch (/** @type {any} */ thrown) {
      const error = thrown instanceof Error ? thrown : new Error(String(thrown?.message ?? thrown));
      await this.#client.send(this.#key, "activity.aborted", {
        ...names,
        reads: work.reads(),
        reason: error.message || error.name,
        code: thrown?.code?.toString(),
        suspects: thrown?.suspects,
        effect_unknown: acted || Boolean(thrown?.effectUnknown),
      });
      throw error;
    }
  }
}
