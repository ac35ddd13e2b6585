import { hash } from "./digest.js";
import { fingerprint } from "./values.js";

/**
 * @import { Frame, Instance } from "./instances.js"
 * @import { Values } from "./json.js"
 */

/** What the engine itself puts in a message's content. Anything else was mapped there for the task. */
const enginesOwn = new Set(
  `id type name status state parent executionId inbound outbound discardSequence output lane attachedTo index loopCardinality
   preventComplete ignoreIfExecuting isRecovered isRootScope isStart isEnd isSubProcess isTransaction isMultiInstance isSequential
   isForCompensation isParallelJoin isThrowing`.split(/\s+/),
);

const wrapper = "bpmn-engine";

/**
 * Returns an execution's `arguments`. Backstitch hands over kept work only if these are equal, so beside the
 * element they have a hash of any mapped input, and any doubt about the kept work.
 * @param {Instance} instance
 * @param {string} [doubt]
 */
export function argumentsOf(instance, doubt) {
  const mapped = instance.frames.flatMap(mappedInput);
  const element = instance.elements();
  if (mapped.length === 0 && !doubt) return element;
  return { [wrapper]: { element, input: mapped.length > 0 ? hash(fingerprint(mapped)) : undefined, doubt } };
}

/**
 * @param {any} recorded An execution's `arguments`.
 * @returns {{ element?: unknown, doubt?: string }}
 */
export function readArguments(recorded) {
  return recorded?.[wrapper] ?? { element: recorded };
}

/** @param {Frame} frame */
function mappedInput({ host, content }) {
  const loop = host.behaviour.loopCharacteristics?.behaviour;
  const elementName = loop?.collection && (loop.elementVariable || "item");
  /** @type {Values} A handler's message is the engine's own about the work to undo, with ids that are new in each run. */
  const given = host.isForCompensation ? { ...content, message: content.message?.content?.output } : content;
  return Object.entries(given).filter(([key, value]) => value !== undefined && key !== elementName && !enginesOwn.has(key));
}
