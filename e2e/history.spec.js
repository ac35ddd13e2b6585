import { readFile } from "node:fs/promises";
import { expect, expectAccessible, test } from "./fixtures.js";
import { expectPage, fill, follow, press } from "./steps.js";

test.use({ command: "demo" });
test.beforeEach(({ page, server }) => page.goto(server.link));

test("a case shows who wrote what, its timeline and its versions, and exports them", async ({ page }) => {
  await page.goto("/cases?key=ORDER-1004");
  await page.getByRole("link", { name: "ORDER-1004" }).click();
  await expect(page.getByText("By web-shop in Charge card from Total")).toBeVisible();
  await expect(page.getByRole("list", { name: "Timeline" })).toContainText("operations approved plan 1, and it was applied.");
  await expect(page.getByRole("list", { name: "Versions" })).toContainText("back to 1");
  await expect(page.locator(".second-parent")).toHaveCount(1);
  await expectAccessible(page);

  for (const format of ["CSV", "JSON"]) {
    const [download] = await Promise.all([page.waitForEvent("download"), follow(page, `Export ${format}`)]);
    expect(download.suggestedFilename()).toBe(`history-ORDER-1004.${format.toLowerCase()}`);
    expect(await readFile(await download.path(), "utf8")).toContain("case.completed");
  }

  await fill(page, { "From version": "2", "To version": "6" });
  await press(page, "Compare");
  await expectPage(page, "From version 2 to version 6");
  await expect(page.getByRole("row", { name: "Warehouse" })).toHaveText(/North\s*Central/);
  await expectAccessible(page);
});

test("the dashboard plots the last days, and gives each plot as a table", async ({ page }) => {
  await follow(page, "Dashboard");
  await expect(page.getByRole("img", { name: "for each day" })).toHaveCount(3);
  await page.getByText("Work kept as a table").click();
  await expect(page.getByRole("group", { name: "Work kept for each day" }).getByRole("row")).toHaveCount(15);
  await expectAccessible(page);

  await page.goto("/dashboard?definition=none");
  await expect(page.getByText("No incidents in this period")).toBeVisible();
  await expectAccessible(page);
});

test("the failed trip is reached by plain links", async ({ page }) => {
  await follow(page, "Cases");
  await page.getByRole("link", { name: "TRIP-1" }).click();
  await follow(page, "Review the incident");
  await expectPage(page, "Problem with Book tickets");
});

test("an admin erases a finished case", async ({ page }) => {
  await page.goto("/cases?key=TRIP-0");
  await page.getByRole("link", { name: "TRIP-0" }).click();
  await expect(page.getByText("Peak Lodge")).toBeVisible();
  await follow(page, "Erase");
  await page.getByLabel("I understand that this cannot be undone").check();
  await expectAccessible(page);
  await press(page, "Erase the case");
  await expect(page.getByText("This case was erased")).toBeVisible();
  await expect(page.getByText("Peak Lodge")).toBeHidden();
});
