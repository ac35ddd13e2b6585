import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Connector } from "../src/index.js";
import { file, flows, importOf, task } from "./bpmn.js";
import { limit, rig } from "./rig.js";
import { server } from "./server.js";
import { trial, World } from "./trial.js";

/**
 * @import { TestContext } from "node:test"
 * @import { Values } from "../src/json.js"
 */

const { api, url, token } = server;
const retry = { remedy: "retry" };
const fork = `<parallelGateway id="fork"/><parallelGateway id="join"/>`;

/**
 * Kills a process once it is stuck in some elements, and then starts another for the same definition.
 * @param {TestContext} t
 * @param {{ body: string, hangs: string[], start?: Values, incidents?: number }} doom
 */
async function afterCrash(t, { body, hangs, start, incidents = 1 }) {
  const source = file(body);
  const paying = ["pay", "tip"].filter((id) => body.includes(`"${id}"`));
  const request = importOf(source, { activities: Object.fromEntries(paying.map((id) => [id, { effect: "compensable" }])) });
  const definition = (await api(request.path, request.body)).items[0].key;

  const child = spawn(process.execPath, [fileURLToPath(new URL("doomed.js", import.meta.url))], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  t.after(() => child.kill("SIGKILL"));
  child.stdin.end(JSON.stringify({ url, token, definition, source, start, hangs }));
  const stuck = new Set();
  for await (const line of createInterface(child.stdout)) if (stuck.add(line).size === hangs.length) break;
  child.kill("SIGKILL");
  await once(child, "exit");
  const [{ id, status }] = (await api(`/cases?definition=${definition}`)).items;
  assert.equal(status, "active");

  const world = new World();
  const engine = world.engineOptions({ body, on: { "wait ask": (task) => task.signal() } }, source);
  const compensations = Object.fromEntries(paying.map((activity) => [activity, () => world.undone.push(activity)]));
  const joined = await rig(t, { engine, compensations }, request);
  /** @returns {Promise<Values[]>} */
  const open = async () => (await api(`/incidents?case=${id}&status=open`)).items;
  while ((await open()).length < incidents) await sleep(20);
  return { ...joined, id, world, open, options: { url, token, definition, engine } };
}

describe("when its process exits under a run", { concurrency: 4 }, () => {
  test("each payment that was under way is put to a person", limit, async (t) => {
    const body =
      task("a") + fork + task("pay") + task("tip") + task("look") + flows("a fork pay join", "fork tip join", "fork look join");
    const { id, open, approve, completion, world } = await afterCrash(t, { body, hangs: ["pay", "tip", "look"], incidents: 2 });
    assert.deepEqual((await open()).map(({ activity, code }) => `${activity} ${code}`).sort(), [
      "pay bpmn-engine.exited",
      "tip bpmn-engine.exited",
    ]);

    await approve(id, retry);
    await Promise.all([completion(), approve(id, retry)]);

    assert.deepEqual(world.undone.sort(), ["pay", "tip"]);
    assert.deepEqual(world.calls, ["pay", "tip", "look"]);
    assert.equal((await api(`/cases/${id}`)).status, "completed");
  });

  test("a case that was waiting gets one incident, however many processes come after", limit, async (t) => {
    const body = `${task("pay")}<userTask id="ask"/>${task("mail")}${flows("pay ask mail")}`;
    const { id, open, approve, completion, world, options } = await afterCrash(t, { body, hangs: ["ask"] });
    const another = new Connector(options);
    another.webhook("whsec_c2VjcmV0");
    await assert.rejects(another.start("case-1"), /already_exists/); // which waits for its search
    assert.deepEqual(
      (await open()).map(({ code }) => code),
      ["bpmn-engine.exited"],
    );

    await Promise.all([completion(), approve(id, retry)]);

    assert.deepEqual(world.calls, ["ask", "mail"]);
  });

  test("a start value that Backstitch has only a digest of must be corrected", limit, async (t) => {
    const { id, approve, completion } = await afterCrash(t, {
      body: `<userTask id="ask"/>`,
      hangs: ["ask"],
      start: { text: "x".repeat(1_500_000) },
    });

    await Promise.all([assert.rejects(completion(), /only a digest of the start value of text/), approve(id, retry)]);
    const [variables] = await Promise.all([completion(), approve(id, { remedy: "correct", fields: { text: "short" } })]);

    assert.deepEqual(variables, { text: "short" });
  });

  test("close() opens the incident at once", limit, async (t) => {
    const { fails, start, world, connector } = await trial(t, { body: `<userTask id="ask"/>${flows("ask last")}` });
    await start();
    await world.after("ask");
    assert.equal((await fails(() => connector.close())).code, "bpmn-engine.exited");
  });
});
