import { test } from "./clerk.js";
import { expect, expectAccessible } from "./fixtures.js";
import { password, signIn } from "./office.js";
import { expectPage, fill, follow, press, startTask } from "./steps.js";

test("a clerk claims, releases, and loses a race", async ({ page, invoice }) => {
  await expect(page.getByRole("heading", { level: 2 })).toHaveText(["For post room", "For clerks"]);
  await follow(page, "clerks");
  await expect(page.getByRole("heading", { level: 3 })).toHaveText(["Enter amounts"]);
  await startTask(page, "Enter amounts");
  await page.goto("/tasks");
  await expectAccessible(page);
  await press(page, "Release: Enter amounts");
  await expect(page.getByRole("status")).toContainText("Released");
  await invoice("/executions", { activity: "enter" });
  await press(page, "Claim: Enter amounts");
  await expect(page.getByRole("status")).toContainText("no longer waiting");
});

test("totals follow the typing, and a draft outlives a reload, a session and its task", async ({ page, context, invoice }) => {
  await startTask(page, "Enter amounts");
  await fill(page, { "Net amount": "1.300,10", Tax: " 0.2 ", Note: "Half done" });
  await expect(page.locator("[data-total]")).toHaveText(["1300.30", "1300.30"]);
  await expect(page.getByText("Draft saved.")).toBeVisible();
  await page.reload();
  await expect(page.getByLabel("Note")).toHaveValue("Half done");
  await expectAccessible(page);

  await context.clearCookies({ name: "backstitch_session" });
  await fill(page, { Note: "Typed after the session ended" });
  await expect(page.getByText("Your sign-in has expired.")).toBeVisible();
  await page.reload();
  await signIn(page, "clerk");
  await expect(page.getByLabel("Note")).toHaveValue("Typed after the session ended");

  await invoice("/incidents", { reason: "A duplicate." });
  await invoice("/incidents/1/plans", { remedy: "cancel" });
  await invoice("/plans/1/approve");
  await fill(page, { Note: "The last words" });
  await expect(page.getByText("Draft saved.")).toBeVisible();
  await expect(page.getByText("This task was cancelled")).toBeVisible();
  await page.goto("/tasks");
  await follow(page, "See what you had typed");
  await expect(page.getByText("The last words")).toBeVisible();
  await expectAccessible(page);
});

for (const javaScriptEnabled of [true, false]) {
  test.describe(javaScriptEnabled ? "with axe on each page" : "without JavaScript", () => {
    test.use({ javaScriptEnabled });

    test("a form survives an expired sign-in, asks what is ambiguous, and comes back as a redo", async ({ page, context, invoice }) => {
      const check = async () => javaScriptEnabled && expectAccessible(page);
      await startTask(page, "Enter amounts");
      await context.clearCookies();
      await fill(page, { "Due date": "03/04/2027", "Net amount": "1,300", Tax: "1'300", Note: "Two\nlines" });
      await press(page, "Submit");
      await expectPage(page, "Sign in to carry on");
      await check();
      await fill(page, { Password: password });
      await press(page, "Sign in and carry on");
      await expect(page.getByLabel("Note")).toHaveValue("Two\nlines");

      await press(page, "Submit");
      await expect(page.getByRole("alert").getByRole("link")).toHaveText([/Net amount/, /Due date/]);
      await check();
      await page.getByRole("radio", { name: "3 April 2027" }).check();
      await page.getByRole("radio", { name: "1300" }).check();
      await press(page, "Submit");
      await expect(page.getByRole("status")).toContainText("Submitted");

      await invoice("/incidents", { reason: "The wrong supplier.", suspects: ["supplier"] });
      await invoice("/incidents/1/plans", { remedy: "correct", fields: { supplier: "Ink Works" } });
      await invoice("/plans/1/approve", { message: "Same amounts, new supplier." });
      await page.reload();
      const returned = page.getByRole("listitem").filter({ hasText: "Sent back" });
      await expect(returned).toContainText(/Same amounts, new supplier.*Ink Works/s);
      await check();
      await startTask(page, "Enter amounts");
      await expect(page.getByText("This task relied on")).toBeVisible();
      await expect(page.getByText(/Ink Works\s*Before:\s*Paper Mill/)).toBeVisible();
      const net = page.getByLabel("Net amount", { exact: true });
      await expect(net).toHaveValue("");
      await press(page, "Use it again: Net amount");
      await expect(net).toHaveValue("1300");
      await check();
      await net.press("Enter");
      await expect(page.getByRole("status")).toContainText("Submitted");
    });
  });
}
