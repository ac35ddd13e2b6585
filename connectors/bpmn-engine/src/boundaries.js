import { comesFromOutside } from "./kinds.js";

/**
 * @import { Execution } from "./execution.js"
 * @import { Values } from "./json.js"
 */

/**
 * Tells the executions in a boundary event's host when it fires.
 * @param {any} boundary The engine's activity.
 * @param {(host: any) => Execution[]} executionsIn
 */
export function watchBoundary(boundary, executionsIn) {
  /** @param {string} _ @param {Values} message */
  function onFired(_, { content }) {
    if (boundary.behaviour.eventDefinitions.some(isOfType("Compensate"))) return;
    const executions = executionsIn(boundary.attachedTo);
    const fired = { id: boundary.id, output: content.output };
    if (catchesErrors(boundary)) {
      for (const execution of executions) execution.noteCaught(boundary.id);
    } else if (boundary.behaviour.cancelActivity !== false) {
      for (const execution of executions) execution.noteCut(fired);
    } else if (comesFromOutside(boundary)) {
      executions[0]?.noteFired(fired);
    }
  }
  boundary.broker.subscribeTmp("execution", "execute.bound.completed", onFired, { noAck: true, priority: 500 });
}

/** @param {any} boundary */
export function catchesErrors(boundary) {
  return Boolean(boundary.behaviour.eventDefinitions?.some(isOfType("Error")));
}

/** @param {string} type */
function isOfType(type) {
  return (/** @type {Values} */ event) => event.type === `bpmn:${type}EventDefinition`;
}

/**
 * Returns a boundary event that is waiting on one of some activities.
 * @param {any[]} hosts
 * @param {string} id
 */
export function findBoundary(hosts, id) {
  const host = hosts.find((host) => host.context.definitionContext.getActivityById(id)?.behaviour.attachedTo?.id === host.id);
  const boundary = host?.context.getActivityById(id);
  return boundary?.status === "executing" ? boundary : undefined;
}

/**
 * Fires a boundary event, as its own timer or message would.
 * @param {any} boundary
 * @param {unknown} output
 * @param {boolean} firesAgain It is a timer with a cycle, and must be waiting again afterwards.
 */
export function fire(boundary, output, firesAgain = false) {
  const { content } = boundary.getApi();
  if (firesAgain) boundary.broker.publish("execution", "execute.repeat", { ...content, repeat: 1 });
  boundary.broker.publish("execution", "execute.bound.completed", { ...content, isRootScope: true, output });
}
