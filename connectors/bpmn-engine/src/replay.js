import { catchesErrors, findBoundary, fire } from "./boundaries.js";
import { interrupted, rebuild, splitFields } from "./failure.js";
import { comesFromOutside } from "./kinds.js";
import { usualResult } from "./result.js";
import { lastOfAll } from "./turnstile.js";
import { clone } from "./values.js";

/**
 * @import { Context } from "./attach.js"
 * @import { Execution } from "./execution.js"
 * @import { Values } from "./json.js"
 */

/** Ends an execution in the engine as a kept one ended. */
export class Replay {
  #context;
  #execution;
  #kept;
  /** @type {{ code?: string, reason?: string, boundary?: string } | undefined} */
  #failure;
  #record;
  #isChecked = false;

  /**
   * @param {Context} context
   * @param {Execution} execution
   * @param {Values} kept
   * @param {Values} answer With its `outputs` as corrected, and any `failure`.
   */
  constructor(context, execution, kept, { outputs = {}, failure }) {
    this.#context = context;
    this.#execution = execution;
    this.#kept = kept;
    this.#failure = failure;
    this.#record = context.history.recordOf({ ...kept, failure }, outputs);
  }

  get result() {
    const { values, memo } = this.#record;
    return clone(memo.result ? memo.result.value : usualResult(this.#execution, values));
  }

  /** Makes sure of the kept execution, which may be another than the one that the question was about. */
  check() {
    this.#isChecked = true;
    const doubt = this.#context.history.doubt(this.#kept, this.#execution.scope);
    if (doubt) this.#refuse(doubt);
  }

  play() {
    const execution = this.#execution;
    const { history, ledger } = this.#context;
    if (!execution.isOpen || this.#context.isStopped()) return;
    const overtaken = this.#isChecked ? history.overtaken(this.#kept, execution.scope) : [];
    if (overtaken.length > 0) return this.#refuse(`Other work has since changed ${overtaken.join(", ")}, which it changed too.`);

    ledger.beforeMove(execution.scope);
    const { boundaries = [] } = this.#record.memo;
    for (const [index, { id, output }] of boundaries.entries()) {
      const boundary = id !== this.#failure?.boundary && findBoundary(execution.hosts, id);
      if (boundary) fire(boundary, output, boundaries.findLastIndex((fired) => fired.id === id) > index);
    }
    if (this.#failure) this.#fail(this.#failure);
    else if (execution.kind !== "inner") execution.publish("execute.completed", { output: this.result, state: "complete" });
  }

  /** Makes the recorded changes. The function that it returns makes them again, since a listener knows nothing of a correction. */
  finisher() {
    if (this.#failure) this.#refuse("It had failed, and has now completed.");
    const origin = { isKept: true };
    const restore = () => this.#execution.work.restore(this.#record, origin);
    restore();
    return restore;
  }

  /** @param {{ code?: string, reason?: string, boundary?: string }} failure */
  #fail({ code, reason, boundary: id }) {
    const execution = this.#execution;
    const { memo } = this.#record;
    const boundary = id && findBoundary(execution.hosts, id);
    const wasCut = code === interrupted || (boundary && !catchesErrors(boundary));
    execution.work.restore(this.#record, "outside");

    if (!wasCut) {
      if (execution.kind === "inner") return;
      execution.publish("execute.error", { error: rebuild(memo.error, { reason: splitFields(reason).reason, code }) });
    } else if (boundary && comesFromOutside(boundary)) {
      fire(boundary, memo.boundaries?.find((fired) => fired.id === id)?.output);
    } else {
      // The process itself had fired the event. It is for the process to do so again, with the kept work that is still to come.
      this.#context.turnstile.park(
        lastOfAll,
        () => execution.isOpen && this.#refuse(`${id} had cut it short, and has not fired again.`),
      );
    }
  }

  /** @param {string} why */
  #refuse(why) {
    const { activity, id } = this.#execution;
    this.#context.fail(new Error(`${activity.id} was kept, but cannot be replayed. ${why} Roll back to it.`), id);
  }
}
