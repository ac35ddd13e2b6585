import { expect, test } from "../fixtures.js";

test.use({ command: "demo", viewport: { width: 1200, height: 900 }, colorScheme: "light" });

test("the demo's incident, down to the end of its ranking", async ({ page, server }) => {
  await page.goto(server.link);
  await expect(page.getByText("Nothing has changed yet.")).toBeVisible();
  const ways = await page.locator(".ways").boundingBox();
  if (!ways) throw new Error("The page has no ranking.");
  const clip = { x: 0, y: 0, width: 1200, height: Math.ceil(ways.y + ways.height) + 20 };
  await page.screenshot({ path: "docs/incident.png", fullPage: true, clip });
});
