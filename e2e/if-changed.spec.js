import { expect, expectAccessible } from "./fixtures.js";
import { begin, soon, test, work } from "./operator.js";
import { expectPage, fill, follow, press, startTask } from "./steps.js";

const registration = { delegate: "Amara Okafor", arrival: "2027-05-10", diet: "Vegetarian", amount: "600" };

/**
 * Does all but the last task of a registration, and reports its advance. Returns the case's path.
 * @param {import("./operator.js").Post} post
 */
async function overpaidDelegate(post) {
  const path = await begin(post, "internal/demo/conference.yaml", "CONF-1");
  await work(post, path, {
    register: registration,
    hotel: { room: "214" },
    advance: { transfer: "TR-1" },
    dinner: { table: 7 },
    invite: {},
  });
  await post(`${path}/incidents`, { reason: "The advance is too high.", suspects: ["amount"] });
  return path;
}

const backToTheForm = { remedy: "rollback", point: 1, undo: "if_changed" };

test("each row that is set aside turns into what became of it", async ({ page, post }) => {
  const path = await overpaidDelegate(post);
  await post(`${path}/incidents/1/plans`, backToTheForm);
  await page.goto(`${path}/plans/1`);
  const rows = page.getByRole("list", { name: "If changed" }).getByRole("listitem");
  const tags = page.locator("[data-node] .tag");
  await expect(page.locator(".notice").first()).toContainText("At stake: Send visa letter.");
  await expect(rows.getByRole("heading")).toHaveText(["Send visa letter", "Reserve room", "Pay advance", "Order dinner"]);
  await expect(tags).toHaveText(["Undo, redo", "If changed", "If changed", "If changed", "At stake"]);
  await expect(page.getByRole("list", { name: "Legend" })).toContainText("redone only if its inputs change");
  await expectAccessible(page);
  await press(page, "Approve: undo 1 task, redo 1 task and set 4 aside");
  await expect(rows.locator(".fate .badge")).toHaveText(Array(4).fill("Set aside"));

  await work(post, path, { register: { ...registration, amount: "60" } });
  await expect(rows.locator(".fate .badge")).toHaveText(["Set aside", "Stood", "Compensation due", "Waiting", "Set aside"], soon);
  await expect(rows.nth(2)).toContainText("To be redone, because Travel advance went from 600 to 60.");
  await expect(tags).toHaveText(["Done", "Stood", "Undo, redo", "If changed", "At stake"]);
  await expect(page.getByRole("progressbar", { name: "Tasks set aside" })).toHaveAttribute("value", "2");
  await expectAccessible(page);

  await post(`${path}/executions/3/compensation`, { result: "done" });
  await work(post, path, { advance: { transfer: "TR-2" } });
  await expect(page.getByRole("heading", { name: "Audit record" })).toBeVisible(soon);
  await expect(rows.locator(".fate .badge")).toHaveText(["Stood", "Stood", "Compensated", "Redone", "Stood"]);
  await expect(rows.nth(2)).toContainText("Redone, because Travel advance went from 600 to 60.");
  await expect(page.getByText("At stake:")).toBeHidden();
  await expect(page.getByText("3 tasks and 2 compensations")).toBeVisible();

  await follow(page, "See where the case stands");
  await expect(page.getByRole("list", { name: "Timeline" })).toContainText("did not stand, and was undone: Pay advance.");
  await expect(page.getByRole("list", { name: "Versions" })).toContainText("earlier work that stood");
  await follow(page, "Dashboard");
  await expect(page.locator(".tallies").last()).toHaveText(/Tasks saved\s*3.*Compensations saved\s*2/);
  await expectAccessible(page);
});

for (const javaScriptEnabled of [true, false]) {
  test.describe(javaScriptEnabled ? "with JavaScript" : "without JavaScript", () => {
    test.use({ javaScriptEnabled });

    test("a plan is changed to undo it all now, and back", async ({ page, post }) => {
      const path = await overpaidDelegate(post);
      await post(`${path}/incidents/1/plans`, backToTheForm);
      await page.goto(`${path}/plans/1`);
      await fill(page, { Note: "The hotel wants to know today." });
      await press(page, "Undo it all now");
      await expect(page.getByRole("button", { name: "Approve: undo 5 tasks and redo 5 tasks" })).toBeVisible();
      await expect(page.getByRole("heading", { name: "This cannot be taken back" })).toBeVisible();
      await expect(page.getByLabel("Note")).toHaveValue("The hotel wants to know today.");
      await press(page, "Undo only what changes");
      await expect(page.getByRole("button", { name: "and set 4 aside" })).toBeVisible();
      await expect(page.getByText("in place of plan 2")).toBeVisible();
    });

    test("the clerk changes only the field that was wrong", async ({ page, post }) => {
      const path = await overpaidDelegate(post);
      await post(`${path}/incidents/1/plans`, backToTheForm);
      await post(`${path}/plans/1/approve`);
      await page.goto(path);
      await expect(page.getByRole("row", { name: "Reserve room" })).toContainText("Set aside");
      if (javaScriptEnabled) await expectAccessible(page);

      await startTask(page, "Fill in registration");
      await expect(page.getByLabel("Delegate", { exact: true }).first()).toHaveValue("Amara Okafor");
      await expect(page.locator("[data-suspect]")).toHaveText([/Travel advance.*600.*May be the cause/s]);
      if (javaScriptEnabled) await expectAccessible(page);
      await fill(page, { "Travel advance": "60" });
      await press(page, "Submit");

      await page.goto("/compensations");
      await expect(page.getByRole("heading", { level: 2 })).toHaveText(["Undo Pay advance"]);
      await press(page, "Confirm done");
      await page.goto("/tasks");
      await expect(page.getByRole("listitem").filter({ hasText: "Sent back" })).toContainText(/Travel advance: 60\s*Before: 600/);
      await startTask(page, "Pay advance");
      await expect(page.getByText("This task relied on “Travel advance”, which has changed.")).toBeVisible();
      await expect(page.getByText(/60\s*Before:\s*600/)).toBeVisible();
      await expect(page.getByLabel("Transfer reference", { exact: true })).toHaveValue("");
    });
  });
}

test("a batch starts from undoing only what changes", async ({ page, post }) => {
  await overpaidDelegate(post);
  /** @param {string} [timing] */
  async function preview(timing) {
    await page.goto("/batches/new?definition=conference");
    await page.getByRole("radio", { name: "Go back to an earlier task" }).check();
    await fill(page, { "Go back to": "Fill in registration" });
    await expect(page.getByRole("radio", { name: "Undo only what changes" })).toBeChecked();
    if (timing) await page.getByRole("radio", { name: timing }).check();
    await press(page, "Preview the batch");
    await expectPage(page, "Go back to “Fill in registration” in 1 case");
  }

  await preview("Undo it all now");
  await expect(page.locator(".batch-groups")).toContainText(/Cannot be undone\s*Send visa letter/);

  await preview();
  await expect(page.getByText("Work that cannot be undone is at stake in 1 case.")).toBeVisible();
  await expect(page.locator(".batch-groups")).toContainText(/At stake\s*Send visa letter.*Set aside\s*Reserve room, Pay advance/s);
  await expect(page.getByText("Redo 1, set 4 aside, keep 0.")).toBeVisible();
  await expectAccessible(page);
});
