import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { AxeBuilder } from "@axe-core/playwright";
import { test as base, expect } from "@playwright/test";
import { newSchema } from "./postgres.js";

export { expect };

/**
 * @typedef {object} Server
 * @property {string} url Its address, with no final slash.
 * @property {string} link The one-time link that it printed.
 * @property {string} folder Its working folder.
 * @property {Record<string, string>} store The variables by which another command finds its store.
 *
 * @typedef {{ command: "serve" | "demo", variables: Record<string, string>, server: Server }} Fixtures
 * @typedef {import("@playwright/test").Page} Page
 */

const isOnPostgres = () => base.info().project.name === "postgres";

/**
 * Gives each test a server of its own, and fails the test if a page breaks the
 * content security policy or a script throws. `test.use({ command: "demo" })` runs the demo.
 * @type {ReturnType<typeof base.extend<Fixtures>>}
 */
export const test = base.extend({
  command: ["serve", { option: true }],

  variables: [{}, { option: true }],

  server: async ({ command, variables }, use) => {
    const schema = isOnPostgres() ? newSchema() : undefined;
    /** @type {Record<string, string>} */
    const store = schema ? { BACKSTITCH_DATABASE_URL: schema.url } : {};
    const folder = await mkdtemp(join(tmpdir(), "backstitch-e2e-"));
    const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("BACKSTITCH_")));
    const child = spawn(process.env.E2E_BINARY ?? "", [command, "--listen", "127.0.0.1:0"], {
      cwd: folder,
      env: { ...env, ...store, ...variables },
      stdio: ["ignore", "pipe", "inherit"],
    });
    const exited = once(child, "exit");
    try {
      const link = await printedLink(child);
      await use({ url: new URL(link).origin, link, folder, store });
    } finally {
      child.kill("SIGKILL"); // draining would wait for the browser's spare connections
      await exited;
      await rm(folder, { recursive: true });
      schema?.drop();
    }
  },

  baseURL: ({ server }, use) => use(server.url),

  page: async ({ page }, use) => {
    /** @type {string[]} */
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) faults.push(message.text());
    });
    await use(page);
    expect(faults).toEqual([]);
  },
});

/**
 * @param {import("node:child_process").ChildProcess} child
 * @returns {Promise<string>}
 */
function printedLink(child) {
  return new Promise((resolve, reject) => {
    let output = "";
    child.stdout?.on("data", (chunk) => {
      output += chunk;
      const link = /(http:\/\/\S+\/(?:set-up|sign-in)\/\S+)\s/.exec(output);
      if (link) resolve(link[1]);
    });
    child.on("exit", () => reject(new Error(`The server ended without printing a link:\n${output}`)));
  });
}

/**
 * Checks the page with axe in light on a desktop and in dark on a phone, where it
 * must not scroll sideways. It needs JavaScript to be enabled.
 * @param {Page} page
 */
export async function expectAccessible(page) {
  if (isOnPostgres()) return; // the same page is checked on SQLite, and axe is slow
  const viewport = page.viewportSize() ?? { width: 1280, height: 720 };
  const violations = async () => {
    const results = await new AxeBuilder({ page }).setLegacyMode().analyze();
    return results.violations.flatMap((rule) => rule.nodes.map((node) => `${rule.id}: ${node.html}`));
  };
  expect(await violations()).toEqual([]);

  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 360, height: 740 });
  expect(await violations()).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);

  await page.emulateMedia({ colorScheme: "light" });
  await page.setViewportSize(viewport);
}
