import { readFileSync } from "node:fs";
import { test as clerkTest } from "./clerk.js";
import { expect, expectAccessible } from "./fixtures.js";
import { password, signIn } from "./office.js";
import { haltedTrip, test as adminTest } from "./operator.js";
import { expectPage, fill, follow, press, slowNetwork, startTask } from "./steps.js";

/** @type {(page: import("@playwright/test").Page) => import("@playwright/test").Locator} */
const note = (page) => page.getByLabel("Note", { exact: true });

clerkTest("answers come back after a reported problem and a retry, and after a release", async ({ page, invoice }) => {
  await startTask(page, "Enter amounts");
  await fill(page, { Note: "Half done", "Net amount": "70" });
  await expect(page.getByText("Draft saved.")).toBeVisible();
  await page.getByText("I can’t complete this").click();
  await fill(page, { "What went wrong?": "No stamp." });
  await press(page, "Report the problem");
  await expectPage(page, "Worklist");
  await invoice("/incidents/1/plans", { remedy: "retry" });
  await invoice("/plans/1/approve");

  await page.reload();
  await startTask(page, "Enter amounts");
  await expect(note(page)).toHaveValue("Half done");
  await expectAccessible(page);
  await fill(page, { Note: "Nearly done" });
  await press(page, "Release");
  await startTask(page, "Enter amounts");
  await expect(note(page)).toHaveValue("Nearly done");
  await expect(page.getByLabel("Net amount", { exact: true })).toHaveValue("70");
});

clerkTest("the last words survive a submit that never arrives", async ({ page, context, invoice: _ }) => {
  await startTask(page, "Enter amounts");
  const form = page.url();
  await fill(page, { Note: "Older", "Net amount": "70" });
  await expect(page.getByText("Draft saved.")).toBeVisible();
  await context.setOffline(true);
  await fill(page, { Note: "Newest" });
  await press(page, "Submit");
  await page.waitForURL(/^chrome-error:/).catch(() => {});
  await context.setOffline(false);
  await page.goto(form);
  await expect(note(page)).toHaveValue("Newest");

  await context.clearCookies({ name: "backstitch_session" });
  await fill(page, { Note: "After the sign-in" });
  await press(page, "Submit");
  await expectPage(page, "Sign in to carry on");
  await page.goto(form);
  await signIn(page, "clerk");
  await expect(note(page)).toHaveValue("After the sign-in");
});

clerkTest("a task that someone else has completed saves no draft, and says so", async ({ page, invoice }) => {
  await startTask(page, "Enter amounts");
  await invoice("/executions/2/commit", { outputs: { net: 1 } });
  await fill(page, { Note: "Too late" });
  await expect(page.getByText("completed elsewhere")).toBeVisible();
  await expect(page.locator("[data-draft-state]")).toHaveText("Not saved.");
  await expect(note(page)).toHaveValue("Too late");
});

clerkTest("two tabs on a task merge their answers, and ask where they differ", async ({ page, context, invoice: _ }) => {
  await startTask(page, "Enter amounts");
  await slowNetwork(page);
  const newer = await context.newPage();
  await newer.goto(page.url());
  await fill(newer, { Note: "Newer", Tax: "7" });
  await expect(newer.getByText("Draft saved.")).toBeVisible();

  await fill(page, { Note: "Older", "Net amount": "70" });
  await expect(page.getByText("Another tab has saved “Newer” for “Note”.")).toBeVisible();
  await expect(note(page)).toHaveValue("Older");
  await expectAccessible(page);
  await press(page, "Use the other tab’s");
  await expect(page.getByText("Draft saved.")).toBeVisible();
  await expect(note(page)).toHaveValue("Newer");
  await expect(page.getByLabel("Tax", { exact: true })).toHaveValue("7");

  // A save that is still on its way is no conflict with the page's own submit.
  const saving = page.waitForRequest(/\/draft$/);
  await fill(page, { Note: "Almost" });
  await saving;
  await fill(page, { Note: "Final" });
  await press(page, "Submit");
  await expect(page.getByRole("status")).toContainText("Submitted");
});

adminTest("a pasted definition outlives the sign-in, and a start form a reload", async ({ page, context, post: _ }) => {
  await page.goto("/definitions");
  await fill(page, { "Or paste it": readFileSync("web/ui/testdata/invoice.yaml", "utf8") });
  await context.clearCookies({ name: "backstitch_session" });
  await press(page, "Check and save");
  await fill(page, { Password: password });
  await press(page, "Sign in and carry on");
  await press(page, "Send the form");
  await expectPage(page, "Pay an invoice");

  await follow(page, "Start a case");
  const form = page.url();
  await fill(page, { "Case key": "INV-9", Margin: "12" });
  await page.reload();
  await expect(page.getByLabel("Margin")).toHaveValue("12");
  await expect(page.getByText("What you typed here earlier is back.")).toBeVisible();
  await expectAccessible(page);
  await press(page, "Start the case");
  await expectPage(page, /INV-9/);

  await page.goto(form);
  await expect(page.getByLabel("Case key")).toHaveValue("");
  await page.goto("/definitions");
  await expect(page.getByLabel("Or paste it")).toHaveValue("");
});

adminTest("a new batch keeps its values through Enter and Find cases", async ({ page, post }) => {
  await haltedTrip(post);
  await page.goto("/batches/new?definition=travel");
  await page.getByRole("radio", { name: /^Correct a value/ }).check();
  const fees = page.getByLabel("Hotel fees", { exact: true });
  await fees.fill("450");
  await Promise.all([page.waitForResponse(/\/batches\/select$/), fees.press("Enter")]);
  await expect(page).toHaveURL(/select$/);
  await press(page, "Find cases");
  await expect(page.getByText("1 case selected")).toBeVisible();
  await expect(fees).toHaveValue("450");
});
