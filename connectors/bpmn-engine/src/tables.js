import { fingerprint, isContainer } from "./values.js";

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
 * Returns the rows that differ, each with its key and just the cells that do. A cell that has gone is undefined.
 * @param {Table} table
 * @param {Values[]} before
 * @param {unknown} after
 * @returns {Values[] | undefined} Nothing if cells cannot say it, because rows were removed or moved.
 */
export function changedCells(table, before, after) {
  const key = table.row_key;
  if (!Array.isArray(after) || !after.every(isContainer) || before.some((row, i) => row[key] !== after[i]?.[key]))
    return undefined;
  return after.flatMap((row, i) => {
    const was = before[i] ?? {};
    const columns = Object.keys({ ...was, ...row }).filter(
      (c) => was[c] !== row[c] && fingerprint(was[c]) !== fingerprint(row[c]),
    );
    return columns.length > 0 ? [{ [key]: row[key], ...Object.fromEntries(columns.map((column) => [column, row[column]])) }] : [];
  });
}

/**
 * Writes cells into the rows themselves, which the engine shares between the instances and the process around them.
 * @param {Table} table
 * @param {Values[]} rows
 * @param {Values[]} changes
 */
export function mergeCells(table, rows, changes) {
  const known = new Map(rows.map((row) => [String(row[table.row_key]), row]));
  for (const change of changes) {
    const key = String(change[table.row_key]);
    const row = known.get(key) ?? { [table.row_key]: change[table.row_key] };
    if (!known.has(key)) rows.push(row);
    known.set(key, row);
    for (const [column, value] of Object.entries(change)) {
      if (value === undefined) delete row[column];
      else if (column !== table.row_key) row[column] = value;
    }
  }
}
