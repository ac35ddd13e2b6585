import { expect, expectAccessible, test } from "./fixtures.js";
import { doTask, expectPage, fill, follow, press } from "./steps.js";

test.use({ command: "demo" });
test.beforeEach(({ page, server }) => page.goto(server.link));

for (const javaScriptEnabled of [true, false]) {
  test.describe(javaScriptEnabled ? "with axe on each page" : "without JavaScript", () => {
    test.use({ javaScriptEnabled });

    test("the failed trip is recovered and its flight is never rebooked", async ({ page }) => {
      const check = async () => javaScriptEnabled && expectAccessible(page);
      /** @param {string} name */
      const titlesIn = (name) => page.getByRole("list", { name }).getByRole("heading");

      await expectPage(page, "Problem with Book tickets");
      const casePath = new URL(page.url()).pathname.replace("/incidents/1", "");
      await expect(page.getByText("Nothing has changed yet.")).toBeVisible();
      await expect(page.getByRole("list", { name: "Ranked rollback points" }).getByRole("listitem")).toHaveText([
        /Choose amusement.*Best choice.*88%.*50%.*0\.636/,
        /Choose date.*100%.*38%.*0\.545/,
        /Choose destination.*88%.*13%.*0\.219/,
      ]);
      await check();

      await press(page, "Propose plan: go back to Choose amusement");
      await expect(titlesIn("Actions")).toHaveText(["Choose amusement", "Choose amusement", "Book tickets"]);
      await expect(titlesIn("If changed")).toHaveText(["Confirm trip", "Book hotel"]);
      await expect(titlesIn("Keep")).toContainText(["Book flight"]);
      await check();
      await press(page, "Approve: undo 1 task, redo 2 tasks and set 2 aside");
      await expect(page.getByRole("heading", { name: "What happens next" })).toBeVisible();
      const plan = page.url();
      await check();

      await page.goto(casePath);
      await doTask(page, "Choose amusement", { Amusement: "Sailing" });
      await doTask(page, "Confirm trip");
      await page.goto(plan);
      await follow(page, "Open the compensation");
      await expect(page.getByRole("heading", { level: 2 })).toHaveText(["Undo Book hotel"]);
      await check();
      await press(page, "Confirm done");

      await follow(page, "Worklist");
      const sentBack = page.getByRole("heading", { level: 3, name: /^Book .* Sent back/ });
      await expect(sentBack).toHaveText(["Book hotel Sent back", "Book tickets Sent back"]);
      await check();
      await page.goto(casePath);
      await doTask(page, "Book hotel", { Hotel: "Harbour View", "Hotel fees": "350.10" });
      await doTask(page, "Book tickets", { "Ticket fees": "80.20" });
      await doTask(page, "Audit trip", { Suggestions: "Check the tickets first." });

      await page.goto(casePath);
      await expect(page.getByText("Completed", { exact: true })).toBeVisible();
      await expect(page.getByText("Harbour View")).toBeVisible();
      await expect(page.getByRole("row", { name: "Book flight" })).toHaveText([/Done/]);
      await expect(page.getByRole("row", { name: "Book hotel" })).toHaveText([/Undone/, /Done.*Redo/]);
      await check();
    });
  });
}

test("beta changes the ranking, and the other remedies are accessible", async ({ page }) => {
  await fill(page, { "Balance (β)": "0.4" });
  await press(page, "Rank again");
  await expect(page.getByRole("heading", { name: "Best choice" })).toContainText("Choose date");

  await follow(page, "Skip the failed task");
  for (const link of ["correct other values", "Give results", "go back to any finished task", "See the task"]) {
    await follow(page, link);
    await expectAccessible(page);
    await page.goBack();
  }
  await follow(page, "correct other values");
  await fill(page, { Amusement: "Hiking" });
  await press(page, "Propose plan");
  await expectPage(page, "Correct Amusement");
});

test("the lists and a case’s records are accessible", async ({ page }) => {
  await follow(page, "Incidents");
  await expectAccessible(page);
  await follow(page, "Cases");
  await expectAccessible(page);
  await page.getByRole("link", { name: "TRIP-1" }).click();
  for (const link of ["Version 3", "Report a problem"]) {
    await follow(page, link);
    await expectAccessible(page);
    await page.goBack();
  }
});
