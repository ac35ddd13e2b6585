/**
 * @import { Values } from "./json.js"
 * @import { Turnstile } from "./turnstile.js"
 */

/**
 * What a service function is given: the engine's usual scope, and the effect key.
 * @typedef {{ id: string, environment: { variables: Values, output: Values } & Values, effectKey: string } & Values} ServiceScope
 *
 * @typedef {(error?: unknown, ...results: unknown[]) => void} Callback
 * @typedef {(scope: ServiceScope, callback: Callback) => unknown} Service
 */

/** @param {any} activity Reports whether the engine's own code calls its service. */
export function hasPlainService({ behaviour }) {
  return Boolean(behaviour.implementation) && behaviour.Service?.name === "ServiceImplementation";
}

/**
 * Returns the engine's behaviour for a service or script task, as one execution is to have it.
 * Its code gets the watched environment and the effect key, and its end waits its turn.
 * @param {any} behaviour
 * @param {any} activity
 * @param {{ environment: any, effectKey: string, turnstile: Turnstile }} own
 */
export function forOneExecution(behaviour, activity, { environment, effectKey, turnstile }) {
  const real = activity.environment;
  environment.resolveExpression = (/** @type {string} */ expression, /** @type {unknown[]} */ ...rest) => {
    const found = real.resolveExpression.call(environment, expression, ...rest);
    return expression === activity.behaviour.implementation && typeof found === "function"
      ? withEffectKey(found, effectKey)
      : found;
  };
  environment.getScript = (/** @type {unknown[]} */ ...args) => {
    const script = real.getScript(...args);
    return script && { execute: withEffectKey(script.execute.bind(script), effectKey) };
  };

  const publish = (/** @type {string} */ exchange, /** @type {unknown[]} */ ...rest) => {
    if (exchange !== "execution") return activity.broker.publish(exchange, ...rest);
    turnstile.pass(() => activity.broker.publish(exchange, ...rest));
  };
  const shared = {
    environment: { value: environment },
    broker: { value: Object.create(activity.broker, { publish: { value: publish } }) },
  };
  return Object.create(behaviour, { ...shared, activity: { value: Object.create(activity, shared) } });
}

/**
 * A function that rejects has failed. The engine alone would wait for its callback for ever.
 * @param {Function} service
 * @param {string} effectKey
 */
function withEffectKey(service, effectKey) {
  /** @this {unknown} @param {Values} scope @param {Callback} callback */
  return function (scope, callback) {
    let hasEnded = false;
    const returned = service.call(this, Object.assign(scope, { effectKey }), (/** @type {Parameters<Callback>} */ ...args) => {
      hasEnded = true;
      callback(...args);
    });
    if (typeof returned?.then !== "function") return;
    returned.then(undefined, (/** @type {unknown} */ error) => hasEnded || callback(error || new Error("The service rejected")));
  };
}
