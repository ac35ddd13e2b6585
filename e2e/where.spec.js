import { expect, expectAccessible, test } from "./fixtures.js";
import { expectPage, fill, follow, press } from "./steps.js";

test.use({ command: "demo" });
test.beforeEach(({ page, server }) => page.goto(server.link));

test("one wrong exchange rate is found from one invoice, and mended in one batch", async ({ page }) => {
  await follow(page, "Cases");
  await fill(page, { Process: "Book a foreign invoice" });
  await press(page, "Filter");
  await page.getByRole("link", { name: "BILL-1240" }).click();
  await follow(page, "Find all with this value: Exchange rate");

  const first = page.getByRole("group", { name: "Condition 1" });
  await expect(first.getByLabel("Value")).toHaveValue("9.2");
  await expect(page.getByRole("link", { name: "BILL-" })).toHaveCount(40);
  await expectAccessible(page);
  await follow(page, "Recover as a batch");

  await expect(page.getByRole("status")).toHaveText("40 cases selected");
  await fill(page, { "What was wrong?": "The dollar rate had its point in the wrong place." });
  await page.getByLabel("Correct a value").check();
  await page.getByText("Work out the new value in each case").click();
  await fill(page, { "Field to work out": "Exchange rate (fx_rate)", "New value": "fx_rte / 10" });
  await press(page, "Preview the batch");
  await expect(page.getByRole("alert")).toContainText('did you mean "fx_rate"? See character 1.');
  await expectAccessible(page);
  await fill(page, { "New value": "fx_rate / 10" });
  await press(page, "Preview the batch");

  await expectPage(page, "Correct 1 value in 40 cases");
  await expect(page.getByRole("status").first()).toContainText("can be applied to 38 of 40 cases");
  const rows = page.getByRole("list", { name: "Cases of the batch" }).getByRole("listitem");
  await expect(rows.first()).toContainText(/Exchange rate\s*9\.2\s*→\s*0\.92/);
  await page.getByRole("checkbox", { name: "BILL-1123" }).check();
  await press(page, "Leave out the ticked cases");
  await expect(rows.first()).toContainText("Left out");
  await expectAccessible(page);
  await press(page, "Approve: Correct 1 value in 37 cases");
  await expect(page.getByRole("status").first()).toContainText("Applied to 37 of 40 cases.", { timeout: 30_000 });
  await expect(page.getByRole("button", { name: "Stop the batch" })).toHaveCount(0);

  // What is left is the one that was spared, and the two that are paid.
  await page.goto("/cases?definition=foreign_invoice");
  await page.getByText("Choose by data").click();
  await fill(page, { Field: "Exchange rate", Comparison: "is above or after", Value: "2" });
  await press(page, "Find");
  await expect(page.getByRole("link", { name: "BILL-" })).toHaveText([/1228/, /1168/, /1123/]);
  const second = page.getByRole("group", { name: "Condition 2" });
  await second.getByLabel("And field").selectOption({ label: "Urgent" });
  await second.getByLabel("Value").fill("No");
  await press(page, "Find");
  await expect(page.getByRole("link", { name: "BILL-" })).toHaveText([/1123/]);
});
