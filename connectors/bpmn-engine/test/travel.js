import { readFileSync } from "node:fs";
import { runAlone } from "./alone.js";

/**
 * @import { Service, Undo } from "../src/index.js"
 * @import { Values } from "../src/json.js"
 */

const source = readFileSync(new URL("travel.bpmn", import.meta.url), "utf8");

/** The travel process, and the outside world that it acts on. Disneyland is sold out. */
export class Agency {
  amusement = "Disneyland";
  /** @type {string[]} Every activity that ran. */
  ran = [];
  /** @type {Record<string, string>} The effect key that each activity last had. */
  effectKeys = {};
  /** @type {(Undo & { activity: string })[]} */
  compensated = [];
  /** @type {Record<string, () => unknown>} Awaited before an activity does its work. */
  before = {};

  /** @type {Record<string, (variables: Values) => void>} */
  #work = {
    choose_date: (v) => (v.date = "2027-03-01"),
    choose_destination: (v) => (v.destination = "California"),
    plan_california() {},
    plan_hongkong() {},
    choose_amusement: (v) => (v.amusement = v.destination === "California" ? this.amusement : "Hiking"),
    confirm() {},
    book_flight: (v) => Object.assign(v, { flight: `${v.destination} on ${v.date}`, flight_fees: "9007199254740993.10" }),
    book_hotel: (v) => Object.assign(v, { hotel: `${v.amusement} Inn`, hotel_fees: "100.00" }),
    book_tickets(v) {
      if (v.amusement === "Disneyland") throw Object.assign(new Error("Sold out"), { code: "sold_out" });
      v.ticket_fees = "45.50";
    },
    audit(v) {
      if (v.principal === "Nobody") throw new Error("No such traveller");
      v.suggestions = `${v.principal} stays at ${v.hotel} and flies for ${v.flight_fees}`;
    },
  };

  /** What the connector needs to run the process. */
  get options() {
    /** @type {(...args: Parameters<Service>) => Promise<void>} */
    const service = async ({ id, environment, effectKey }, done) => {
      this.ran.push(id);
      this.effectKeys[id] = effectKey;
      try {
        await this.before[id]?.();
        this.#work[id](environment.variables);
      } catch (error) {
        return done(error);
      }
      done();
    };
    const activities = Object.keys(this.#work);
    return {
      engine: { source, services: Object.fromEntries(activities.map((id) => [id, service])) },
      compensations: Object.fromEntries(
        activities.map((activity) => [activity, (/** @type {Undo} */ undo) => this.compensated.push({ activity, ...undo })]),
      ),
    };
  }

  /** The activities that ran more than once, with one entry for each repeat. */
  get repeated() {
    return this.ran.filter((id, index) => this.ran.indexOf(id) < index).sort();
  }

  /**
   * Runs the process on the engine alone, and returns its final variables.
   * @param {Values} start
   */
  async runPlain(start) {
    return (await runAlone(this.options.engine, start)).variables;
  }
}

/**
 * Returns the variables of a run on the engine alone in which nothing goes wrong.
 * @param {Values} start
 */
export function freshRun(start) {
  return Object.assign(new Agency(), { amusement: "Sailing" }).runPlain(start);
}
