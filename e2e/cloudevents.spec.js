import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { CloudEvent, HTTP, Mode, emitterFor, httpTransport } from "cloudevents";
import { test as base, expect } from "./fixtures.js";

/**
 * Calls the API as an admin, with GET unless there is a body.
 * @typedef {(path: string, body?: object | string, headers?: object) => Promise<any>} Call
 */

/** @type {ReturnType<typeof base.extend<{ authorization: string, call: Call }>>} */
const test = base.extend({
  authorization: async ({ server }, use) => {
    const token = execFileSync(process.env.E2E_BINARY ?? "", ["token", "create", "engine", "--role", "admin"], {
      cwd: server.folder,
      env: server.store,
      encoding: "utf8",
    });
    await use(`Bearer ${token.trim()}`);
  },

  call: async ({ server, authorization }, use) => {
    /** @type {Call} */
    const call = async (path, body, headers) => {
      const response = await fetch(`${server.url}/api/v1${path}`, {
        method: body ? "POST" : "GET",
        headers: { authorization, "content-type": "application/json", ...headers },
        body: typeof body === "object" ? JSON.stringify(body) : body,
      });
      if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
      return response.json();
    };
    await call("/definitions", readFileSync("examples/travel.yaml", "utf8"));
    await use(call);
  },
});

/**
 * Makes an event of a trip. Data that is given as bytes travels as `data_base64`.
 * @param {string} subject
 * @param {number} caseseq
 * @param {string} type
 * @param {object} more
 */
function event(subject, caseseq, type, more, { asBytes = false } = {}) {
  const data = { definition: "travel", ...more };
  return new CloudEvent({
    source: "/engine",
    type: `backstitch.${type}`,
    subject,
    caseseq,
    time: `2027-03-01T09:30:0${caseseq}+01:00`,
    datacontenttype: "application/json",
    data: asBytes ? Buffer.from(JSON.stringify(data)) : data,
  });
}

/** @type {(activity: string, outputs: object) => object} */
const commitOf = (activity, outputs) => ({ activity, execution: activity, outputs });
const date = commitOf("choose_date", { date: "2027-03-01" });
const destination = commitOf("choose_destination", { destination: "Hongkong" });

for (const mode of [Mode.STRUCTURED, Mode.BINARY]) {
  test(`the CloudEvents SDK sends events in ${mode} mode`, async ({ server, authorization, call }) => {
    const emit = emitterFor(httpTransport(`${server.url}/api/v1/events`), { mode });
    /** @type {(sent: CloudEvent<unknown>) => Promise<any>} */
    const send = async (sent) => JSON.parse(/** @type {any} */ (await emit(sent, { headers: { authorization } })).body);
    const key = 'Trip "7" at 100%';

    const early = await send(event(key, 2, "activity.committed", destination, { asBytes: true }));
    expect(early.note).toContain("caseseq 1 has not arrived");
    const first = event(key, 1, "activity.committed", date);
    expect(await send(first)).toEqual({ case: early.case, execution: 1 });
    expect(await call("/events", first)).toEqual({ case: early.case, execution: 1 });

    const fields = { date: "2027-03-01", destination: "Hongkong" };
    expect(await call(`/cases/${early.case}`)).toMatchObject({ key, fields });
    expect((await call(`/cases/${early.case}/executions`)).items).toMatchObject([
      { ended_at: "2027-03-01T08:30:01Z" },
      { ended_at: "2027-03-01T08:30:02Z" },
    ]);
  });
}

test("the CloudEvents SDK’s events go in a batch", async ({ call }) => {
  const batch = [
    event("Größe", 2, "activity.committed", destination, { asBytes: true }),
    event("Größe", 1, "activity.committed", date),
    event("Größe", 3, "activity.started", {}),
  ];
  const { items } = await call("/events", batch, { "content-type": "application/cloudevents-batch+json" });
  expect(items).toMatchObject([{ status: 202 }, { status: 200 }, { status: 422, errors: [{ field: "activity" }] }]);
  expect(await call(`/cases/${items[0].case}`)).toMatchObject({ key: "Größe", fields: { destination: "Hongkong" } });
});

test("the CloudEvents SDK receives webhooks", async ({ call }) => {
  /** @type {import("cloudevents").Message[]} */
  const messages = [];
  const receiver = createServer(async (request, response) => {
    messages.push({ headers: request.headers, body: await text(request) });
    response.end();
  });
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  try {
    const { port } = /** @type {import("node:net").AddressInfo} */ (receiver.address());
    await call("/webhooks", { url: `http://127.0.0.1:${port}` });
    const answer = await call("/events", event("Größe", 1, "activity.committed", date));
    await call("/events", event("Größe", 2, "case.failed", { reason: "Out of memory" }));
    await expect.poll(() => messages.length, { timeout: 30_000 }).toBe(2);

    const received = messages.map((message) => /** @type {CloudEvent<unknown>} */ (HTTP.toEvent(message)));
    expect(received.map((one) => one.validate())).toEqual([true, true]);
    const about = { source: "backstitch", subject: "Größe", caseid: answer.case, definition: "travel" };
    expect(received).toMatchObject([
      { ...about, type: "backstitch.activity.committed", data: { outputs: { date: "2027-03-01" } } },
      { ...about, type: "backstitch.incident.opened", data: { reason: "Out of memory" } },
    ]);
  } finally {
    receiver.close();
    receiver.closeAllConnections();
  }
});
