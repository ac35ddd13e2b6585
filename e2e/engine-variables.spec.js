import { expect, expectAccessible } from "./fixtures.js";
import { test } from "./operator.js";

// Its file names no variable.
const exchange = `<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:camunda="http://camunda.org/schema/1.0/bpmn">
  <process id="exchange" name="Exchange" isExecutable="true">
    <startEvent id="begin"/>
    <serviceTask id="quote" name="Get a quote" camunda:class="Quote"/>
    <sequenceFlow sourceRef="begin" targetRef="quote"/>
  </process>
</definitions>`;

/**
 * Has the quote fail, for want of a variable, and returns the address of the incident.
 * @param {(path: string, body: any) => Promise<any>} post
 */
async function failQuote(post) {
  await post("/definitions/import", exchange);
  /** @type {(type: string, data: object) => Promise<any>} */
  const tell = (type, data) =>
    post("/events", {
      specversion: "1.0",
      source: "engine",
      id: type,
      subject: "X-1",
      type: `backstitch.${type}`,
      data: { definition: "exchange", ...data },
    });
  const { case: id } = await tell("case.started", { fields: { currency: "KWD", amount: 5 } });
  await tell("activity.aborted", { activity: "quote", execution: "1", reason: "No market", reads: ["currency", "market"] });
  return `/cases/${id}/incidents/1`;
}

test("an operator corrects a variable that only the engine knows, and gives one that it missed", async ({ page, post }) => {
  await page.goto(`${await failQuote(post)}/correct`);
  await page.getByLabel("currency").fill("SEK");
  await page.getByLabel("market").fill("Stockholm");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Propose plan" }).click();
  await expect(page).toHaveURL(/plans\/1/);
  await expect(page.getByRole("main")).toContainText(/SEK[^]*Stockholm/);
});

test("an operator skips a task, and names the results that it would have had", async ({ page, post }) => {
  await page.goto(`${await failQuote(post)}/skip`);
  await page.getByLabel("Other results").fill("rate 1.08");
  await page.getByRole("button", { name: "Propose plan" }).click();
  await expect(page.getByText("“rate 1.08” is not a name, an equals sign and a value.").first()).toBeVisible();
  await expectAccessible(page);

  await page.getByLabel("Other results").fill("rate = 1.08\n\nsource=by phone\n");
  await page.getByRole("button", { name: "Propose plan" }).click();
  await expect(page).toHaveURL(/plans\/1/);
  await expect(page.getByRole("main")).toContainText(/1\.08[^]*by phone/);
});
