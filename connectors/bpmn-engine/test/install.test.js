import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { file, importOf, task } from "./bpmn.js";
import { manual, root, server } from "./server.js";

/** @param {string} language Returns the manual's first block of code in it. */
const block = (language) => manual.split(`\`\`\`${language}\n`)[1].split("```")[0];

test("the manual's steps install the package into a new project, where its example runs", { timeout: 300_000 }, async (t) => {
  const project = await mkdtemp(join(tmpdir(), "backstitch-project-"));
  t.after(() => rm(project, { recursive: true }));
  const source = file(task("book_hotel")).replace(/process_\d+/, "trip");
  const files = {
    "package.json": JSON.stringify({ private: true, type: "module" }),
    "app.js": block("js"),
    "hotels.js": "export const hotels = { book: async (city) => `${city} Inn` };",
    "trip.bpmn": source,
  };
  for (const [name, text] of Object.entries(files)) await writeFile(join(project, name), text);

  // Under `npm test`, npm's own variables would point the install back at the checkout.
  const own = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(config_local_prefix|package|lifecycle)/.test(name)),
  );
  await promisify(execFile)("sh", ["-ec", block("sh")], {
    cwd: project,
    env: { ...own, CHECKOUT: fileURLToPath(root), npm_config_prefer_offline: "true", npm_config_audit: "false" },
  });

  const { path, body } = importOf(source);
  await server.api(path, body);
  const env = { ...own, BACKSTITCH_URL: server.url, BACKSTITCH_TOKEN: server.token, WEBHOOK_SECRET: "whsec_c2VjcmV0", PORT: "0" };
  const app = spawn(process.execPath, ["app.js"], { cwd: project, env, stdio: ["ignore", "pipe", "inherit"] });
  t.after(() => app.kill("SIGKILL"));
  const [line] = await Promise.race([once(createInterface(app.stdout), "line"), once(app, "exit")]);

  assert.equal(line, "trip-1 { city: 'Oslo', hotel: 'Oslo Inn' } {}");
  assert.equal((await server.api("/cases?definition=trip")).items[0].status, "completed");
});
