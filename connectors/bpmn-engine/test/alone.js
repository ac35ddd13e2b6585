import { Engine } from "bpmn-engine";

/** @import { Values } from "../src/json.js" */

/**
 * Runs a process on the engine with no connector, and returns how it ends.
 * @param {Values} options The engine's.
 * @param {Values} start
 * @returns {Promise<{ variables: Values, output: Values }>}
 */
export function runAlone(options, start) {
  /** @type {Values} */
  let all = {};
  const listener = {
    /** @type {(event: string, element: any, execution: any) => void} */
    emit(event, element, execution) {
      options.listener?.emit(event, element, execution);
      if (event === "process.end" && !element.content.inbound) all = { ...element.owner.environment.variables };
    },
  };
  return new Promise((resolve, reject) => {
    new Engine({ ...options, listener }).execute(
      { variables: start },
      (/** @type {unknown} */ error, /** @type {any} */ execution) => {
        for (const own of ["fields", "content", "properties"]) delete all[own];
        if (error) reject(error);
        else resolve({ variables: all, output: execution.environment.output });
      },
    );
  });
}
