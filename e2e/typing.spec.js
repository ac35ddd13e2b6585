import { readFileSync } from "node:fs";
import { test } from "./clerk.js";
import { expect, expectAccessible } from "./fixtures.js";
import { signIn } from "./office.js";
import { fill, follow, press, startTask } from "./steps.js";

test("amounts are read as people type them, and doubts are raised while they type", async ({ page, invoice: _ }) => {
  await startTask(page, "Enter amounts");
  for (const [typed, total] of [["$450", "450"], ["1300 EUR", "1300"], ["1.200,-", "1200"]]) {
    await fill(page, { "Net amount": typed });
    await expect(page.locator("[data-total=gross]")).toHaveText(total);
  }

  await fill(page, { "Net amount": "1,300", "Due date": "0027-03-01" });
  await expect(page.getByRole("group", { name: "What do you mean by “1,300”?" })).toBeVisible();
  await page.getByRole("radio", { name: "1 March 2027" }).check();
  await page.getByRole("radio", { name: "1300" }).check();
  await expect(page.locator("[data-total=gross]")).toHaveText("1300");
  await expectAccessible(page);

  const note = page.getByLabel("Note", { exact: true });
  await note.fill("Crème");
  await note.press("Enter");
  await expect(note).toHaveValue("Crème");
  await note.press("Shift+Enter");
  await note.pressSequentially("brûlée");
  await expect(note).toHaveValue("Crème\nbrûlée");

  await fill(page, { Tax: "7 percent" });
  await press(page, "Submit");
  await expect(page.getByRole("alert")).toContainText("7 percent");
  await fill(page, { Tax: "7" });
  await press(page, "Submit");
  await expect(page.getByRole("status")).toContainText("Submitted");

  await press(page, "Sign out");
  await signIn(page, "admin");
  await follow(page, "Cases");
  await page.getByRole("link", { name: /INV-1/ }).click();
  await expect(page.getByText("1 Mar 2027", { exact: true })).toBeVisible();
  const [download] = await Promise.all([page.waitForEvent("download"), follow(page, "Export CSV")]);
  expect(readFileSync(await download.path(), "utf8")).toMatch(/^\uFEFF[^\uFEFF]*Crème/);
});
