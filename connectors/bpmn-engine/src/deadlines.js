/** @import { Turnstile } from "./turnstile.js" */

/**
 * @typedef {object} Hold How the tasks in one activity have had to wait for Backstitch.
 * @property {number} count How many do now.
 * @property {number} since
 * @property {number} total Milliseconds, without the present wait.
 * @property {{ check: () => void, fire?: () => void }[]} due The timers that came due meanwhile. One with `fire` is for a date.
 */

/** Keeps a boundary timer from cutting a task short for time that went by in asking Backstitch. */
export class Deadlines {
  /** @type {WeakMap<object, Hold>} */
  #holds = new WeakMap();
  #turnstile;
  #isRestart;

  /**
   * @param {Turnstile} turnstile
   * @param {boolean} isRestart
   */
  constructor(turnstile, isRestart) {
    this.#turnstile = turnstile;
    this.#isRestart = isRestart;
  }

  /**
   * Stops the clocks on some activities, until the function that it returns is called.
   * @param {any[]} hosts
   */
  hold(hosts) {
    let holds = hosts.map((host) => this.#holdOf(host));
    for (const hold of holds) if (hold.count++ === 0) hold.since = performance.now();
    return () => {
      for (const hold of holds.filter((hold) => --hold.count === 0)) {
        hold.total += performance.now() - hold.since;
        if (hold.due.length > 0) this.#turnstile.add(() => hold.due.splice(0).forEach(({ check }) => check()));
      }
      holds = [];
    };
  }

  /** @param {any[]} hosts Fires their timers whose dates have passed. Kept work has met those, and new work has not. */
  fireOverdue(hosts) {
    for (const host of hosts) for (const { fire } of this.#holdOf(host).due) fire?.();
  }

  /**
   * @param {any} boundary The engine's activity.
   * @param {() => void} beforeMove
   */
  watch(boundary, beforeMove) {
    for (const timer of boundary.eventDefinitions.filter(
      (/** @type {any} */ event) => event.type === "bpmn:TimerEventDefinition",
    )) {
      const hold = this.#holdOf(boundary.attachedTo);
      const [execute, complete] = [timer.execute.bind(timer), timer._completed.bind(timer)];
      let counted = 0;
      timer.execute = (/** @type {unknown} */ message) => {
        counted = hold.total;
        return execute(message);
      };
      // The engine gives no content if the time had passed from the start.
      timer._completed = (/** @type {any} */ content, /** @type {unknown} */ options) => {
        if (content?.state === "cancel" || (!content && !this.#isRestart)) return complete(content, options);
        const { executionId } = timer;
        const isDate = !content || timer.timeDate;
        const fire = () => {
          if (timer.stopped || timer.executionId !== executionId) return;
          beforeMove();
          complete(content, options);
        };
        const check = () => {
          if (timer.stopped || timer.executionId !== executionId) return;
          const owed = isDate ? 0 : hold.total - counted;
          if (hold.count > 0) return void hold.due.push({ check, fire: isDate ? fire : undefined });
          counted = hold.total;
          if (owed > 0) setTimeout(check, owed);
          else this.#turnstile.pass(fire);
        };
        if (content) check();
        else queueMicrotask(check); // by when its host is asking
      };
    }
  }

  /** @param {object} host */
  #holdOf(host) {
    const hold = this.#holds.get(host) ?? { count: 0, since: 0, total: 0, due: [] };
    this.#holds.set(host, hold);
    return hold;
  }
}
