import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { test } from "node:test";
import { limit, rig } from "./rig.js";
import { Agency, freshRun } from "./travel.js";

/** @import { TestContext } from "node:test" */

const start = { principal: "Ada", loyalty: { number: 9007199254740993n } };

/**
 * Runs a trip until its tickets are found sold out, which is after the given events. The traveller will sail instead.
 * @param {TestContext} t
 * @param {Agency} agency
 * @param {string[]} after
 */
async function soldOut(t, agency, after = ["book_flight committed", "book_hotel committed"]) {
  const world = await rig(t, agency.options);
  agency.before.book_tickets = () => Promise.all(after.map(world.until));
  const failed = once(world.connector, "failed");
  const id = await world.connector.start("trip-1", start);
  assert.match((await failed)[1].message, /Sold out/);
  agency.amusement = "Sailing";
  return { ...world, id };
}

test("the best plan cancels the hotel and keeps the flight", limit, async (t) => {
  const agency = new Agency();
  const { id, api, approve, completion, until } = await soldOut(t, agency);
  const effectKey = agency.effectKeys.book_hotel;
  assert.ok(effectKey);

  const [variables] = await Promise.all([completion(), approve(id), until("backstitch.recovery.ready")]);

  assert.deepEqual(agency.compensated, [
    {
      activity: "book_hotel",
      key: "trip-1",
      effectKey,
      inputs: { date: "2027-03-01", destination: "California", amusement: "Disneyland" },
      outputs: { hotel: "Disneyland Inn", hotel_fees: "100.00" },
    },
  ]);
  assert.deepEqual(agency.repeated, ["book_hotel", "book_tickets", "choose_amusement", "confirm"]);
  assert.notEqual(agency.effectKeys.book_hotel, effectKey);
  assert.deepEqual(variables, await freshRun(start));
  const { status, fields } = await api(`/cases/${id}`);
  assert.equal(status, "completed");
  assert.deepEqual(fields, { ...variables, total_fees: "9007199254741138.60" });
});

test("a restart begins with a corrected start value", limit, async (t) => {
  const agency = Object.assign(new Agency(), { amusement: "Sailing" });
  const { api, approve, completion, connector } = await rig(t, agency.options);
  const failed = once(connector, "failed");
  const id = await connector.start("trip-1", { ...start, principal: "Nobody" });
  await failed;

  const [variables] = await Promise.all([completion(), approve(id, { remedy: "correct", fields: { principal: "Ada" } })]);

  assert.deepEqual(agency.repeated, ["audit"]);
  assert.deepEqual(agency.compensated, []);
  assert.deepEqual(variables, await freshRun(start));
  assert.equal((await api(`/cases/${id}`)).status, "completed");
});

for (const ends of ["during the review", "after the restart"]) {
  test(`a slow flight booking that ends ${ends} is kept`, limit, async (t) => {
    const agency = new Agency();
    const airline = new EventEmitter();
    const answered = once(airline, "answer");
    agency.before.book_flight = () => answered;
    const { id, api, approve, completion, until } = await soldOut(t, agency, ["book_flight run", "book_hotel committed"]);

    if (ends === "during the review") {
      airline.emit("answer");
      await until("book_flight committed");
    } else {
      until("book_flight wait").then(() => airline.emit("answer"));
    }
    const [variables] = await Promise.all([completion(), approve(id)]);

    assert.deepEqual(agency.repeated, ["book_hotel", "book_tickets", "choose_amusement", "confirm"]);
    assert.deepEqual(variables, await freshRun(start));
    assert.equal((await api(`/cases/${id}`)).status, "completed");
  });
}

test("a restart replaces a run that is waiting on a reported incident", limit, async (t) => {
  const agency = new Agency();
  const { api, approve, completion, connector, until } = await rig(t, agency.options);
  agency.before.confirm = async () => {
    delete agency.before.confirm;
    await api(`/cases/${id}/incidents`, { reason: "Wrong park", suspects: ["amusement"] });
  };
  const id = await connector.start("trip-1", start);
  await until("book_hotel wait");

  const remedy = { remedy: "correct", fields: { amusement: "Sailing" } };
  const [variables] = await Promise.all([completion(), approve(id, remedy)]);

  assert.deepEqual(agency.repeated, ["confirm"]);
  assert.deepEqual(variables, await freshRun(start));
});

test("a failed compensation runs again only when an operator asks", limit, async (t) => {
  const agency = new Agency();
  const { options } = agency;
  let tries = 0;
  options.compensations.book_hotel = () => (++tries === 1 ? assert.fail("The hotel is closed") : tries);
  Object.defineProperty(agency, "options", { value: options });
  const { id, api, approve, completion, until } = await soldOut(t, agency);

  await Promise.all([approve(id), until("backstitch.compensation.requested")]);
  assert.equal(tries, 1);
  const [execution] = (await api(`/cases/${id}`)).pending_compensations;
  assert.match((await api(`/cases/${id}/executions/${execution}`)).compensation.note, /The hotel is closed/);
  await Promise.all([completion(), api(`/cases/${id}/executions/${execution}/compensation`, { result: "retry" })]);
  assert.equal(tries, 2);
});

test("lost answers do not repeat work", limit, async (t) => {
  const agency = Object.assign(new Agency(), { amusement: "Sailing" });
  const { api, completion, connector, faults } = await rig(t, agency.options);
  faults.set("book_flight run", "drop").set("book_hotel committed", "503").set("audit committed", "drop");

  const [, id] = await Promise.all([completion(), connector.start("trip-1", start)]);

  assert.equal(faults.size, 0);
  assert.deepEqual(agency.repeated, []);
  assert.equal((await api(`/cases/${id}/executions`)).items.length, agency.ran.length);
});

test("the webhook refuses a delivery that is not signed", limit, async (t) => {
  const { receiver } = await rig(t, new Agency().options);
  const headers = {
    "webhook-id": "1",
    "webhook-timestamp": String(Math.floor(Date.now() / 1000)),
    "webhook-signature": "v1,AAAA",
  };
  assert.equal((await fetch(receiver, { method: "POST", headers, body: "{}" })).status, 401);
});
