import { findAliases, relink } from "./aliases.js";
import { fit, isDigest } from "./digest.js";
import { memoField, pack, unpack } from "./record.js";
import { clone, fingerprint } from "./values.js";

/**
 * @import { Definition } from "./definition.js"
 * @import { Values } from "./json.js"
 */

/** The field that has the digest of a table which did not fit. */
const unrecorded = "backstitch.unrecorded";

/** The values that one case began with. Backstitch keeps only a digest of some, and a restart must then have them from here. */
export class StartValues {
  #values;
  #fingerprints;

  /** @param {Values} values */
  constructor(values) {
    this.#values = clone(values);
    this.#fingerprints = new Map(Object.entries(values).map(([name, value]) => [name, fingerprint(value)]));
  }

  /** Returns a copy for a run to change. */
  copy() {
    return clone(this.#values);
  }

  /** @param {Definition} definition */
  fields(definition) {
    const { links } = findAliases(Object.entries(this.#values));
    return fit({ fields: pack({ values: this.#values, memo: { links } }, memoField(), definition) }).fields;
  }

  /** @param {string} name Returns false also for an object that could not be copied, and has changed since. */
  has(name) {
    return this.#fingerprints.get(name) === fingerprint(this.#values[name]);
  }
}

/**
 * Returns the values to restart with.
 * @param {Values} start As the plan has corrected them. Digests are left out.
 * @param {Values} first The fields of the document's first version, with its digests.
 * @param {Definition} definition
 * @param {StartValues} [own]
 * @throws If one is neither recorded nor at hand.
 */
export function valuesToRestartWith(start, first, definition, own) {
  const { values, memo } = unpack(start, memoField(), definition);
  for (const link of memo.links ?? [])
    relink({ get: (name) => values[name], set: (name, value) => (values[name] = value) }, link);
  const digested = Object.keys(first).filter((name) => isDigest(first[name]) && name !== unrecorded);
  if (unrecorded in first) digested.push(...definition.tableNames.filter((name) => !own || own.has(name)));

  const missing = digested.filter((name) => !(name in start) || (definition.table(name) && start[name].length === 0));
  const lost = missing.filter((name) => !own?.has(name));
  if (lost.length > 0) {
    const reason = `Backstitch has only a digest of the start value of ${lost.join(", ")}, and this process does not have it. Correct it.`;
    throw Object.assign(new Error(reason), { suspects: lost });
  }
  const kept = own?.copy();
  return { ...values, ...Object.fromEntries(missing.map((name) => [name, kept[name]])) };
}
