import { setImmediate as tick } from "node:timers/promises";
import { boundary, catcher, flow, flows, over, script, subprocess, task, timer } from "./bpmn.js";

/** @import { Sample } from "./trial.js" */

const never = new Promise(() => {});
const fork = `<parallelGateway id="fork"/><parallelGateway id="join"/>`;
const merge = `<exclusiveGateway id="merge"/>`;
const anyError = "<errorEventDefinition/>";
const soon = timer("PT0.02S");
const twice = timer("R2/PT0.02S").replaceAll("timeDuration", "timeCycle");
const message = `<messageEventDefinition messageRef="paid"/>`;
const paid = `<message id="paid" name="Paid"/>`;

/** @param {...string} ids */
const tasks = (...ids) => ids.map((id) => task(id)).join("");

/** @param {string} name Returns a listener that keeps an element's result in a variable. */
const keepAs = (name) => (/** @type {any} */ api) => (api.environment.variables[name] = api.content.output);

/**
 * Processes that must end alike with the connector and without it, and again when all their work is replayed.
 * @type {Record<string, Sample & { again?: string[] }>} `again` has the calls that a replay must make once more.
 */
export const samples = {
  "parallel tasks change different parts of one object and one list": {
    body: fork + tasks("a", "b") + flows("fork a join", "fork b join last"),
    start: { o: {}, list: [] },
    steps: {
      async a({ o, list }, _, world) {
        await world.after("b");
        await tick();
        o.a = list.push("a");
      },
      async b({ o, list }) {
        o.b = list.push("b");
      },
    },
  },
  "parallel branches of scripts run one after the other": {
    body:
      fork +
      ["a1", "a2", "b1", "b2"].map((id) => script(id, `environment.variables.log.push("${id}")`)).join("") +
      flows("fork a1 a2 join", "fork b1 b2 join last"),
    start: { log: [] },
  },
  "a gateway sees what the branch beside it has written": {
    body: `<subProcess id="sub"><parallelGateway id="fork"/><exclusiveGateway id="is" default="is_to_no"/>${tasks("set", "yes", "no")}
      ${flows("fork set", "fork is no")}${flow("is", "yes", "v.isSet")}</subProcess>${flows("sub last")}`,
    steps: { set: (v) => void (v.isSet = true) },
  },
  "a subprocess changes an object of the process, and has variables of its own": {
    body: subprocess("sub", "", task("inside"), task("also")) + task("outside") + flows("sub outside last"),
    start: { o: { a: 0 }, n: 1, other: { kept: true } },
    steps: {
      inside(v) {
        v.o.a = 1;
        Object.assign(v, { n: 2, local: 3, other: { kept: false } });
      },
      also: (v) => void (v.o.sum = v.n + v.local),
      outside: (v) => void (v.seen = [v.n, v.local ?? "none", v.other.kept]),
    },
  },
  "values keep their types": {
    body: task("make") + flows("make last"),
    start: { since: new Date(0), nothing: null, price: 10.5, gone: 1 },
    overlay: { fields: { price: { type: "decimal" }, total: { type: "decimal" }, count: { type: "integer" } } },
    steps: {
      make(v) {
        Object.assign(v, {
          total: v.price * 2,
          count: "7",
          empty: null,
          deep: { at: new Date(5), small: 5n, huge: 2 ** 60, no: null },
        });
        delete v.gone;
      },
      last: (v) => void (v.sums = [v.total + 1, v.price + 1, v.count + 1, v.since.getTime()]),
    },
  },
  "two variables are one object": {
    body: tasks("pick", "drop") + flows("pick drop last"),
    start: (() => {
      const list = [{ n: 1 }, { n: 2 }, { n: 3 }];
      const home = { city: "Oslo" };
      return { list, home, office: home };
    })(),
    steps: {
      pick: (v) => void ([v.first, v.second] = v.list),
      drop: (v) => void v.list.shift(),
      last: (v) => void (v.first.isSeen = v.second.isSeen = v.office.isSeen = true),
    },
  },
  "a value that is no data is made again": {
    body: task("make") + flows("make last"),
    steps: { make: (v) => void (v.index = new Map([["a", 1]])), last: (v) => void (v.found = v.index.get("a")) },
    again: ["make"],
  },
  "results and environment.output reach listeners and conditions": {
    body: `${task("quote")}${script("note", "environment.output.note = environment.variables.quoted[0].price + 1")}${task("cheap")}${merge}
      ${flow("quote", "note", "content.output[0].price > 5")}${flow("quote", "cheap", "content.output[0].price <= 5")}
      ${flows("note merge last", "cheap merge")}`,
    steps: { quote: () => ({ price: 9 }), last: (v, { environment }) => void (v.noted = environment.output.note) },
    on: { "on end quote": keepAs("quoted") },
  },
  "a listener adds to a list as each task ends": {
    body: tasks("a", "b") + flows("a b last"),
    start: { ended: [] },
    on: Object.fromEntries(
      ["a", "b"].map((id) => [`on end ${id}`, (/** @type {any} */ api) => api.environment.variables.ended.push(id)]),
    ),
  },
  "a boundary event catches a BpmnError, and what the task had written stays": {
    body: `${tasks("pay", "declined", "other")}${merge}${boundary("onOther", "pay", `<errorEventDefinition errorRef="e2"/>`)}
      ${boundary("onDeclined", "pay", `<errorEventDefinition errorRef="e1"/>`)}
      ${flows("pay merge last", "onDeclined declined merge", "onOther other merge")}`,
    beside: `<error id="e1" errorCode="declined"/><error id="e2" errorCode="other"/>`,
    steps: {
      pay(v, { BpmnError, ActivityError }) {
        v.tried = typeof ActivityError;
        throw Object.assign(new BpmnError("No funds", { errorCode: "declined" }), { short: 12 });
      },
    },
    on: {
      "on end onDeclined": (api) =>
        (api.environment.variables.why = [api.content.output.message, api.content.output.inner.short]),
    },
  },
  "a boundary event catches a script's error": {
    body:
      script("bad", "throw new TypeError('No')") +
      task("mend") +
      merge +
      boundary("on", "bad", anyError) +
      flows("bad merge last", "on mend merge"),
    on: { "on end on": (api) => (api.environment.variables.why = api.content.output.name) },
  },
  "a boundary event on a subprocess catches an error, while a person is asked beside": {
    body: `<subProcess id="sub">${fork}<userTask id="ask"/>${tasks("a", "bad")}${flows("fork ask join", "fork a bad join")}</subProcess>
      ${task("mend")}${merge}${boundary("on", "sub", anyError)}${flows("sub merge last", "on mend merge")}`,
    steps: { bad: () => Promise.reject(new Error("No")), mend: (v) => void (v.isMended = true) },
  },
  "a timer cuts a service short": {
    body: tasks("slow", "late") + merge + boundary("on", "slow", soon) + flows("slow merge last", "on late merge"),
    steps: { slow: (v) => ((v.hasBegun = true), never), late: (v) => void (v.isLate = true) },
  },
  "a timer cuts a subprocess short": {
    body:
      subprocess("sub", "", task("a"), `<userTask id="ask"/>`) +
      task("late") +
      merge +
      boundary("on", "sub", timer("PT0.2S")) +
      flows("sub merge last", "on late merge"),
    steps: { late: (v) => void (v.isLate = true) },
  },
  "a message cuts a user task short": {
    body: `<userTask id="ask"/>${task("settle")}${merge}${boundary("on", "ask", message)}${flows("ask merge last", "on settle merge")}`,
    beside: paid,
    on: {
      "wait ask": (_, execution) => setImmediate(() => execution.signal({ id: "paid", amount: 5 })),
      "on end on": keepAs("payment"),
    },
  },
  "a timer sends two reminders, and the user task goes on": {
    body: `<userTask id="ask"/>${task("remind")}<endEvent id="reminded"/>${boundary("on", "ask", twice, false)}${flows("ask last", "on remind reminded")}`,
    start: { reminders: 0 },
    steps: { remind: (v) => void v.reminders++ },
    on: {
      "on end remind": (api, execution) =>
        api.environment.variables.reminders === 2 && setImmediate(() => execution.signal({ id: "ask" })),
    },
  },
  "a user task is answered at once, and a gateway goes by the answer": {
    body: `<userTask id="ask"/><exclusiveGateway id="is" default="is_to_no"/>${tasks("yes", "no")}${merge}
      ${flows("ask is no merge last", "yes merge")}${flow("is", "yes", "v.answer.isApproved")}`,
    on: { "wait ask": (api) => api.signal({ isApproved: true }), "on end ask": keepAs("answer") },
  },
  "a timer, a message and a receive task are waited for": {
    body: `${task("a")}${catcher("pause", soon)}${catcher("payment", message)}<receiveTask id="post"/>${flows("a pause payment post last")}`,
    beside: paid,
    on: {
      "wait payment": (_, execution) => setImmediate(() => execution.signal({ id: "paid", amount: 5 })),
      "on end payment": keepAs("payment"),
      "wait post": (api) => {
        api.environment.variables.hasPost = true;
        api.signal();
      },
    },
  },
  "a message starts the process": {
    body: `<startEvent id="ordered">${message}</startEvent>${task("a")}${flows("ordered a last")}`,
    beside: paid,
    steps: { a: (v) => void (v.doubled = v.order.amount * 2) },
    on: { "wait ordered": (api) => api.signal({ amount: 4 }), "on end ordered": keepAs("order") },
  },
  "a message beats a timer at an event-based gateway": {
    body: `${tasks("a", "ship", "chase")}<eventBasedGateway id="race"/>${catcher("overdue", timer("PT1H"))}${catcher("payment", message)}${merge}
      ${flows("a race overdue chase merge last", "race payment ship merge")}`,
    beside: paid,
    on: {
      "wait payment": (_, execution) => setImmediate(() => execution.signal({ id: "paid", amount: 5 })),
      "on end payment": keepAs("payment"),
    },
  },
  "one branch signals another": {
    body: `${fork}${tasks("a", "b")}${catcher("hear", `<signalEventDefinition signalRef="go"/>`)}
      <intermediateThrowEvent id="tell"><signalEventDefinition signalRef="go"/></intermediateThrowEvent>
      ${flows("fork hear b join last", "fork a tell join")}`,
    beside: `<signal id="go" name="Go"/>`,
    again: ["hear"],
  },
  "a terminate event ends a subprocess while a person is asked": {
    body: `<subProcess id="sub"><parallelGateway id="fork"/><userTask id="ask"/>${task("a")}
      <endEvent id="stop"><terminateEventDefinition/></endEvent>${flows("fork ask", "fork a stop")}</subProcess>${flows("sub last")}`,
    steps: { a: () => tick() },
  },
  "a choice between slow tasks is followed by a fork and a join": {
    body: `<exclusiveGateway id="is" default="is_to_no"/>${tasks("yes", "no", "a", "b", "c")}${merge}${fork}
      ${flow("is", "yes", "true")}${flows("is no merge a fork b join last", "yes merge", "fork c join")}`,
    steps: Object.fromEntries(["yes", "a", "b", "c"].map((id) => [id, () => tick()])),
  },
  "a loop goes round three times": {
    body: `<startEvent id="begin"/>${merge}${task("count")}<exclusiveGateway id="more" default="more_to_last"/>
      ${flows("begin merge count more last")}${flow("more", "merge", "v.n < 3")}`,
    start: { n: 0, seen: [] },
    steps: { count: (v) => void v.seen.push(++v.n) },
  },
  "an inclusive gateway takes two of three flows": {
    body: `<inclusiveGateway id="some"/><parallelGateway id="join"/>${tasks("a", "b", "c")}
      ${flow("some", "a", "v.n > 1")}${flow("some", "b", "v.n > 9")}${flow("some", "c", "v.n > 2")}${flows("a join last", "b join", "c join")}`,
    start: { n: 5 },
  },
  "instances change their elements and add to one total": {
    body: task("pay", over("payees")) + flows("pay last"),
    start: { payees: [{ amount: 1 }, { amount: 2 }, { amount: 3 }], total: 0 },
    steps: {
      async pay(v, { content: { item } }) {
        item.place = v.payees.indexOf(item);
        await tick();
        v.total += item.amount;
        return item.amount;
      },
    },
    on: { "on end pay": keepAs("results") },
  },
  "instances of a script and of a user task run in turn": {
    body: `${script("add", "environment.variables.sum += content.item").replace("<script>", `${over("numbers", true)}<script>`)}
      <userTask id="ask">${over("numbers", true)}</userTask>${flows("add ask last")}`,
    start: { numbers: [1, 2, 3], sum: 0 },
    on: { "wait ask": (api) => api.signal(api.content.item * 2), "on end ask": keepAs("answers") },
  },
  "instances of a subprocess add to a list of the process": {
    body: subprocess("each", over("names"), task("greet"), task("post")) + flows("each last"),
    start: { names: ["ada", "bob"], posted: [] },
    steps: {
      greet: (v) => void (v.text = `Dear ${v.content.item}`),
      post: (v) => void v.posted.push(v.text),
      last: (v) => void v.posted.sort(),
    },
  },
  "an instance removes a row of a table": {
    body: task("check", over("lines", true)) + flows("check last"),
    start: { lines: [{ line: 1 }, { line: 2 }] },
    overlay: {
      fields: {
        lines: {
          type: "table",
          row_key: "line",
          columns: [
            { key: "line", type: "integer" },
            { key: "note", type: "text" },
          ],
        },
      },
    },
    steps: { check: (v, { content: { item } }) => void (item.line === 1 ? (item.note = "fine") : v.lines.pop()) },
    again: ["check"],
  },
  "a process is called twice": {
    body: `${fork}<callActivity id="one" calledElement="called"/><callActivity id="two" calledElement="called"/>${flows("fork one join last", "fork two join")}`,
    beside: `<process id="called">${task("inner")}</process>`,
    steps: { inner: (v, { environment }) => void (environment.output.from = v.content.inbound[0].id) },
    on: {
      "on end one": (api) => (api.environment.variables.one = api.content.output.output),
      "on end two": (api) => (api.environment.variables.two = api.content.output.output),
    },
  },
  "the process compensates a task by itself": {
    body: `${task("book")}${task("cancel").replace(" implementation", ` isForCompensation="true" implementation`)}
      ${boundary("undo", "book", "<compensateEventDefinition/>")}<association id="link" sourceRef="undo" targetRef="cancel"/>
      <intermediateThrowEvent id="regret"><compensateEventDefinition/></intermediateThrowEvent>${flows("book regret last")}`,
    overlay: { activities: { book: { effect: "compensable" } } },
    steps: { book: () => "booking 1", cancel: (v, { content }) => void (v.cancelled = content.message.content.output) },
  },
  "a data object carries a user task's answer": {
    body: `<dataObject id="form"/><dataObjectReference id="ref" dataObjectRef="form"/>
      <userTask id="ask"><ioSpecification id="io"><dataOutput id="name"/></ioSpecification>
        <dataOutputAssociation id="out"><sourceRef>name</sourceRef><targetRef>ref</targetRef></dataOutputAssociation></userTask>${flows("ask last")}`,
    on: { "wait ask": (api) => api.signal({ ioSpecification: { dataOutputs: [{ id: "name", value: "Ada" }] } }) },
  },
};
