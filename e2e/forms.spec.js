import { expect, expectAccessible, test } from "./fixtures.js";
import { doTask, expectPage, fill, follow, press, startTask } from "./steps.js";

test.use({ command: "demo" });

test("a refused form names its fault and keeps what was typed", async ({ page, server }) => {
  await page.goto(server.link);
  await follow(page, "Worklist");
  await follow(page, "Start a case");
  await follow(page, "Book a trip");
  await expectAccessible(page);
  await fill(page, { "Case key": "T-2" });
  await press(page, "Start the case");
  await doTask(page, "Choose date", { "Travel date": "2027-03-01" });
  await doTask(page, "Choose destination", { Destination: "California" });
  await doTask(page, "Plan California");
  await doTask(page, "Choose amusement", { Amusement: "Hiking" });
  await doTask(page, "Confirm trip");

  const hotel = "\n<b>Pine Lodge</b>\nRoom 4";
  const expectKept = async () => {
    await expect(page.getByLabel("Hotel", { exact: true })).toHaveValue(hotel);
    await expect(page.getByLabel("Hotel fees")).toHaveValue("a lot");
  };
  await startTask(page, "Book hotel");
  await fill(page, { Hotel: hotel, "Hotel fees": "a lot" });
  await press(page, "Submit");
  await expect(page.getByRole("alert")).toContainText("“Hotel fees” must be a number");
  await expect(page.getByLabel("Hotel fees")).toHaveAttribute("aria-invalid", "true");
  await expectKept();

  await page.getByText("I can’t complete this").click();
  await page.getByRole("checkbox", { name: "Travel date" }).check();
  await press(page, "Report the problem");
  await expect(page.getByRole("alert")).toContainText("Give a reason");
  await expectKept();
  await expectAccessible(page);

  await fill(page, { "What went wrong?": "No rooms on that day." });
  await press(page, "Report the problem");
  await expectPage(page, "Problem with Book hotel");
  await expect(page.getByText("It was named as a suspect.")).toBeVisible();
});
