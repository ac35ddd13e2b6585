import { findAliases, overwrite, relink } from "./aliases.js";
import { hash } from "./digest.js";
import { snapshot } from "./snapshot.js";
import { changedCells, mergeCells } from "./tables.js";
import { clone, fingerprint, isContainer } from "./values.js";

/**
 * @import { Instance } from "./instances.js"
 * @import { Values } from "./json.js"
 * @import { Ledger } from "./ledger.js"
 * @import { Recorded } from "./record.js"
 * @import { Entry, Origin, Scope, Watcher } from "./scope.js"
 * @import { Table } from "./tables.js"
 */

/**
 * What one execution does with the data.
 * @implements {Watcher}
 */
export class Work {
  /** @type {Set<string>} */
  reads = new Set();
  /** Its code reaches the data by ways that cannot be watched, so it may have any value in hand. */
  isUnwatched = false;
  /** @type {Set<string>} What it has read or assigned, and so may have changed inside. */
  #touched = new Set();
  /** @type {Set<string>} */
  #assigned = new Set();
  /** @type {Record<string, string>} */
  #saw = {};
  /** @type {Set<string>} */
  #partners = new Set();
  #ledger;
  #instance;

  /**
   * @param {string} id The execution's.
   * @param {Ledger} ledger
   * @param {Scope} scope
   * @param {Instance} instance
   */
  constructor(id, ledger, scope, instance) {
    this.id = id;
    this.scope = scope;
    this.#ledger = ledger;
    this.#instance = instance;
  }

  /** @param {string} name */
  read(name) {
    if (this.#touched.has(name) || !this.scope.isData(name)) return;
    this.#touched.add(name);
    this.reads.add(name);
    const writers = this.#ledger.holders(this.scope, name).filter((other) => other.id !== this.id);
    if (writers.length === 0 || !this.#ledger.hasKnownWriter(this.scope, name)) return this.mayRead(name);
    // What it finds is half way between two commits, so only the running executions can vouch for it.
    if (this.scope.hasChanged(name)) for (const other of writers) this.#pairWith(other);
  }

  /** @param {string} name */
  assign(name) {
    this.#touched.add(name);
    this.#assigned.add(name);
  }

  /** @param {string} name If Backstitch cannot vouch for its value, the memo must. */
  mayRead(name) {
    if (!this.#ledger.isOnRecord(this.scope, name)) this.#saw[name] ??= hash(fingerprint(this.scope.get(name)));
  }

  /** @param {string} name */
  holds(name) {
    return this.#reaches(name) || this.#instance.collections.includes(name);
  }

  /** Lets go of what it has only read, since a task that is waiting changes nothing. */
  pause() {
    for (const name of this.#touched) if (!this.#assigned.has(name) && !this.scope.hasChanged(name)) this.#touched.delete(name);
  }

  /**
   * Returns a watcher for the listeners that hear of its end. What they read counts only if they go on to change something.
   * @returns {Watcher & { close: () => void }}
   */
  forListeners() {
    /** @type {Map<string, string>} */
    const found = new Map();
    const own = new Work(this.id, this.#ledger, this.scope, this.#instance);
    return {
      read: (name) => {
        if (!found.has(name) && this.scope.isData(name)) found.set(name, fingerprint(this.scope.get(name)));
        if (!this.#touched.has(name)) own.read(name);
      },
      assign: (name) => own.assign(name),
      close: () => {
        const changed = [...found].filter(([name, text]) => fingerprint(this.scope.get(name)) !== text).map(([name]) => name);
        if (changed.length === 0 && own.#assigned.size === 0) return;
        for (const name of changed) this.#touched.add(name);
        for (const name of own.#assigned) this.assign(name);
        for (const name of own.reads) this.reads.add(name);
        for (const id of own.#partners) this.#partners.add(id);
        this.#saw = { ...own.#saw, ...this.#saw };
      },
    };
  }

  /**
   * Accounts for all that it has changed, and returns that. The values are live, so they must be packed at once.
   * @param {Origin} origin
   * @returns {Recorded}
   */
  take(origin) {
    const { scope } = this;
    /** @type {Values} */
    const values = {};
    /** @type {Map<string, Entry | undefined>} */
    const replaced = new Map();
    let isLost = false;

    for (const name of new Set([...scope.names(), ...this.#assigned])) {
      const entry = scope.entries.get(name);
      const others = this.#ledger.holders(scope, name).filter((other) => other !== this);
      // Backstitch drops a failure's changes, so it must not take any that it had no hand in.
      const isOwn = this.holds(name) || (others.length === 0 && origin !== "outside");
      if (!isOwn || !(this.#assigned.has(name) || scope.hasChanged(name))) continue;

      const value = scope.get(name);
      const isInPlace = typeof value === "object" && value !== null && value === entry?.value;
      const table = this.#instance.item === undefined ? undefined : this.#ledger.definition.table(name);
      for (const other of others) {
        const isByRow = table && other.#instance.rows.has(name) && !this.#reaches(name) && !other.#reaches(name);
        if (!isByRow && (isInPlace || this.isUnwatched || other.isUnwatched)) this.#pairWith(other);
      }
      if (!isInPlace && !this.#assigned.has(name) && others.some((other) => other.#assigned.has(name))) continue;

      if (table) {
        const cells = isInPlace ? this.#takeCells(table, others, origin) : undefined;
        if (cells?.length) values[name] = cells;
        if (cells) continue;
        isLost = true;
        scope.account(name, "outside");
        continue;
      }
      if (isInPlace) this.reads.add(name);
      else if (isContainer(value)) replaced.set(name, entry);
      values[name] = value;
      this.#ledger.account(scope, name, origin);
    }
    return { values, memo: { ...this.#identities(values, replaced), saw: this.#saw, partners: [...this.#partners], isLost } };
  }

  /**
   * Makes the changes of a kept execution.
   * @param {Recorded} record
   * @param {Origin} origin
   */
  restore({ values, memo }, origin) {
    const { scope } = this;
    /** @type {Set<object> | undefined} */
    let aliased;
    /** @type {string[]} */
    const whole = [];
    for (const [name, value] of Object.entries(clone(values))) {
      const table = this.#instance.item === undefined ? undefined : this.#ledger.definition.table(name);
      if (table && scope.entries.get(name)?.rows) {
        mergeCells(table, scope.get(name), value ?? []);
        this.#accountForCells(table, value ?? [], origin);
      } else {
        aliased ??= findAliases(scope.names().map((name) => [name, scope.get(name)])).aliased;
        scope.set(name, overwrite(memo.replaced?.includes(name) ? undefined : scope.get(name), value, aliased));
        whole.push(name);
      }
    }
    for (const link of memo.links ?? []) relink(scope, link);
    for (const name of whole) this.#ledger.account(scope, name, origin);
  }

  /** @param {string} name Reports whether it may have got at a value through the variables, and not just by its element. */
  #reaches(name) {
    return this.isUnwatched || this.#touched.has(name);
  }

  /** @param {Work} other */
  #pairWith(other) {
    this.#partners.add(other.id);
    other.#partners.add(this.id);
  }

  /**
   * Returns the cells of a table that have changed, but for those in the rows of other running instances.
   * @param {Table} table
   * @param {Work[]} others
   * @param {Origin} origin
   */
  #takeCells(table, others, origin) {
    const rowOf = (/** @type {Work} */ work) => work.#instance.rows.get(table.key);
    const theirs = new Set(others.map(rowOf).filter((row) => row !== rowOf(this)));
    for (const other of others) if (rowOf(other) === rowOf(this)) this.#pairWith(other);
    const changed = changedCells(table, this.scope.entries.get(table.key)?.rows ?? [], this.scope.get(table.key));
    const own = changed?.filter((row) => !theirs.has(String(row[table.row_key])));
    if (own?.length) this.#accountForCells(table, own, origin);
    return own;
  }

  /**
   * @param {Table} table
   * @param {Values[]} cells
   * @param {Origin} origin
   */
  #accountForCells(table, cells, origin) {
    const entry = this.scope.entries.get(table.key);
    if (!entry?.rows) return;
    mergeCells(table, entry.rows, clone(cells));
    entry.state = snapshot(entry.rows);
    if (entry.origin === "outside") return; // a few cells do not put the rest on record
    entry.origin = origin;
    this.#ledger.noteReported(table.key, origin);
  }

  /**
   * Returns what JSON cannot say about some written values: which objects are one, and which must not be changed in place.
   * @param {Values} values
   * @param {Map<string, Entry | undefined>} replaced For each name that has a new object, what it had before.
   */
  #identities(values, replaced) {
    const { scope } = this;
    const isWritten = (/** @type {string} */ name) => Object.hasOwn(values, name) && values[name] === scope.get(name);
    if (!Object.keys(values).some((name) => isWritten(name) && isContainer(values[name]))) return {};
    const names = scope.names().sort((a, b) => Number(isWritten(a)) - Number(isWritten(b)));
    const aliases = findAliases(names.map((name) => [name, scope.get(name)]));
    /** @param {Entry | undefined} old */
    const isHeldElsewhere = (old) =>
      scope.parent ||
      (isContainer(old?.value) && (old?.isShared || this.#instance.item !== undefined || aliases.has(old?.value)));
    return {
      links: aliases.links.filter(([from]) => isWritten(from[0])),
      replaced: [...replaced].filter(([, old]) => isHeldElsewhere(old)).map(([name]) => name),
    };
  }
}
