/**
 * @import { Definition } from "./definition.js"
 * @import { Values } from "./json.js"
 */

/**
 * How the connector treats an element.
 *
 *   code     It runs the user's code, which cannot be stopped. A kept one is skipped.
 *   wait     It waits for the world outside. A kept one is skipped.
 *   race     A wait that may lose to another. Only the winner is reported, since a start would decide the race in Backstitch.
 *   inner    What it does follows from the rest of the process, so it is reported but runs every time.
 *
 * @typedef {"code" | "wait" | "race" | "inner"} Kind
 */

const codeTasks = ["bpmn:ServiceTask", "bpmn:SendTask", "bpmn:BusinessRuleTask", "bpmn:ScriptTask"];

/**
 * @param {any} activity
 * @param {Definition} definition
 * @returns {Kind | undefined} Nothing for an element that is left to the engine.
 */
export function kindOf(activity, definition) {
  const { type, behaviour, context } = activity;
  const isDefined = Boolean(definition.activity(activity.id));
  const inner = isDefined ? "inner" : undefined;
  const wait = rivalsOf(activity).length > 0 ? "race" : "wait";
  if (codeTasks.includes(type)) return "code";
  switch (type) {
    case "bpmn:Task":
      return isDefined ? "code" : undefined;
    case "bpmn:UserTask":
    case "bpmn:ManualTask":
      return wait;
    case "bpmn:CallActivity":
      return context.definitionContext.getProcessById(activity.environment.resolveExpression(behaviour.calledElement))
        ? inner
        : wait;
    case "bpmn:ReceiveTask":
      return comesFromOutside(activity) ? wait : inner;
    case "bpmn:IntermediateCatchEvent":
      return comesFromOutside(activity) ? wait : undefined;
    case "bpmn:StartEvent":
      return behaviour.eventDefinitions?.length && !context.owner?.triggeredByEvent && comesFromOutside(activity)
        ? "race"
        : undefined;
    default:
      return undefined;
  }
}

/**
 * Returns the ids of the elements that follow the same event-based gateway as an activity, with its own.
 * @param {any} activity
 * @returns {string[]}
 */
export function rivalsOf({ inbound, context: { definitionContext: file } }) {
  return inbound
    .filter((/** @type {Values} */ flow) => file.getActivityById(flow.sourceId)?.type === "bpmn:EventBasedGateway")
    .flatMap((/** @type {Values} */ flow) => file.getOutboundSequenceFlows(flow.sourceId))
    .map((/** @type {Values} */ flow) => flow.targetId);
}

/**
 * Reports whether what a catching element waits for is a time, or something that nothing in the file sends. The rest comes again by itself.
 * @param {any} activity
 */
export function comesFromOutside({ id, type, behaviour, context: { definitionContext: file } }) {
  /** @type {Values[]} */
  const elements = file.getActivities();
  const isSentHere = file
    .getMessageFlows()
    .some((/** @type {Values} */ { source, target }) => target.id === id && elements.some((element) => element.id === source.id));
  const thrown = elements
    .filter((element) => element.type === "bpmn:IntermediateThrowEvent" || element.type === "bpmn:EndEvent")
    .flatMap((element) => element.behaviour?.eventDefinitions ?? [])
    .map(nameOfEvent);

  /** @type {Values[]} */
  const awaited =
    type === "bpmn:ReceiveTask" ? [{ type: "bpmn:MessageEventDefinition", behaviour }] : (behaviour.eventDefinitions ?? []);
  /** @param {Values} event */
  const isOutside = (event) => /:(Timer|Message|Signal)Event/.test(event.type) && !thrown.includes(nameOfEvent(event));
  return !isSentHere && awaited.every(isOutside);
}

/** @param {Values} event An event definition. */
function nameOfEvent({ type, behaviour }) {
  return `${type} ${(behaviour?.messageRef ?? behaviour?.signalRef)?.id}`;
}
