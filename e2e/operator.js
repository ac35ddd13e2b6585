import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test as base, expect } from "./fixtures.js";
import { fill } from "./steps.js";

/**
 * Posts to the API as an admin other than the one in the browser.
 * @typedef {(path: string, body?: object | string) => Promise<any>} Post
 * @typedef {import("@playwright/test").Page} Page
 */

/**
 * Signs the page in to an empty server, which the test fills with `post`.
 * @type {ReturnType<typeof base.extend<{ post: Post }>>}
 */
export const test = base.extend({
  post: async ({ page, server }, use) => {
    const password = "a long enough password";
    await page.goto(server.link);
    await fill(page, { Name: "reviewer", Password: password, "Repeat the password": password });
    await page.keyboard.press("Enter");
    await expect(page.getByRole("button", { name: "Sign out" })).toBeVisible();

    const token = execFileSync(process.env.E2E_BINARY ?? "", ["token", "create", "colleague", "--role", "admin"], {
      cwd: server.folder,
      env: server.store,
      encoding: "utf8",
    }).trim();
    await use(async (path, body = {}) => {
      const response = await fetch(`${server.url}/api/v1${path}`, {
        method: "POST",
        headers: { Authorization: `Bearer ${token}`, "Content-Type": typeof body === "string" ? "application/yaml" : "application/json" },
        body: typeof body === "string" ? body : JSON.stringify(body),
      });
      if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
      return response.json();
    });
  },
});

/**
 * Stores a definition and starts a case of it. Returns the case's path.
 * @param {Post} post
 * @param {string} file From the root of the repository.
 * @param {string} key
 */
export async function begin(post, file, key) {
  const definition = await post("/definitions", readFileSync(new URL(`../${file}`, import.meta.url), "utf8"));
  return `/cases/${(await post("/cases", { definition: definition.key, key })).id}`;
}

/**
 * Starts a task, and returns its execution's path.
 * @param {Post} post
 * @param {string} path
 * @param {string} activity
 */
export const start = async (post, path, activity) =>
  `${path}/executions/${(await post(`${path}/executions`, { activity })).id}`;

/**
 * Does tasks in order.
 * @param {Post} post
 * @param {string} path
 * @param {Record<string, object>} outputs By activity.
 */
export async function work(post, path, outputs) {
  for (const activity in outputs) await post(`${await start(post, path, activity)}/commit`, { outputs: outputs[activity] });
}

/**
 * Books a trip until its tickets fail. Returns the case's path.
 * @param {Post} post
 */
export async function haltedTrip(post, key = "T-1", code = "sold_out", reason = "No tickets are left.") {
  const path = await begin(post, "examples/travel.yaml", key);
  await work(post, path, {
    choose_date: { date: "2027-03-01" },
    choose_destination: { destination: "Hongkong" },
    plan_hongkong: {},
    choose_amusement: { amusement: "Disneyland" },
    confirm: {},
    book_flight: { flight: "CX 411", flight_fees: "800" },
    book_hotel: { hotel: "Park Gate", hotel_fees: "500" },
  });
  await post(`${await start(post, path, "book_tickets")}/abort`, { reason, code });
  return path;
}

/**
 * Presses Tab until the target has the focus, and then a key.
 * @param {Page} page
 * @param {import("@playwright/test").Locator} target
 */
export async function tabTo(page, target, key = "Enter") {
  await expect(target).toBeVisible();
  for (let tabs = 0; (await target.and(page.locator(":focus")).count()) === 0; tabs++) {
    if (tabs > 120) throw new Error(`The keyboard does not reach ${target}.`);
    await page.keyboard.press("Tab");
  }
  await page.keyboard.press(key);
}

/** A live page is behind by one poll at most. */
export const soon = { timeout: 20_000 };
