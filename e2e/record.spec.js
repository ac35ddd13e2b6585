import { expect, expectAccessible } from "./fixtures.js";
import { begin, haltedTrip, soon, start, test, work } from "./operator.js";
import { expectPage, fill, follow, press, slowNetwork } from "./steps.js";

test("a value stays its giver's when another pins the plan", async ({ page, post }) => {
  const path = await begin(post, "web/ui/testdata/claim.yaml", "C-1");
  await work(post, path, { enter: { amount: "500" }, pay: {} });
  await post(`${path}/incidents`, { reason: "The amount is too high.", suspects: ["amount"] });
  await post(`${path}/incidents/1/plans`, { remedy: "correct", fields: { amount: "50" } });

  await page.goto(`${path}/incidents/1`);
  await expect(page.getByRole("heading", { name: "Cancel the case" })).toContainText("Not advised");
  await page.goto("/incidents");
  await expect(page.getByRole("heading", { name: "Awaiting your approval" })).toBeVisible();
  await expectAccessible(page);
  await page.goto("/approvals");
  await expectAccessible(page);
  await follow(page, "Correct Amount");
  await expect(page.getByText("must be approved by a third operator")).toBeVisible();
  await press(page, "Pin it: Pay out");
  await expect(page.getByText("colleague gave the value 50")).toBeVisible();
  await expect(post(`${path}/plans/2/approve`)).rejects.toThrow("colleague gave a value in plan 2");

  await follow(page, "plan 1");
  await expect(page.locator("#plan-status")).toHaveText("Replaced");
  await expectAccessible(page);
  await page.goto("/incidents");
  await expect(page.getByRole("heading", { name: "Awaiting your approval" })).toBeHidden();
});

test("a finished plan's page outlasts what follows it", async ({ page, post }) => {
  const path = await haltedTrip(post);
  await post(`${path}/incidents/1/plans`, { remedy: "rollback", point: 4 });
  await post(`${path}/plans/1/approve`, { note: "Agreed.", message: "Offer sailing." });
  await page.goto("/compensations");
  await fill(page, { Note: "The hotel does not answer." });
  await press(page, "Failed");
  await expect(page.getByText("The hotel does not answer.")).toBeVisible();
  await press(page, "Confirm done");
  await expectPage(page, "Compensations");
  await work(post, path, { choose_amusement: { amusement: "Sailing" }, confirm: {} });
  await work(post, path, { book_hotel: { hotel: "Harbour View", hotel_fees: "350" } });
  await post(`${await start(post, path, "book_tickets")}/abort`, { reason: "Still none." });

  await page.goto(`${path}/plans/1`);
  const fates = page.locator(".fate .badge");
  await expect(fates).toHaveText(["Compensated", "Undone", "Redone", "Redone", "Redone", "Failed"]);
  await expect(page.getByText("The hotel does not answer.")).toBeVisible();
  await expectAccessible(page);
  const record = await page.getByRole("main").innerText();

  await post(`${path}/incidents/2/plans`, { remedy: "retry" });
  await post(`${path}/plans/2/approve`);
  await work(post, path, { book_tickets: { ticket_fees: "80" } });
  await page.reload();
  expect(await page.getByRole("main").innerText()).toBe(record);
});

test("a note outlives another's approval, on a live page and on a paused one", async ({ page, post }) => {
  for (const key of ["live", "paused"]) {
    const path = await haltedTrip(post, key);
    await post(`${path}/incidents/1/plans`, { remedy: "retry" });
    await page.goto(`${path}/plans/1`);
    if (key === "paused") await press(page, "Pause");
    await fill(page, { Note: "I rang the box office." });
    await post(`${path}/plans/1/approve`);
    if (key === "paused") {
      await press(page, "Approve: redo 1 task");
      await expect(page.getByRole("alert")).toContainText("already been approved, by colleague");
      await expect(page.getByText("Your note was not saved")).toContainText("I rang the box office.");
    } else {
      await expect(page.getByText("colleague has approved this plan.")).toBeVisible(soon);
      await expect(page.getByLabel("Note")).toHaveValue("I rang the box office.");
    }
  }
});

test("retiring a precedent from an older page keeps another's annotation", async ({ page, post }) => {
  const path = await haltedTrip(post);
  await post(`${path}/incidents/1/plans`, { remedy: "retry" });
  await post(`${path}/plans/1/approve`);
  await page.goto(`${path}/incidents/1`);
  await post(`${path}/incidents/1/annotation`, { annotation: "Ring first." });
  await press(page, "Retire it");
  await expect(page.getByLabel("Annotation")).toHaveValue("Ring first.");
  await expect(page.getByText("The saved annotation is by colleague.")).toBeVisible();

  await fill(page, { Annotation: "Write first." });
  await post(`${path}/incidents/1/annotation`, { annotation: "Ring twice." });
  await press(page, "Save the annotation");
  await expect(page.getByRole("alert")).toContainText("Ring twice.");
  await expect(page.getByLabel("Annotation")).toHaveValue("Write first.");
  await expectAccessible(page);
});

test("the preview follows β until a remedy is chosen", async ({ page, post }) => {
  const incident = `${await haltedTrip(post)}/incidents/1`;
  await page.goto(incident);
  await slowNetwork(page);
  await page.getByRole("slider").fill("0.4");
  await expect(page.locator("#preview h2")).toContainText("Go back to Choose date");
  await expect(page.locator("[aria-current=true]")).toHaveText("Choose date");

  await page.getByRole("slider").fill("2");
  await page.getByRole("button", { name: "Propose plan" }).click(); // it waits for the new preview
  await expectPage(page, "Go back to Choose amusement");

  await page.goto(`${incident}?remedy=retry`);
  await page.getByRole("slider").fill("0.4");
  await expect(page.locator("li:has(#best) a")).toHaveText("Choose date");
  await expect(page.locator("#preview:not([aria-busy]) h2")).toContainText("Try again");
});
