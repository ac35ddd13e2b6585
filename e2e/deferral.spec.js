import { expect, expectAccessible } from "./fixtures.js";
import { begin, test, work } from "./operator.js";
import { doTask, expectPage, fill, follow, press } from "./steps.js";

/**
 * Takes an order as far as its credit check.
 * @param {import("./operator.js").Post} post
 */
async function receiveOrder(post) {
  const path = await begin(post, "examples/order.yaml", "O-1");
  await work(post, path, { receive_order: { items: "Lamp", payment: "Card", address: "Leeds" }, choose_carrier: { carrier: "Post" } });
}

/**
 * Defers the credit check, does all that may be done meanwhile, and confirms it.
 * @param {import("@playwright/test").Page} page
 * @param {string} credit The real result.
 * @param {(page: import("@playwright/test").Page) => Promise<void>} [check] Is called on each new page.
 */
async function deferAndConfirm(page, credit, check) {
  await follow(page, "Worklist");
  await press(page, "Claim: Check credit");
  await page.getByText("I can’t complete this").click();
  await fill(page, { "What went wrong?": "The agency does not answer." });
  await press(page, "Report the problem");
  await follow(page, "Defer the failed task");
  await follow(page, "Give a guess");
  await fill(page, { "Confirm by (UTC)": "2999-03-01T09:00" });
  await check?.(page);
  await press(page, "Propose plan");
  await expect(page.getByText("has not come by 1 Mar 2999, 09:00 UTC")).toBeVisible();
  await press(page, "Approve: defer the failed task");

  await follow(page, "Worklist");
  await follow(page, "packing_bench");
  await press(page, "Save");
  await expect(page.getByText("1 free")).toBeVisible();
  await check?.(page);
  await follow(page, "Worklist");
  await doTask(page, "Pick up from the warehouse", { Packages: "2" });
  await doTask(page, "Write the invoice", { "Invoice number": "I-1" });
  await expect(page.getByRole("listitem").filter({ hasText: "Ship" })).toContainText("It cannot be undone, so it waits");
  await check?.(page);

  await follow(page, "Confirm: Check credit");
  await fill(page, { "Credit check": credit });
  await check?.(page);
  await press(page, "Confirm");
}

test("a guess that proves right lets the order be shipped", async ({ page, post }) => {
  await receiveOrder(post);
  await deferAndConfirm(page, "pass", expectAccessible);
  await doTask(page, "Ship", { "Tracking number": "P-1" });
});

test("a definition with no flows tells hard from soft, and relates two activities", async ({ page, post }) => {
  await receiveOrder(post);
  await page.goto("/definitions/order");
  await expect(page.locator(".diagram-view [data-dashed]")).toHaveCount(1);
  await fill(page, { "First activity": "Pick up from the warehouse", "Second activity": "Ship" });
  await press(page, "Compare");
  await expect(page.getByRole("list", { name: "Relations" })).toContainText("Ship reads something that Pick up from the warehouse writes.");
  await expectAccessible(page);
});

test.describe("without JavaScript", () => {
  test.use({ javaScriptEnabled: false });

  test("a wrong guess leads to the plan that corrects it", async ({ page, post }) => {
    await receiveOrder(post);
    await deferAndConfirm(page, "fail");
    await expectPage(page, "Correct Credit check");
    await expect(page.getByRole("row", { name: "Credit check" })).toHaveText(/pass\s*Provisional\s*fail/);
    await expect(page.getByRole("list", { name: "Keep" })).toContainText("Choose a carrier");
  });
});
