import { expectPage, fill, follow, press } from "./steps.js";

/** @typedef {import("@playwright/test").Page} Page */

export const password = "a long enough password";

/**
 * Creates the first admin, who is then signed in.
 * @param {Page} page
 * @param {import("./fixtures.js").Server} server
 */
export async function setUp(page, server) {
  await page.goto(server.link);
  await fill(page, { Name: "admin", Password: password, "Repeat the password": password });
  await press(page, "Create the admin");
  await expectPage(page, "Accounts");
}

/**
 * @param {Page} page
 * @param {string} name
 * @param {string} groups
 */
export async function addWorker(page, name, groups) {
  await page.goto("/accounts/new-user");
  await fill(page, { Name: name, Password: password, Groups: groups });
  await press(page, "Add user");
  await expectPage(page, "Accounts");
}

/**
 * Uploads the definition of an invoice, whose clerk must not see its margin.
 * @param {Page} page
 */
export async function uploadInvoice(page) {
  await follow(page, "Definitions");
  await page.getByLabel("YAML or JSON file").setInputFiles("web/ui/testdata/invoice.yaml");
  await press(page, "Check and save");
  await expectPage(page, "Pay an invoice");
}

/**
 * Makes an admin's token, and returns a function that posts to the API with it.
 * @param {Page} page
 * @returns {Promise<(path: string, data?: object) => Promise<{ id: string | number }>>}
 */
export async function connectAPI(page) {
  await page.goto("/accounts/new-token");
  await fill(page, { Name: "script" });
  await page.getByRole("radio", { name: /^Admin/ }).check();
  await press(page, "Create token");
  const headers = { Authorization: `Bearer ${await page.getByText(/^bst_/).innerText()}` };
  return async (path, data = {}) => (await page.request.post(`/api/v1${path}`, { headers, data, failOnStatusCode: true })).json();
}

/**
 * @param {Page} page
 * @param {string} name
 * @param {string} secret
 */
export async function signIn(page, name, secret = password) {
  await fill(page, { Name: name, Password: secret });
  await press(page, "Sign in");
}
