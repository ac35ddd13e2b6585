/** @import { Values } from "./json.js" */

/**
 * What a service function is given: the engine's usual scope, and the effect key.
 * @typedef {object} Scope
 * @property {string} id The task's id.
 * @property {{ variables: Values } & Values} environment
 * @property {(expression: string) => any} resolveExpression
 * @property {string} effectKey The same for every try of this work. Use it as an idempotency key.
 *
 * @typedef {(error?: unknown, ...results: unknown[]) => void} Callback
 * @typedef {(scope: Scope, callback: Callback) => unknown} Service
 */

/**
 * Calls a service task's function in an environment whose variables are `view`.
 * The function fails by giving its callback an error, by throwing or by rejecting.
 * @param {any} activity The engine's activity.
 * @param {Values} message Its execute message.
 * @param {Values} view
 * @param {string} effectKey
 * @returns {Promise<unknown[]>} The results that the function gave its callback.
 */
export function callService(activity, message, view, effectKey) {
  const { id, type, logger, behaviour } = activity;
  const environment = Object.create(activity.environment, {
    variables: { value: view },
    assignVariables: { value: (/** @type {Values} */ values) => void Object.assign(view, values) },
  });
  /** @param {string} expression */
  const resolveExpression = (expression) => environment.resolveExpression(expression, scope);
  /** @type {Values} */
  const scope = { ...message, id, type, logger, environment, resolveExpression, effectKey };
  const self = Object.create(activity, { environment: { value: environment } });

  return new Promise((resolve, reject) => {
    const service = resolveExpression(behaviour.implementation);
    if (typeof service !== "function") throw new TypeError(`${behaviour.implementation} is not a function`);
    /** @type {Callback} */
    const callback = (error, ...results) => (error ? reject(error) : resolve(results));
    Promise.resolve(service.call(self, scope, callback)).catch(reject);
  });
}
