import { parseBeta, rank } from "../web/ui/assets/static/score.js";
import { expect, expectAccessible } from "./fixtures.js";
import { haltedTrip, tabTo, test } from "./operator.js";
import { expectPage, fill, follow, press } from "./steps.js";

/** @param {import("@playwright/test").Page} page */
const ranked = (page) => page.getByRole("list", { name: "Ranked rollback points" }).getByRole("listitem");

test("each choice shows its plan on the diagram, and stores nothing", async ({ page, post }) => {
  const path = await haltedTrip(post);
  await page.goto(`${path}/incidents/1`);
  /** @param {string[]} words For the flight, the hotel and the tickets. */
  const expectTags = (...words) => expect(page.locator("[data-node^=book_] .tag")).toHaveText(words);

  await expectTags("Keep", "If changed", "Failed, redo");
  await follow(page, "Choose date");
  await expectTags("If changed", "If changed", "Failed, redo");
  await follow(page, "Try again");
  await expectTags("Keep", "Keep", "Failed, redo");
  await follow(page, "Skip the failed task");
  await expectTags("Keep", "Keep", "Failed");
  await follow(page, "Cancel the case");
  await expectTags("Undo", "Undo", "Failed");
  await expectAccessible(page);
  await follow(page, "Correct Amusement");
  await expectTags("Keep", "If changed", "Failed, redo");
  await expect(page.getByText("Plans for this incident")).toBeHidden();

  await page.goto(`${path}/incidents/1?remedy=rollback&point=8&beta=much`);
  await expect(page.getByText("That remedy is not possible")).toBeVisible();
  await expectAccessible(page);

  await follow(page, "Correct Amusement");
  await fill(page, { Amusement: "Hiking" });
  await press(page, "Propose plan");
  await expectPage(page, "Correct Amusement");
  await press(page, "Approve: correct 1 value, redo 2 tasks and set 1 aside");
  await follow(page, "incident 1");
  await expect(page.getByText("This incident was resolved by")).toBeVisible();
  await expectAccessible(page);
});

test("the slider ranks as the server does", async ({ page, post }) => {
  const incident = `${await haltedTrip(post)}/incidents/1`;
  const rows = async () => (await ranked(page).allInnerTexts()).map((text) => text.replace(/\s/g, ""));
  for (const beta of ["0", "0.46", "0.47", "3"]) {
    await page.goto(`${incident}?beta=${beta}`);
    const fromServer = await rows();
    await page.goto(incident);
    await page.getByRole("slider").fill(beta);
    expect(await rows()).toEqual(fromServer);
    await expect(page.getByRole("link", { name: "Try again" })).toHaveAttribute("href", new RegExp(`beta=${beta}#`));
  }
});

test("scores that are equal only as fractions tie, and the later execution wins", () => {
  /** @type {import("../web/ui/assets/static/score.js").Candidate[]} */
  const candidates = [
    { covered: [1n, 1n], kept: [1n, 1n], feasible: false, distance: 0 },
    { covered: [3n, 10n], kept: [6n, 10n], feasible: true, distance: 2 },
    { covered: [4n, 10n], kept: [4n, 10n], feasible: true, distance: 1 },
  ];
  /** @param {string} beta */
  const order = (beta) => rank(candidates, parseBeta(beta) ?? [0n, 1n]).map((c) => c.distance);
  expect(order("1")).toEqual([1, 2, 0]);
  expect(order("1.000000000000000000000000000001")).toEqual([2, 1, 0]);
});

test.describe("without JavaScript", () => {
  test.use({ javaScriptEnabled: false });

  test("the slider and the typed value are a plain form", async ({ page, post }) => {
    await page.goto(`${await haltedTrip(post)}/incidents/1`);
    await tabTo(page, page.getByRole("slider"), "Home");
    await press(page, "Rank again");
    await expect(ranked(page)).toContainText(["Choose date", "Choose amusement", "Choose destination"]);
    await fill(page, { "Balance (β)": "0.463" });
    await press(page, "Rank again");
    await expect(ranked(page)).toContainText(["Choose amusement", "Choose date", "Choose destination"]);
  });
});
