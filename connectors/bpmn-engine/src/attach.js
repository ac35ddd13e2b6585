import { watchBoundary } from "./boundaries.js";
import { watchDecisions } from "./decisions.js";
import { Execution } from "./execution.js";
import { kindOf } from "./kinds.js";
import { takeFlowsInTurn } from "./turnstile.js";

/**
 * @import { Deadlines } from "./deadlines.js"
 * @import { History } from "./history.js"
 * @import { Instances } from "./instances.js"
 * @import { Values } from "./json.js"
 * @import { Ledger } from "./ledger.js"
 * @import { Outbox } from "./outbox.js"
 * @import { Turnstile } from "./turnstile.js"
 */

/**
 * What the parts of one run share.
 * @typedef {object} Context
 * @property {boolean} isRestart
 * @property {Outbox} outbox
 * @property {Turnstile} turnstile
 * @property {Ledger} ledger
 * @property {History} history
 * @property {Instances} instances
 * @property {Deadlines} deadlines
 * @property {Set<Execution>} open The executions that the engine is waiting for.
 * @property {Set<Execution>} listening Those whose listeners are hearing of their ends.
 * @property {(type: string, data: Values | (() => Values | Promise<Values>)) => Promise<Values | undefined>} report
 *   Sends an event. A refusal fails the run.
 * @property {(error: unknown, execution?: string) => void} fail
 * @property {() => unknown} error What the run has failed of.
 * @property {() => boolean} isStopped It has failed or been replaced.
 * @property {(type: string) => boolean} isCustom The user has replaced the engine's element of this type.
 * @property {(number: number) => Promise<Values>} getExecution
 */

/**
 * Joins one of the engine's activities to a run. The engine calls this as an extension, for each activity that it makes.
 * @param {any} activity
 * @param {Context} context
 */
export function attach(activity, context) {
  const { ledger, turnstile, deadlines, open } = context;
  const scope = ledger.scopeOf(activity);
  const beforeMove = () => ledger.beforeMove(scope);
  if (activity.outbound.length > 1) takeFlowsInTurn(activity, turnstile, beforeMove, context.isRestart);
  if (activity.attachedTo && activity.eventDefinitions) {
    watchBoundary(activity, (host) => [...open].filter((execution) => execution.hosts.includes(host)));
    deadlines.watch(activity, beforeMove);
  }
  // Backstitch records no decision of an instance.
  if (!isInInstance(activity))
    watchDecisions(activity, ledger, (decision) => context.isStopped() || context.report("decision.made", decision));

  const { Behaviour } = activity;
  activity.Behaviour = function (/** @type {unknown[]} */ ...args) {
    return intercept(new Behaviour(...args), activity, context);
  };
}

/** @param {any} activity @returns {boolean} */
function isInInstance({ context: { owner } }) {
  return (
    Boolean(owner?.isSubProcess) &&
    (owner.behaviour.loopCharacteristics?.type === "bpmn:MultiInstanceLoopCharacteristics" || isInInstance(owner))
  );
}

/**
 * Makes a behaviour ask before each execution. The engine's message to start one thus comes twice: before the answer, and after it.
 * @param {any} behaviour
 * @param {any} activity
 * @param {Context} context
 */
function intercept(behaviour, activity, context) {
  const { execute } = behaviour;
  /** @type {Map<string, Execution>} */
  const asking = new Map();
  /** @type {Execution | undefined} An event has no instances, so it has just one. */
  let latest;

  behaviour.execute = (/** @type {Values} */ message) => {
    const { content } = message;
    const admitted = asking.get(content.executionId);
    asking.delete(content.executionId);
    if (admitted) return admitted.run(behaviour, execute);

    const isWholeLoop = content.isRootScope && activity.behaviour.loopCharacteristics;
    if (content.isDefinitionScope && latest) return latest.whileSettingUp(() => execute.call(behaviour, message));
    if (isWholeLoop || content.isDefinitionScope) return execute.call(behaviour, message);
    if (activity.type === "bpmn:CallActivity") context.instances.noteCall(activity, content);
    const kind = kindOf(activity, context.ledger.definition);
    if (!kind) return execute.call(behaviour, message);
    if (context.isStopped()) return;

    let instance;
    try {
      instance = context.instances.identify(activity, content);
    } catch (error) {
      return context.fail(error); // and not by a throw, which a boundary event could catch
    }
    latest = new Execution(context, activity, message, kind, instance);
    if (latest.begin()) return latest.run(behaviour, execute);
    asking.set(content.executionId, latest);
  };
  return behaviour;
}
