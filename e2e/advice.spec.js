import { expect, expectAccessible } from "./fixtures.js";
import { begin, start, test, work } from "./operator.js";
import { expectPage, fill, follow, press } from "./steps.js";

/**
 * @typedef {import("@playwright/test").Page} Page
 * @typedef {import("./operator.js").Post} Post
 */

/**
 * Takes an invoice through its first tasks. Returns the case's path.
 * @param {Post} post
 * @param {number} tasks Out of entering, converting, posting and paying.
 */
async function invoice(post, tasks) {
  const path = await begin(post, "web/api/testdata/payables.yaml", "INV-1");
  const outputs = { enter: { iban: "DE1", amount: "600" }, convert: { euros: "550" }, post: {}, pay: { reference: "R1" } };
  await work(post, path, Object.fromEntries(Object.entries(outputs).slice(0, tasks)));
  return path;
}

/** @param {Page} page */
const lead = (page) => page.locator("#preview h2");

/** @param {Page} page */
const approve = (page) => page.getByRole("button", { name: /^Approve/ }).click();

test("an outage leads with a retry, whatever the ranking", async ({ page, post }) => {
  const path = await invoice(post, 2);
  await post(`${await start(post, path, "post")}/abort`, { reason: "The ledger is down.", code: "http.503" });
  await page.goto(`${path}/incidents/1`);
  await expect(lead(page)).toHaveText("Advice Try again");
  await expect(page.locator("#preview").getByText("usually passes by itself")).toBeVisible();
  await expect(page.getByRole("list", { name: "Ranked rollback points" }).getByRole("listitem")).toHaveText([
    /Convert.*Best score.*Redoes 2 tasks/,
    /Enter invoice.*Redoes 2 tasks for certain and at most 3/,
  ]);
  await expectAccessible(page);

  await follow(page, "Enter invoice");
  await expect(lead(page)).toHaveText("Preview Go back to Enter invoice");
  await follow(page, "Back to the advice");
  await press(page, "Propose plan: try again");
  await expectPage(page, "Try again");
});

test("a wrong value is typed on the page, and its plan follows the typing", async ({ page, post }) => {
  const path = await invoice(post, 3);
  await post(`${path}/incidents`, { reason: "It should be 60.", suspects: ["amount"] });
  await page.goto(`${path}/incidents/1`);
  const cost = page.locator("#cost");
  await expect(lead(page)).toHaveText("Advice Correct Amount");
  await expect(cost).toContainText("redoes at most 2 tasks");

  await fill(page, { Amount: "sixty" });
  await expect(cost).toContainText("sixty");
  await fill(page, { Amount: "60" });
  await expect(page.locator("#outline > dl > div")).toHaveText([
    /Redone now\s*Convert/,
    /Redone only if its inputs change\s*Post to ledger/,
    /Kept\s*Enter invoice/,
  ]);
  await expectAccessible(page);
  await expect(page.getByText("Plans for this incident")).toBeHidden();

  await press(page, "Propose plan");
  await expectPage(page, "Correct Amount");
});

test("a payment whose inputs turn out to differ shows both values, and is not made again", async ({ page, post }) => {
  const path = await invoice(post, 4);
  await post(`${path}/incidents`, { reason: "The invoice looks odd.", suspects: ["iban"] });
  await page.goto(`${path}/incidents/1`);
  await expect(page.getByRole("heading", { name: /Enter invoice.*At stake: Pay/ })).toBeVisible();
  await follow(page, "Enter invoice");
  await press(page, "Propose plan: go back to Enter invoice");
  await approve(page);
  await expect(page.getByText("Under way")).toBeVisible();
  await work(post, path, { enter: { iban: "DE7", amount: "600" } });

  await page.goto(`${path}/incidents/2`);
  await expect(page.getByRole("row", { name: "Account number" })).toHaveText(/DE1.*DE7/);
  await expect(lead(page)).toHaveText("Advice Correct Account number");
  await expectAccessible(page);
  await fill(page, { "Account number": "DE1" });
  await press(page, "Propose plan");
  await approve(page);
  await expect(page.getByText("Applied", { exact: true })).toBeVisible();
  await page.goto(path);
  await expect(page.getByText("Completed", { exact: true })).toBeVisible();
});

test.describe("without JavaScript", () => {
  test.use({ javaScriptEnabled: false });

  test("with nothing to go on, the page asks which value is wrong", async ({ page, post }) => {
    const path = await invoice(post, 3);
    await post(`${path}/incidents`, { reason: "The supplier has complained." });
    await page.goto(`${path}/incidents/1`);
    await expect(lead(page)).toContainText("Which value is wrong?");
    await fill(page, { "Account number": "DE2", Amount: "much" });
    await press(page, "Propose plan");
    await expect(page.getByLabel("Account number")).toHaveValue("DE2");
    await fill(page, { Amount: "600" });
    await press(page, "Propose plan");
    await expectPage(page, "Correct Account number");
  });
});

test("a payment that timed out asks whether it went through", async ({ page, post }) => {
  const path = await invoice(post, 3);
  await post(`${await start(post, path, "pay")}/abort`, { reason: "No answer.", code: "timeout", effect_unknown: true });
  await page.goto(`${path}/incidents/1`);
  await expect(lead(page)).toHaveText("Advice Did Pay go through?");
  await expectAccessible(page);
  await press(page, "No, try it again");
  await expectPage(page, "Try again");

  await page.goto(`${path}/incidents/1`);
  await fill(page, { "Payment reference": "R9" });
  await press(page, "Yes, it went through");
  await approve(page);
  await expect(page.getByText("Applied", { exact: true })).toBeVisible();
  await page.goto(path);
  await expect(page.getByText("Completed", { exact: true })).toBeVisible();
  await expect(page.getByText("R9")).toBeVisible();
});
