import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Definition } from "./definition.js";
import { fit } from "./digest.js";
import { parse, stringify } from "./json.js";

/** @import { Values } from "./json.js" */

const requestTimeout = 30_000;

/** An answer that is not a 2xx. */
class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} body An RFC 9457 problem, unless a proxy wrote it.
   */
  constructor(status, body) {
    super(`Backstitch answered ${status}: ${body}`);
    this.name = "Refusal";
    this.status = status;
  }
}

/** Talks to Backstitch about the cases of one definition. */
export class Client {
  #options;
  /** @type {Map<number, Definition>} By version. */
  #definitions = new Map();

  /** @param {{ url: string, token: string, definition: string, onRetry: (error: unknown) => void }} options */
  constructor(options) {
    this.#options = options;
  }

  /**
   * Sends an event until it is answered or refused.
   * @param {string} key The case's key.
   * @param {string} type What follows "backstitch.".
   * @param {Values} data
   * @param {string} [id]
   */
  send(key, type, data, id = randomUUID()) {
    const { definition } = this.#options;
    return this.#request("/events", {
      specversion: "1.0",
      id,
      source: "bpmn-engine",
      type: `backstitch.${type}`,
      subject: key,
      data: { definition, ...fit(data) },
    });
  }

  /** Returns the version of the definition that a new case is to follow. */
  async latestDefinition() {
    const stored = await this.get(`/definitions/${encodeURIComponent(this.#options.definition)}`);
    return { version: stored.version, definition: new Definition(stored) };
  }

  /** @param {string} id Returns the version of the definition that this case follows. */
  async definitionOf(id) {
    const { definition, definition_version: version } = await this.get(`/cases/${id}`);
    const path = `/definitions/${encodeURIComponent(definition)}?version=${version}`;
    const known = this.#definitions.get(version) ?? new Definition(await this.get(path));
    this.#definitions.set(version, known);
    return known;
  }

  /** @param {string} path */
  get(path) {
    return this.#request(path);
  }

  /**
   * Returns every item of a list.
   * @param {string} path
   * @param {Record<string, string>} filters
   */
  async list(path, filters = {}) {
    /** @type {Values[]} */
    const all = [];
    for (let after = ""; ;) {
      const { items, next } = await this.get(
        `${path}?${new URLSearchParams({ ...filters, limit: "1000", ...(after && { after }) })}`,
      );
      all.push(...items);
      if (!next) return all;
      after = next;
    }
  }

  /**
   * @param {string} path
   * @param {Values} [event]
   * @returns {Promise<Values>}
   */
  async #request(path, event) {
    const url = new URL(`${this.#options.url.replace(/\/$/, "")}/api/v1${path}`);
    const headers = new Headers({ authorization: `Bearer ${this.#options.token}` });
    if (event) headers.set("content-type", "application/cloudevents+json");
    const init = event ? { method: "POST", headers, body: stringify(event) } : { headers };

    for (let round = 0; ; round++) {
      try {
        const response = await fetch(url, { ...init, signal: AbortSignal.timeout(requestTimeout) });
        const body = await response.text();
        if (response.ok) return parse(body);
        throw new Refusal(response.status, body);
      } catch (error) {
        if (error instanceof Refusal && error.status < 500 && error.status !== 429) throw error;
        this.#options.onRetry(error);
      }
      await sleep(backoff(round));
    }
  }
}

/** @param {number} round Returns the milliseconds to wait before the next. */
export function backoff(round) {
  return Math.min(100 * 2 ** round, 5000);
}
