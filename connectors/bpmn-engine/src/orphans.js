/**
 * @import { Client } from "./client.js"
 * @import { Values } from "./json.js"
 */

const failure = { code: "bpmn-engine.exited", reason: "The process that was running it has exited." };

/**
 * Opens an incident on each unfinished case whose run was in a process that has gone.
 * @param {Client} client
 * @param {string} definition
 * @param {(key: string) => boolean} isRunningHere
 */
export async function reportOrphans(client, definition, isRunningHere) {
  /** @type {Map<string, Values>} A case that changes its status meanwhile is listed twice. */
  const unfinished = new Map();
  for (const status of ["halted", "compensating", "resuming", "active"]) {
    for (const found of await client.list("/cases", { definition, status })) unfinished.set(found.id, found);
  }
  for (const found of unfinished.values()) {
    if (found.driver === "engine" && !isRunningHere(found.key)) await reportOrphan(client, found);
  }
}

/**
 * @param {Client} client
 * @param {Values} orphan
 */
async function reportOrphan(client, { id, key }) {
  const definition = await client.definitionOf(id);
  const executions = await client.list(`/cases/${id}/executions`);
  // Each must be ended. A plan would keep one that is still started, and the next run would wait for it for ever.
  for (const { activity, item, engine_execution: execution, state } of executions) {
    if (state !== "started" || !execution) continue;
    const defined = definition.activity(activity);
    const hasNoEffect = defined && (defined.effect ?? "none") === "none";
    await client.send(key, "activity.aborted", {
      activity,
      item,
      execution,
      ...failure,
      [hasNoEffect ? "will_retry" : "effect_unknown"]: true,
    });
  }
  if (!(await willRestartOrHasEnded(client, id))) await client.send(key, "case.failed", failure);
}

/**
 * Any plan for an abort restarts the engine. Another incident can be dismissed, which would leave the case with no run.
 * @param {Client} client
 * @param {string} id
 */
async function willRestartOrHasEnded(client, id) {
  for (const { status, execution } of await client.list(`/cases/${id}/incidents`)) {
    if (status === "open" && execution && (await client.get(`/cases/${id}/executions/${execution}`)).state === "aborted")
      return true;
  }
  const history = await client.list(`/cases/${id}/history`);
  const last = history.findLast(({ type }) => ["case.resumed", "case.completed", "completion.deferred"].includes(type));
  return last !== undefined && last.type !== "case.resumed";
}
