import { types } from "node:util";
import { digest } from "./digest.js";
import { parse, stringify } from "./json.js";
import { fingerprint } from "./values.js";

/** @import { Values } from "./json.js" */

/** The code of an execution that a boundary event cut short. */
export const interrupted = "bpmn-engine.interrupted";

const separator = "\n\nTo replay it: ";
const maxReasonBytes = 60_000;

/**
 * Returns what an incident needs to know of one of the engine's errors, which has the task's own inside.
 * @param {any} error
 */
export function describe(error) {
  const own = error?.inner ?? error;
  const { suspects } = own ?? {};
  return {
    reason: String(error?.message || (typeof own === "object" ? own?.name : own) || "It failed"),
    code: (error?.code ?? own?.code)?.toString(),
    suspects: Array.isArray(suspects) ? suspects.map(String) : undefined,
    effect_unknown: Boolean(own?.effectUnknown ?? error?.effectUnknown),
  };
}

/**
 * Returns an error as data, or nothing if its reason and code say it all.
 * @param {any} error
 */
export function flatten(error) {
  const data = toData(error);
  return fingerprint(data) === fingerprint(toData(rebuild(undefined, describe(error)))) ? undefined : data;
}

/**
 * The inverse of flatten().
 * @param {Values | undefined} data
 * @param {{ reason: string, code?: string }} failure
 */
export function rebuild(data, { reason: message, code }) {
  const inner = { isError: true, name: "Error", message, code: code || undefined };
  return fromData(data ?? { ...inner, type: "ActivityError", description: message, inner });
}

/** @param {any} error @returns {any} */
function toData(error) {
  if (!types.isNativeError(error)) return error;
  const { name, message, cause, inner } = /** @type {any} */ (error);
  // The engine's `source` is a message of this run, and means nothing in the next.
  const source = "description" in error ? undefined : /** @type {any} */ (error).source;
  return { ...error, isError: true, name, message, source, cause: toData(cause), inner: toData(inner) };
}

/** @param {any} data @returns {any} */
function fromData(data) {
  if (!data?.isError) return data;
  const parts = Object.entries(data).filter(([key, value]) => key !== "isError" && value !== undefined);
  return Object.assign(new Error(data.message), Object.fromEntries(parts.map(([key, value]) => [key, fromData(value)])));
}

/**
 * A handled failure has no outputs in Backstitch, but the process goes on with whatever it had changed. So that goes with its reason.
 * @param {string} reason
 * @param {Values} fields
 * @param {string} memoField
 */
export function withFields(reason, fields, memoField) {
  if (Object.keys(fields).length === 0 && !reason.includes(separator) && Buffer.byteLength(reason) <= maxReasonBytes)
    return reason;
  const whole = reason + separator + stringify(fields);
  if (Buffer.byteLength(whole) <= maxReasonBytes) return whole;
  return reason.slice(0, 2000) + separator + stringify({ [memoField]: digest(whole) });
}

/**
 * The inverse of withFields().
 * @param {string} whole
 * @returns {{ reason: string, fields: Values }}
 */
export function splitFields(whole = "") {
  const at = whole.lastIndexOf(separator);
  return at < 0
    ? { reason: whole, fields: {} }
    : { reason: whole.slice(0, at), fields: parse(whole.slice(at + separator.length)) };
}

/**
 * Reports whether an error is another, or was caused by it.
 * @param {any} error
 * @param {unknown} cause
 * @returns {boolean}
 */
export function comesFrom(error, cause) {
  return Boolean(error) && (error === cause || comesFrom(error.inner ?? error.error, cause));
}
