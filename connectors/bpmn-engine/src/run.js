import { Engine } from "bpmn-engine";
import { attach } from "./attach.js";
import { Deadlines } from "./deadlines.js";
import { describe } from "./failure.js";
import { History } from "./history.js";
import { Instances } from "./instances.js";
import { Ledger } from "./ledger.js";
import { Outbox } from "./outbox.js";
import { lastOfAll, Turnstile } from "./turnstile.js";

/**
 * @import { Context } from "./attach.js"
 * @import { Client } from "./client.js"
 * @import { Definition } from "./definition.js"
 * @import { Options } from "./index.js"
 * @import { Values } from "./json.js"
 *
 * @typedef {{ variables: Values, output: Values } | { error: Error } | undefined} Ending Undefined if another run has replaced it.
 */

/** One pass of the engine through a case's process, from its start. */
export class Run {
  /** @type {Promise<Ending>} Resolves once Backstitch has been told. */
  ending;
  /** @type {(ending: Ending) => void} */
  #resolve = () => {};
  /** @type {"running" | "completed" | "stopped"} */
  #state = "running";
  /** @type {unknown} */
  #error;
  #client;
  #key;
  #options;
  #turnstile = new Turnstile((error) => this.fail(error));
  /** @type {Context | undefined} */
  #context;
  /** @type {any} */
  #engine;
  /** @type {Values[]} */
  #earlySignals = [];

  /**
   * @param {Client} client
   * @param {string} key The case's.
   * @param {Pick<Options, "engine" | "itemKeys">} options
   */
  constructor(client, key, options) {
    this.#client = client;
    this.#key = key;
    this.#options = options;
    this.outbox = new Outbox(client, key);
    this.ending = new Promise((resolve) => (this.#resolve = resolve));
  }

  /**
   * Sets the engine going.
   * @param {{ id: string, definition: Definition, start: Values, executions?: Values[] }} ofCase Only a restart has executions.
   */
  async launch({ id, definition, start, executions }) {
    if (this.#state !== "running") return;
    const { engine: options, itemKeys = {} } = this.#options;
    const ledger = new Ledger(definition, start);
    /** @type {Context} */
    const context = (this.#context = {
      isRestart: Boolean(executions),
      outbox: this.outbox,
      turnstile: this.#turnstile,
      ledger,
      history: new History(executions ?? [], ledger),
      instances: new Instances(ledger, itemKeys),
      deadlines: new Deadlines(this.#turnstile, Boolean(executions)),
      open: new Set(),
      listening: new Set(),
      report: (type, data) => this.outbox.send(type, data).catch((error) => void this.fail(error)),
      fail: (error, execution) => void this.fail(error, execution),
      error: () => this.#error,
      isStopped: () => this.#state === "stopped",
      isCustom: (type) => Boolean(options.typeResolver || options.elements?.[type.replace("bpmn:", "")]),
      getExecution: (number) => this.#client.get(`/cases/${id}/executions/${number}`),
    });

    let variables = {};
    /** @type {(element: any) => any} An extension. It returns nothing, since it has nothing to activate. */
    const backstitch = (element) => {
      if (element.type !== "bpmn:Process") return attach(element, context);
      element.on("end", (/** @type {Values} */ api) => api.content.inbound || (variables = ledger.scopeOf(element).variables()));
    };
    /** @type {(error: unknown, execution?: any) => void} */
    const onEnd = (error, execution) => {
      if (error || execution.stopped) this.fail(error ?? new Error("The engine was stopped."));
      else this.#complete({ variables, output: execution.environment.output });
    };
    try {
      this.#engine = new Engine({ name: this.#key, ...options, extensions: { ...options.extensions, backstitch } });
      await this.#engine.execute({ variables: start }, onEnd);
      for (const message of this.#earlySignals.splice(0)) this.signal(message);
    } catch (error) {
      this.fail(error);
    }
  }

  /** @param {Values} message It is sent once the engine has gone as far as it can. */
  signal(message) {
    if (this.#engine?.execution) this.#turnstile.park(lastOfAll, () => this.#engine.execution.signal(message));
    else this.#earlySignals.push(message);
  }

  /** @param {Values} committed An execution that has committed. If the engine still waits for it, a person did that. */
  takeFromPerson(committed) {
    for (const execution of this.#context?.open ?? [])
      if (execution.id === committed.engine_execution) execution.takeFromPerson(committed);
  }

  /**
   * Ends the run with an incident. Tasks that are running carry on, and are reported when they end.
   * @param {any} error
   * @param {string} [execution] The one to blame, if it is not the one that the error is from.
   */
  async fail(error, execution) {
    if (this.#state !== "running") return;
    this.#error = error;
    execution ??= [...(this.#context?.open ?? [])].find((open) => open.isCauseOf(error))?.id;
    this.#stop("stopped");
    const { reason, code, suspects } = describe(error);
    const failure = error instanceof Error ? error : new Error(reason, { cause: error });
    await this.outbox.send("case.failed", { reason, code, suspects, execution }).then(
      () => this.#resolve({ error: failure }),
      (refusal) =>
        this.#resolve({
          error: new AggregateError([failure, refusal], `${reason} (No incident could be opened: ${refusal.message})`),
        }),
    );
  }

  /** Makes way for the next run. */
  async abandon() {
    if (this.#state === "running") {
      this.#stop("stopped");
      this.#resolve(undefined);
    }
    // The answer to a question that is in flight may call for one more event.
    for (let sent; sent !== this.outbox.idle;) {
      await (sent = this.outbox.idle);
      await new Promise(setImmediate);
    }
  }

  /** @param {{ variables: Values, output: Values }} ending */
  async #complete(ending) {
    if (this.#state !== "running") return;
    this.#stop("completed");
    await this.outbox.send("case.completed", {}).then(
      () => this.#resolve(ending),
      (error) => this.#resolve({ error }),
    );
  }

  /** @param {"completed" | "stopped"} state */
  #stop(state) {
    this.#state = state;
    const { open = [], listening = [] } = this.#context ?? {};
    for (const execution of [...listening, ...open]) execution.drop();
    // Not in the middle of the engine's own move. Its promise never settles if the engine has ended by then.
    queueMicrotask(() => {
      if (this.#engine?.execution?.isRunning) this.#engine.stop().catch(() => {});
    });
  }
}
