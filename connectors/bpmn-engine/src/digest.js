import { createHash } from "node:crypto";
import { stringify } from "./json.js";

/** @import { Values } from "./json.js" */

const digestKey = "backstitch.digest";

// A request may have 10 MB and 2,000,000 keys and values. These leave room for the rest of the event.
const maxBytes = 9_000_000;
const maxParts = 1_900_000;
const maxReasonLength = 64 << 10;

/** @param {string} text */
export function hash(text) {
  return `sha256:${createHash("sha256").update(text).digest("hex")}`;
}

/** @param {string} text Returns what stands for a value that Backstitch is not given. */
export function digest(text) {
  return { [digestKey]: hash(text) };
}

/** @param {any} value */
export function isDigest(value) {
  return typeof value?.[digestKey] === "string";
}

/**
 * Returns an event's data with digests in the place of its largest values, as many as it takes to fit in a request.
 * @param {Values} data
 */
export function fit(data) {
  const fitted = { ...data };
  if (data.reason) fitted.reason = data.reason.slice(0, maxReasonLength);
  const places = data.arguments === undefined ? [] : [measure(fitted, "arguments")];
  for (const key of ["outputs", "fields"].filter((key) => data[key])) {
    fitted[key] = { ...data[key] };
    places.push(...Object.keys(fitted[key]).map((name) => measure(fitted[key], name)));
  }

  let [bytes, parts] = [0, 0];
  for (const place of places.sort((a, b) => a.bytes - b.bytes)) {
    if (bytes + place.bytes > maxBytes || parts + place.parts > maxParts) place.holder[place.name] = digest(place.text);
    else [bytes, parts] = [bytes + place.bytes, parts + place.parts];
  }
  return fitted;
}

/**
 * @param {Values} holder
 * @param {string} name
 */
function measure(holder, name) {
  const text = stringify(holder[name]);
  // One of these comes before each key or value inside. Those within strings only make the count err on the high side.
  const parts = typeof holder[name] === "string" ? 1 : 1 + text.length - text.replace(/[,:[{]/g, "").length;
  return { holder, name, text, bytes: Buffer.byteLength(text), parts };
}
