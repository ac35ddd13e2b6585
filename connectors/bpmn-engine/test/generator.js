import { boundary, flow, flows, over, script, task } from "./bpmn.js";

/** @import { Sample } from "./trial.js" */

/**
 * Returns a random process. Its tasks end at once, so on the engine alone it always ends in the same way,
 * however much its branches meddle with each other's data.
 * @param {number} seed
 * @param {boolean} hasBranches Without them nothing runs side by side.
 * @returns {Sample}
 */
export function randomSample(seed, hasBranches) {
  let state = seed * 7919 + 1;
  const below = (/** @type {number} */ n) => (state = (state * 48271) % 2147483647) % n;
  /** @template T @param {T[]} options */
  const pick = (options) => options[below(options.length)];
  let ids = 0;
  const newId = (/** @type {string} */ prefix) => `${prefix}${++ids}`;
  const number = () =>
    pick([
      "v.given",
      "v.given",
      "v.x",
      "v.y",
      "v.o.a",
      "v.o.b",
      "v.list.length",
      "(v.maybe ?? 1)",
      "(environment.output.r ?? 2)",
    ]);
  /** @type {NonNullable<Sample["steps"]>} */
  const steps = {};

  const instances = () => over("items", !hasBranches || below(2) === 0);
  const statement = () =>
    pick([
      () =>
        `${pick(["v.x", "v.y", "v.o.a", "v.o.b", "v.maybe", "environment.output.r"])} = (${number()} + ${number()} + ${below(9)}) % 97`,
      () => `v.list.push(${number()})`,
      () => `v.o = { a: ${number()}, b: ${below(9)} }`,
      () => pick(["delete v.maybe", "v.maybe = null", "v.alias = v.o"]),
    ])();

  /** @param {string} code @param {string} [marker] */
  function service(code, marker) {
    const id = newId("t");
    const run = new Function("v", "environment", code);
    steps[id] = (v, { environment }) => void run(v, environment);
    return { xml: task(id, marker), first: id, last: id };
  }

  /**
   * An exclusive merge passes on each branch that was not taken too, which a join would count. So each choice is in a subprocess.
   * @param {string} xml
   */
  function enclose(xml, marker = "") {
    const id = newId("s");
    return { xml: `<subProcess id="${id}">${marker}${xml}</subProcess>`, first: id, last: id };
  }

  /** @param {number} depth @returns {{ xml: string, first: string, last: string }} */
  function block(depth) {
    const kind =
      depth === 0
        ? pick(["service", "script", "instances"])
        : pick(["sequence", "sequence", hasBranches ? "fork" : "sequence", "choice", "caught", "each"]);
    if (kind === "service") return service(statement());
    if (kind === "instances") return service(statement(), instances());
    if (kind === "script") {
      const id = newId("c");
      return { xml: script(id, `const v = environment.variables; ${statement()}`), first: id, last: id };
    }
    const a = block(depth - 1);
    if (kind === "each") return enclose(a.xml, pick(["", instances(), instances()]));
    const b = block(below(depth));
    const [from, to] = [newId("g"), newId("g")];
    if (kind === "sequence") return { xml: a.xml + b.xml + flow(a.last, b.first), first: a.first, last: b.last };
    if (kind === "fork") {
      const ways = flows(`${from} ${a.first}`, `${from} ${b.first}`, `${a.last} ${to}`, `${b.last} ${to}`);
      return {
        xml: `<parallelGateway id="${from}"/><parallelGateway id="${to}"/>${a.xml}${b.xml}${ways}`,
        first: from,
        last: to,
      };
    }
    if (kind === "choice") {
      const ways = flow(from, a.first, `${number()} % 2 === 0`) + flow(from, b.first);
      return enclose(`<exclusiveGateway id="${from}" default="${from}_to_${b.first}"/>${a.xml}${b.xml}${ways}`);
    }
    const risky = service(`${statement()}; if (${number()} % 3 > 0) throw new Error("No")`);
    return enclose(
      risky.xml +
        boundary(from, risky.first, "<errorEventDefinition/>") +
        a.xml +
        b.xml +
        flow(risky.last, a.first) +
        flow(from, b.first),
    );
  }

  const [a, b] = [block(3), block(2)];
  const start = { given: 1, x: 1, y: 2, o: { a: 3, b: 4 }, list: [], items: ["i", "j"] };
  return { body: a.xml + b.xml + flow(a.last, b.first) + flow(b.last, "last"), steps, start };
}
