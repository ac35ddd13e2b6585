import { readFileSync } from "node:fs";
import { expect, expectAccessible, test } from "./fixtures.js";
import { expectPage, fill, follow, press } from "./steps.js";

test.use({ command: "demo" });

const invoice = readFileSync(new URL("../examples/invoice.bpmn", import.meta.url), "utf8");

/**
 * @param {import("@playwright/test").Page} page
 * @param {string} text
 */
async function upload(page, text) {
  await page.goto("/definitions/import/bpmn");
  await page.getByLabel("BPMN file").setInputFiles({ name: "invoice.bpmn", mimeType: "text/xml", buffer: Buffer.from(text) });
  await press(page, "Import");
}

test("a file that is cut short is refused with its line", async ({ page, server }) => {
  await page.goto(server.link);
  await upload(page, invoice.slice(0, 600));
  await expect(page.getByRole("alert")).toContainText(/line 10.*cut short/i);
  await expectAccessible(page);
});

test("an overlay survives importing a changed diagram", async ({ page, server }) => {
  await page.goto(server.link);
  await upload(page, invoice);
  await expectPage(page, "Imported");
  await expect(page.getByText("Supplier invoice · version 1")).toBeVisible();

  await follow(page, "Set reads and writes");
  await fill(page, { "Writes of Sign off": "signed", "Writes of Ask the supplier": "none" });
  await page.getByLabel("Effect of Pay").selectOption("irreversible");
  await press(page, "Save as a new version");
  await expect(page.getByText("New cases follow version 2.")).toBeVisible();

  await upload(page, invoice.replaceAll('"query"', '"ask"'));
  await expect(page.getByText("Supplier invoice · version 3")).toBeVisible();
  await expect(page.getByRole("cell", { name: /overlay has an entry for .query./ })).toBeVisible();
  await expectAccessible(page);

  await follow(page, "Set reads and writes");
  await expect(page.getByLabel("Writes of Sign off")).toHaveValue("signed");
  await expect(page.getByLabel("Effect of Pay")).toHaveValue("irreversible");
  await expect(page.getByText("Not in the file")).toBeVisible();
  await expectAccessible(page);

  await page.setViewportSize({ width: 360, height: 740 });
  const table = page.getByRole("group", { name: "Activities" });
  expect(await table.evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0);
});
