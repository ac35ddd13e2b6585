import { stringify } from "./json.js";

/**
 * @import { Values } from "./json.js"
 * @typedef {{ key: string, row_key: string, columns: { key: string, type: string, formula?: string }[] }} Table
 */

/**
 * Returns a row as Backstitch gives it back, so that it is the same before and after a restart.
 * @param {Table} table
 * @param {Values} row
 * @returns {Values}
 */
export function asStored(table, row) {
  const cells = table.columns.filter(({ key, formula }) => !formula && row[key] !== undefined && row[key] !== null);
  return Object.fromEntries(cells.map(({ key, type }) => [key, type === "decimal" ? String(row[key]) : row[key]]));
}

/**
 * Returns the rows that differ, each with its key and just the cells that do.
 * @param {Table} table
 * @param {Values[]} before
 * @param {Values[]} after
 */
export function changedCells(table, before, after) {
  const rest = byKey(table, before);
  const changed = after.flatMap((row) => {
    const key = row[table.row_key];
    const was = rest.get(String(key)) ?? {};
    rest.delete(String(key));
    const columns = Object.keys({ ...was, ...row }).filter((column) => stringify(was[column]) !== stringify(row[column]));
    const cells = Object.fromEntries(columns.map((column) => [column, row[column] ?? null]));
    return columns.length > 0 ? [{ [table.row_key]: key, ...cells }] : [];
  });
  if (rest.size > 0) throw new Error(`One instance cannot remove rows of ${table.key}. Do that in a task of its own.`);
  return changed;
}

/**
 * Writes cells into the rows themselves, which the engine shares between the instances and the process around them.
 * @param {Table} table
 * @param {Values[]} rows
 * @param {Values[]} changes
 */
export function mergeCells(table, rows, changes) {
  const known = byKey(table, rows);
  for (const change of changes) {
    const key = String(change[table.row_key]);
    const row = known.get(key) ?? { [table.row_key]: change[table.row_key] };
    if (!known.has(key)) rows.push(row);
    known.set(key, row);
    for (const [column, value] of Object.entries(change)) {
      if (value === null) delete row[column];
      else if (column !== table.row_key) row[column] = value;
    }
  }
}

/**
 * @param {Table} table
 * @param {Values[]} rows
 */
function byKey(table, rows) {
  return new Map(rows.map((row) => [String(row[table.row_key]), row]));
}
