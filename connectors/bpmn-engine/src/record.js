import { digest, isDigest } from "./digest.js";
import { decode, encode } from "./encoding.js";
import { stringify } from "./json.js";

/**
 * @import { Link } from "./aliases.js"
 * @import { Definition } from "./definition.js"
 * @import { Values } from "./json.js"
 */

/**
 * What it takes to replay an execution, beside the values that it wrote. Most executions need none of it.
 * @typedef {object} Memo
 * @property {{ value?: unknown }} [result] What it gave the engine as its output.
 * @property {Values} [error] The error that it failed with.
 * @property {{ id: string, output?: unknown }[]} [boundaries] The boundary events that fired on it, with their payloads.
 * @property {Record<string, string>} [saw] The hashes of what it read where Backstitch could not know the value.
 * @property {string[]} [partners] The executions whose changes cannot be told from its own.
 * @property {Link[]} [links]
 * @property {string[]} [replaced] The variables to which it gave a new object, and left the old one as it was.
 * @property {boolean} [isLost] It did something that cannot be replayed.
 *
 * @typedef {{ values: Values, memo: Memo }} Recorded
 */

const prefix = "bpmn-engine";

/** @param {string} [activity] Returns the field that holds its memo, or that of the start values. */
export function memoField(activity) {
  return activity ? `${prefix}:${activity}` : prefix;
}

/**
 * Returns the fields that Backstitch keeps of a record.
 * @param {Recorded} record
 * @param {string} field The one for the memo.
 * @param {Definition} definition
 */
export function pack({ values, memo }, field, definition) {
  const entries = Object.entries(memo).filter(
    ([, part]) => part && part !== true && (part === memo.result || Object.keys(part).length > 0),
  );
  const { json, marks } = encode({ ...values, [field]: Object.fromEntries(entries) }, definition);
  if (memo.isLost) json[field] = digest(stringify(json));
  else if (marks.length > 0 && !isDigest(json[field])) json[field].marks = marks;
  else if (entries.length === 0) delete json[field];
  return json;
}

/**
 * The inverse of pack().
 * @param {Values} fields
 * @param {string} field
 * @param {Definition} definition
 * @returns {Recorded}
 */
export function unpack(fields, field, definition) {
  const { [field]: memo = {}, ...values } = decode(fields, fields[field]?.marks ?? [], definition);
  return { values, memo: Object.values(fields).some(isDigest) ? { ...memo, isLost: true } : memo };
}
