import { randomUUID } from "node:crypto";

/**
 * @import { Client } from "./client.js"
 * @import { Values } from "./json.js"
 */

/** Sends the events of one run one by one, in the order in which things happened. */
export class Outbox {
  run = randomUUID();
  /** @type {Promise<unknown>} Settles once all the events so far are answered or refused. */
  idle = Promise.resolve();
  #client;
  #key;

  /**
   * @param {Client} client
   * @param {string} key The case's.
   */
  constructor(client, key) {
    this.#client = client;
    this.#key = key;
  }

  /**
   * @param {string} type
   * @param {Values | (() => Values | Promise<Values>)} data A function is called when the event's turn has come.
   * @param {string} [id]
   */
  send(type, data, id) {
    const answer = this.idle.then(async () => {
      const own = typeof data === "function" ? await data() : data;
      return this.#client.send(this.#key, type, { ...own, run: this.run }, id);
    });
    this.idle = answer.catch(() => {});
    return answer;
  }
}
