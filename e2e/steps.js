import { expect } from "./fixtures.js";

/** @typedef {import("@playwright/test").Page} Page */

/**
 * @param {Page} page
 * @param {string} name
 */
export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

/**
 * @param {Page} page
 * @param {string} name
 */
export const follow = (page, name) => page.getByRole("link", { name, exact: true }).click();

/**
 * @param {Page} page
 * @param {string | RegExp} title
 */
export const expectPage = (page, title) => expect(page.getByRole("heading", { level: 1 })).toHaveText(title);

/**
 * Fills in controls by their labels.
 * @param {Page} page
 * @param {Record<string, string>} values
 */
export async function fill(page, values) {
  for (const [label, value] of Object.entries(values)) {
    const control = page.getByLabel(label, { exact: true }).and(page.locator(":not([type=checkbox])"));
    const isSelect = (await control.and(page.locator("select")).count()) > 0;
    await (isSelect ? control.selectOption({ label: value }) : control.fill(value));
  }
}

/**
 * Starts a task from a page that offers it.
 * @param {Page} page
 * @param {string} title
 */
export async function startTask(page, title) {
  await press(page, `Claim: ${title}`);
  await expectPage(page, title);
}

/**
 * Starts a task and submits its form.
 * @param {Page} page
 * @param {string} title
 * @param {Record<string, string>} values
 */
export async function doTask(page, title, values = {}) {
  await startTask(page, title);
  await fill(page, values);
  await press(page, "Submit");
  await expect(page.getByRole("status")).toContainText(`Submitted ${title}.`);
}

/**
 * Delays every answer to a page, as a far-off server would.
 * @param {Page} page
 * @param {number} latency In milliseconds.
 */
export async function slowNetwork(page, latency = 300) {
  const browser = await page.context().newCDPSession(page);
  await browser.send("Network.enable");
  await browser.send("Network.emulateNetworkConditions", {
    offline: false,
    latency,
    downloadThroughput: -1,
    uploadThroughput: -1,
  });
}
