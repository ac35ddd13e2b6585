import { randomUUID } from "node:crypto";
import { Engine } from "bpmn-engine";
import { ownVariables } from "./draft.js";
import { Instances, loopsAround } from "./instances.js";
import { copy } from "./json.js";
import { callService } from "./service.js";
import { InstanceWork, singleWork } from "./work.js";

/**
 * @import { Client } from "./client.js"
 * @import { Options } from "./index.js"
 * @import { Values } from "./json.js"
 * @import { Work } from "./work.js"
 */

/** One pass of the engine through a case's process, from its start. */
export class Run {
  #client;
  #id;
  #key;
  #itemKeys;
  /** @type {Promise<Instances> | undefined} */
  #instances;
  #engine;
  #over = new AbortController();
  /** @type {Set<Promise<unknown>>} */
  #questions = new Set();

  /**
   * @param {Client} client
   * @param {{ id: string, key: string }} ofCase
   * @param {Pick<Options, "engine" | "itemKeys">} options
   */
  constructor(client, { id, key }, { engine: options, itemKeys = {} }) {
    this.#client = client;
    this.#id = id;
    this.#key = key;
    this.#itemKeys = itemKeys;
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
    await this.#send("case.completed", {});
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
    const run = { activity: activity.id, execution: randomUUID() };
    const work = await this.#workOf(activity, message).catch(async (error) => {
      if (!this.#over.signal.aborted) await this.#send("activity.aborted", { ...run, reason: error.message });
      throw error;
    });
    const names = { ...run, ...work.names };
    const question = this.#client.ask(this.#key, names, this.#over.signal);
    this.#questions.add(question);
    const answer = await question.finally(() => this.#questions.delete(question));
    if (answer.action === "wait") return [];
    if (answer.action === "reuse") {
      work.apply(answer.outputs ?? {});
      return [];
    }

    const attempt = work.begin();
    let acted = false;
    try {
      const results = await callService(activity, attempt.message, attempt.view, answer.effect_key);
      acted = true;
      const outputs = attempt.outputs();
      await this.#send("activity.committed", { ...names, outputs, reads: attempt.reads() });
      work.apply(outputs);
      return results;
    } catch (/** @type {any} */ thrown) {
      const error = thrown instanceof Error ? thrown : new Error(String(thrown?.message ?? thrown));
      await this.#send("activity.aborted", {
        ...names,
        reads: attempt.reads(),
        reason: error.message || error.name,
        code: thrown?.code?.toString(),
        suspects: thrown?.suspects,
        effect_unknown: acted || Boolean(thrown?.effectUnknown),
      });
      throw error;
    }
  }

  /**
   * @param {any} activity
   * @param {Values} message
   * @returns {Promise<Work>}
   */
  async #workOf(activity, message) {
    const loops = loopsAround(activity, message.content);
    if (loops.length === 0) return singleWork(activity, message);
    this.#instances ??= this.#client.definitionOf(this.#id).then((definition) => new Instances(definition, this.#itemKeys));
    const instances = await this.#instances;
    return new InstanceWork(activity, message, instances, instances.identify(loops));
  }

  /**
   * @param {string} type
   * @param {Values} data
   */
  #send(type, data) {
    return this.#client.send(this.#key, type, data);
  }
}
