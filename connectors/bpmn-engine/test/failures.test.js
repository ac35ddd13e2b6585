import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { boundary, flow, flows, script, subprocess, task, timer } from "./bpmn.js";
import { limit } from "./rig.js";
import { samples } from "./samples.js";
import { alone, trial } from "./trial.js";

/** @import { Values } from "../src/json.js" */

const retry = { remedy: "retry" };
const merge = `<exclusiveGateway id="merge"/>`;

/** @param {Values[]} events @param {string} type */
const ofType = (events, type) => events.filter((event) => event.type === type);

describe("failures", { concurrency: 4 }, () => {
  test("a failing script opens an incident, and runs again with the corrected value", limit, async (t) => {
    const sample = {
      body:
        task("a") +
        script("shout", "environment.variables.loud = environment.variables.name.toUpperCase()") +
        flows("a shout last"),
    };
    const { fails, start, completes, apply, world } = await trial(t, { ...sample, start: { name: 5 } });
    const incident = await fails(start);
    assert.equal(incident.activity, "shout");
    assert.match(incident.reason, /toUpperCase is not a function/);

    const ending = await completes(() => apply({ remedy: "correct", fields: { name: "ada" } }));

    assert.deepEqual(ending.variables, { name: "ada", loud: "ADA" });
    assert.deepEqual(world.calls, ["a", "last"]);
  });

  test("a gateway with no way out fails the case", limit, async (t) => {
    const body = `${task("a")}<exclusiveGateway id="is"/>${task("b")}${merge}
      ${flows("a is", "b merge last")}${flow("is", "b", "v.n === 1")}${flow("is", "merge", "v.n === 2")}`;
    const { fails, start, completes, apply, world } = await trial(t, { body, start: { n: 0 } });
    assert.match((await fails(start)).reason, /no conditional flow taken/);

    await completes(() => apply({ remedy: "correct", fields: { n: 1 } }));

    assert.deepEqual(world.calls, ["a", "b", "last"]);
  });

  test("an error that no boundary event matches is the task's incident", limit, async (t) => {
    const sample = samples["a boundary event catches a BpmnError, and what the task had written stays"];
    const pay = () =>
      Promise.reject(Object.assign(new Error("Timed out"), { code: "bank.timeout", suspects: ["iban"], effectUnknown: true }));
    const { fails, start, events } = await trial(t, { ...sample, steps: { pay }, start: { iban: "NO1" } });

    const { activity, code, reason, suspects } = await fails(start);

    assert.deepEqual(
      { activity, code, reason, suspects },
      { activity: "pay", code: "bank.timeout", reason: "Timed out", suspects: ["iban"] },
    );
    assert.deepEqual(
      ofType(events, "activity.aborted").map((event) => [event.handled, event.effect_unknown]),
      [[undefined, true]],
    );
  });

  test("a service that rejects has failed", limit, async (t) => {
    const engine = { services: { pay: () => Promise.reject(new Error("No route")) } };
    const { fails, start } = await trial(t, { body: task("pay") + flows("pay last"), engine });
    assert.equal((await fails(start)).reason, "No route");
  });

  test("a failure in a called process is retried where it was", limit, async (t) => {
    const beside = `<process id="called">${task("pay")}${task("mail")}${flows("pay mail")}</process>`;
    const { fails, start, completes, apply, world } = await trial(t, {
      body: `<callActivity id="call" calledElement="called"/>${flows("call last")}`,
      beside,
    });
    world.failing.add("mail");
    assert.equal((await fails(start)).activity, "mail");

    await completes(() => apply(retry));

    assert.deepEqual(world.calls, ["pay", "mail", "mail", "last"]);
  });

  test("a handled failure names its boundary event, and a rollback to it tries the task anew", limit, async (t) => {
    const body =
      task("pay") +
      task("mend") +
      merge +
      boundary("on", "pay", "<errorEventDefinition/>") +
      flows("pay merge last", "on mend merge");
    const overlay = { activities: { mend: { effect: "compensable" } } };
    const { failAtLast, completes, apply, numberOf, world, events, look } = await trial(t, { body, overlay });
    world.failing.add("pay");
    await failAtLast();
    const [{ handled, boundary: taken, reason }] = ofType(events, "activity.aborted");
    assert.deepEqual({ handled, taken, reason }, { handled: true, taken: "on", reason: "pay is down" });

    await completes(async () => apply({ remedy: "rollback", point: await numberOf("pay") }));

    assert.deepEqual(world.calls, ["pay", "mend", "last", "pay", "last"]);
    assert.deepEqual(world.undone, ["mend"]);
    assert.equal((await look()).deviations, undefined);
  });

  test("a payment that a timer cut short, and that went through later, is undone by a rollback", limit, async (t) => {
    let patience = "PT0.02S";
    const { failAtLast, completes, apply, numberOf, world, until } = await trial(t, {
      body:
        task("pay") +
        task("late") +
        merge +
        boundary("on", "pay", timer("${environment.services.patience()}")) +
        flows("pay merge last", "on late merge"),
      services: { patience: () => patience },
      overlay: { activities: { pay: { effect: "compensable" } } },
      steps: { pay: (_, __, world) => (world.calls.includes("late") ? undefined : world.after("last")) },
    });
    await failAtLast();
    await until("pay committed");
    patience = "PT1H";

    await completes(async () => apply({ remedy: "rollback", point: await numberOf("pay") }));

    assert.deepEqual(world.undone, ["pay"]);
    assert.deepEqual(world.calls, ["pay", "late", "last", "pay", "last"]);
  });

  test("the time that Backstitch is away does not count against a boundary timer", limit, async (t) => {
    const body =
      task("a") + subprocess("sub", "", task("b"), task("c")) + task("late") + merge + boundary("on", "sub", timer("PT1S"));
    const sample = { body: body + flows("a sub merge last", "on late merge") };
    // The engine's timer goes off while the connector is asking about b. It is far too long for two tasks that end at once.
    /** @type {Values} */
    let timers;
    const on = { "on enter sub": (/** @type {Values} */ api) => (timers = api.environment.timers) };
    const goAway = async () => {
      do await sleep(10);
      while (!timers || timers.executing.length > 0);
    };
    const { completes, start, world, network } = await trial(t, {
      ...sample,
      on,
      steps: { a: () => void (network.gate = goAway()) },
    });

    await completes(start);

    assert.deepEqual(world.calls, (await alone(sample)).calls);
  });

  test("a deadline that has passed since does not cut kept work short, but stops new work", limit, async (t) => {
    const due = `<timerEventDefinition><timeDate xsi:type="tFormalExpression">\${environment.services.due()}</timeDate></timerEventDefinition>`;
    const body = task("pay") + task("late") + merge + boundary("on", "pay", due) + flows("pay merge last", "on late merge");
    let date = "2999-01-01T00:00:00Z";
    const { failAtLast, fails, completes, apply, numberOf, world } = await trial(t, { body, services: { due: () => date } });
    await failAtLast();
    date = "2001-01-01T00:00:00Z";

    world.failing.add("last");
    await fails(() => apply(retry));
    assert.deepEqual(world.calls, ["pay", "last", "last"]);

    await completes(async () => apply({ remedy: "rollback", point: await numberOf("pay") }));
    assert.deepEqual(world.calls.slice(3), ["late", "last"]);
  });

  test("a listener that stops the engine does not complete the case", limit, async (t) => {
    const on = { "wait ask": (/** @type {unknown} */ _, /** @type {Values} */ execution) => execution.stop() };
    const { fails, start } = await trial(t, { body: `<userTask id="ask"/>${flows("ask last")}`, on });
    assert.match((await fails(start)).reason, /stopped/);
  });

  test("each run has a name, so a key cannot be used twice", limit, async (t) => {
    const { failAtLast, completes, apply, start, world, events } = await trial(t, { body: task("pay") + flows("pay last") });
    await failAtLast();
    await assert.rejects(start(), /already_exists/);
    await completes(() => apply(retry));

    assert.deepEqual(world.calls, ["pay", "last", "last"]);
    const runs = events.map((event) => event.run);
    assert.ok(runs.every(Boolean));
    assert.equal(new Set(runs).size, 3);
  });
});
