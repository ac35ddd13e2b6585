// A program for a test to kill. It starts a case, and names each service that it then hangs in or task that it waits at.
import { text } from "node:stream/consumers";
import { Connector } from "../src/index.js";

const { source, start, hangs, ...options } = JSON.parse(await text(process.stdin));

/** @type {import("../src/index.js").Service} */
const service = ({ id }, done) => (hangs.includes(id) ? console.log(id) : done());
const services = new Proxy({}, { get: () => service });
const listener = { emit: (/** @type {string} */ event, /** @type {any} */ api) => event === "wait" && console.log(api.id) };

await new Connector({ ...options, engine: { source, services, listener } }).start("case-1", start);
setInterval(() => {}, 1000);
