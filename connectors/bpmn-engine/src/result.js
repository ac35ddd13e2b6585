import { hasPlainService } from "./task.js";

/**
 * @import { Execution } from "./execution.js"
 * @import { Values } from "./json.js"
 */

/**
 * Returns the result that an execution has unless its memo says otherwise. For a task that waits, that is what it wrote,
 * so a form that was filled in or corrected in Backstitch reaches the listeners as the answer.
 * @param {Execution} execution
 * @param {Values} values
 */
export function usualResult({ kind, activity }, values) {
  if (kind === "code") return hasPlainService(activity) ? [] : undefined;
  return Object.keys(values).length > 0 ? values : undefined;
}
