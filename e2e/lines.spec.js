import { expect, expectAccessible, test } from "./fixtures.js";
import { expectPage, fill, follow, press, startTask } from "./steps.js";

test.use({ command: "demo" });

test.beforeEach(async ({ page, server }) => {
  await page.goto(server.link);
  await page.goto("/cases?key=INVOICE-1");
  await page.getByRole("link", { name: /INVOICE-1/ }).first().click();
});

test("the demo's wrong line costs one line's work", async ({ page }) => {
  await expectAccessible(page);
  const path = page.url();
  await follow(page, "Review the incident");
  await expectAccessible(page);
  await fill(page, { "Cost centre of line 7": "Workshop" });
  await press(page, "Propose plan");

  await expect(page.getByText("19 of 20 kept").first()).toBeVisible();
  await expect(page.getByRole("heading", { name: "Match line (19 rows)" })).toBeVisible();
  await expectAccessible(page);
  await press(page, "Approve: correct 1 value, undo 1 task and redo 1 task");
  await follow(page, "Open the compensation");
  await press(page, "Confirm done");
  await expect(page.getByRole("status")).toBeVisible();

  await page.goto(path);
  await startTask(page, "Match line 7");
  await expect(page.getByText("Before: Office")).toBeVisible();
  await expect(page.getByText("PO-4408")).toBeHidden();
  await fill(page, { "Purchase order": "PO-5000" });
  await press(page, "Submit");
  await page.goto(path);
  await expect(page.getByRole("button", { name: "Claim: Post to the ledger" })).toBeVisible();
});

test("a click on a cell marks it, and a click on the incident's table corrects one", async ({ page }) => {
  await page.locator("a.cell[href*='%5B3%5D.qty']").click();
  await expectPage(page, /Line 3/);
  await expectAccessible(page);
  await page.locator("[name=reason]").fill("Too many.");
  await press(page, "Report the problem");
  await expect(page.locator(".advice")).toContainText("Correct “Quantity of line 3”");

  await page.locator("a.cell[href*='%5B4%5D.price']").click();
  await expect(page.locator("[name='value.lines[4].price']")).toBeVisible();
});
