import { newKey } from "./server.js";

/** @import { Values } from "../src/json.js" */

const camunda = "http://camunda.org/schema/1.0/bpmn";
export const moddleOptions = {
  camunda: {
    name: "Camunda",
    prefix: "camunda",
    uri: camunda,
    types: [
      {
        name: "Collectable",
        isAbstract: true,
        extends: ["bpmn:MultiInstanceLoopCharacteristics"],
        properties: ["collection", "elementVariable"].map((name) => ({ name, isAttr: true, type: "String" })),
      },
    ],
  },
};

/** @param {string} collection */
export const over = (collection, isSequential = false) =>
  `<multiInstanceLoopCharacteristics isSequential="${isSequential}" camunda:collection="\${environment.variables.${collection}}"/>`;

/** @param {string} id */
export const task = (id, marker = "") =>
  `<serviceTask id="${id}" implementation="\${environment.services.${id}}">${marker}</serviceTask>`;

/** @param {...string} elements They are joined by flows, in order. */
export function chain(...elements) {
  const ids = elements.map((element) => /id="(\w+)"/.exec(element)?.[1]);
  const flows = ids.slice(1).map((id, i) => `<sequenceFlow id="${ids[i]}_to_${id}" sourceRef="${ids[i]}" targetRef="${id}"/>`);
  return [...elements, ...flows].join("");
}

/** @param {string} id @param {string} marker @param {...string} elements */
export const subprocess = (id, marker, ...elements) => `<subProcess id="${id}">${marker}${chain(...elements)}</subProcess>`;

/** @param {string} id @param {string} code */
export const script = (id, code) =>
  `<scriptTask id="${id}" scriptFormat="javascript"><script><![CDATA[${code}; next()]]></script></scriptTask>`;

/** @param {string} from @param {string} to @param {string} [condition] In JavaScript, with `v` for the variables. */
export function flow(from, to, condition) {
  const code = `<![CDATA[const v = environment.variables; next(null, ${condition})]]>`;
  const expression = condition
    ? `<conditionExpression xsi:type="tFormalExpression" language="javascript">${code}</conditionExpression>`
    : "";
  return `<sequenceFlow id="${from}_to_${to}" sourceRef="${from}" targetRef="${to}">${expression}</sequenceFlow>`;
}

/** @param {...string} paths Each is ids with spaces between, which flows join in that order. */
export function flows(...paths) {
  return paths
    .flatMap((path) =>
      path
        .split(" ")
        .slice(1)
        .map((to, i) => flow(path.split(" ")[i], to)),
    )
    .join("");
}

/** @param {string} duration */
export const timer = (duration) =>
  `<timerEventDefinition><timeDuration xsi:type="tFormalExpression">${duration}</timeDuration></timerEventDefinition>`;

/** @param {string} id @param {string} host @param {string} event Its definition. */
export const boundary = (id, host, event, interrupts = true) =>
  `<boundaryEvent id="${id}" attachedToRef="${host}" cancelActivity="${interrupts}">${event}</boundaryEvent>`;

/** @param {string} id @param {string} event Its definition. */
export const catcher = (id, event) => `<intermediateCatchEvent id="${id}">${event}</intermediateCatchEvent>`;

/**
 * Returns a BPMN file whose process has a key of its own.
 * @param {string} body
 * @param {string} beside What the file has beside the process.
 */
export function file(body, beside = "") {
  return `<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:camunda="${camunda}"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" id="d">
    <process id="${newKey()}" isExecutable="true">${body}</process>${beside}</definitions>`;
}

/**
 * Returns the request that imports a file. A task has no effect unless the overlay gives it one.
 * @param {string} source
 * @param {Values} overlay
 */
export function importOf(source, overlay = {}) {
  const activities = { ...overlay.activities };
  for (const [, id] of source.matchAll(/<(?:serviceTask|callActivity) id="(\w+)"/g))
    activities[id] = { effect: "none", ...activities[id] };
  const body = new FormData();
  body.set("file", source);
  body.set("overlay", JSON.stringify({ ...overlay, activities }));
  return { path: "/definitions/import", body };
}
