import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setImmediate as tick } from "node:timers/promises";
import { boundary, catcher, flow, flows, subprocess, task, timer } from "./bpmn.js";
import { limit } from "./rig.js";
import { alone, trial } from "./trial.js";

/**
 * @import { Values } from "../src/json.js"
 * @import { Sample } from "./trial.js"
 */

const retry = { remedy: "retry" };
const merge = `<exclusiveGateway id="merge"/>`;
const fork = `<parallelGateway id="fork"/><parallelGateway id="join"/>`;
const compensable = { activities: { pay: { effect: "compensable" } } };

/** @type {NonNullable<Sample["steps"]>[string]} */
const pay = (v) => void (v.paid = v.amount);

/**
 * In each, `price` reaches a payment by a way that Backstitch does not see.
 * @type {Record<string, Sample>}
 */
const hiddenWays = {
  "a listener on a gateway": {
    body: `${task("a")}${merge}${task("pay")}${flows("a merge pay last")}`,
    on: { "on end merge": ({ environment: { variables } }) => (variables.amount = variables.price * 2) },
    steps: { pay },
  },
  "a listener on a task's end": {
    body: task("count") + task("pay") + flows("count pay last"),
    on: { "on end count": ({ environment: { variables }, content }) => (variables.amount = variables.price * content.output[0]) },
    steps: { count: () => 3, pay },
  },
  "the output of a subprocess": {
    body: subprocess("sub", "", task("sum")) + task("pay") + flows("sub pay last"),
    on: { "on end sub": ({ environment, content }) => (environment.variables.amount = content.output.sum) },
    steps: { sum: (v, { environment }) => void (environment.output.sum = v.price + 1), pay },
  },
  "a variable that a subprocess has one of its own for": {
    body: task("set") + subprocess("sub", "", task("shadow")) + task("pay") + flows("set sub pay last"),
    steps: { set: (v) => void (v.amount = v.price), shadow: (v) => void (v.amount = 10), pay },
  },
  "an extension's input mapping": {
    body: task("pay") + flows("pay last"),
    steps: { pay: (v, { content }) => void (v.paid = content.input) },
    engine: {
      extensions: {
        mapping(/** @type {any} */ activity) {
          if (activity.id !== "pay") return;
          activity.on("enter", () =>
            activity.broker.publish("format", "run.input", { input: activity.environment.variables.price }),
          );
        },
      },
    },
  },
  "a service that an extension provides": {
    body: task("sum") + task("pay") + flows("sum pay last"),
    steps: { pay },
    engine: {
      extensions: {
        services(/** @type {any} */ activity) {
          if (activity.id !== "sum") return;
          activity.behaviour.Service = class {
            execute(/** @type {unknown} */ _, /** @type {Function} */ done) {
              activity.environment.variables.amount = activity.environment.variables.price + 2;
              done();
            }
          };
        },
      },
    },
  },
  "a task whose failure was handled": {
    body:
      task("try") +
      task("pay") +
      merge +
      boundary("on", "try", "<errorEventDefinition/>") +
      flows("try merge pay last", "on merge"),
    steps: { try: (v) => ((v.amount = v.price), Promise.reject(new Error("No"))), pay },
  },
};

describe("a correction ends as a clean run with that value", { concurrency: 4 }, () => {
  for (const [way, sample] of Object.entries(hiddenWays)) {
    for (const undo of ["now", "if_changed"]) {
      test(`through ${way}, with undo ${undo}`, limit, async (t) => {
        const { failAtLast, completes, apply, world } = await trial(t, { ...sample, start: { price: 10 }, overlay: compensable });
        await failAtLast();

        const ending = await completes(() => apply({ remedy: "correct", fields: { price: 20 }, undo }));

        assert.deepEqual(ending, (await alone(sample, { price: 20 })).ending);
        assert.deepEqual(world.undone, ["pay"]);
      });
    }
  }

  test("of what a person answered, although the listener copies the answer again", limit, async (t) => {
    const { failAtLast, completes, apply, world } = await trial(t, {
      body: `<userTask id="ask"/>${task("pay")}${flows("ask pay last")}`,
      overlay: compensable,
      steps: { pay },
      on: {
        "wait ask": (api) => api.signal({ typed: 100 }),
        "on end ask": (api) => (api.environment.variables.amount = api.content.output.typed),
      },
    });
    await failAtLast();

    const { variables } = await completes(() => apply({ remedy: "correct", fields: { amount: 10 } }));

    assert.deepEqual(variables, { amount: 10, paid: 10 });
    assert.deepEqual(world.calls, ["ask", "pay", "last", "pay", "last"]);
  });

  test("of a timer's duration, which is then waited for again", limit, async (t) => {
    const body = task("a") + catcher("pause", timer("${environment.variables.pause}")) + flows("a pause last");
    const { failAtLast, completes, apply, world } = await trial(t, { body, start: { pause: "PT0.01S" } });
    await failAtLast();

    await completes(() => apply({ remedy: "correct", fields: { pause: "PT0.02S" } }));

    assert.deepEqual(world.calls, ["a", "pause", "last", "pause", "last"]);
  });

  test("and a decision hangs on just what its conditions read", limit, async (t) => {
    const { failAtLast, fails, completes, apply, world, events } = await trial(t, {
      body: `${task("a")}<exclusiveGateway id="is" default="is_to_no"/>${task("pay")}${task("no")}${merge}
        ${flows("a is no merge last", "pay merge")}${flow("is", "pay", "v[['is', 'Due'].join('')]")}`,
      start: { isDue: true, note: "a" },
      overlay: compensable,
      steps: { a: (v) => void (v.noted = v.note) },
    });
    await failAtLast();
    assert.deepEqual(events.find((event) => event.type === "decision.made")?.reads, ["isDue"]);

    world.failing.add("last");
    await fails(() => apply({ remedy: "correct", fields: { note: "b" } }));
    assert.deepEqual(world.calls, ["a", "pay", "last", "a", "last"]);

    await completes(() => apply({ remedy: "correct", fields: { isDue: false } }));
    assert.deepEqual(world.calls.slice(5), ["no", "last"]);
    assert.deepEqual(world.undone, ["pay"]);
  });
});

describe("what is not known", { concurrency: 4 }, () => {
  test("is put to a person if the work cannot be undone, who may accept it", limit, async (t) => {
    const overlay = { activities: { pay: { effect: "irreversible" } } };
    const { failAtLast, completes, apply, until, list, world } = await trial(t, {
      ...hiddenWays["a listener on a gateway"],
      start: { price: 10 },
      overlay,
    });
    await failAtLast();

    await Promise.all([apply({ remedy: "correct", fields: { price: 20 } }), until("pay wait")]);
    const { code, activity } = (await list("incidents"))[1];
    assert.deepEqual({ code, activity }, { code: "backstitch.inputs_changed", activity: "pay" });

    const { variables } = await completes(() => apply(retry));
    assert.deepEqual(variables, { price: 20, amount: 40, paid: 20 });
    assert.deepEqual(world.calls, ["a", "pay", "last", "last"]);
  });

  test("is redone: a list that a parallel task had added to before it failed", limit, async (t) => {
    let isDown = true;
    const { fails, start, completes, apply, until } = await trial(t, {
      body: fork + task("a") + task("b") + flows("fork a join last", "fork b join"),
      start: { list: [] },
      steps: {
        async a({ list }) {
          list.push("a");
          await until("b committed");
          assert.ok(!isDown);
        },
        b: ({ list }) => void list.push("b"),
      },
    });
    await fails(start);
    isDown = false;

    const { variables } = await completes(() => apply(retry));

    assert.deepEqual(variables.list.sort(), ["a", "b"]);
  });

  test("is not lost: a retried task and a kept one change one object", limit, async (t) => {
    const { fails, start, completes, apply, world } = await trial(t, {
      body: fork + task("a") + task("b") + flows("fork a join last", "fork b join"),
      start: { o: {} },
      steps: {
        async a(v, _, { calls }) {
          if (calls.length === 1)
            await world
              .after("b")
              .then(() => tick())
              .then(() => assert.fail("a is down"));
          v.o.a = 1;
        },
        b: (v) => void (v.o.b = 2),
      },
    });
    await fails(start);

    const { variables } = await completes(() => apply(retry));

    assert.deepEqual(variables, { o: { a: 1, b: 2 } });
    assert.deepEqual(world.calls, ["a", "b", "a", "last"]);
  });

  test("is sent as a digest if it is too large for a request, and then made again", limit, async (t) => {
    const { failAtLast, completes, apply, look, world } = await trial(t, {
      body: task("small") + task("scan") + flows("small scan last"),
      steps: {
        scan: (v) => void Object.assign(v, { text: "x".repeat(11_000_000), pages: 3 }),
        last: (v) => void (v.size = v.text.length),
      },
    });
    await failAtLast();
    const { text, pages } = (await look()).fields;
    assert.match(text["backstitch.digest"], /^sha256:[0-9a-f]{64}$/);
    assert.equal(pages, 3);

    const { variables } = await completes(() => apply(retry));

    assert.equal(variables.size, 11_000_000);
    assert.deepEqual(world.calls, ["small", "scan", "last", "scan", "last"]);
  });

  for (const size of [1_500_000, 11_000_000]) {
    test(`comes from this process if it is a start value of ${size} bytes`, limit, async (t) => {
      const sample = { body: task("a") + flows("a last"), start: { text: "x".repeat(size) } };
      const { failAtLast, completes, apply } = await trial(t, sample);
      await failAtLast();

      const { variables } = await completes(() => apply(retry));

      assert.equal(variables.text.length, size);
    });
  }
});

describe("a user task", { concurrency: 4 }, () => {
  /** @type {Sample} */
  const sample = {
    body: `<userTask id="ask"/>${task("pay")}${flows("ask pay last")}`,
    overlay: { fields: { amount: { type: "integer" } }, activities: { ask: { reads: [], writes: ["amount"] } } },
    steps: { pay },
    on: { "on end ask": (api) => (api.environment.variables.amount = api.content.output.amount) },
  };

  test("takes a signal that was sent before Backstitch had answered", limit, async (t) => {
    const { completes, start, connector } = await trial(t, sample);
    const { variables } = await completes(() => start().then(() => connector.signal("case-1", { id: "ask", amount: 7 })));
    assert.deepEqual(variables, { amount: 7, paid: 7 });
  });

  test("takes the form that a person submits in Backstitch", limit, async (t) => {
    const { completes, start, post, world } = await trial(t, sample, ["activity.committed"]);
    await start();
    await world.after("ask");
    const { variables } = await completes(() => post("executions/1/commit", { outputs: { amount: 8 } }));
    assert.deepEqual(variables, { amount: 8, paid: 8 });
  });

  test("halts the case if it is answered in two places", limit, async (t) => {
    const { fails, start, post, world, connector } = await trial(t, sample);
    await start();
    await world.after("ask");
    await post("executions/1/commit", { outputs: { amount: 8 } });

    const { reason } = await fails(async () => connector.signal("case-1", { id: "ask", amount: 7 }));

    assert.match(reason, /did not take the answer to ask/);
    assert.deepEqual(world.calls, ["ask"]);
  });

  test("that was open when the case failed is asked again", limit, async (t) => {
    const body = `${fork}<userTask id="ask"/>${task("a")}${flows("fork ask join last", "fork a join")}`;
    const { fails, start, completes, apply, world, connector } = await trial(t, {
      body,
      overlay: { activities: { ask: { effect: "compensable" } } },
    });
    world.failing.add("a");
    await fails(start);
    world.calls = [];

    await completes(() =>
      apply(retry)
        .then(() => world.after("ask"))
        .then(() => connector.signal("case-1", { id: "ask" })),
    );

    assert.deepEqual(world.calls, ["ask", "a", "last"]);
  });
});
