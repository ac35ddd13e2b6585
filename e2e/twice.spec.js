import { readFileSync } from "node:fs";
import { expect } from "./fixtures.js";
import { start, test } from "./operator.js";
import { expectPage, fill, press, slowNetwork } from "./steps.js";

/**
 * Clicks a button again while its first answer is on the way, and checks that the form did go twice.
 * @param {import("@playwright/test").Page} page
 * @param {string} name
 */
async function doubleClick(page, name) {
  const button = page.getByRole("button", { name, exact: true });
  await button.scrollIntoViewIfNeeded();
  const box = (await button.boundingBox()) ?? { x: 0, y: 0 };
  /** @type {() => Promise<unknown>} */
  const sent = () => page.waitForRequest((request) => request.method() === "POST" && request.isNavigationRequest());
  const loaded = page.waitForEvent("load");
  for (let clicks = 0; clicks < 2; clicks++) await Promise.all([sent(), page.mouse.click(box.x + 5, box.y + 5)]);
  await loaded;
}

for (const javaScriptEnabled of [true, false]) {
  test.describe(javaScriptEnabled ? "with JavaScript" : "without JavaScript", () => {
    test.use({ javaScriptEnabled });

    test("a double click starts one case, and claims, submits and confirms once", async ({ page, post }) => {
      await post("/definitions", readFileSync("web/ui/testdata/invoice.yaml", "utf8"));
      await slowNetwork(page, 1000);
      await page.goto("/cases/new?definition=invoice");
      await doubleClick(page, "Start the case");
      const path = new URL(page.url()).pathname;

      await doubleClick(page, "Claim: Register invoice");
      await expectPage(page, "Register invoice");
      await fill(page, { Supplier: "Paper Mill" });
      await doubleClick(page, "Submit");
      await expect(page.getByRole("status")).toHaveText("Submitted Register invoice.");

      const deferred = await start(post, path, "enter");
      await post(`${deferred}/abort`, { reason: "No scan yet." });
      await post(`${path}/incidents/1/plans`, { remedy: "defer", fields: { net: 70 } });
      await post(`${path}/plans/1/approve`);
      await page.goto(`${deferred}/confirm`);
      await fill(page, { "Net amount": "70" });
      await doubleClick(page, "Confirm");
      await expect(page.getByRole("status")).toHaveText("Confirmed Enter amounts.");

      await page.goto("/cases");
      await expect(page.getByRole("link", { name: /Pay an invoice/ })).toHaveCount(1);
    });

    test("a double click makes one webhook, and shows a new token’s secret", async ({ page, server, post: _ }) => {
      await slowNetwork(page, 1000);
      await page.goto("/webhooks/new");
      await fill(page, { URL: `${server.url}/hook` });
      await doubleClick(page, "Add webhook");
      await expect(page.getByText(/^whsec_/)).toBeVisible();
      await page.goto("/webhooks");
      await expect(page.getByRole("link", { name: /^Remove/ })).toHaveCount(1);

      await page.goto("/accounts/new-token");
      await fill(page, { Name: "orders" });
      await doubleClick(page, "Create token");
      const headers = { Authorization: `Bearer ${await page.getByText(/^bst_/).innerText()}` };
      expect((await fetch(`${server.url}/api/v1/cases`, { headers })).status).toBe(200);
    });
  });
}

test("a form whose answer was lost comes back, and is not acted on again", async ({ page, post }) => {
  await post("/definitions", readFileSync("web/ui/testdata/invoice.yaml", "utf8"));
  const form = "/cases/new?definition=invoice";
  await page.goto(form);
  await fill(page, { Margin: "12" });
  /** @param {import("@playwright/test").Route} route */
  const loseTheAnswer = async (route) => {
    const [url, headers] = [route.request().url(), await route.request().allHeaders()];
    await fetch(url, { method: "POST", headers, body: route.request().postData(), redirect: "manual" });
    await route.fulfill({ status: 502, body: "The connection was lost." });
  };
  await page.route(/\/cases\/new/, loseTheAnswer, { times: 1 });
  await press(page, "Start the case");
  await expect(page.getByText("The connection was lost.")).toBeVisible();

  await page.goto("/cases");
  await expect(page.getByRole("link", { name: /Pay an invoice/ })).toHaveCount(1);
  await page.goto(form);
  await expect(page.getByText("It may have arrived")).toBeVisible();
  await press(page, "Start the case");
  await expectPage(page, /^Pay an invoice/);
  await page.goto("/cases");
  await expect(page.getByRole("link", { name: /Pay an invoice/ })).toHaveCount(1);
});
