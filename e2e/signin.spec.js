import { expect, expectAccessible, test as base } from "./fixtures.js";
import { setUp, signIn } from "./office.js";
import { startProvider } from "./provider.js";
import { expectPage, follow, press } from "./steps.js";

/** @typedef {{ provider: Awaited<ReturnType<typeof startProvider>> }} Fixtures */

/** @type {ReturnType<typeof base.extend<Fixtures>>} */
const test = base.extend({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  provider: async ({}, use) => {
    const provider = await startProvider({ sub: "1", email: "clerk@example.com", email_verified: true });
    await use(provider);
    provider.stop();
  },
  variables: ({ provider }, use) =>
    use({
      BACKSTITCH_OIDC_ISSUER: provider.issuer,
      BACKSTITCH_OIDC_CLIENT_ID: "backstitch",
      BACKSTITCH_OIDC_NAME: "Office",
      BACKSTITCH_OIDC_NEW_ROLE: "worker",
    }),
});

test.beforeEach(({ page, server }) => setUp(page, server));

test("the server starts while its provider is down, and signs people in once it is up", async ({ page, provider }) => {
  await press(page, "Sign out");
  await follow(page, "Sign in with Office");
  await expect(page.getByRole("alert")).toContainText("no answer from Office");
  await expectAccessible(page);
  provider.up = true;
  await follow(page, "Sign in with Office");
  await expectPage(page, "Worklist");
  await expect(page.getByRole("banner")).toContainText("clerk@example.com");
});

test("an admin connects their own account", async ({ page, provider }) => {
  provider.up = true;
  await page.goto("/password");
  await press(page, "Connect");
  await expectAccessible(page);
  await follow(page, "Continue to Office");
  await expect(page.getByRole("status")).toContainText("You can now sign in with Office.");
  await press(page, "Sign out");
  await follow(page, "Sign in with Office");
  await expect(page.getByRole("banner").getByRole("link", { name: "admin" })).toBeVisible();
});

test("after ten wrong passwords even the right one must wait", async ({ page }) => {
  await press(page, "Sign out");
  for (let guess = 0; guess < 10; guess++) {
    await signIn(page, "admin", "a wrong password");
    await expect(page.getByRole("alert")).toContainText("is wrong");
  }
  await signIn(page, "admin");
  await expect(page.getByRole("alert")).toContainText("Too many wrong passwords");
});
