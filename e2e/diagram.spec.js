import { readFileSync } from "node:fs";
import { expect, expectAccessible } from "./fixtures.js";
import { haltedTrip, soon, start, test, work } from "./operator.js";
import { expectPage, follow, press } from "./steps.js";

/** @typedef {import("@playwright/test").Page} Page */

/** @param {number} length */
function chain(length) {
  const keys = Array.from({ length }, (_, i) => `step_${i + 1}`);
  return {
    key: "chain",
    activities: keys.map((key, i) => ({ key, name: `Check part ${i + 1}`, reads: [], writes: [] })),
    flows: ["start", ...keys].map((from, i) => ({ from, to: keys[i] ?? "end" })),
  };
}

/** @param {Page} page */
const viewOf = (page) => page.getByRole("group", { name: /^Diagram of/ });

/**
 * Returns the picture's width, how much of it is out of view, and how far it is moved.
 * @param {Page} page
 */
async function measure(page) {
  const { width } = (await page.locator(".picture").boundingBox()) ?? { width: 0 };
  const view = await viewOf(page).evaluate((el) => ({ hidden: el.scrollWidth - el.clientWidth, left: el.scrollLeft }));
  return { width: Math.round(width), ...view };
}

test("twelve steps fit, and zoom and pan by keyboard, mouse and touch", async ({ page, post }) => {
  await post("/definitions", chain(12));
  await page.goto("/definitions/chain");
  const whole = await measure(page);
  expect(whole.hidden).toBe(0);

  await viewOf(page).focus();
  for (const key of "+++") await page.keyboard.press(key);
  const zoomed = await measure(page);
  expect(zoomed.width / whole.width).toBeCloseTo(1.25 ** 3, 1);
  await page.keyboard.press("ArrowRight");
  await expect.poll(async () => (await measure(page)).left).toBeGreaterThan(zoomed.left + 30);
  await page.keyboard.press("0");
  expect(await measure(page)).toEqual(whole);

  const step = page.locator("[data-node=step_4]");
  const middle = async () => {
    const box = (await step.boundingBox()) ?? { x: 0, y: 0, width: 0, height: 0 };
    return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
  };
  await step.hover();
  const at = await middle();
  await page.keyboard.down("Control");
  for (let turns = 0; turns < 3; turns++) await page.mouse.wheel(0, -100);
  await page.keyboard.up("Control");
  await expect.poll(async () => (await measure(page)).width).toBe(zoomed.width);
  expect(Math.abs((await middle()).x - at.x)).toBeLessThan(4);
  await page.mouse.down();
  await page.mouse.move(at.x - 100, at.y, { steps: 2 });
  await page.mouse.up();
  expect(Math.abs((await middle()).x - (at.x - 100))).toBeLessThan(4);

  await press(page, "Fit");
  const browser = await page.context().newCDPSession(page);
  /** @type {(type: "touchStart" | "touchMove", reach: number) => Promise<unknown>} */
  const fingers = (type, reach) =>
    browser.send("Input.dispatchTouchEvent", { type, touchPoints: [-reach, reach].map((d) => ({ x: at.x + d, y: at.y })) });
  await fingers("touchStart", 40);
  await fingers("touchMove", 80);
  await browser.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await expect.poll(async () => (await measure(page)).width / whole.width).toBeCloseTo(2, 1);
  await expectAccessible(page);
});

test("a long process opens readable, at the step that matters", async ({ page, post }) => {
  await post("/definitions", chain(14));
  const path = `/cases/${(await post("/cases", { definition: "chain" })).id}`;
  await work(post, path, Object.fromEntries(chain(9).activities.map(({ key }) => [key, {}])));
  await page.setViewportSize({ width: 360, height: 740 });
  await page.goto(path);
  await viewOf(page).scrollIntoViewIfNeeded();
  const ready = page.locator("[data-node=step_10]");
  await expect(ready).toBeInViewport({ ratio: 1 });
  expect((await ready.boundingBox())?.width).toBeGreaterThan(70);
  await press(page, "Fit");
  expect((await measure(page)).hidden).toBe(0);
});

test.describe("without JavaScript", () => {
  test.use({ javaScriptEnabled: false });

  test("a diagram fits, or else scrolls", async ({ page, post }) => {
    await post("/definitions", chain(12));
    await page.goto("/definitions/chain");
    expect((await measure(page)).hidden).toBe(0);
    await expect(page.getByRole("button", { name: "Zoom in" })).toBeHidden();
    await page.setViewportSize({ width: 360, height: 740 });
    expect((await measure(page)).width).toBeGreaterThan(650);
    expect(await page.locator("html").evaluate((el) => el.scrollWidth)).toBeLessThanOrEqual(360);
  });
});

test("a live update keeps the reader’s view, and reaches a diagram that has the focus", async ({ page, post }) => {
  const path = await haltedTrip(post);
  await post(`${path}/incidents/1/plans`, { remedy: "rollback", point: 4 });
  await page.goto(`${path}/plans/1`);
  await page.getByRole("button", { name: /^Approve/ }).click();
  await expect(page.getByText("Compensation due")).toBeVisible();
  await viewOf(page).focus();
  for (const key of "++++") await page.keyboard.press(key);
  const before = await measure(page);
  expect(before.left).toBeGreaterThan(0);

  await post(`${path}/executions/7/compensation`, { result: "done" });
  await expect(page.locator("[data-node=choose_amusement] .tag")).toHaveText("Ready", soon);
  expect(await measure(page)).toEqual(before);
  await expect(viewOf(page)).toBeFocused();

  await viewOf(page).blur();
  await start(post, path, "choose_amusement");
  await expect(page.locator("[data-node=choose_amusement] .tag")).toHaveText("Running", soon);
  expect(await measure(page)).toEqual(before);
});

test("an imported process is its author’s picture, with counts that lead to its cases", async ({ page, post }) => {
  await page.goto("/definitions/import/bpmn");
  const buffer = readFileSync("examples/invoice.bpmn");
  await page.getByLabel("BPMN file").setInputFiles({ name: "invoice.bpmn", mimeType: "text/xml", buffer });
  await press(page, "Import");
  for (const key of ["B-1", "B-2"]) {
    const path = `/cases/${(await post("/cases", { definition: "supplier_invoice", key })).id}`;
    await work(post, path, { enter: { amount: 900 } });
    if (key === "B-1") await work(post, path, { code: { centre: "Sales" } });
    else await post(`${await start(post, path, "code")}/abort`, { reason: "No centre fits" });
  }
  await follow(page, "See its diagram");
  await expect(page.locator('[data-kind="start"] text')).toHaveText("Bill arrives");
  await expect(page.locator("[data-node=pay] .icon")).not.toHaveCount(0);
  await expectAccessible(page);

  await page.locator(".count", { hasText: "1 incident" }).click();
  await expect(page.getByRole("link", { name: "B-2" })).toBeVisible();
  await page.goBack();
  await follow(page, "1 case at Sign off");
  await expect(page.getByRole("link", { name: /B-\d/ })).toHaveText([/B-1/]);

  await page.goto("/tasks");
  await page.getByRole("button", { name: /^Claim: Sign off/ }).click();
  await expectPage(page, "Sign off");
  await expect(page.getByText("Is 900 right?")).toBeVisible();
});
