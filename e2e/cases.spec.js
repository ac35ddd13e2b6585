import { expect, expectAccessible, test } from "./fixtures.js";
import { addWorker, connectAPI, setUp, signIn } from "./office.js";
import { expectPage, fill, follow, press, startTask } from "./steps.js";

test.beforeEach(async ({ page, server }) => {
  await setUp(page, server);
  await follow(page, "Definitions");
  await page.getByLabel("YAML or JSON file").setInputFiles("examples/order.yaml");
  await press(page, "Check and save");
  await expectPage(page, "Handle an order");
});

test("a worker starts a case with only their own fields, and their task shows them", async ({ page }) => {
  const post = await connectAPI(page);
  const activities = [{ key: "do" }];
  await post("/definitions", { key: "twin", name: "Handle an order", activities });
  await post("/definitions", { key: "remote", name: "Remote", activities, engine_only: ["it has a timer"] });
  await addWorker(page, "sam", "sales");
  await press(page, "Sign out");
  await signIn(page, "sam");

  await follow(page, "Start a case");
  await expect(page.getByRole("listitem").getByRole("link")).toHaveText([
    "Handle an order (order)",
    "Handle an order (twin)",
  ]);
  await expectAccessible(page);
  await follow(page, "Handle an order (order)");
  await page.getByText("Fields that your first task asks for").click();
  await expect(page.getByLabel("Packages")).toHaveCount(0);
  await fill(page, { Items: "Two lamps" });
  await expectAccessible(page);
  await press(page, "Start the case");

  await startTask(page, "Receive the order");
  await expect(page.getByRole("textbox", { name: "Items" })).toHaveValue("Two lamps");
  await expect(page.getByText("Given when the case was started")).toContainText("Items");
  await expectAccessible(page);
});

test("the list has each case's step and fields, and finds one by a part of its name", async ({ page }) => {
  const post = await connectAPI(page);
  await post("/cases", { definition: "order", key: "A-1" });
  const { id } = await post("/cases", { definition: "order", key: "MÜLLER-4711" });
  await post(`/cases/${id}/executions`, { activity: "receive_order" });
  await post(`/cases/${id}/executions/1/commit`, { outputs: { items: "Two lamps", payment: "Card", address: "Ulm" } });

  await follow(page, "Cases");
  const rows = page.getByRole("listitem");
  await expect(rows).toContainText([/At Check credit, Choose a carrier.*Items\s*Two lamps/, "At Receive the order"]);
  await expectAccessible(page);
  await fill(page, { "Case key or name": "müller" });
  await press(page, "Filter");
  await expect(rows).toHaveText([/MÜLLER-4711/]);

  await page.goto("/cases?definition=order&activity=receive_order");
  await press(page, "Filter");
  await expect(rows).toHaveText([/A-1/]);
  await expectAccessible(page);
  await follow(page, "Show every step");
  await follow(page, "Handle an order · MÜLLER-4711");
  await expect(page.getByRole("row", { name: /Receive the order/ })).toContainText(/\d s/);
});
