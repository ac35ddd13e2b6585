import assert from "node:assert/strict";
import { test } from "node:test";
import { over, subprocess, task } from "./bpmn.js";
import { Bank, payouts } from "./payouts.js";
import { limit } from "./rig.js";

/**
 * @import { TestContext } from "node:test"
 * @import { Options } from "../src/index.js"
 * @import { Values } from "../src/json.js"
 */

const retry = { remedy: "retry" };
const captureAgain = { remedy: "rollback", point: 1 };

const columns = [
  { key: "line", type: "integer" },
  { key: "amount", type: "decimal" },
  { key: "doubled", type: "decimal", formula: "amount * 2" },
  { key: "checked", type: "text" },
  { key: "receipt", type: "text" },
];
const fields = { lines: { type: "table", row_key: "line", columns } };
const payLine = { reads: ["lines.amount"], writes: ["lines.receipt"], effect: "compensable" };

/** @param {string} text Such as "2:10 1:20". The keys are not the indexes, though they could be. */
const lines = (text) => ({
  lines: text.split(" ").map((pair) => ({ line: Number(pair.split(":")[0]), amount: Number(pair.split(":")[1]) })),
});

/** @param {Values} variables */
const receipts = (variables) =>
  variables.lines.map((/** @type {Values} */ row) => row.receipt.replace("receipt for ", "")).join(" ");

const bodies = {
  parallel: task("pay", over("lines")),
  sequential: task("pay", over("lines", true)),
  "parallel subprocess": subprocess("each", over("lines"), task("check"), task("pay")),
  "sequential subprocess": subprocess("each", over("lines", true), task("check"), task("pay")),
};

/**
 * @param {TestContext} t
 * @param {string} body
 * @param {Partial<Options>} [options]
 */
async function payLines(t, body, options) {
  const bank = new Bank();
  const check = body.includes("check") ? { check: { reads: ["lines.amount"], writes: ["lines.checked"] } } : {};
  const world = await payouts(t, bank, {
    body,
    options,
    overlay: {
      fields,
      activities: { capture: { reads: [], writes: ["lines.line", "lines.amount"] }, pay: payLine, ...check },
    },
    steps: {
      check: ({ element }) => (element.checked = `up to ${element.amount}`),
      pay: ({ element, effectKey }) => (element.receipt = bank.pay(`${element.line}:${element.amount}`, effectKey)),
    },
  });
  return { ...world, bank };
}

for (const [shape, body] of Object.entries(bodies)) {
  test(`${shape}: a row that timed out comes again alone, under its own effect key`, limit, async (t) => {
    const { bank, halt, recover, look } = await payLines(t, body);
    bank.timesOut.add("0:20");
    assert.equal((await halt(lines("2:10 0:20 1:30"))).item, "0");

    const variables = await recover(retry);

    assert.deepEqual(bank.calls.sort(), ["0:20", "0:20", "1:30", "2:10"]);
    assert.deepEqual(bank.paid, ["0:20", "1:30", "2:10"]);
    assert.deepEqual(bank.refunds, ["0"]); // it may have gone through, so it is taken back first
    assert.equal(new Set(Object.values(bank.keys).flat()).size, 4);
    assert.equal(receipts(variables), "2:10 0:20 1:30");
    assert.equal(receipts((await look()).fields), "2:10 0:20 1:30");
  });

  test(`${shape}: one wrong cell costs one row`, limit, async (t) => {
    const { bank, halt, recover } = await payLines(t, body);
    await halt(lines("2:10 0:20 1:30"));

    const variables = await recover({ remedy: "correct", fields: { "lines[0].amount": 25 } });

    assert.deepEqual(bank.refunds, ["0"]);
    assert.deepEqual(bank.calls.slice(3), ["0:25"]);
    assert.deepEqual(bank.paid, ["0:25", "1:30", "2:10"]);
    assert.equal(receipts(variables), "2:10 0:25 1:30");
  });

  for (const ifChanged of [true, false]) {
    test(`${shape}: rows are reordered, changed, added and removed, with ifChanged ${ifChanged}`, limit, async (t) => {
      const { bank, halt, recover, input, look } = await payLines(t, body, { ifChanged });
      await halt(lines("2:10 0:20 1:30 3:40"));
      input.variables = lines("3:40 4:50 1:35 2:10");

      const variables = await recover({ ...captureAgain, undo: ifChanged ? "if_changed" : "now" });

      assert.deepEqual(bank.refunds.sort(), ifChanged ? ["0", "1"] : ["0", "1", "2", "3"]);
      assert.deepEqual(bank.paid, ["1:35", "2:10", "3:40", "4:50"]);
      assert.equal(receipts(variables), "3:40 4:50 1:35 2:10");
      assert.equal(receipts((await look()).fields), "3:40 4:50 1:35 2:10");
    });
  }
}

test("instances that write a table through the variables keep each other's cells", limit, async (t) => {
  const bank = new Bank();
  const { halt, recover, look } = await payouts(t, bank, {
    body: bodies.parallel,
    overlay: { fields, activities: { pay: { ...payLine, reads: ["lines"] } } },
    steps: {
      async pay({ variables, element, effectKey }) {
        const row = variables.lines.find((/** @type {Values} */ { line }) => line === element.line);
        await new Promise((resolve) => setTimeout(resolve, row.amount));
        row.receipt = bank.pay(`${row.line}:${row.amount}`, effectKey);
      },
    },
  });
  await halt(lines("2:60 0:1 1:30"));
  assert.equal(receipts((await look()).fields), "2:60 0:1 1:30");

  assert.equal(receipts(await recover(retry)), "2:60 0:1 1:30");
  assert.equal(bank.calls.length, 3);
});

/** @param {string} text Such as "ada:10 bob:20". */
const payees = (text) => ({ payees: text.split(" ").map((pair) => ({ name: pair.split(":")[0], amount: pair.split(":")[1] })) });

/**
 * Pays a collection that is no table, in a subprocess whose mail sends on the receipt that its own pay got.
 * @param {TestContext} t
 * @param {Partial<Options>} options
 */
async function payPayees(t, options) {
  const bank = new Bank();
  /** @type {string[]} */
  const mailed = [];
  const world = await payouts(t, bank, {
    body: subprocess("each", over("payees"), task("pay"), task("mail")),
    options,
    overlay: {
      fields: { payees: { type: "json" }, receipt: { type: "text" } },
      activities: { pay: { reads: [], writes: ["receipt"], effect: "compensable" }, mail: { reads: ["receipt"], writes: [] } },
    },
    steps: {
      pay: ({ variables, element, effectKey }) => (variables.receipt = bank.pay(`${element.name}:${element.amount}`, effectKey)),
      mail: ({ variables, element }) => mailed.push(`${element.name} ${variables.receipt}`),
    },
  });
  const isEachOnesOwn = () => mailed.every((mail) => mail.includes(` receipt for ${mail.split(" ")[0]}:`));
  return { ...world, bank, mailed, isEachOnesOwn };
}

/** @type {Record<string, Record<string, string>>} */
const namings = { "a key": { each: "name" }, "their indexes": {} };

for (const [naming, itemKeys] of Object.entries(namings)) {
  for (const ifChanged of [true, false]) {
    test(`payees named by ${naming} are each paid once after a reordering, with ifChanged ${ifChanged}`, limit, async (t) => {
      const { bank, halt, recover, input, mailed, isEachOnesOwn } = await payPayees(t, { itemKeys, ifChanged });
      await halt(payees("ada:10 bob:20 cy:30 di:40"));
      input.variables = payees("cy:30 ada:15 ed:50 di:40");

      await recover({ ...captureAgain, undo: ifChanged ? "if_changed" : "now" });

      assert.deepEqual(bank.paid, ["ada:15", "cy:30", "di:40", "ed:50"]);
      const byKey = "each" in itemKeys ? ["ada", "bob"] : ["0", "1", "2"];
      assert.equal(bank.refunds.length, ifChanged ? byKey.length : 4);
      assert.ok(isEachOnesOwn() && mailed.includes("ada receipt for ada:15"), mailed.join());
    });
  }

  test(`a payee named by ${naming} who timed out is paid once, and mailed nobody else's receipt`, limit, async (t) => {
    const { bank, halt, recover, mailed, isEachOnesOwn } = await payPayees(t, { itemKeys });
    bank.timesOut.add("bob:20");
    await halt(payees("ada:10 bob:20 cy:30"));

    await recover(retry);

    assert.deepEqual(bank.paid, ["ada:10", "bob:20", "cy:30"]);
    assert.ok(isEachOnesOwn() && new Set(mailed).size === 3, mailed.join());
  });
}

test("nested instances are named by all their keys", limit, async (t) => {
  const bank = new Bank();
  const { halt, recover } = await payouts(t, bank, {
    body: subprocess("each", over("teams"), task("pay", over("content.item.members"))),
    options: { itemKeys: { each: "name", pay: (member) => member } },
    overlay: { fields: { teams: { type: "json" } }, activities: { pay: { reads: [], writes: [], effect: "compensable" } } },
    steps: { pay: ({ variables, element, effectKey }) => bank.pay(`${variables.content.item.name} ${element}`, effectKey) },
  });
  bank.timesOut.add("blue ada");
  const teams = [
    { name: "red", members: ["ada", "bob"] },
    { name: "blue", members: ["ada"] },
  ];
  assert.equal((await halt({ teams })).item, "blue/ada");

  await recover(retry);

  assert.deepEqual(bank.paid, ["blue ada", "red ada", "red bob"]);
  assert.equal(bank.calls.length, 4);
});

test("two elements with one key halt the case, and can be corrected", limit, async (t) => {
  const { bank, halt, recover } = await payPayees(t, { itemKeys: { each: "name" } });
  assert.match((await halt(payees("ada:10 ada:20"))).reason, /Two elements of each have the key ada/);

  await recover({ remedy: "correct", fields: payees("ada:10 bob:20") });

  assert.deepEqual(bank.paid, ["ada:10", "bob:20"]);
});
