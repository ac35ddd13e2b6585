import assert from "node:assert/strict";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { chain, file, importOf, moddleOptions, task } from "./bpmn.js";
import { rig } from "./rig.js";

/**
 * @import { TestContext } from "node:test"
 * @import { Options, Undo } from "../src/index.js"
 * @import { Values } from "../src/json.js"
 */

/** Pays once for each effect key, as a real bank would. */
export class Bank {
  /** @type {Map<string, string>} The payments that stand, by effect key. */
  #standing = new Map();
  /** @type {string[]} Every call. */
  calls = [];
  /** @type {string[]} */
  refunds = [];
  /** @type {Record<string, string[]>} The effect keys that each payment was asked for with. */
  keys = {};
  /** @type {Set<string>} Payments that go through and then time out, once each. */
  timesOut = new Set();

  /** @param {string} what @param {string} effectKey */
  pay(what, effectKey) {
    this.calls.push(what);
    (this.keys[what] ??= []).push(effectKey);
    if (!this.#standing.has(effectKey)) this.#standing.set(effectKey, what);
    if (this.timesOut.delete(what)) throw Object.assign(new Error("Timed out"), { effectUnknown: true });
    return `receipt for ${this.#standing.get(effectKey)}`;
  }

  /** @param {Undo} undo */
  refund = ({ effectKey, item }) => {
    this.refunds.push(String(item));
    this.#standing.delete(effectKey);
  };

  get paid() {
    return [...this.#standing.values()].sort();
  }
}

/**
 * @typedef {(scope: { variables: Values, element: any, effectKey: string }) => unknown} Step
 *
 * @typedef {object} Payouts
 * @property {string} body What runs between the tasks capture and report.
 * @property {Values} overlay
 * @property {Record<string, Step>} steps
 * @property {string} [beside] More of the process.
 * @property {Partial<Options>} [options]
 */

/**
 * Imports a process, and runs the same file on the engine. Its capture writes `input.variables`, and its report
 * fails while `input.isWrong`.
 * @param {TestContext} t
 * @param {Bank} bank
 * @param {Payouts} payouts
 */
export async function payouts(t, bank, { body, beside = "", overlay, steps, options }) {
  const source = file(chain(task("capture"), body, task("report")) + beside);
  const input = { variables: /** @type {Values} */ ({}), isWrong: true };
  /** @type {Record<string, Step>} */
  const all = {
    capture: ({ variables }) => void Object.assign(variables, structuredClone(input.variables)),
    report: () => assert.ok(!input.isWrong, "The report is wrong"),
    ...steps,
  };
  const service = async (
    /** @type {Values} */ { id, content, environment: { variables }, effectKey },
    /** @type {() => void} */ done,
  ) => {
    await all[id]({ variables, effectKey, element: content.item ?? variables.content.item });
    done();
  };
  const services = Object.fromEntries(Object.keys(all).map((id) => [id, service]));
  const sets = { capture: { reads: [], writes: Object.keys(overlay.fields) }, report: { reads: [], writes: [] } };
  const world = await rig(
    t,
    { engine: { source, services, moddleOptions }, compensations: { pay: bank.refund }, ...options },
    importOf(source, { ...overlay, activities: { ...sets, ...overlay.activities } }),
  );
  let id = "";
  const look = () => world.api(`/cases/${id}`);

  /** Waits until the case is halted, and nothing is still under way. It returns the first open incident. */
  async function halted() {
    for (;;) {
      const [{ status, open_incidents: open }, { items }] = [await look(), await world.api(`/cases/${id}/executions`)];
      assert.notEqual(status, "completed");
      const isQuiet = items.every((/** @type {Values} */ execution) => execution.state !== "started");
      if (status === "halted" && isQuiet) return world.api(`/cases/${id}/incidents/${open[0]}`);
      await sleep(20);
    }
  }

  return {
    ...world,
    input,
    look,
    halted,
    /** @param {object} remedy */
    apply: (remedy) => world.approve(id, remedy),

    /** @param {Values} variables What capture writes. */
    async halt(variables) {
      input.variables = variables;
      [id] = await Promise.all([world.connector.start("run-1"), once(world.connector, "failed")]);
      return halted();
    },

    /** @param {object} remedy Returns the final variables, once the case has completed as its graph says. */
    async recover(remedy) {
      input.isWrong = false;
      const [variables] = await Promise.all([world.completion(), world.approve(id, remedy)]);
      while ((await look()).status === "compensating") await sleep(20);
      const { status, deviations = [] } = await look();
      // The connector's memo is a field that no activity here declares.
      const others = deviations.filter((/** @type {Values} */ { what }) => !/ wrote \["bpmn-engine:\w+"\],/.test(what));
      assert.deepEqual({ status, others }, { status: "completed", others: [] });
      return variables;
    },
  };
}
