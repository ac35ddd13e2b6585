import { expect, expectAccessible, test } from "./fixtures.js";
import { expectPage, fill, follow, press } from "./steps.js";

test.use({ command: "demo" });
test.beforeEach(({ page, server }) => page.goto(server.link));

test("an outage is retried in one batch, by keyboard, and its page follows the progress", async ({ page }) => {
  await page.goto("/batches/new?definition=order&activity=charge&code=gateway.timeout");
  await expect(page.getByRole("status")).toHaveText("14 cases selected");
  await page.getByLabel("Correct a value").check();
  await expectAccessible(page);
  await page.getByLabel("Try again").check();
  await press(page, "Preview the batch");

  await expectPage(page, "Try again in 14 cases");
  await expect(page.getByRole("status")).toContainText("Nothing has changed yet.");
  await expectAccessible(page);
  await page.getByLabel("Note").focus();
  await page.keyboard.type("The gateway is <b>back</b>.");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");

  await expect(page.getByRole("status")).toHaveText("Applied to 14 cases.", { timeout: 30_000 });
  await expect(page.getByRole("progressbar")).toHaveAttribute("value", "14");
  await expect(page.getByText("The gateway is <b>back</b>.")).toBeVisible();
  await expect(page.getByRole("list", { name: "Cases of the batch" }).getByText("Applied")).toHaveCount(14);
  await expectAccessible(page);
  await page.goto("/batches");
  await expect(page.getByText("14 of 14 applied")).toBeVisible();
  await expectAccessible(page);
});

test("a batch from the inbox keeps to the search", async ({ page }) => {
  await page.goto("/incidents?code=gateway.timeout");
  const key = await page.getByRole("link", { name: "ORDER-" }).first().innerText();
  await fill(page, { Search: key });
  await press(page, "Filter");
  await page.getByRole("link", { name: "Recover as a batch" }).click();
  await expect(page.getByRole("status")).toHaveText("1 case selected");
  await expectAccessible(page);
  await page.getByLabel("Try again").check();
  await press(page, "Preview the batch");
  await expectPage(page, "Try again in 1 case");
  await expect(page.getByRole("list", { name: "Cases of the batch" })).toContainText(key);
});

test.describe("without JavaScript", () => {
  test.use({ javaScriptEnabled: false });

  test("wrong results are recalled, but for a case that changed after the preview", async ({ page }) => {
    /** @param {number} hours */
    const ago = (hours) => new Date(Date.now() - hours * 3_600_000).toISOString().slice(0, 16);
    await follow(page, "Batches");
    await follow(page, "New batch");
    await follow(page, "With a wrong result");
    await fill(page, { Process: "Fulfil an order" });
    await press(page, "Find cases");
    await fill(page, { Task: "Look up price", "Done from (UTC)": ago(6), "Until (UTC)": ago(4), "What was wrong?": "Old prices." });
    await page.getByLabel("Do that task again").check();
    await press(page, "Preview the batch");
    await expectPage(page, "Redo “Look up price” in 5 cases");

    const batch = page.url();
    await page.getByRole("link", { name: "ORDER-" }).first().click();
    await follow(page, "Report a problem");
    await page.getByRole("textbox").first().fill("The customer rang.");
    await page.getByRole("main").getByRole("button").click();

    await page.goto(batch);
    await press(page, "Approve: Redo “Look up price” in 5 cases");
    await expect(async () => {
      await page.reload();
      await expect(page.getByRole("status")).toContainText("Applied to 4 of 5 cases.", { timeout: 200 });
    }).toPass();
    await follow(page, "Changed meanwhile (1)");
    await expect(page.getByRole("list", { name: "Cases of the batch" }).getByRole("listitem")).toHaveText([/changed after the preview/]);
    await press(page, "Preview the selection again");
    await expect(page.getByRole("status")).toContainText("can be applied to 1 of 5 cases");
  });
});
