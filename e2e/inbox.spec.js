import { expect, expectAccessible } from "./fixtures.js";
import { haltedTrip, soon, test } from "./operator.js";
import { expectPage, fill, follow, press } from "./steps.js";

test("the inbox groups, searches and keeps up without taking the focus", async ({ page, post }) => {
  await page.goto("/incidents");
  await expect(page.getByText("All clear")).toBeVisible();
  await expectAccessible(page);

  await page.getByLabel("Search").fill("half typed");
  for (const key of ["T-1", "T-2", "T-3", "T-4"]) await haltedTrip(post, key);
  await expect(page.getByText("4 open incidents")).toBeVisible(soon);
  await expect(page.getByLabel("Search")).toBeFocused();
  await expect(page.getByLabel("Search")).toHaveValue("half typed");

  const held = page.getByRole("link", { name: "T-4" });
  await held.focus();
  await haltedTrip(post, "T-5");
  await haltedTrip(post, "T-6", "network.timeout", "100% of <b>calls</b> timed out.");
  await expect(page.getByRole("heading", { level: 2 })).toHaveText([/Book tickets\s*sold_out/, /network\.timeout/], soon);
  await expect(page.locator(".tally")).toHaveText(["5 open", "1 open"]);
  await expect(held).toBeFocused();
  await expect(page.getByRole("link", { name: "Recover as a batch" }).first()).toHaveAttribute(
    "href",
    /^\/batches\/new\?activity=book_tickets&code=sold_out&definition=travel&exact=true&through=/,
  );
  await expectAccessible(page);

  await page.getByRole("link", { name: "Show all" }).click();
  await expect(page.getByRole("link", { name: /^T-/ })).toHaveText(["T-5", "T-4", "T-3", "T-2", "T-1"]);
  await follow(page, "All incidents");
  await fill(page, { Search: "nothing like it" });
  await press(page, "Filter");
  await expect(page.getByText("No incident matches")).toBeVisible();
  await expectAccessible(page);
  await fill(page, { Search: "100%", Opened: "In the last hour" });
  await press(page, "Filter");
  await expect(page.getByText("100% of <b>calls</b> timed out.")).toBeVisible();
  await expect(page.getByRole("link", { name: /^T-/ })).toHaveText(["T-6"]);
  await follow(page, "T-6");
  await expectPage(page, "Problem with Book tickets");
});
