import { readFileSync } from "node:fs";
import { expect, expectAccessible } from "./fixtures.js";
import { soon, test } from "./operator.js";
import { expectPage, fill, follow, press } from "./steps.js";

test("an engine’s case is recovered from the pages, and a person does one of its tasks", async ({ page, post }) => {
  await post("/definitions", readFileSync("examples/travel.yaml", "utf8"));
  let sent = 0;
  /** @type {(type: string, data: object) => Promise<any>} */
  const tell = (type, data) =>
    post("/events", {
      specversion: "1.0",
      source: "engine",
      id: String(++sent),
      subject: "TRIP-7",
      type: `backstitch.${type}`,
      data: { definition: "travel", ...data },
    });
  /** @type {(round: number, outputs: Record<string, object>) => Promise<void>} */
  const commit = async (round, outputs) => {
    for (const activity in outputs) {
      await tell("activity.committed", { activity, execution: `${activity}-${round}`, outputs: outputs[activity] });
    }
  };
  await commit(1, {
    choose_date: { date: "2027-03-01" },
    choose_destination: { destination: "Hongkong" },
    plan_hongkong: {},
    choose_amusement: { amusement: "Disneyland" },
    confirm: {},
    book_flight: { flight: "CX 411", flight_fees: 800 },
    book_hotel: { hotel: "Park Gate", hotel_fees: 500 },
  });
  await tell("activity.aborted", { activity: "book_tickets", execution: "book_tickets-1", reason: "Sold out" });

  await follow(page, "Incidents");
  await follow(page, "TRIP-7");
  await page.getByRole("button", { name: /^Propose plan/ }).click();
  await page.getByRole("button", { name: /^Approve/ }).click();
  await expect(page.getByText("Compensation due")).toBeVisible();
  const plan = page.url();
  await tell("activity.compensated", { execution: "book_hotel-1" });
  await expect(page.getByText("to resume the case")).toBeVisible(soon);
  await tell("case.resumed", { plan: 1, replays: "from_point" });
  await tell("activity.started", { activity: "choose_amusement", execution: "choose_amusement-2" });

  await follow(page, "Worklist");
  await page.getByRole("button", { name: /^Claim/ }).click();
  await expect(page.getByText("This task was sent back")).toBeVisible();
  await fill(page, { Amusement: "Sailing" });
  await expectAccessible(page);
  await press(page, "Submit");
  await expectPage(page, "Worklist");

  await commit(2, { confirm: {} });
  const flight = await tell("activity.started", { activity: "book_flight", execution: "book_flight-2" });
  expect(flight.action).toBe("reuse");
  await commit(2, { book_hotel: { hotel: "Harbour View", hotel_fees: 450 }, book_tickets: { ticket_fees: 100 }, audit: {} });
  await tell("case.completed", {});

  await page.goto(plan);
  await expect(page.getByRole("heading", { name: "Audit record" })).toBeVisible();
  await page.getByRole("link", { name: /TRIP-7/ }).click();
  await expect(page.getByText("The case is complete.")).toBeVisible();
  await expect(page.getByText("1350", { exact: true })).toBeVisible();
  await expectAccessible(page);
});
