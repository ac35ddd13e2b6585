import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { flows, task } from "./bpmn.js";
import { limit, rig } from "./rig.js";
import { manual } from "./server.js";
import { Agency } from "./travel.js";
import { alone, trial } from "./trial.js";

/**
 * @import { TestContext } from "node:test"
 * @import { Sample } from "./trial.js"
 */

const bookings = ["book_flight", "book_hotel", "reserve", "ticket", "insure"];

/** @param {string[]} calls Returns how many were repeats, and how many of those were bookings. */
function count(calls) {
  const repeated = calls.filter((id, index) => calls.indexOf(id) < index);
  return [repeated.length, repeated.filter((id) => bookings.includes(id)).length];
}

/** @param {TestContext} t @param {string} [undo] With none, it is a plain restart. */
async function soldOut(t, undo) {
  const agency = new Agency();
  const start = { principal: "Ada" };
  if (!undo) {
    await assert.rejects(agency.runPlain(start), /Sold out/);
    agency.amusement = "Sailing";
    await agency.runPlain(start);
    return count(agency.ran);
  }
  const { api, approve, completion, connector, until } = await rig(t, agency.options);
  agency.before.book_tickets = () => Promise.all(["book_flight committed", "book_hotel committed"].map(until));
  const [id] = await Promise.all([connector.start("trip-1", start), once(connector, "failed")]);
  agency.amusement = "Sailing";
  const point = (await api(`/cases/${id}/incidents/1`)).candidates[0].execution;
  await Promise.all([completion(), approve(id, { remedy: "rollback", point, undo })]);
  assert.equal(agency.compensated.length, count(agency.ran)[1]);
  return count(agency.ran);
}

/** @param {TestContext} t @param {string} [undo] */
async function wrongDay(t, undo) {
  let day = 12;
  /** @type {string[]} */
  const calls = [];
  /** @type {Sample} */
  const sample = {
    body: ["enter", "reserve", "ticket", "insure"].map((id) => task(id)).join("") + flows("enter reserve ticket insure last"),
    overlay: { activities: Object.fromEntries(["reserve", "ticket", "insure"].map((id) => [id, { effect: "compensable" }])) },
    steps: {
      enter: (v) => void Object.assign(v, { day, person: "Ada" }),
      reserve: (v) => void (v.seat = `seat on ${v.day}`),
      ticket: (v) => void (v.number = `ticket for ${v.seat}`),
      insure: (v) => void (v.policy = `policy for ${v.person}`),
      last: (v) => assert.equal(v.number, "ticket for seat on 21"),
    },
    on: Object.fromEntries(
      ["enter", "reserve", "ticket", "insure", "last"].map((id) => [`on start ${id}`, () => calls.push(id)]),
    ),
  };
  if (!undo) {
    await assert.rejects(alone(sample));
    day = 21;
    await alone(sample);
    return count(calls);
  }
  const { fails, start, completes, apply, world } = await trial(t, sample);
  await fails(start);
  day = 21;
  await completes(() => apply({ remedy: "rollback", point: 1, undo }));
  assert.equal(world.undone.length, count(world.calls)[1]);
  return count(world.calls);
}

for (const undo of [undefined, "now", "if_changed"]) {
  const label = undo ? `Backstitch, with \`undo: ${undo}\`` : "A plain restart";
  test(`the manual has the work that is repeated: ${label}`, limit, async (t) => {
    const row = manual.split("\n").find((line) => line.startsWith(`| ${label} |`));
    assert.deepEqual([...(await soldOut(t, undo)), ...(await wrongDay(t, undo))], row?.match(/\d+/g)?.map(Number));
  });
}
