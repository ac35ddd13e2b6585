import { expect, expectAccessible } from "./fixtures.js";
import { test } from "./operator.js";
import { expectPage, fill, follow, press, slowNetwork } from "./steps.js";

/** @type {(name: string, first: string, second: string) => string} */
const model = (name, first, second) => `<definitions><process id="Process_1" name="${name}">
  <task id="Task_1" name="${first}"/><task id="Task_2" name="${second}"/>
  <sequenceFlow sourceRef="Task_1" targetRef="Task_2"/></process></definitions>`;

const refunds = model("Refunds", "Check", "Pay");
const overlay = "/definitions/Process_1/overlay";

test("two tabs on reads and writes keep each other’s changes", async ({ page, context, post }) => {
  await post("/definitions/import", refunds);
  const [other, third] = [await context.newPage(), await context.newPage()];
  for (const tab of [page, other, third]) await tab.goto(overlay);
  await slowNetwork(page);

  await fill(other, { "Effect of Pay": "irreversible" });
  await press(other, "Save as a new version");
  await expect(other.getByText("New cases follow version 2.")).toBeVisible();
  await fill(page, { "Writes of Check": "amount" });
  await press(page, "Save as a new version");
  await expect(page.getByText("New cases follow version 3.")).toBeVisible();
  await expect(page.getByLabel("Effect of Pay")).toHaveValue("irreversible");
  await expect(page.getByText(/names "amount" for "Check", but the file has no such field/)).toBeVisible();
  await expectAccessible(page);

  await fill(third, { "Writes of Check": "total" });
  await press(third, "Save as a new version");
  await expect(third.getByRole("alert")).toContainText("Writes of Check was changed to “amount”");
  await expect(third.getByLabel("Writes of Check")).toHaveValue("total");
});

for (const javaScriptEnabled of [true, false]) {
  test.describe(javaScriptEnabled ? "with JavaScript" : "without JavaScript", () => {
    test.use({ javaScriptEnabled });

    test("an unrelated file with the same id is asked about, and chosen only once", async ({ page, post }) => {
      await post("/definitions/import", refunds);
      await page.goto(overlay);
      await fill(page, { "Effect of Pay": "irreversible" });
      await press(page, "Save as a new version");

      await page.goto("/definitions/import/bpmn");
      const buffer = Buffer.from(model("Holidays", "Ask", "Grant"));
      await page.getByLabel("BPMN file").setInputFiles({ name: "diagram.bpmn", mimeType: "text/xml", buffer });
      await press(page, "Import");
      await expect(page.getByRole("heading", { name: "Holidays would replace Refunds" })).toBeVisible();
      if (javaScriptEnabled) await expectAccessible(page);
      await page.getByLabel("Discard it").check();
      await press(page, "Replace");
      await expectPage(page, "Imported");
      await follow(page, "Set reads and writes");
      await expect(page.getByLabel("Effect of Grant")).toHaveValue("");
    });
  });
}
