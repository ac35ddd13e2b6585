import { readFile } from "node:fs/promises";
import { expect, expectAccessible, test } from "./fixtures.js";
import { addWorker, setUp, signIn } from "./office.js";
import { doTask, expectPage, fill, follow, press, startTask } from "./steps.js";

/**
 * @typedef {import("@playwright/test").Page} Page
 * @typedef {{ name: string, mimeType: string, buffer: Buffer }} Sample
 */

/** @type {Record<"pdf" | "png" | "markup", Sample>} */
const samples = /** @type {never} */ ({});

test.beforeAll(async ({ browser }) => {
  const page = await browser.newPage({ viewport: { width: 480, height: 600 } });
  await page.setContent("<h1>Paper Mill</h1><p>20 reams of A4 at 4.50</p><h2>Total 90.00</h2>");
  samples.pdf = { name: "order.pdf", mimeType: "application/pdf", buffer: await page.pdf() };
  samples.png = { name: "receipt März.png", mimeType: "image/png", buffer: await page.screenshot() };
  samples.markup = { name: "page.html", mimeType: "text/html", buffer: Buffer.from("<script>document.title = 'ran'</script>") };
  await page.close();
});

test.beforeEach(async ({ page, server }) => {
  await setUp(page, server);
  await follow(page, "Definitions");
  await page.getByLabel("YAML or JSON file").setInputFiles("web/ui/testdata/receipts.yaml");
  await press(page, "Check and save");
  await expectPage(page, "Refund a receipt");
});

/** @type {(page: Page, label: string, file: Sample) => Promise<void>} */
const choose = (page, label, file) => page.getByLabel(label, { exact: true }).and(page.locator("[type=file]")).setInputFiles(file);

/** @type {(page: Page, file: Sample) => import("@playwright/test").Locator} */
const linkTo = (page, file) => page.getByRole("link", { name: file.name, exact: true });

/**
 * Drops a file on the page's heading.
 * @param {Page} page
 * @param {Sample} file
 */
async function drop(page, { name, mimeType, buffer }) {
  const dataTransfer = await page.evaluateHandle(
    ({ name, type, bytes }) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(bytes)], name, { type }));
      return transfer;
    },
    { name, type: mimeType, bytes: [...buffer] },
  );
  await page.getByRole("heading", { level: 1 }).dispatchEvent("drop", { dataTransfer });
}

/** @param {Page} page */
async function expectPicture(page) {
  const picture = page.getByRole("img", { name: `Scan: ${samples.png.name}` });
  await expect(picture).toBeVisible();
  await expect(picture).toHaveJSProperty("naturalWidth", 480);
}

/** @param {Page} page */
async function beginCapture(page) {
  await page.goto("/cases/new");
  await choose(page, "Order form", samples.pdf);
  await press(page, "Start the case");
  await follow(page, "Worklist");
  await startTask(page, "Capture");
}

/**
 * @param {Page} page
 * @param {number} bytesPerSecond Or -1 for no limit.
 */
async function limitUploads(page, bytesPerSecond) {
  const browser = await page.context().newCDPSession(page);
  await browser.send("Network.enable");
  const conditions = { offline: false, latency: 0, downloadThroughput: -1, uploadThroughput: bytesPerSecond };
  await browser.send("Network.emulateNetworkConditions", conditions);
}

test("a clerk drops a scan, sees it beside the form, and finds it in the draft", async ({ page }) => {
  await addWorker(page, "clerk", "clerks");
  await press(page, "Sign out");
  await signIn(page, "clerk");
  await expectPage(page, "Worklist");
  await beginCapture(page);
  await expect(page.getByTitle("Order form: order.pdf")).toBeVisible();
  await expect.poll(() => page.frames().some((frame) => frame.url().startsWith("chrome-extension:"))).toBe(true); // the PDF viewer

  const otherTab = await page.context().newPage();
  await otherTab.goto(page.url());
  await drop(page, samples.png);
  await expect(page.getByText(`“${samples.png.name}” is attached.`)).toBeVisible();
  await expectPicture(page);
  await expect(page.getByText("Draft saved.")).toBeVisible();
  await expectAccessible(page);

  await fill(otherTab, { Note: "From the other tab" });
  await expect(linkTo(otherTab, samples.png)).toBeVisible();
  await otherTab.close();

  await page.reload();
  await expectPicture(page);
  await press(page, "Remove: Scan");
  await expect(linkTo(page, samples.png)).toBeHidden();
  await press(page, "Submit");
  await expect(page.getByRole("alert")).toContainText("“Scan”");
  await expectAccessible(page);

  await choose(page, "Scan", samples.png);
  await press(page, "Submit");
  await startTask(page, "Check");
  await expectPicture(page);
});

test("an upload shows its progress, can be cancelled, and is waited for", async ({ page }) => {
  await beginCapture(page);
  await page.getByLabel("Scan", { exact: true }).first().evaluate((input) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([new Uint8Array((50 << 20) + 1)], "huge.tiff"));
    Object.assign(input, { files: transfer.files }).dispatchEvent(new Event("change", { bubbles: true }));
  });
  await expect(page.getByText("“huge.tiff” was not attached. The file is over the limit of 50 MB.")).toBeVisible();
  await choose(page, "Scan", { ...samples.pdf, buffer: Buffer.alloc(0) });
  await expect(page.getByText("“order.pdf” was not attached. The file is empty.")).toBeVisible();

  const large = { name: "large.bin", mimeType: "application/octet-stream", buffer: Buffer.alloc(3 << 20, 1) };
  await limitUploads(page, 1 << 20);
  await choose(page, "Scan", large);
  const progress = page.getByRole("progressbar", { name: "Upload: Scan" });
  await expect.poll(async () => Number(await progress.getAttribute("value"))).toBeGreaterThan(0);
  await press(page, "Cancel the upload: Scan");
  await expect(progress).toBeHidden();
  await expect(linkTo(page, large)).toBeHidden();

  await choose(page, "Scan", large);
  await press(page, "Submit");
  await expect(page.getByRole("status")).toContainText("Submitted Capture.", { timeout: 30_000 });
  await startTask(page, "Check");
  await expect(page.getByText("large.bin 3.0 MB")).toBeVisible();
});

test("an operator corrects a file, and the plan and the history link to both", async ({ page }) => {
  await beginCapture(page);
  await choose(page, "Scan", samples.markup);
  await press(page, "Submit");
  await doTask(page, "Check");
  await follow(page, "Cases");
  await page.locator(".listed-case a").first().click();
  const casePath = new URL(page.url()).pathname;

  const downloading = page.waitForEvent("download");
  await linkTo(page, samples.markup).first().click();
  const download = await downloading;
  expect(download.suggestedFilename()).toBe("page.html");
  expect(await readFile(await download.path())).toEqual(samples.markup.buffer);

  await page.goto(`${casePath}/report`);
  await fill(page, { "What went wrong?": "That is no receipt." });
  await page.getByRole("checkbox", { name: "Scan" }).check();
  await page.getByRole("button", { name: /^Report/ }).click();
  await expect(page).toHaveURL(/incidents\/1/);
  await page.goto(`${casePath}/incidents/1/correct`);
  await choose(page, "Scan", samples.png);
  await expectPicture(page);
  await page.reload();
  await expectPicture(page);
  await press(page, "Propose plan");
  await expect(page).toHaveURL(/plans\/1/);
  await expect(linkTo(page, samples.png).first()).toBeVisible();
  await expectAccessible(page);

  await page.getByRole("button", { name: /^Approve/ }).click();
  await expect(page.getByRole("button", { name: /^Approve/ })).toBeHidden();
  await page.goto(`${casePath}/diff?from=2&to=3`);
  await expect(linkTo(page, samples.markup)).toBeVisible();
  const opening = page.waitForEvent("popup");
  await linkTo(page, samples.png).click();
  await expect((await opening).locator("img")).toBeVisible();
});

test.describe("without JavaScript", () => {
  test.use({ javaScriptEnabled: false });

  test("a file goes with its form", async ({ page }) => {
    await beginCapture(page);
    await choose(page, "Scan", samples.markup);
    await press(page, "Save draft");
    await expect(linkTo(page, samples.markup)).toBeVisible();
    await page.getByRole("checkbox", { name: "Remove: Scan" }).check();
    await press(page, "Save draft");
    await expect(linkTo(page, samples.markup)).toBeHidden();

    await choose(page, "Scan", samples.png);
    await press(page, "Submit");
    await startTask(page, "Check");
    await expectPicture(page);
  });
});
