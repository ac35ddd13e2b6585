import { randomUUID } from "node:crypto";
import { argumentsOf } from "./arguments.js";
import { backoff } from "./client.js";
import { comesFrom } from "./failure.js";
import { endOf, stands } from "./history.js";
import { rivalsOf } from "./kinds.js";
import { Replay } from "./replay.js";
import { Report } from "./report.js";
import { forOneExecution, hasPlainService } from "./task.js";
import { newWork } from "./turnstile.js";
import { Work } from "./work.js";

/**
 * @import { Context } from "./attach.js"
 * @import { Instance } from "./instances.js"
 * @import { Values } from "./json.js"
 * @import { Kind } from "./kinds.js"
 */

/** The engine's events by which an activity's listeners have all heard of its end. */
const lastEvents = ["activity.end", "activity.error", "activity.leave", "activity.stop"];

/** One run of one of the engine's activities, from the question to Backstitch until its end. */
export class Execution {
  id = randomUUID();
  /** @type {"asking" | "running" | "ended"} */
  #state = "asking";
  /** The engine has gone on without it. Its code may still be running. */
  #isDropped = false;
  #context;
  #message;
  #report;
  /** @type {Replay | undefined} Set if its end is not its own doing. */
  #replay;
  /** @type {{ id: string, output?: unknown } | undefined} The boundary event that is cutting it short. */
  #cut;
  /** @type {unknown} */
  #error;
  #effectKey = "";
  #startId = randomUUID();
  /** @type {Values[]} The signals that came while it was asking. */
  #early = [];
  #releaseClocks = () => {};
  #closeListening = () => {};

  /**
   * @param {Context} context
   * @param {any} activity
   * @param {Values} message The engine's execute message.
   * @param {Kind} kind
   * @param {Instance} instance
   */
  constructor(context, activity, message, kind, instance) {
    this.#context = context;
    this.#message = message;
    this.activity = activity;
    this.kind = kind;
    this.instance = instance;
    /** @type {any[]} Its activity, and the subprocesses and calls around that. */
    this.hosts = instance.frames.map((frame) => frame.host);
    this.scope = context.ledger.scopeOf(activity);
    this.work = new Work(this.id, context.ledger, this.scope, instance);
    this.#report = new Report(context, this);
  }

  /** @returns {boolean} Whether the engine is to run it at once, with no question. */
  begin() {
    const { history, turnstile, deadlines, open } = this.#context;
    const { broker } = this.activity;
    const first = { noAck: true, priority: 500 };
    broker.subscribeTmp("execution", "execute.*", this.#onExecute.bind(this), { ...first, consumerTag: `${this.id}-execute` });
    broker.subscribeTmp("api", "#", this.#onApi.bind(this), { ...first, consumerTag: `${this.id}-api` });
    open.add(this);

    if (this.kind === "race" && history.isSpent) return true;
    this.#releaseClocks = deadlines.hold(this.hosts);
    const ask = () => turnstile.add(() => this.#ask(0));
    if (this.kind === "race" && !this.#hasWonBefore()) turnstile.park(newWork, () => this.#admit());
    else if (history.next(this.activity.id, this.instance.item) || (history.isSpent && !turnstile.hasParked)) ask();
    else turnstile.park(newWork, ask); // new work must not start from kept work that is about to be found wanting
    return false;
  }

  /**
   * Has the engine's own behaviour run it.
   * @param {any} behaviour
   * @param {(message: Values) => unknown} execute
   */
  run(behaviour, execute) {
    const { ledger, turnstile } = this.#context;
    const { scope, work } = this;
    this.#state = "running";
    if (this.kind === "inner") return execute.call(behaviour, this.#message);

    work.isUnwatched = this.kind === "code" && !this.areReadsSeen;
    if (!this.areReadsSeen)
      for (const name of ledger.definition.declaredReads(this.activity.id) ?? scope.names()) work.mayRead(name);
    ledger.running.add(work);
    if (this.kind === "code") {
      const own = { environment: scope.environmentFor(work), effectKey: this.#effectKey, turnstile };
      return execute.call(forOneExecution(behaviour, this.activity, own), { ...this.#message, effectKey: this.#effectKey });
    }
    return this.whileSettingUp(() => execute.call(behaviour, this.#message));
  }

  /** @param {() => unknown} setUp Begins a wait, or one of its event definitions. What that reads, such as a duration, is this one's. */
  whileSettingUp(setUp) {
    this.scope.watchers.add(this.work);
    try {
      return setUp();
    } finally {
      this.scope.watchers.delete(this.work);
      this.work.pause();
    }
  }

  /** False if a person, another system or code with its own way to the variables may have read what is not seen here. */
  get areReadsSeen() {
    const { type, eventDefinitions } = this.activity;
    if (this.#context.isCustom(type)) return false;
    if (this.kind === "code") return type === "bpmn:ScriptTask" || type === "bpmn:Task" || hasPlainService(this.activity);
    return (
      Boolean(eventDefinitions?.length) &&
      eventDefinitions.every((/** @type {Values} */ event) => event.type === "bpmn:TimerEventDefinition")
    );
  }

  /** @param {any} error Reports whether a failure of the whole run is this one's. */
  isCauseOf(error) {
    if (this.kind === "inner") return false;
    return this.#error
      ? comesFrom(error, this.#error)
      : error?.source?.content?.executionId === this.#message.content.executionId;
  }

  /** @param {{ id: string, output?: unknown }} boundary One that is about to cut it short. */
  noteCut(boundary) {
    this.#cut ??= boundary;
  }

  /** @param {{ id: string, output?: unknown }} boundary One that lets it go on. */
  noteFired(boundary) {
    this.#report.boundaries.push(boundary);
  }

  /** @param {string} boundary One that has caught an error, which may be this one's. */
  noteCaught(boundary) {
    if (this.#error) this.#report.caughtBy ??= boundary;
  }

  /** @param {Values} committed The execution, as a person has committed it in Backstitch. */
  takeFromPerson(committed) {
    if (this.#state !== "running" || this.kind !== "wait") return;
    this.#replay = new Replay(this.#context, this, committed, committed);
    this.#context.turnstile.pass(() => this.activity.getApi(this.#message).signal(this.#replay?.result));
  }

  /**
   * Ends it in the engine.
   * @param {string} routingKey
   * @param {Values} [more] For the message's content.
   */
  publish(routingKey, more) {
    this.activity.broker.publish("execution", routingKey, { ...this.#message.content, ...more });
  }

  get isOpen() {
    return this.#state !== "ended" && !this.#isDropped;
  }

  /**
   * Says that the engine will not wait for it any more.
   * @param {unknown} [error] With which it was made to fail.
   */
  drop(error) {
    this.#closeListening();
    if (!this.isOpen) return;
    this.#isDropped = true;
    const isCoding = this.#state === "running" && this.kind === "code";
    const isReported = !this.#replay && (this.kind !== "race" || this.#effectKey);
    if (error && isReported) this.#report.failed((this.#error = error), isCoding);
    else if (this.#cut && isReported) this.#report.cutShort(this.#cut, isCoding);
    else if (this.#effectKey && !isCoding) this.#report.notNeeded();

    if (isCoding) this.#leaveEngine();
    else this.#end();
  }

  /** Of the rivals in a race, only the one that won may be asked for. */
  #hasWonBefore() {
    const { history } = this.#context;
    const own = history.next(this.activity.id, this.instance.item);
    const rivals = rivalsOf(this.activity).map((id) => history.next(id, this.instance.item));
    return own && rivals.every((rival) => !rival || endOf(own) <= endOf(rival));
  }

  /** @param {number} round */
  async #ask(round) {
    const { history, outbox, turnstile, getExecution } = this.#context;
    if (!this.isOpen) return;
    const expected = history.next(this.activity.id, this.instance.item);
    const doubt = history.doubtToSend(expected, this.scope);
    const question = { ...this.#report.names, arguments: argumentsOf(this.instance, doubt.text) };
    const answer = await outbox.send("activity.started", question, this.#startId);

    if (answer.action === "wait") return void setTimeout(() => turnstile.add(() => this.#ask(round + 1)), backoff(round));
    if (answer.action === "reuse") return this.#reuse(answer, doubt.isFresh ? expected : undefined);

    this.#effectKey = answer.effect_key;
    if (!this.isOpen) return this.#cut ? undefined : this.#report.notNeeded();
    // This is either its redo, or that of an earlier round of a loop.
    if (expected && !stands(await getExecution(expected.id))) history.noteRedone(expected);
    // Kept work goes first. It may cut this one off, as it did before.
    if (history.isSpent && !turnstile.hasParked) turnstile.move(() => this.#admit());
    else turnstile.park(newWork, () => this.#admit());
  }

  /**
   * @param {Values} answer
   * @param {Values} [accepted] The execution that was doubted in the question. If it is the answer, a person has accepted that.
   */
  async #reuse(answer, accepted) {
    const { history, turnstile, getExecution } = this.#context;
    const kept = history.get(answer.execution) ?? (await getExecution(answer.execution));
    history.noteReused(kept);
    if (!this.isOpen) return;
    const replay = (this.#replay = new Replay(this.#context, this, kept, answer));
    if (kept !== accepted) replay.check();
    if (this.kind === "inner") turnstile.move(() => this.#admit());
    const wasNext = this.kind !== "inner" && !turnstile.hasParked && !history.hasStartsBefore(endOf(kept));
    if (wasNext) turnstile.move(() => replay.play());
    else turnstile.park(endOf(kept), () => replay.play());
  }

  #admit() {
    const { deadlines, ledger } = this.#context;
    if (!this.#replay) deadlines.fireOverdue(this.hosts);
    if (!this.isOpen) return;
    ledger.beforeMove(this.scope);
    this.#releaseClocks();
    // Through the engine's queue, and not by a call, so that an end that comes at once waits for the start as it always does.
    this.publish("execute.start");
    for (const { fields, content, properties } of this.#early.splice(0)) {
      if (this.isOpen) this.activity.broker.publish("api", fields.routingKey, content, properties);
    }
  }

  /**
   * @param {string} _
   * @param {Values} message
   */
  #onApi(_, message) {
    const { content, properties } = message;
    const { executionId, isRootScope } = this.#message.content;
    const isOwn = content.executionId === executionId;
    if (isOwn && (properties.type === "stop" || properties.type === "discard")) {
      const isUnknownToEngine = this.#state === "asking" && this.isOpen && !isRootScope;
      this.drop();
      if (isUnknownToEngine && properties.type === "discard") this.publish("execute.discard");
    } else if (isOwn && properties.type === "error" && isRootScope && content.error) {
      this.drop(content.error);
    } else if (
      this.#state === "asking" &&
      (isOwn || properties.delegate) &&
      ["signal", "cancel", "error"].includes(properties.type)
    ) {
      this.#early.push(message);
    }
  }

  /**
   * @param {string} routingKey
   * @param {Values} message
   */
  #onExecute(routingKey, { content }) {
    if (content.executionId !== this.#message.content.executionId) return;
    if (routingKey === "execute.discard") return this.drop();
    if (routingKey !== "execute.completed" && routingKey !== "execute.error") return;

    const isLate = this.#isDropped;
    this.#context.ledger.beforeMove(this.scope);
    if (routingKey === "execute.error") {
      if (isLate) this.#report.failedLate(content.error);
      else if (!this.#replay) this.#report.failed(content.error, false);
      this.#error ??= content.error;
      return this.#end();
    }
    const finish = this.#replay ? this.#replay.finisher() : this.#report.finisher(content.output, isLate);
    this.#end();
    if (isLate || !content.isRootScope || this.kind === "inner") finish();
    else this.#afterListeners(finish);
  }

  /**
   * Listeners and extensions commonly copy an activity's result into the variables, which counts as its own write.
   * @param {() => void} finish
   */
  #afterListeners(finish) {
    const { broker } = this.activity;
    const { listening } = this.#context;
    const consumerTag = `${this.id}-event`;
    const watcher = this.work.forListeners();
    this.scope.watchers.add(watcher);
    listening.add(this);
    this.#closeListening = () => {
      if (!listening.delete(this)) return;
      broker.cancel(consumerTag);
      this.scope.watchers.delete(watcher);
      watcher.close();
      finish();
    };
    const onEvent = (/** @type {string} */ routingKey) => lastEvents.includes(routingKey) && this.#closeListening();
    broker.subscribeTmp("event", "activity.*", onEvent, { noAck: true, priority: -1, consumerTag });
  }

  #end() {
    this.#state = "ended";
    this.#context.ledger.running.delete(this.work);
    this.activity.broker.cancel(`${this.id}-execute`);
    this.#leaveEngine();
  }

  #leaveEngine() {
    this.#releaseClocks();
    this.activity.broker.cancel(`${this.id}-api`);
    // One that has failed must still hear whether a boundary event catches that, or the run fails of it.
    if (!this.#error) this.#context.open.delete(this);
    else setImmediate(() => this.#context.open.delete(this));
  }
}
