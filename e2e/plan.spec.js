import { expect, expectAccessible } from "./fixtures.js";
import { begin, haltedTrip, soon, start, tabTo, test, work } from "./operator.js";
import { expectPage, fill, press } from "./steps.js";

/**
 * Pays a claim under four eyes, reports its amount, and has a colleague propose entering it again.
 * @param {import("./operator.js").Post} post
 */
async function overpaidClaim(post) {
  const path = await begin(post, "web/ui/testdata/claim.yaml", "C-1");
  await work(post, path, { enter: { amount: "500" }, pay: {} });
  const filing = await start(post, path, "file");
  await post(`${path}/incidents`, { reason: "The amount is too high.", suspects: ["amount"] });
  await post(`${path}/incidents/1/plans`, { remedy: "rollback", point: 1 });
  return { path, filing };
}

for (const javaScriptEnabled of [true, false]) {
  test.describe(javaScriptEnabled ? "by keyboard" : "by keyboard, without JavaScript", () => {
    test.use({ javaScriptEnabled });

    test("a candidate is chosen, reviewed and approved", async ({ page, post }) => {
      await haltedTrip(post);
      await page.goto("/incidents");
      await tabTo(page, page.getByRole("link", { name: "T-1" }));
      await tabTo(page, page.getByRole("link", { name: "Choose date" }));
      await tabTo(page, page.getByRole("button", { name: "Propose plan: go back to Choose date" }));
      await expectPage(page, "Go back to Choose date");
      await tabTo(page, page.getByRole("link", { name: "Go to the decision" }));
      await tabTo(page, page.getByRole("button", { name: "Approve: undo 1 task, redo 2 tasks and set 3 aside" }));
      await expect(page.getByText("Under way")).toBeVisible();
    });

    test("an irreversible step must be acknowledged", async ({ page, post }) => {
      await page.goto(`${(await overpaidClaim(post)).path}/plans/1`);
      await expect(page.getByRole("heading", { level: 2 }).first()).toHaveText("This cannot be taken back");
      if (javaScriptEnabled) await expectAccessible(page);
      const approve = page.getByRole("button", { name: "Approve" });
      await tabTo(page, page.getByLabel("Note"), "End");
      await page.keyboard.type("The bank will recall it.");
      await tabTo(page, approve);
      await expect(page.getByLabel("I accept that the effect of Pay out stays")).toBeFocused();
      await page.keyboard.press("Space");
      await tabTo(page, approve);
      await expect(page.getByText("Approved by reviewer")).toContainText("The bank will recall it.");
    });
  });
}

test("the page follows the recovery, and then is its record", async ({ page, post }) => {
  const path = await haltedTrip(post);
  await post(`${path}/incidents/1/plans`, { remedy: "rollback", point: 4 });
  await page.goto(`${path}/plans/1`);
  await press(page, "Approve: undo 2 tasks and redo 4 tasks");
  const fates = page.locator(".fate .badge");
  await expect(fates).toHaveText(["Compensation due", "Undone", "Waiting", "Waiting", "Waiting", "Waiting"]);

  await post(`${path}/executions/7/compensation`, { result: "done" });
  await work(post, path, { choose_amusement: { amusement: "Sailing" }, confirm: {} });
  const hotel = await start(post, path, "book_hotel");
  await expect(fates).toHaveText(["Compensated", "Undone", "Redone", "Redone", "In progress", "Ready"], soon);
  await expect(page.locator("[data-node^=book_] .tag")).toHaveText(["Keep", "Running", "Ready"]);
  await expect(page.getByRole("progressbar", { name: "Tasks to do again" })).toHaveAttribute("value", "2");
  await expectAccessible(page);

  await post(`${hotel}/commit`, { outputs: { hotel: "Harbour View", hotel_fees: "350" } });
  await work(post, path, { book_tickets: { ticket_fees: "80" } });
  await expect(page.getByRole("heading", { name: "Audit record" })).toBeVisible(soon);
  await expect(page.getByText("Up to date")).toBeVisible();
  await expectAccessible(page);
});

test("a pinned plan needs other eyes, goes stale, and is made again", async ({ page, post }) => {
  const { path, filing } = await overpaidClaim(post);
  await page.goto(`${path}/plans/1`);
  await press(page, "Pin it: Pay out");
  await expect(page.getByText("an operator other than reviewer")).toBeVisible();
  await expect(page.getByRole("button", { name: "Approve" })).toBeHidden();
  await expectAccessible(page);

  await fill(page, { Note: "Still typing" });
  await post(`${filing}/commit`, { outputs: {} });
  await expect(page.getByText("File claim committed")).toBeVisible(soon);
  await expect(page.getByLabel("Note")).toHaveValue("Still typing");
  await page.reload();
  await expectAccessible(page);

  await press(page, "Make the plan again");
  await expect(page.getByRole("list", { name: "Keep" })).toContainText(/Pay out.*Pinned/);
  await fill(page, { Note: "Not today." });
  await press(page, "Reject");
  await expect(page.getByText("Rejected plan 3.")).toBeVisible();
  await page.goto(`${path}/plans/3`);
  await expect(page.getByText("Not today.")).toBeVisible();
  await expectAccessible(page);
});

test("an engine's case waits for its engine", async ({ page, post }) => {
  await begin(post, "examples/travel.yaml", "unused");
  /** @type {(type: string, data: object) => Promise<any>} */
  const send = (type, data) =>
    post("/events", { specversion: "1.0", id: type, source: "engine", type: `backstitch.${type}`, subject: "E-1", data: { definition: "travel", ...data } });
  const aborted = await send("activity.aborted", { activity: "choose_date", execution: "a", reason: "No calendar." });
  const path = `/cases/${aborted.case}`;
  await post(`${path}/incidents/1/plans`, { remedy: "retry" });
  await page.goto(`${path}/plans/1`);
  await press(page, "Approve: redo 1 task");
  await expect(page.getByText("Waiting for the engine to resume")).toBeVisible();
  await expectAccessible(page);
  await send("case.resumed", { plan: 1, replays: "all" });
  await expect(page.getByText("Waiting for the engine to resume")).toBeHidden(soon);
});
