import { expect, expectAccessible } from "./fixtures.js";
import { test } from "./operator.js";

const payout = `<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:camunda="http://camunda.org/schema/1.0/bpmn">
  <process id="payout" name="Payout" isExecutable="true">
    <startEvent id="begin"/>
    <userTask id="enter" name="Enter amount">
      <extensionElements><camunda:formData><camunda:formField id="amount" label="Amount" type="long"/></camunda:formData></extensionElements>
    </userTask>
    <serviceTask id="screen" name="Screen payee" camunda:class="Screen"/>
    <boundaryEvent id="away" name="Registry is away" attachedToRef="screen"><errorEventDefinition/></boundaryEvent>
    <serviceTask id="pay" name="Pay" camunda:class="Pay"/>
    <userTask id="book" name="Book"/>
    <sequenceFlow sourceRef="begin" targetRef="enter"/><sequenceFlow sourceRef="enter" targetRef="screen"/>
    <sequenceFlow sourceRef="screen" targetRef="pay"/><sequenceFlow sourceRef="away" targetRef="pay"/><sequenceFlow sourceRef="pay" targetRef="book"/>
  </process>
</definitions>`;

test("an operator is asked before a task with an unknown effect is repeated", async ({ page, post }) => {
  await post("/definitions/import", payout);
  let sent = 0;
  /** @type {(type: string, data: object) => Promise<any>} */
  const tell = (type, data) =>
    post("/events", {
      specversion: "1.0",
      source: "engine",
      id: String(++sent),
      subject: "PAY-1",
      type: `backstitch.${type}`,
      data: { definition: "payout", ...data },
    });
  const { case: id } = await tell("activity.committed", { activity: "enter", execution: "1", outputs: { amount: 5 } });
  await tell("activity.aborted", { activity: "screen", execution: "2", code: "503", reason: "No answer", handled: true, boundary: "away" });
  await tell("activity.committed", { activity: "pay", execution: "3", outputs: { receipt: "r".repeat(2 ** 20) } });
  await tell("case.failed", { reason: "The ledger is closed" });

  await page.goto(`/cases/${id}`);
  await expect(page.getByText("Failed, and handled")).toBeVisible();
  await expect(page.getByText("Not recorded: too large")).toBeVisible();
  await page.goto(`/cases/${id}/executions/2`);
  await expect(page.getByText("Control left it by Registry is away.")).toBeVisible();
  await expectAccessible(page);

  await post(`/cases/${id}/incidents/1/plans`, { remedy: "correct", fields: { amount: 6 } });
  await page.goto(`/cases/${id}/plans/1`);
  await expect(page.getByRole("heading", { name: "Is this safe to repeat?" })).toBeVisible();
  await expectAccessible(page);
  await page.getByLabel("It is safe to repeat Pay").check();
  await page.getByLabel(/^Note/).fill("The bank rejected the first.");
  await page.getByRole("button", { name: /^Approve/ }).click();
  await expect(page.getByText("to resume the case")).toBeVisible();
});
