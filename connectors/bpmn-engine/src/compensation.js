import { readArguments } from "./arguments.js";
import { memoField, unpack } from "./record.js";

/**
 * @import { Client } from "./client.js"
 * @import { Values } from "./json.js"
 */

/**
 * @typedef {object} Undo The execution that a compensation is to undo.
 * @property {string} key Its case's key.
 * @property {string} effectKey
 * @property {string} [item] The instance that it was, if it was one.
 * @property {any} [arguments] That instance's element.
 * @property {Values} inputs
 * @property {Values} outputs
 */

/**
 * Runs a compensation if it is still due, and reports how that went.
 * @param {Client} client
 * @param {Record<string, (undo: Undo) => unknown>} compensations
 * @param {Values} request The data of compensation.requested.
 */
export async function compensate(client, compensations, request) {
  const { case_key: key, activity, item, effect_key: effectKey, inputs = {} } = request;
  const { compensation: due } = await client.get(`/cases/${request.case}/executions/${request.execution}`);
  if (due?.result !== "pending" || due.attempt !== request.attempt) return;
  const { values: outputs } = unpack(request.outputs ?? {}, memoField(activity), await client.definitionOf(request.case));

  let outcome;
  try {
    const compensation = compensations[activity];
    if (!compensation) throw new Error(`No compensation is set for ${activity}`);
    await compensation({
      key,
      effectKey,
      inputs,
      outputs,
      ...(item && { item, arguments: readArguments(request.arguments).element }),
    });
    outcome = { result: "done" };
  } catch (error) {
    outcome = { result: "failed", reason: String(error) };
  }
  await client.send(key, "activity.compensated", {
    execution: request.engine_execution ?? String(request.execution),
    item,
    ...outcome,
  });
}
