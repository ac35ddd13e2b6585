import { expect, expectAccessible } from "./fixtures.js";
import { soon, start, test } from "./operator.js";
import { expectPage, follow } from "./steps.js";

const postings = `{key: postings, name: Invoices, flows: [{from: start, to: post}, {from: post, to: end}],
  fields: [{key: currency, label: Currency, type: text}, {key: rate, label: Exchange rate, type: decimal}],
  activities: [{key: post, name: Post to ledger, reads: [currency, rate], writes: []}]}`;

/**
 * Posts an invoice, which the ledger rejects if it is in francs. Returns the case's path.
 * @param {import("./operator.js").Post} post
 * @param {number} n
 */
async function invoice(post, n) {
  const [currency, rate] = [["CHF", `10.${n % 7}`], ["EUR", "1"], ["USD", `0.9${n % 7}`]][n % 3];
  const path = `/cases/${(await post("/cases", { definition: "postings", key: `R-${n}`, fields: { currency, rate } })).id}`;
  const execution = await start(post, path, "post");
  if (currency === "CHF") await post(`${execution}/abort`, { reason: "The ledger has rejected the posting.", code: "rejected" });
  else await post(`${execution}/commit`);
  return path;
}

const sentence = "All 10 that failed have Currency “CHF”; none of the 18 that succeeded do.";

test("the inbox and the incident say what the failures have in common", async ({ page, post }) => {
  await post("/definitions", postings);
  for (let n = 0; n < 28; n++) await invoice(post, n);
  let asked = 0;
  page.on("request", (request) => (asked += Number(request.url().includes("/incidents/contrast"))));

  await page.goto("/incidents");
  await expect(page.getByText(sentence)).toBeVisible();
  await page.getByText("1 more difference").click();
  await expect(page.getByText("Exchange rate 10.0 or more")).toBeVisible();
  await expectAccessible(page);

  // A live update leaves it as it is, and does not ask again.
  await post(`${await start(post, `/cases/${(await post("/cases", { definition: "postings" })).id}`, "post")}/abort`, { reason: "Down." });
  await expect(page.getByText("11 open incidents")).toBeVisible(soon);
  await expect(page.getByText("Exchange rate 10.0 or more")).toBeVisible();
  await expect(page.getByText("1 more difference")).toBeFocused();
  expect(asked).toBe(1);

  await follow(page, "R-27");
  await expect(page.getByRole("heading", { name: "What the failures have in common" })).toBeVisible();
  await expect(page.getByText(sentence)).toBeVisible();
  await expectAccessible(page);

  await page.getByRole("link", { name: "Recover these as a batch: Currency" }).click();
  await expect(page).toHaveURL(/\/batches\/new\?.*where=currency/);
});

test("an incident that is like no other has no such card", async ({ page, post }) => {
  await post("/definitions", postings);
  const path = await invoice(post, 0);
  await Promise.all([page.waitForResponse(/incidents\/contrast/), page.goto(`${path}/incidents/1`)]);
  await expect(page.getByText("Too few cases")).toBeAttached();
  await expect(page.getByText("What the failures have in common").first()).toBeHidden();
});

test("a link leads there while the answer does not come", async ({ page, post }) => {
  await post("/definitions", postings);
  for (let n = 0; n < 28; n++) await invoice(post, n);
  await page.route(/incidents\/contrast/, (route) => (route.request().isNavigationRequest() ? route.continue() : route.abort()));
  await page.goto("/incidents");
  await page.getByRole("link", { name: "What the failures have in common" }).click();
  await expectPage(page, "What the failures have in common");
  await expect(page.getByText(sentence)).toBeVisible();
  await expectAccessible(page);
});
