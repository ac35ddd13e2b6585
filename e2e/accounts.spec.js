import { expect, expectAccessible, test } from "./fixtures.js";

/** @typedef {import("@playwright/test").Page} Page */

const password = "a long enough password";

/**
 * Fills in controls by their labels and presses a button.
 * @param {Page} page
 * @param {string} button
 * @param {Record<string, string>} values
 */
async function submit(page, button, values = {}) {
  for (const [label, value] of Object.entries(values)) await page.getByLabel(label, { exact: true }).fill(value);
  await page.getByRole("button", { name: button }).click();
}

/**
 * @param {Page} page
 * @param {string} name
 */
const follow = (page, name) => page.getByRole("link", { name, exact: true }).click();

/** @param {Page} page */
async function setUp(page) {
  await submit(page, "Create the admin", { Name: "admin", Password: password, "Repeat the password": password });
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Accounts");
}

test.beforeEach(({ page, server }) => page.goto(server.link));

test.describe("without JavaScript", () => {
  test.use({ javaScriptEnabled: false });

  test("an admin adds a worker, who signs in and changes the password", async ({ page }) => {
    await setUp(page);
    await follow(page, "Add a user");
    await submit(page, "Add user", { Name: "clerk", Password: "short", Groups: "travel\nfinance" });
    await expect(page.getByLabel("Password")).toHaveAccessibleDescription(/must have 12/);
    await expect(page.getByLabel("Groups", { exact: true })).toHaveValue("travel\nfinance");
    await submit(page, "Add user", { Password: password });
    await expect(page.getByRole("row", { name: /clerk/ })).toContainText("finance, travel");
    await submit(page, "Sign out");

    await page.goto("/password");
    await submit(page, "Sign in", { Name: "Clerk", Password: password });
    await expect(page.getByRole("navigation").getByRole("link")).toHaveText(["Worklist"]);
    const next = "another long password";
    await submit(page, "Change password", {
      "Current password": password,
      "New password": next,
      "Repeat the password": next,
    });
    await expect(page.getByRole("status")).toContainText("Your password is changed");
  });

  test("a token is shown once and can be revoked", async ({ page }) => {
    await setUp(page);
    await follow(page, "Create a token");
    await submit(page, "Create token", { Name: "orders" });
    await expect(page.getByText(/^bst_/)).toBeVisible();
    await follow(page, "Done");
    await expect(page.getByText(/bst_/)).toHaveCount(0);
    await follow(page, "Revoke orders");
    await submit(page, "Revoke token");
    await expect(page.getByRole("row", { name: /orders/ })).toContainText("Revoked");
  });
});

test("the pages before the sign-in are accessible", async ({ page, server }) => {
  await submit(page, "Create the admin", { Name: "admin", Password: password, "Repeat the password": "other" });
  await expect(page.getByRole("alert")).toContainText("differ");
  await expectAccessible(page);
  await setUp(page);
  await submit(page, "Sign out");
  await expectAccessible(page);
  await page.goto(server.link);
  await expect(page.getByText("used already")).toBeVisible();
  await expectAccessible(page);
});

test("the account pages are accessible", async ({ page }) => {
  await setUp(page);
  await expectAccessible(page);
  await follow(page, "Create a token");
  await submit(page, "Create token", { Name: "orders" });
  await expectAccessible(page);
  for (const path of ["", "/new-user", "/new-token", "/users/admin", "/tokens/orders/revoke", "/nowhere"]) {
    await page.goto(`/accounts${path}`);
    await expectAccessible(page);
  }
  await page.goto("/password");
  await expectAccessible(page);
});
