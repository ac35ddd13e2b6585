import { types } from "node:util";
import { isLosslessNumber } from "lossless-json";
import { digest, isDigest } from "./digest.js";
import { clone, fingerprint, isContainer, put } from "./values.js";

/**
 * @import { Definition } from "./definition.js"
 * @import { Values } from "./json.js"
 */

/**
 * What a trip through Backstitch would lose of one value: its type, or all of it. A path names a table's row by its key.
 * @typedef {[path: string[], type: "date" | "number" | "bigint" | "string"] | [path: string[], type: "dropped", value: unknown]} Mark
 */

/** Thrown for a value that no JSON can bring back. */
class NotData extends Error {}

/**
 * Turns values into JSON, with the marks by which decode() gets them back exactly. Undefined becomes null, which removes
 * a field. A value that holds anything but JSON, dates and bigints becomes a digest, so that it is never reused.
 * @param {Values} values
 * @param {Definition} definition
 */
export function encode(values, definition) {
  /** @type {Values} */
  const json = {};
  /** @type {Mark[]} */
  let marks = [];
  for (const [name, value] of Object.entries(values)) {
    /** @type {Mark[]} */
    const own = [];
    try {
      put(json, name, toJSON(value, [name], definition.field(name) ?? { type: "json" }, own, []));
      marks = marks.concat(own);
    } catch (error) {
      if (!(error instanceof NotData)) throw error;
      put(json, name, digest(fingerprint(value)));
    }
  }
  return { json, marks };
}

/**
 * @param {any} value
 * @param {string[]} path
 * @param {Values | undefined} slot The field or column that the value is the whole of.
 * @param {Mark[]} marks
 * @param {object[]} around The containers that it is in.
 * @param {Values} [table] The table that it is a row of.
 * @returns {unknown}
 */
function toJSON(value, path, slot, marks, around, table) {
  if (value === undefined && slot) return null;
  if (!isContainer(value)) {
    const isFinite = typeof value === "number" ? Number.isFinite(value) : types.isDate(value) && !Number.isNaN(value.getTime());
    const isData =
      isFinite || value === null || ["string", "boolean", "bigint"].includes(typeof value) || isLosslessNumber(value);
    if (!isData) throw new NotData();
    const json = types.isDate(value) ? value.toISOString() : value;
    if (slot && (value === null || slot.formula)) marks.push([path, "dropped", json]);
    const type = lostType(value, slot?.type);
    if (type) marks.push([path, type]);
    return json;
  }
  if (around.includes(value)) throw new NotData();

  const inside = [...around, value];
  if (Array.isArray(value)) {
    const rowsOf = slot?.type === "table" ? slot : undefined;
    if (rowsOf && value.length === 0) marks.push([path, "dropped", []]);
    return Array.from(value, (element, index) =>
      toJSON(element, [...path, String(rowsOf ? element?.[rowsOf.row_key] : index)], undefined, marks, inside, rowsOf),
    );
  }
  const entries = Object.entries(value).flatMap(([key, inner]) => {
    const column = table?.columns.find((/** @type {Values} */ c) => c.key === key);
    return inner === undefined && !column ? [] : [[key, toJSON(inner, [...path, key], column, marks, inside)]];
  });
  return Object.fromEntries(entries);
}

/**
 * Returns a value's type, if it would come back as another.
 * @param {unknown} value
 * @param {string | undefined} stored The type that the definition gives it.
 */
function lostType(value, stored) {
  if (types.isDate(value)) return "date";
  if (typeof value === "string") return stored === "integer" ? "string" : undefined;
  if (typeof value === "bigint") return stored === "decimal" || Number.isSafeInteger(Number(value)) ? "bigint" : undefined;
  if (typeof value !== "number") return undefined;
  return stored === "decimal" || (Number.isInteger(value) && !Number.isSafeInteger(value)) ? "number" : undefined;
}

/** @type {Record<string, (text: string) => unknown>} Each gives undefined for a correction that is not of its type. */
const revivers = {
  date: (text) => (Number.isNaN(Date.parse(text)) ? undefined : new Date(text)),
  number: (text) => (Number.isFinite(Number(text)) ? Number(text) : undefined),
  bigint: (text) => (/^-?\d+$/.test(text) ? BigInt(text) : undefined),
  string: (text) => text,
};

/**
 * The inverse of encode(). A value that a plan has corrected gets the type of the one that it replaces. Digests are left out.
 * @param {Values} json
 * @param {Mark[]} marks
 * @param {Definition} definition
 * @returns {Values}
 */
export function decode(json, marks, definition) {
  /** @type {Values} */
  const values = {};
  /** @type {Map<string, Values>} By table, its rows by their keys. */
  const tables = new Map();
  for (const [name, value] of Object.entries(json).filter(([, value]) => !isDigest(value))) {
    put(values, name, clone(value) ?? undefined);
    const table = definition.table(name);
    if (!table || !Array.isArray(value)) continue;
    for (const row of values[name]) for (const column of Object.keys(row)) row[column] ??= undefined;
    tables.set(name, Object.fromEntries(values[name].map((/** @type {Values} */ row) => [row[table.row_key], row])));
  }

  for (const [path, type, dropped] of marks) {
    const root = path.length > 1 && tables.has(path[0]) ? { [path[0]]: tables.get(path[0]) } : values;
    const holder = path
      .slice(0, -1)
      .reduce((outer, key) => (isContainer(outer) && Object.hasOwn(outer, key) ? outer[key] : undefined), root);
    const key = path[path.length - 1];
    if (!isContainer(holder)) continue;
    const value = holder[key];
    if (type === "dropped") {
      if (value === undefined) put(holder, key, clone(dropped));
    } else if (value !== undefined && value !== null && !isContainer(value)) {
      put(holder, key, revivers[type](String(value)) ?? value);
    }
  }
  return values;
}
