/** @typedef {() => unknown} Turn */

/** The orders to park with, after those of kept work, which are times. */
export const newWork = Number.MAX_VALUE;
export const lastOfAll = Infinity;

/**
 * Lets the engine move one step at a time, in the order that it would take with no connector.
 *
 * Alone, the engine follows a branch for as long as its tasks end at once, and only then turns to the next. Here every
 * task first waits for an answer, so what a turn leads to goes before the turns that were already in line.
 */
export class Turnstile {
  /** How many turns have ever been added. */
  added = 0;
  /** @type {Turn[]} */
  #line = [];
  /** @type {{ order: number, turn: Turn }[]} */
  #parked = [];
  /** @type {Turn[] | undefined} What the present move has led to. */
  #next;
  #isBusy = false;
  #onError;

  /** @param {(error: unknown) => void} onError */
  constructor(onError) {
    this.#onError = onError;
  }

  get hasParked() {
    return this.#parked.length > 0;
  }

  /** @param {Turn} turn It has the turnstile until its promise settles. */
  add(turn) {
    this.added++;
    (this.#next ?? this.#line).push(turn);
    this.#work();
  }

  /**
   * Holds a move until the line is empty. The lowest order then goes first, which is how a replay keeps the order of the ends.
   * @param {number} order
   * @param {() => void} move
   */
  park(order, move) {
    const at = this.#parked.findLastIndex((parked) => parked.order <= order) + 1;
    this.#parked.splice(at, 0, { order, turn: () => this.move(move) });
    this.#work();
  }

  /** @param {() => void} move It is made at once if it is part of the present move or nothing waits, and else in its turn. */
  pass(move) {
    if (this.#next || !this.#isBusy) this.move(move);
    else this.add(() => this.move(move));
  }

  /** @param {() => void} move Something that sets the engine going. */
  move(move) {
    if (this.#next) return move();
    /** @type {Turn[]} */
    const next = (this.#next = []);
    try {
      move();
    } finally {
      this.#next = undefined;
      this.#line = next.concat(this.#line);
    }
  }

  async #work() {
    if (this.#isBusy) return;
    this.#isBusy = true;
    for (;;) {
      await undefined; // for the move that is under way to finish, and its changes to be accounted for
      const turn = this.#line.shift() ?? this.#parked.shift()?.turn;
      if (!turn) break;
      try {
        await turn();
      } catch (error) {
        this.#onError(error);
      }
    }
    this.#isBusy = false;
  }
}

/**
 * Makes an activity with several flows out take each only once the branch before has gone as far as it can.
 * @param {any} activity
 * @param {Turnstile} turnstile
 * @param {() => void} beforeMove
 * @param {boolean} isRestart A flow that is not taken then does not wait. Kept work ends faster than it first did, so
 *   the engine's discard would fall behind it, and a join that gets the two mixed never ends.
 */
export function takeFlowsInTurn(activity, turnstile, beforeMove, isRestart) {
  const proceed = activity._continueRunMessage.bind(activity);
  /** @type {number | undefined} */
  let addedBefore;
  activity._continueRunMessage = (/** @type {string} */ routingKey, /** @type {any} */ message) => {
    if (isRestart && routingKey === "run.outbound.discard") return proceed(routingKey, message);
    const isFlow = routingKey.startsWith("run.outbound.");
    const mustWait = isFlow && addedBefore !== undefined && addedBefore !== turnstile.added;
    addedBefore = isFlow ? turnstile.added : undefined;
    if (!mustWait) return proceed(routingKey, message);

    turnstile.add(() =>
      turnstile.move(() => {
        beforeMove();
        addedBefore = turnstile.added;
        // The engine acknowledges before it takes the flow. Out here, that would let its next message overtake this one.
        proceed(routingKey, Object.create(message, { ack: { value() {} } }));
        message.ack();
      }),
    );
  };
}
