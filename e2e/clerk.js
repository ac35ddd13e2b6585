import { test as base } from "./fixtures.js";
import { addWorker, connectAPI, setUp, signIn, uploadInvoice } from "./office.js";
import { expectPage, press } from "./steps.js";

/** @typedef {Awaited<ReturnType<typeof connectAPI>>} Post */

/**
 * Signs a clerk in, with one invoice waiting. `invoice` posts below that case in the API.
 * @type {ReturnType<typeof base.extend<{ invoice: Post }>>}
 */
export const test = base.extend({
  invoice: async ({ page, server }, use) => {
    await setUp(page, server);
    await uploadInvoice(page);
    await addWorker(page, "clerk", "clerks\npost room");
    const post = await connectAPI(page);
    const { id } = await post("/cases", { definition: "invoice", key: "INV-1", fields: { margin: 7770000, rate: "1.300" } });
    await post("/cases", { definition: "invoice", key: "INV-2" });
    await post(`/cases/${id}/executions`, { activity: "register" });
    await post(`/cases/${id}/executions/1/commit`, { outputs: { supplier: "Paper Mill" } });
    await press(page, "Sign out");
    await signIn(page, "clerk");
    await expectPage(page, "Worklist");
    await use((path, data) => post(`/cases/${id}${path}`, data));
  },
});
