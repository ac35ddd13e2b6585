import { readFile } from "node:fs/promises";
import { expect, expectAccessible } from "./fixtures.js";
import { begin, test } from "./operator.js";
import { expectPage, fill, follow, press, startTask } from "./steps.js";

/** @typedef {import("@playwright/test").Page} Page */

/** @type {(page: Page, column: string, line: number) => import("@playwright/test").Locator} */
const cell = (page, column, line) => page.getByLabel(`${column}, line ${line}`, { exact: true });

/** @type {(page: Page) => import("@playwright/test").Locator} */
const total = (page) => page.locator("[data-total=total]");

/** @type {(page: Page, csv: string) => Promise<void>} */
const upload = (page, csv) => page.getByLabel("Or a CSV file").setInputFiles({ name: "lines.csv", mimeType: "text/csv", buffer: Buffer.from(csv) });

/** @type {(page: Page) => Promise<void>} */
const openPanel = (page) => page.getByText("Paste rows or upload a CSV file").click();

/**
 * Claims the first form of an invoice, and fills in all but its lines. Returns the case's path.
 * @param {Page} page
 * @param {import("./operator.js").Post} post
 */
async function capture(page, post) {
  const path = await begin(post, "examples/purchase-to-pay.yaml", "INV-1");
  await page.goto("/tasks");
  await startTask(page, "Capture the invoice");
  await fill(page, { Supplier: "Paper Mill", "Invoice number": "17", "Bank account": "GB33" });
  await page.getByLabel("Scan", { exact: true }).and(page.locator("[type=file]")).setInputFiles("internal/demo/invoice_scan.png");
  return path;
}

test("a grid is filled in by keyboard, with its totals and faults as they come", async ({ page, post }) => {
  const path = await capture(page, post);
  await press(page, "Add a row");
  await expect(cell(page, "Article", 1)).toBeFocused();
  for (const text of ["Paper", "O", "3", "4,50"]) {
    await page.keyboard.type(text);
    if (text !== "4,50") await page.keyboard.press("ArrowRight");
  }
  await expect(total(page)).toHaveText("13.50");
  await page.keyboard.press("Enter");
  await expect(cell(page, "Article", 2)).toBeFocused();
  await fill(page, { "Article, line 2": "=Ink", "Cost centre, line 2": "Workshop", "Quantity, line 2": "two", "Unit price, line 2": "1,250" });
  await expect(cell(page, "Quantity", 2)).toHaveAccessibleDescription(/whole number/);
  await expect(total(page)).toHaveText("—");
  await expectAccessible(page);
  await press(page, "1250");
  await cell(page, "Quantity", 2).fill("2");
  await expect(total(page)).toHaveText("2513.50");

  await page.keyboard.press("Alt+Shift+ArrowUp");
  await press(page, "Add a row");
  await press(page, "Remove: line 3");
  await expect(page.getByText("Draft saved.")).toBeVisible();
  await page.reload();
  await expect(page.locator(".grid tbody [data-column=article] textarea").first()).toHaveValue("=Ink");
  await press(page, "Submit");
  await expectPage(page, "Worklist");

  await page.goto(path);
  const [download] = await Promise.all([page.waitForEvent("download"), follow(page, "Download CSV: Lines")]);
  expect(await readFile(await download.path(), "utf8")).toContain("\r\n2,'=Ink,Workshop,2,1250,2500,\r\n1,Paper,Office,3,4.50,13.50,\r\n");
});

test("pasted rows are shown before they replace any", async ({ page, post }) => {
  await capture(page, post);
  await press(page, "Add a row");
  await cell(page, "Article", 1).fill("Paper");
  await openPanel(page);
  await upload(page, "Line;Quantity\n1;3\n1;4\n");
  await expect(page.getByText("Row 3: “Line” is 1, as in row 2.")).toBeVisible();

  await upload(page, "\uFEFFInvoice 17\n\nUNIT PRICE;article;Line;Quantity\n1.234,50;Desk;5;2\n;;;\n0,25;Clip;6;4\n");
  await expect(page.getByText("What was read", { exact: true })).toBeVisible();
  await expect(cell(page, "Article", 1)).toHaveValue("Paper");
  await expectAccessible(page);
  await press(page, "Replace the table’s 1 row");
  await expect(total(page)).toHaveText("2470.00");

  await cell(page, "Quantity", 5).evaluate((control) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", "1\t10\n2\t20\n");
    control.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  });
  await press(page, "Update 2 rows");
  await expect(total(page)).toHaveText("50");
  await expect(cell(page, "Article", 6)).toHaveValue("Clip");
});

test("a thousand lines are captured from a file, and matched in one grid", async ({ page, post }) => {
  const lines = Array.from({ length: 1000 }, (_, i) => i + 1);
  const path = await capture(page, post);
  await openPanel(page);
  await upload(page, ["line,article,cost centre,qty,price", ...lines.map((n) => `${n},Part ${n},Office,1,${n === 777 ? "" : "0.10"}`)].join("\n"));
  await press(page, "Add 1000 rows");
  await expect(page.locator(".grid tbody tr:visible")).toHaveCount(50);
  await press(page, "Submit");
  await expect(cell(page, "Unit price", 777)).toHaveAttribute("aria-invalid", "true");
  await cell(page, "Unit price", 777).fill("0.10");
  await expect(total(page)).toHaveText("100.00");
  await press(page, "Submit");

  await press(page, "Claim all: Match line (1000 rows)");
  await cell(page, "Purchase order", 1).fill("PO-1");
  await expect(page.getByText("Draft saved.")).toBeVisible();
  await press(page, "Submit the filled-in rows");
  await expect(page.getByRole("status")).toContainText("Submitted Match line 1.");
  await openPanel(page);
  await page.getByLabel("Rows from a spreadsheet").fill(["Line\tPurchase order", ...lines.slice(1).map((n) => `${n}\tPO-${n}`)].join("\n"));
  await press(page, "Update 999 rows");
  await expect(cell(page, "Purchase order", 2)).toHaveValue("PO-2");
  await press(page, "Submit all rows");
  await expect(page.getByRole("status")).toContainText("Submitted Match line for 999 rows.", { timeout: 30_000 });
  await page.goto(path);
  await expect(page.getByText("1000 of 1000 done").first()).toBeVisible();
});

test("two tabs on one grid of rows keep each other's cells, and ask about a clash", async ({ page, post }) => {
  await capture(page, post);
  await openPanel(page);
  await upload(page, "article,cost centre,qty,price\nPaper,Office,1,2\nInk,Office,3,4");
  await press(page, "Add 2 rows");
  await expect(total(page)).toHaveText("14");
  await press(page, "Submit");
  await expectAccessible(page);
  await press(page, "Claim all: Match line (2 rows)");
  await expectAccessible(page);
  const other = await page.context().newPage();
  await other.goto(page.url());

  await cell(page, "Purchase order", 1).fill("PO-1");
  await expect(page.getByText("Draft saved.")).toBeVisible();
  await cell(other, "Purchase order", 2).fill("PO-2");
  await expect(cell(other, "Purchase order", 1)).toHaveValue("PO-1");
  await cell(page, "Purchase order", 2).fill("PO-9");
  await expect(page.getByText("Another tab has saved “PO-2” for “Purchase order of line 2”.")).toBeVisible();
  await press(page, "Use the other tab’s");
  await expect(cell(page, "Purchase order", 2)).toHaveValue("PO-2");
  await press(page, "Submit all rows");
  await expect(page.getByRole("status")).toContainText("Submitted Match line for 2 rows.");
});

test.describe("without JavaScript", () => {
  test.use({ javaScriptEnabled: false });

  test("a grid is still a form", async ({ page, post }) => {
    await capture(page, post);
    await openPanel(page);
    await upload(page, "article,cost centre,qty,price\nPaper,Office,1,2\nInk,Office,3,4");
    await press(page, "Read the rows");
    await press(page, "Add 2 rows");
    await press(page, "Add a row");
    await fill(page, { "Article, line 3": "Desk", "Cost centre, line 3": "Office", "Quantity, line 3": "1", "Unit price, line 3": "100" });
    await press(page, "Move up: line 3");
    await press(page, "Remove: line 1");
    await expect(total(page)).toHaveText("112");
    await press(page, "Submit");

    await press(page, "Claim all: Match line (2 rows)");
    await expect(page.locator(".grid tbody [data-column=article]")).toHaveText(["Desk", "Ink"]);
    await fill(page, { "Purchase order, line 3": "PO-3", "Purchase order, line 2": "PO-2" });
    await press(page, "Submit all rows");
    await expect(page.getByRole("status")).toContainText("Submitted Match line for 2 rows.");
  });
});
